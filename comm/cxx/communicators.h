/* The kinds of communicator. calls.h says why the order of the methods matters. */
#ifndef COMM_CXX_COMMUNICATORS_H
#define COMM_CXX_COMMUNICATORS_H

#include "comm/cxx/comm.h"

namespace MPI {

struct Cartcomm;
struct Graphcomm;
struct Intracomm;

struct Nullcomm : Comm {
    using Comm::Comm;

    Nullcomm &Clone() const override { return *new Nullcomm(MPI_COMM_NULL); }
};

struct Intercomm : Comm {
    using Comm::Comm;

    Intercomm &Clone() const override
    {
        return *new Intercomm(ask<Intercomm>(this, MPI_Comm_dup, handle));
    }
    virtual Intracomm Merge(bool is_high) const;
    virtual Group Get_remote_group() const
    {
        return ask<Group>(this, MPI_Comm_remote_group, handle);
    }
    virtual int Get_remote_size() const { return ask<int>(this, MPI_Comm_remote_size, handle); }
    virtual Intercomm Split(int colour, int key) const
    {
        return ask<Intercomm>(this, MPI_Comm_split, handle, colour, key);
    }
};

struct Intracomm : Comm {
    using Comm::Comm;

    Intracomm &Clone() const override
    {
        return *new Intracomm(ask<Intracomm>(this, MPI_Comm_dup, handle));
    }
    virtual Intercomm Create_intercomm(int leader, const Comm &peers, int remote_leader,
                                       int tag) const
    {
        return ask<Intercomm>(this, MPI_Intercomm_create, handle, leader, peers, remote_leader,
                              tag);
    }
    virtual Intracomm Split(int colour, int key) const
    {
        return ask<Intracomm>(this, MPI_Comm_split, handle, colour, key);
    }
    virtual Graphcomm Create_graph(int nodes, const int index[], const int edges[],
                                   bool reorder) const;
    virtual Cartcomm Create_cart(int dimensions, const int sizes[], const bool periods[],
                                 bool reorder) const;
    virtual Intracomm Create(const Group &group) const
    {
        return ask<Intracomm>(this, MPI_Comm_create, handle, group);
    }
    virtual void Scan(const void *send, void *receive, int count, const Datatype &type,
                      const Op &op) const
    {
        check(this, MPI_Scan(send, receive, count, type, op, handle));
    }
    virtual void Exscan(const void *send, void *receive, int count, const Datatype &type,
                        const Op &op) const
    {
        check(this, MPI_Exscan(send, receive, count, type, op, handle));
    }
    virtual Intercomm Accept(const char *port, const Info &info, int root) const
    {
        return ask<Intercomm>(this, MPI_Comm_accept, port, info, root, handle);
    }
    virtual Intercomm Connect(const char *port, const Info &info, int root) const
    {
        return ask<Intercomm>(this, MPI_Comm_connect, port, info, root, handle);
    }
};

struct Graphcomm : Intracomm {
    using Intracomm::Intracomm;

    Graphcomm &Clone() const override
    {
        return *new Graphcomm(ask<Graphcomm>(this, MPI_Comm_dup, handle));
    }
    virtual void Get_dims(int *nodes, int *edges) const
    {
        check(this, MPI_Graphdims_get(handle, nodes, edges));
    }
    virtual void Get_topo(int node_count, int edge_count, int index[], int edges[]) const
    {
        check(this, MPI_Graph_get(handle, node_count, edge_count, index, edges));
    }
    virtual int Map(int nodes, const int index[], const int edges[]) const
    {
        return ask<int>(this, MPI_Graph_map, handle, nodes, index, edges);
    }
    virtual void Get_neighbors(int rank, int count, int neighbours[]) const
    {
        check(this, MPI_Graph_neighbors(handle, rank, count, neighbours));
    }
    virtual int Get_neighbors_count(int rank) const
    {
        return ask<int>(this, MPI_Graph_neighbors_count, handle, rank);
    }
};

struct Cartcomm : Intracomm {
    using Intracomm::Intracomm;

    Cartcomm &Clone() const override
    {
        return *new Cartcomm(ask<Cartcomm>(this, MPI_Comm_dup, handle));
    }
    virtual void Get_coords(int rank, int dimensions, int coordinates[]) const
    {
        check(this, MPI_Cart_coords(handle, rank, dimensions, coordinates));
    }
    virtual int Get_cart_rank(const int coordinates[]) const
    {
        return ask<int>(this, MPI_Cart_rank, handle, coordinates);
    }
    virtual int Get_dim() const { return ask<int>(this, MPI_Cartdim_get, handle); }
    virtual void Get_topo(int dimensions, int sizes[], bool periods[], int coordinates[]) const
    {
        std::vector<int> flags(static_cast<size_t>(std::max(dimensions, 0)));

        check(this, MPI_Cart_get(handle, dimensions, sizes, flags.data(), coordinates));
        std::copy(flags.begin(), flags.end(), periods);
    }
    virtual int Map(int dimensions, const int sizes[], const bool periods[]) const
    {
        return ask<int>(this, MPI_Cart_map, handle, dimensions, sizes,
                        as_integers(periods, dimensions).data());
    }
    virtual Cartcomm Sub(const bool remains[]) const
    {
        return ask<Cartcomm>(this, MPI_Cart_sub, handle, as_integers(remains, Get_dim()).data());
    }
    virtual void Shift(int direction, int distance, int &source, int &destination) const
    {
        check(this, MPI_Cart_shift(handle, direction, distance, &source, &destination));
    }
};

} // namespace MPI

#endif
