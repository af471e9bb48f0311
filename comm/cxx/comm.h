/* MPI::Comm, from which the kinds of communicator derive. calls.h says why the order of the methods
 * matters. */
#ifndef COMM_CXX_COMM_H
#define COMM_CXX_COMM_H

#include "comm/cxx/objects.h"

namespace MPI {

struct Intercomm;

struct Comm {
    MPI_Comm handle;

    Comm(MPI_Comm object = MPI_COMM_NULL) noexcept : handle(object) {}
    operator MPI_Comm() const { return handle; }

    virtual ~Comm() = default;
    virtual Group Get_group() const { return ask<Group>(this, MPI_Comm_group, handle); }
    virtual int Get_rank() const { return ask<int>(this, MPI_Comm_rank, handle); }
    virtual Prequest Bsend_init(const void *buffer, int count, const Datatype &type,
                                int destination, int tag) const
    {
        return ask<Prequest>(this, MPI_Bsend_init, buffer, count, type, destination, tag, handle);
    }
    virtual Prequest Ssend_init(const void *buffer, int count, const Datatype &type,
                                int destination, int tag) const
    {
        return ask<Prequest>(this, MPI_Ssend_init, buffer, count, type, destination, tag, handle);
    }
    virtual bool Is_inter() const { return ask<int>(this, MPI_Comm_test_inter, handle); }
    virtual Prequest Rsend_init(const void *buffer, int count, const Datatype &type,
                                int destination, int tag) const
    {
        return ask<Prequest>(this, MPI_Rsend_init, buffer, count, type, destination, tag, handle);
    }
    virtual Request Ibsend(const void *buffer, int count, const Datatype &type, int destination,
                           int tag) const
    {
        return ask<Request>(this, MPI_Ibsend, buffer, count, type, destination, tag, handle);
    }
    virtual void Abort(int code) const { check(this, MPI_Abort(handle, code)); }
    virtual void Free() { check(this, MPI_Comm_free(&handle)); }
    virtual Prequest Send_init(const void *buffer, int count, const Datatype &type, int destination,
                               int tag) const
    {
        return ask<Prequest>(this, MPI_Send_init, buffer, count, type, destination, tag, handle);
    }
    virtual void Recv(void *buffer, int count, const Datatype &type, int source, int tag,
                      Status &status) const
    {
        check(this, MPI_Recv(buffer, count, type, source, tag, handle, &status.value));
    }
    virtual void Recv(void *buffer, int count, const Datatype &type, int source, int tag) const
    {
        check(this, MPI_Recv(buffer, count, type, source, tag, handle, MPI_STATUS_IGNORE));
    }
    virtual void Sendrecv(const void *send, int send_count, const Datatype &send_type,
                          int destination, int send_tag, void *receive, int receive_count,
                          const Datatype &receive_type, int source, int receive_tag,
                          Status &status) const
    {
        check(this, MPI_Sendrecv(send, send_count, send_type, destination, send_tag, receive,
                                 receive_count, receive_type, source, receive_tag, handle,
                                 &status.value));
    }
    virtual void Sendrecv(const void *send, int send_count, const Datatype &send_type,
                          int destination, int send_tag, void *receive, int receive_count,
                          const Datatype &receive_type, int source, int receive_tag) const
    {
        check(this, MPI_Sendrecv(send, send_count, send_type, destination, send_tag, receive,
                                 receive_count, receive_type, source, receive_tag, handle,
                                 MPI_STATUS_IGNORE));
    }
    virtual void Sendrecv_replace(void *buffer, int count, const Datatype &type, int destination,
                                  int send_tag, int source, int receive_tag, Status &status) const
    {
        check(this, MPI_Sendrecv_replace(buffer, count, type, destination, send_tag, source,
                                         receive_tag, handle, &status.value));
    }
    virtual void Sendrecv_replace(void *buffer, int count, const Datatype &type, int destination,
                                  int send_tag, int source, int receive_tag) const
    {
        check(this, MPI_Sendrecv_replace(buffer, count, type, destination, send_tag, source,
                                         receive_tag, handle, MPI_STATUS_IGNORE));
    }
    virtual int Get_topology() const { return ask<int>(this, MPI_Topo_test, handle); }
    virtual Request Isend(const void *buffer, int count, const Datatype &type, int destination,
                          int tag) const
    {
        return ask<Request>(this, MPI_Isend, buffer, count, type, destination, tag, handle);
    }
    virtual void Probe(int source, int tag, Status &status) const
    {
        check(this, MPI_Probe(source, tag, handle, &status.value));
    }
    virtual void Probe(int source, int tag) const
    {
        check(this, MPI_Probe(source, tag, handle, MPI_STATUS_IGNORE));
    }
    virtual int Get_size() const { return ask<int>(this, MPI_Comm_size, handle); }
    virtual Request Issend(const void *buffer, int count, const Datatype &type, int destination,
                           int tag) const
    {
        return ask<Request>(this, MPI_Issend, buffer, count, type, destination, tag, handle);
    }
    virtual void Set_errhandler(const Errhandler &handler)
    {
        check(this, MPI_Comm_set_errhandler(handle, handler));
    }
    virtual void Send(const void *buffer, int count, const Datatype &type, int destination,
                      int tag) const
    {
        check(this, MPI_Send(buffer, count, type, destination, tag, handle));
    }
    virtual Request Irsend(const void *buffer, int count, const Datatype &type, int destination,
                           int tag) const
    {
        return ask<Request>(this, MPI_Irsend, buffer, count, type, destination, tag, handle);
    }
    virtual void Ssend(const void *buffer, int count, const Datatype &type, int destination,
                       int tag) const
    {
        check(this, MPI_Ssend(buffer, count, type, destination, tag, handle));
    }
    virtual Prequest Recv_init(void *buffer, int count, const Datatype &type, int source,
                               int tag) const
    {
        return ask<Prequest>(this, MPI_Recv_init, buffer, count, type, source, tag, handle);
    }
    virtual bool Iprobe(int source, int tag, Status &status) const
    {
        int flag = 0;

        check(this, MPI_Iprobe(source, tag, handle, &flag, &status.value));
        return flag;
    }
    virtual bool Iprobe(int source, int tag) const
    {
        int flag = 0;

        check(this, MPI_Iprobe(source, tag, handle, &flag, MPI_STATUS_IGNORE));
        return flag;
    }
    virtual void Bsend(const void *buffer, int count, const Datatype &type, int destination,
                       int tag) const
    {
        check(this, MPI_Bsend(buffer, count, type, destination, tag, handle));
    }
    virtual Request Irecv(void *buffer, int count, const Datatype &type, int source, int tag) const
    {
        return ask<Request>(this, MPI_Irecv, buffer, count, type, source, tag, handle);
    }
    virtual Errhandler Get_errhandler() const
    {
        return ask<Errhandler>(this, MPI_Comm_get_errhandler, handle);
    }
    virtual void Rsend(const void *buffer, int count, const Datatype &type, int destination,
                       int tag) const
    {
        check(this, MPI_Rsend(buffer, count, type, destination, tag, handle));
    }
    virtual void Gatherv(const void *send, int send_count, const Datatype &send_type, void *receive,
                         const int counts[], const int displacements[],
                         const Datatype &receive_type, int root) const
    {
        check(this, MPI_Gatherv(send, send_count, send_type, receive, counts, displacements,
                                receive_type, root, handle));
    }
    virtual void Disconnect() { check(this, MPI_Comm_disconnect(&handle)); }
    virtual void Allreduce(const void *send, void *receive, int count, const Datatype &type,
                           const Op &op) const
    {
        check(this, MPI_Allreduce(send, receive, count, type, op, handle));
    }
    virtual void Alltoallw(const void *send, const int send_counts[],
                           const int send_displacements[], const Datatype send_types[],
                           void *receive, const int receive_counts[],
                           const int receive_displacements[], const Datatype receive_types[]) const
    {
        int peers = ask<int>(this, Is_inter() ? MPI_Comm_remote_size : MPI_Comm_size, handle);

        check(this, MPI_Alltoallw(send, send_counts, send_displacements,
                                  as_integers(send_types, send == MPI_IN_PLACE ? 0 : peers).data(),
                                  receive, receive_counts, receive_displacements,
                                  as_integers(receive_types, peers).data(), handle));
    }
    virtual void Alltoall(const void *send, int send_count, const Datatype &send_type,
                          void *receive, int receive_count, const Datatype &receive_type) const
    {
        check(this, MPI_Alltoall(send, send_count, send_type, receive, receive_count, receive_type,
                                 handle));
    }
    virtual bool Get_attr(int key, void *value) const
    {
        return ask<int>(this, MPI_Comm_get_attr, handle, key, value);
    }
    virtual void Barrier() const { check(this, MPI_Barrier(handle)); }
    virtual void Bcast(void *buffer, int count, const Datatype &type, int root) const
    {
        check(this, MPI_Bcast(buffer, count, type, root, handle));
    }
    virtual void Set_attr(int key, const void *value)
    {
        check(this, MPI_Comm_set_attr(handle, key, const_cast<void *>(value)));
    }
    virtual void Set_name(const char *name) { check(this, MPI_Comm_set_name(handle, name)); }
    virtual void Alltoallv(const void *send, const int send_counts[],
                           const int send_displacements[], const Datatype &send_type, void *receive,
                           const int receive_counts[], const int receive_displacements[],
                           const Datatype &receive_type) const
    {
        check(this, MPI_Alltoallv(send, send_counts, send_displacements, send_type, receive,
                                  receive_counts, receive_displacements, receive_type, handle));
    }
    virtual void Reduce_scatter(const void *send, void *receive, const int counts[],
                                const Datatype &type, const Op &op) const
    {
        check(this, MPI_Reduce_scatter(send, receive, counts, type, op, handle));
    }
    virtual void Scatter(const void *send, int send_count, const Datatype &send_type, void *receive,
                         int receive_count, const Datatype &receive_type, int root) const
    {
        check(this, MPI_Scatter(send, send_count, send_type, receive, receive_count, receive_type,
                                root, handle));
    }
    virtual void Gather(const void *send, int send_count, const Datatype &send_type, void *receive,
                        int receive_count, const Datatype &receive_type, int root) const
    {
        check(this, MPI_Gather(send, send_count, send_type, receive, receive_count, receive_type,
                               root, handle));
    }
    virtual void Reduce(const void *send, void *receive, int count, const Datatype &type,
                        const Op &op, int root) const
    {
        check(this, MPI_Reduce(send, receive, count, type, op, root, handle));
    }
    virtual void Allgather(const void *send, int send_count, const Datatype &send_type,
                           void *receive, int receive_count, const Datatype &receive_type) const
    {
        check(this, MPI_Allgather(send, send_count, send_type, receive, receive_count, receive_type,
                                  handle));
    }
    virtual void Delete_attr(int key) { check(this, MPI_Comm_delete_attr(handle, key)); }
    virtual void Scatterv(const void *send, const int counts[], const int displacements[],
                          const Datatype &send_type, void *receive, int receive_count,
                          const Datatype &receive_type, int root) const
    {
        check(this, MPI_Scatterv(send, counts, displacements, send_type, receive, receive_count,
                                 receive_type, root, handle));
    }
    virtual void Get_name(char *name, int &length) const
    {
        check(this, MPI_Comm_get_name(handle, name, &length));
    }
    virtual void Allgatherv(const void *send, int send_count, const Datatype &send_type,
                            void *receive, const int counts[], const int displacements[],
                            const Datatype &receive_type) const
    {
        check(this, MPI_Allgatherv(send, send_count, send_type, receive, counts, displacements,
                                   receive_type, handle));
    }
    virtual Comm &Clone() const = 0;
    virtual void Call_errhandler(int code) const;
    virtual void Reduce_scatter_block(const void *send, void *receive, int count,
                                      const Datatype &type, const Op &op) const
    {
        check(this, MPI_Reduce_scatter_block(send, receive, count, type, op, handle));
    }

    using Copy = int(const Comm &object, int key, void *state, void *value, void *copy,
                     bool &is_copied);
    using Delete = int(Comm &object, int key, void *value, void *state);
    static int Create_keyval(Copy *copy, Delete *destroy, void *state);
    static Errhandler Create_errhandler(void (*function)(Comm &object, int *code, ...));
    static Intercomm Get_parent();
    static Intercomm Join(int socket);
};

} // namespace MPI

#endif
