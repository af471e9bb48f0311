/* MPI::Datatype. calls.h says why the order of the methods matters. */
#ifndef COMM_CXX_DATATYPE_H
#define COMM_CXX_DATATYPE_H

#include "comm/cxx/calls.h"

#include <algorithm>

namespace MPI {

struct Datatype {
    MPI_Datatype handle;

    Datatype(MPI_Datatype object = MPI_DATATYPE_NULL) noexcept : handle(object) {}
    operator MPI_Datatype() const { return handle; }

    virtual ~Datatype() = default;
    virtual void Commit() { check(this, MPI_Type_commit(&handle)); }
    virtual void Free() { check(this, MPI_Type_free(&handle)); }
    virtual Datatype Create_indexed(int count, const int lengths[], const int displacements[]) const
    {
        return ask<Datatype>(this, MPI_Type_indexed, count, lengths, displacements, handle);
    }
    virtual Datatype Create_contiguous(int count) const
    {
        return ask<Datatype>(this, MPI_Type_contiguous, count, handle);
    }
    virtual Datatype Create_vector(int count, int length, int stride) const
    {
        return ask<Datatype>(this, MPI_Type_vector, count, length, stride, handle);
    }
    virtual int Pack_size(int count, const Comm &comm) const;
    virtual void Pack(const void *data, int count, void *packed, int size, int &position,
                      const Comm &comm) const;
    virtual int Get_size() const { return ask<int>(this, MPI_Type_size, handle); }
    virtual void Get_envelope(int &integers, int &addresses, int &types, int &combiner) const
    {
        check(this, MPI_Type_get_envelope(handle, &integers, &addresses, &types, &combiner));
    }
    virtual Datatype Create_hvector(int count, int length, Aint stride) const
    {
        return ask<Datatype>(this, MPI_Type_create_hvector, count, length, stride, handle);
    }
    virtual Datatype Create_resized(Aint lower_bound, Aint extent) const
    {
        return ask<Datatype>(this, MPI_Type_create_resized, handle, lower_bound, extent);
    }
    virtual Datatype Create_indexed_block(int count, int length, const int displacements[]) const
    {
        return ask<Datatype>(this, MPI_Type_create_indexed_block, count, length, displacements,
                             handle);
    }
    virtual Aint Pack_external_size(const char *representation, int count) const
    {
        return ask<Aint>(this, MPI_Pack_external_size, representation, count, handle);
    }
    virtual Datatype Create_hindexed(int count, const int lengths[],
                                     const Aint displacements[]) const
    {
        return ask<Datatype>(this, MPI_Type_create_hindexed, count, lengths, displacements, handle);
    }
    virtual bool Get_attr(int key, void *value) const
    {
        return ask<int>(this, MPI_Type_get_attr, handle, key, value);
    }
    virtual void Get_true_extent(Aint &lower_bound, Aint &extent) const
    {
        check(this, MPI_Type_get_true_extent(handle, &lower_bound, &extent));
    }
    virtual Datatype Create_darray(int size, int rank, int dimensions, const int sizes[],
                                   const int distributions[], const int arguments[],
                                   const int processes[], int order) const
    {
        return ask<Datatype>(this, MPI_Type_create_darray, size, rank, dimensions, sizes,
                             distributions, arguments, processes, order, handle);
    }
    virtual void Get_contents(int integer_count, int address_count, int type_count, int integers[],
                              Aint addresses[], Datatype types[]) const
    {
        std::vector<MPI_Datatype> handles = as_integers(types, type_count);

        check(this, MPI_Type_get_contents(handle, integer_count, address_count, type_count,
                                          integers, addresses, handles.data()));
        std::copy(handles.begin(), handles.end(), types);
    }
    virtual void Set_attr(int key, const void *value)
    {
        check(this, MPI_Type_set_attr(handle, key, const_cast<void *>(value)));
    }
    virtual void Set_name(const char *name) { check(this, MPI_Type_set_name(handle, name)); }
    virtual Datatype Create_subarray(int dimensions, const int sizes[], const int subsizes[],
                                     const int starts[], int order) const
    {
        return ask<Datatype>(this, MPI_Type_create_subarray, dimensions, sizes, subsizes, starts,
                             order, handle);
    }
    virtual void Unpack_external(const char *representation, const void *packed, Aint size,
                                 Aint &position, void *data, int count) const
    {
        check(this,
              MPI_Unpack_external(representation, packed, size, &position, data, count, handle));
    }
    virtual void Pack_external(const char *representation, const void *data, int count,
                               void *packed, Aint size, Aint &position) const
    {
        check(this,
              MPI_Pack_external(representation, data, count, handle, packed, size, &position));
    }
    virtual void Get_extent(Aint &lower_bound, Aint &extent) const
    {
        check(this, MPI_Type_get_extent(handle, &lower_bound, &extent));
    }
    virtual void Delete_attr(int key) { check(this, MPI_Type_delete_attr(handle, key)); }
    virtual void Get_name(char *name, int &length) const
    {
        MPIR_CXX_InitDatatypeNames();
        check(this, MPI_Type_get_name(handle, name, &length));
    }

    void Unpack(const void *packed, int size, void *data, int count, int &position,
                const Comm &comm) const;

    using Copy = int(const Datatype &object, int key, void *state, void *value, void *copy,
                     bool &is_copied);
    using Delete = int(Datatype &object, int key, void *value, void *state);
    static int Create_keyval(Copy *copy, Delete *destroy, void *state);
};

} // namespace MPI

#endif
