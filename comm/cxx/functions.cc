/* The functions and methods that programs import by name, but for those that take callbacks. */
#include "comm/cxx/communicators.h"

#include <atomic>

namespace MPI {

void Init()
{
    check(no_object, MPI_Init(nullptr, nullptr));
}

void Init(int &count, char **&arguments)
{
    check(no_object, MPI_Init(&count, &arguments));
}

int Init_thread(int level)
{
    return ask<int>(no_object, MPI_Init_thread, nullptr, nullptr, level);
}

int Init_thread(int &count, char **&arguments, int level)
{
    return ask<int>(no_object, MPI_Init_thread, &count, &arguments, level);
}

void Finalize()
{
    check(no_object, MPI_Finalize());
}

bool Is_initialized()
{
    return ask<int>(no_object, MPI_Initialized);
}

bool Is_finalized()
{
    return ask<int>(no_object, MPI_Finalized);
}

bool Is_thread_main()
{
    return ask<int>(no_object, MPI_Is_thread_main);
}

int Query_thread()
{
    return ask<int>(no_object, MPI_Query_thread);
}

void Get_version(int &version, int &subversion)
{
    check(no_object, MPI_Get_version(&version, &subversion));
}

void Get_processor_name(char *name, int &length)
{
    check(no_object, MPI_Get_processor_name(name, &length));
}

void Pcontrol(int level, ...)
{
    check(no_object, MPI_Pcontrol(level));
}

double Wtick()
{
    return MPI_Wtick();
}

double Wtime()
{
    return MPI_Wtime();
}

int Add_error_class()
{
    return ask<int>(no_object, MPI_Add_error_class);
}

int Add_error_code(int error_class)
{
    return ask<int>(no_object, MPI_Add_error_code, error_class);
}

void Add_error_string(int code, const char *text)
{
    check(no_object, MPI_Add_error_string(code, text));
}

int Get_error_class(int code)
{
    return ask<int>(no_object, MPI_Error_class, code);
}

void Get_error_string(int code, char *text, int &length)
{
    check(no_object, MPI_Error_string(code, text, &length));
}

void *Alloc_mem(Aint size, const Info &info)
{
    return ask<void *>(no_object, MPI_Alloc_mem, size, info);
}

void Free_mem(void *memory)
{
    check(no_object, MPI_Free_mem(memory));
}

Aint Get_address(const void *location)
{
    return ask<Aint>(no_object, MPI_Get_address, location);
}

void Attach_buffer(void *buffer, int size)
{
    check(no_object, MPI_Buffer_attach(buffer, size));
}

int Detach_buffer(void *&buffer)
{
    return ask<int>(no_object, MPI_Buffer_detach, &buffer);
}

void Compute_dims(int nodes, int dimensions, int sizes[])
{
    check(no_object, MPI_Dims_create(nodes, dimensions, sizes));
}

void Open_port(const Info &info, char *port)
{
    check(no_object, MPI_Open_port(info, port));
}

void Close_port(const char *port)
{
    check(no_object, MPI_Close_port(port));
}

void Publish_name(const char *name, const Info &info, const char *port)
{
    check(no_object, MPI_Publish_name(name, info, port));
}

void Unpublish_name(const char *name, const Info &info, const char *port)
{
    check(no_object, MPI_Unpublish_name(name, info, port));
}

void Lookup_name(const char *name, const Info &info, char *port)
{
    check(no_object, MPI_Lookup_name(name, info, port));
}

Intercomm Comm::Get_parent()
{
    return ask<Intercomm>(no_object, MPI_Comm_get_parent);
}

Intercomm Comm::Join(int socket)
{
    return ask<Intercomm>(no_object, MPI_Comm_join, socket);
}

Intracomm Intercomm::Merge(bool is_high) const
{
    return ask<Intracomm>(this, MPI_Intercomm_merge, handle, is_high);
}

Graphcomm Intracomm::Create_graph(int nodes, const int index[], const int edges[],
                                  bool reorder) const
{
    return ask<Graphcomm>(this, MPI_Graph_create, handle, nodes, index, edges, reorder);
}

Cartcomm Intracomm::Create_cart(int dimensions, const int sizes[], const bool periods[],
                                bool reorder) const
{
    return ask<Cartcomm>(this, MPI_Cart_create, handle, dimensions, sizes,
                         as_integers(periods, dimensions).data(), reorder);
}

int Datatype::Pack_size(int count, const Comm &comm) const
{
    return ask<int>(&comm, MPI_Pack_size, count, handle, comm);
}

void Datatype::Pack(const void *data, int count, void *packed, int size, int &position,
                    const Comm &comm) const
{
    check(&comm, MPI_Pack(data, count, handle, packed, size, &position, comm));
}

void Datatype::Unpack(const void *packed, int size, void *data, int count, int &position,
                      const Comm &comm) const
{
    check(&comm, MPI_Unpack(packed, size, &position, data, count, handle, comm));
}

/* Datatype::Get_name() calls this first. */
void MPIR_CXX_InitDatatypeNames()
{
    static std::atomic<bool> are_named;

    if (!are_named) {
        PMPI_Type_set_name(MPI_CXX_BOOL, "MPI::BOOL");
        PMPI_Type_set_name(MPI_CXX_FLOAT_COMPLEX, "MPI::COMPLEX");
        PMPI_Type_set_name(MPI_CXX_DOUBLE_COMPLEX, "MPI::DOUBLE_COMPLEX");
        PMPI_Type_set_name(MPI_CXX_LONG_DOUBLE_COMPLEX, "MPI::LONG_DOUBLE_COMPLEX");
        are_named = true;
    }
}

} // namespace MPI
