/* MPI::Win. calls.h says why the order of the methods matters. */
#ifndef COMM_CXX_WIN_H
#define COMM_CXX_WIN_H

#include "comm/cxx/objects.h"

namespace MPI {

struct Win {
    MPI_Win handle;

    Win(MPI_Win object = MPI_WIN_NULL) noexcept : handle(object) {}

    virtual ~Win() = default;
    virtual Group Get_group() const { return ask<Group>(this, MPI_Win_get_group, handle); }
    virtual void Fence(int assertions) const { check(this, MPI_Win_fence(assertions, handle)); }
    virtual void Start(const Group &group, int assertions) const
    {
        check(this, MPI_Win_start(group, assertions, handle));
    }
    virtual void Free() { check(this, MPI_Win_free(&handle)); }
    virtual void Put(const void *buffer, int count, const Datatype &type, int target,
                     Aint displacement, int target_count, const Datatype &target_type) const
    {
        check(this, MPI_Put(buffer, count, type, target, displacement, target_count, target_type,
                            handle));
    }
    virtual void Wait() const { check(this, MPI_Win_wait(handle)); }
    virtual bool Test() const { return ask<int>(this, MPI_Win_test, handle); }
    virtual void Get(void *buffer, int count, const Datatype &type, int target, Aint displacement,
                     int target_count, const Datatype &target_type) const
    {
        check(this, MPI_Get(buffer, count, type, target, displacement, target_count, target_type,
                            handle));
    }
    virtual bool Get_attr(int key, void *value) const
    {
        return ask<int>(this, MPI_Win_get_attr, handle, key, value);
    }
    virtual void Set_attr(int key, const void *value)
    {
        check(this, MPI_Win_set_attr(handle, key, const_cast<void *>(value)));
    }
    virtual void Complete() const { check(this, MPI_Win_complete(handle)); }
    virtual void Set_errhandler(const Errhandler &handler)
    {
        check(this, MPI_Win_set_errhandler(handle, handler));
    }
    virtual void Set_name(const char *name) { check(this, MPI_Win_set_name(handle, name)); }
    virtual void Accumulate(const void *buffer, int count, const Datatype &type, int target,
                            Aint displacement, int target_count, const Datatype &target_type,
                            const Op &op) const
    {
        check(this, MPI_Accumulate(buffer, count, type, target, displacement, target_count,
                                   target_type, op, handle));
    }
    virtual void Post(const Group &group, int assertions) const
    {
        check(this, MPI_Win_post(group, assertions, handle));
    }
    virtual void Unlock(int rank) const { check(this, MPI_Win_unlock(rank, handle)); }
    virtual void Delete_attr(int key) { check(this, MPI_Win_delete_attr(handle, key)); }
    virtual void Lock(int kind, int rank, int assertions) const
    {
        check(this, MPI_Win_lock(kind, rank, assertions, handle));
    }
    virtual Errhandler Get_errhandler() const
    {
        return ask<Errhandler>(this, MPI_Win_get_errhandler, handle);
    }
    virtual void Get_name(char *name, int &length) const
    {
        check(this, MPI_Win_get_name(handle, name, &length));
    }
    virtual void Call_errhandler(int code) const;

    using Copy = int(const Win &object, int key, void *state, void *value, void *copy,
                     bool &is_copied);
    using Delete = int(Win &object, int key, void *value, void *state);
    static int Create_keyval(Copy *copy, Delete *destroy, void *state);
    static Errhandler Create_errhandler(void (*function)(Win &object, int *code, ...));
};

} // namespace MPI

#endif
