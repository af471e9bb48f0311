/* The small classes. calls.h says why the order of the methods matters. */
#ifndef COMM_CXX_OBJECTS_H
#define COMM_CXX_OBJECTS_H

#include "comm/cxx/datatype.h"

namespace MPI {

struct Exception {
    int code;
    char text[MPI_MAX_ERROR_STRING] = ""; /* which the program fills in */

    explicit Exception(int error) noexcept : code(error) {}
    virtual ~Exception() = default;
};

struct Info {
    MPI_Info handle;

    Info(MPI_Info object = MPI_INFO_NULL) noexcept : handle(object) {}
    operator MPI_Info() const { return handle; }

    virtual ~Info() = default;
    virtual void Delete(const char *key) { check(this, MPI_Info_delete(handle, key)); }
    virtual void Get_nthkey(int index, char *key) const
    {
        check(this, MPI_Info_get_nthkey(handle, index, key));
    }
    virtual void Free() { check(this, MPI_Info_free(&handle)); }
    virtual void Set(const char *key, const char *value)
    {
        check(this, MPI_Info_set(handle, key, value));
    }
    virtual bool Get_valuelen(const char *key, int &length) const
    {
        return ask<int>(this, MPI_Info_get_valuelen, handle, key, &length);
    }
    virtual bool Get(const char *key, int length, char *value) const
    {
        return ask<int>(this, MPI_Info_get, handle, key, length, value);
    }
    virtual int Get_nkeys() const { return ask<int>(this, MPI_Info_get_nkeys, handle); }
};

struct Status {
    MPI_Status value;

    explicit Status(const MPI_Status &status) noexcept : value(status) {}

    virtual ~Status() = default;
    virtual bool Is_cancelled() const { return ask<int>(this, MPI_Test_cancelled, &value); }
    virtual int Get_elements(const Datatype &type) const
    {
        return ask<int>(this, MPI_Get_elements, &value, type);
    }
    virtual int Get_count(const Datatype &type) const
    {
        return ask<int>(this, MPI_Get_count, &value, type);
    }
    virtual void Set_cancelled(bool is_cancelled)
    {
        check(this, MPI_Status_set_cancelled(&value, is_cancelled));
    }
    virtual void Set_elements(const Datatype &type, int count)
    {
        check(this, MPI_Status_set_elements(&value, type, count));
    }
};

struct Group {
    MPI_Group handle;

    Group(MPI_Group object = MPI_GROUP_NULL) noexcept : handle(object) {}
    operator MPI_Group() const { return handle; }

    virtual ~Group() = default;
    virtual Group Excl(int count, const int ranks[]) const
    {
        return ask<Group>(this, MPI_Group_excl, handle, count, ranks);
    }
    virtual int Get_rank() const { return ask<int>(this, MPI_Group_rank, handle); }
    virtual void Free() { check(this, MPI_Group_free(&handle)); }
    virtual Group Range_excl(int count, const int ranges[][3]) const
    {
        return ask<Group>(this, MPI_Group_range_excl, handle, count, const_cast<int(*)[3]>(ranges));
    }
    virtual Group Range_incl(int count, const int ranges[][3]) const
    {
        return ask<Group>(this, MPI_Group_range_incl, handle, count, const_cast<int(*)[3]>(ranges));
    }
    virtual Group Incl(int count, const int ranks[]) const
    {
        return ask<Group>(this, MPI_Group_incl, handle, count, ranks);
    }
    virtual int Get_size() const { return ask<int>(this, MPI_Group_size, handle); }
};

struct Op {
    MPI_Op handle;

    Op(MPI_Op object = MPI_OP_NULL) noexcept : handle(object) {}
    operator MPI_Op() const { return handle; }

    virtual ~Op() = default;
    virtual void Free() { check(this, MPI_Op_free(&handle)); }
    virtual bool Is_commutative() const { return ask<int>(this, MPI_Op_commutative, handle); }
    virtual void Reduce_local(const void *in, void *in_and_out, int count,
                              const Datatype &type) const
    {
        check(this, MPI_Reduce_local(in, in_and_out, count, type, handle));
    }

    using Function = void(const void *in, void *in_and_out, int count, const Datatype &type);
    void Init(Function *function, bool commutes);
};

struct Errhandler {
    MPI_Errhandler handle;

    Errhandler(MPI_Errhandler object = MPI_ERRHANDLER_NULL) noexcept : handle(object) {}
    operator MPI_Errhandler() const { return handle; }

    virtual ~Errhandler() = default;
    virtual void Free() { check(this, MPI_Errhandler_free(&handle)); }
};

struct Request {
    MPI_Request handle;

    Request(MPI_Request object = MPI_REQUEST_NULL) noexcept : handle(object) {}

    virtual ~Request() = default;
    virtual void Free() { check(this, MPI_Request_free(&handle)); }
    virtual void Wait(Status &status) { check(this, MPI_Wait(&handle, &status.value)); }
    virtual void Wait() { check(this, MPI_Wait(&handle, MPI_STATUS_IGNORE)); }
    virtual bool Test(Status &status)
    {
        int flag = 0;

        check(this, MPI_Test(&handle, &flag, &status.value));
        return flag;
    }
    virtual bool Test()
    {
        int flag = 0;

        check(this, MPI_Test(&handle, &flag, MPI_STATUS_IGNORE));
        return flag;
    }
    virtual void Cancel() const { check(this, MPI_Cancel(const_cast<MPI_Request *>(&handle))); }
    virtual bool Get_status(Status &status) const
    {
        int flag = 0;

        check(this, MPI_Request_get_status(handle, &flag, &status.value));
        return flag;
    }
    virtual bool Get_status() const
    {
        int flag = 0;

        check(this, MPI_Request_get_status(handle, &flag, MPI_STATUS_IGNORE));
        return flag;
    }
};

struct Prequest : Request {
    using Request::Request;

    virtual void Start() { check(this, MPI_Start(&handle)); }
};

struct Grequest : Request {
    using Request::Request;

    virtual void Complete() { check(this, MPI_Grequest_complete(handle)); }

    using Query = int(void *state, Status &status);
    using Cancel_function = int(void *state, bool is_complete);
    Grequest Start(Query *query, MPI_Grequest_free_function *release, Cancel_function *cancel,
                   void *state);
};

} // namespace MPI

#endif
