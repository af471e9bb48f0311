/* MPI::File. calls.h says why the order of the methods matters. */
#ifndef COMM_CXX_FILE_H
#define COMM_CXX_FILE_H

#include "comm/cxx/objects.h"

namespace MPI {

struct File {
    MPI_File handle;

    File(MPI_File object = MPI_FILE_NULL) noexcept : handle(object) {}

    virtual ~File() = default;
    virtual Aint Get_type_extent(const Datatype &type) const
    {
        return ask<Aint>(this, MPI_File_get_type_extent, handle, type);
    }
    virtual void Read_ordered_end(void *buffer, Status &status)
    {
        check(this, MPI_File_read_ordered_end(handle, buffer, &status.value));
    }
    virtual void Read_ordered_end(void *buffer)
    {
        check(this, MPI_File_read_ordered_end(handle, buffer, MPI_STATUS_IGNORE));
    }
    virtual void Seek_shared(Offset offset, int whence)
    {
        check(this, MPI_File_seek_shared(handle, offset, whence));
    }
    virtual void Read_ordered(void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_read_ordered(handle, buffer, count, type, &status.value));
    }
    virtual void Read_ordered(void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_ordered(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual Request Iread_shared(void *buffer, int count, const Datatype &type)
    {
        return ask<Request>(this, MPI_File_iread_shared, handle, buffer, count, type);
    }
    virtual Info Get_info() const { return ask<Info>(this, MPI_File_get_info, handle); }
    virtual void Write_ordered_begin(const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write_ordered_begin(handle, buffer, count, type));
    }
    virtual void Set_info(const Info &info) { check(this, MPI_File_set_info(handle, info)); }
    virtual void Write_ordered(const void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_write_ordered(handle, buffer, count, type, &status.value));
    }
    virtual void Write_ordered(const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write_ordered(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual void Sync() { check(this, MPI_File_sync(handle)); }
    virtual void Read(void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_read(handle, buffer, count, type, &status.value));
    }
    virtual void Read(void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual void Write_all(const void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_write_all(handle, buffer, count, type, &status.value));
    }
    virtual void Write_all(const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write_all(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual Offset Get_size() const { return ask<Offset>(this, MPI_File_get_size, handle); }
    virtual void Write_all_end(const void *buffer, Status &status)
    {
        check(this, MPI_File_write_all_end(handle, buffer, &status.value));
    }
    virtual void Write_all_end(const void *buffer)
    {
        check(this, MPI_File_write_all_end(handle, buffer, MPI_STATUS_IGNORE));
    }
    virtual void Read_ordered_begin(void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_ordered_begin(handle, buffer, count, type));
    }
    virtual Request Iread_at(Offset offset, void *buffer, int count, const Datatype &type)
    {
        return ask<Request>(this, MPI_File_iread_at, handle, offset, buffer, count, type);
    }
    virtual void Write_at_all_end(const void *buffer, Status &status)
    {
        check(this, MPI_File_write_at_all_end(handle, buffer, &status.value));
    }
    virtual void Write_at_all_end(const void *buffer)
    {
        check(this, MPI_File_write_at_all_end(handle, buffer, MPI_STATUS_IGNORE));
    }
    virtual Offset Get_position_shared() const
    {
        return ask<Offset>(this, MPI_File_get_position_shared, handle);
    }
    virtual void Write_shared(const void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_write_shared(handle, buffer, count, type, &status.value));
    }
    virtual void Write_shared(const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write_shared(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual Request Iwrite_at(Offset offset, const void *buffer, int count, const Datatype &type)
    {
        return ask<Request>(this, MPI_File_iwrite_at, handle, offset, buffer, count, type);
    }
    virtual void Get_view(Offset &displacement, Datatype &element, Datatype &tile,
                          char *representation) const
    {
        check(this, MPI_File_get_view(handle, &displacement, &element.handle, &tile.handle,
                                      representation));
    }
    virtual void Write_all_begin(const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write_all_begin(handle, buffer, count, type));
    }
    virtual void Read_all_end(void *buffer, Status &status)
    {
        check(this, MPI_File_read_all_end(handle, buffer, &status.value));
    }
    virtual void Read_all_end(void *buffer)
    {
        check(this, MPI_File_read_all_end(handle, buffer, MPI_STATUS_IGNORE));
    }
    virtual Offset Get_byte_offset(Offset offset) const
    {
        return ask<Offset>(this, MPI_File_get_byte_offset, handle, offset);
    }
    virtual Request Iread(void *buffer, int count, const Datatype &type)
    {
        return ask<Request>(this, MPI_File_iread, handle, buffer, count, type);
    }
    virtual void Read_at_all_end(void *buffer, Status &status)
    {
        check(this, MPI_File_read_at_all_end(handle, buffer, &status.value));
    }
    virtual void Read_at_all_end(void *buffer)
    {
        check(this, MPI_File_read_at_all_end(handle, buffer, MPI_STATUS_IGNORE));
    }
    virtual void Write_at(Offset offset, const void *buffer, int count, const Datatype &type,
                          Status &status)
    {
        check(this, MPI_File_write_at(handle, offset, buffer, count, type, &status.value));
    }
    virtual void Write_at(Offset offset, const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write_at(handle, offset, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual void Write_at_all_begin(Offset offset, const void *buffer, int count,
                                    const Datatype &type)
    {
        check(this, MPI_File_write_at_all_begin(handle, offset, buffer, count, type));
    }
    virtual Errhandler Get_errhandler() const
    {
        return ask<Errhandler>(this, MPI_File_get_errhandler, handle);
    }
    virtual int Get_amode() const { return ask<int>(this, MPI_File_get_amode, handle); }
    virtual void Set_atomicity(bool is_atomic)
    {
        check(this, MPI_File_set_atomicity(handle, is_atomic));
    }
    virtual Group Get_group() const { return ask<Group>(this, MPI_File_get_group, handle); }
    virtual Offset Get_position() const { return ask<Offset>(this, MPI_File_get_position, handle); }
    virtual void Seek(Offset offset, int whence)
    {
        check(this, MPI_File_seek(handle, offset, whence));
    }
    virtual void Read_all_begin(void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_all_begin(handle, buffer, count, type));
    }
    virtual void Read_at_all_begin(Offset offset, void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_at_all_begin(handle, offset, buffer, count, type));
    }
    virtual void Read_all(void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_read_all(handle, buffer, count, type, &status.value));
    }
    virtual void Read_all(void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_all(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual void Preallocate(Offset size) { check(this, MPI_File_preallocate(handle, size)); }
    virtual void Read_at_all(Offset offset, void *buffer, int count, const Datatype &type,
                             Status &status)
    {
        check(this, MPI_File_read_at_all(handle, offset, buffer, count, type, &status.value));
    }
    virtual void Read_at_all(Offset offset, void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_at_all(handle, offset, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual void Read_shared(void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_read_shared(handle, buffer, count, type, &status.value));
    }
    virtual void Read_shared(void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_shared(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual Request Iwrite(const void *buffer, int count, const Datatype &type)
    {
        return ask<Request>(this, MPI_File_iwrite, handle, buffer, count, type);
    }
    virtual Request Iwrite_shared(const void *buffer, int count, const Datatype &type)
    {
        return ask<Request>(this, MPI_File_iwrite_shared, handle, buffer, count, type);
    }
    virtual void Set_errhandler(const Errhandler &handler)
    {
        check(this, MPI_File_set_errhandler(handle, handler));
    }
    virtual void Write_at_all(Offset offset, const void *buffer, int count, const Datatype &type,
                              Status &status)
    {
        check(this, MPI_File_write_at_all(handle, offset, buffer, count, type, &status.value));
    }
    virtual void Write_at_all(Offset offset, const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write_at_all(handle, offset, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual void Set_size(Offset size) { check(this, MPI_File_set_size(handle, size)); }
    virtual void Set_view(Offset displacement, const Datatype &element, Datatype tile,
                          const char *representation, const Info &info)
    {
        check(this, MPI_File_set_view(handle, displacement, element, tile, representation, info));
    }
    virtual void Read_at(Offset offset, void *buffer, int count, const Datatype &type,
                         Status &status)
    {
        check(this, MPI_File_read_at(handle, offset, buffer, count, type, &status.value));
    }
    virtual void Read_at(Offset offset, void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_read_at(handle, offset, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual void Close() { check(this, MPI_File_close(&handle)); }
    virtual void Write_ordered_end(const void *buffer, Status &status)
    {
        check(this, MPI_File_write_ordered_end(handle, buffer, &status.value));
    }
    virtual void Write_ordered_end(const void *buffer)
    {
        check(this, MPI_File_write_ordered_end(handle, buffer, MPI_STATUS_IGNORE));
    }
    virtual void Write(const void *buffer, int count, const Datatype &type, Status &status)
    {
        check(this, MPI_File_write(handle, buffer, count, type, &status.value));
    }
    virtual void Write(const void *buffer, int count, const Datatype &type)
    {
        check(this, MPI_File_write(handle, buffer, count, type, MPI_STATUS_IGNORE));
    }
    virtual bool Get_atomicity() const { return ask<int>(this, MPI_File_get_atomicity, handle); }
    virtual void Call_errhandler(int code) const;

    static Errhandler Create_errhandler(void (*function)(File &object, int *code, ...));
};

} // namespace MPI

#endif
