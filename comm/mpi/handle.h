/* Between handles and objects: the only place that knows how MPICH's handles are made up. Each
 * look-up is NULL for a handle that names nothing. */
#ifndef COMM_MPI_HANDLE_H
#define COMM_MPI_HANDLE_H

#include "comm/core/protocol.h"
#include "comm/include/mpi.h"

/* The upper six bits of the handles that we give out; the rest is an index into a table. */
#define HANDLE_COMMUNICATOR UINT32_C(0x84000000)
#define HANDLE_GROUP UINT32_C(0x88000000)
#define HANDLE_FILE UINT32_C(0x90000000)
#define HANDLE_OPERATION UINT32_C(0x98000000)
#define HANDLE_INFO UINT32_C(0x9c000000)
#define HANDLE_WINDOW UINT32_C(0xa0000000)
#define HANDLE_KEY UINT32_C(0xa4000000)
#define HANDLE_SESSION UINT32_C(0xb8000000)
#define HANDLE_TYPE UINT32_C(0xcc000000)
#define HANDLE_ERROR_HANDLER UINT32_C(0x94000000)
#define HANDLE_REQUEST UINT32_C(0xac000000)
#define HANDLE_MESSAGE UINT32_C(0xec000000)

static inline int handle_make(uint32_t kind, uint32_t index)
{
    return (int)(kind | index);
}

/* The null handle of the same kind. */
static inline int handle_null(int handle)
{
    return handle & 0x3c000000;
}

/* An MPI_File is a pointer, in which we keep an index from 1. A file's communicator has the same as
 * an int, with 0 for MPI_FILE_NULL. */
static inline bool handle_is_file(int handle)
{
    return handle_null(handle) == handle_null((int)HANDLE_FILE);
}

static inline MPI_File handle_to_file(int handle)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the type is a pointer, but holds a number */
    return (MPI_File)(uintptr_t)((uint32_t)handle ^ HANDLE_FILE);
}

/* Beyond any table, if the handle is of another kind. */
static inline uint32_t handle_index(uint32_t kind, int handle)
{
    return (uint32_t)handle ^ kind;
}

static inline struct communicator *handle_communicator(const struct rank *rank, MPI_Comm handle)
{
    if (handle == MPI_COMM_WORLD)
        return rank->world;
    return handle == MPI_COMM_SELF
               ? rank->self
               : table_get(&rank->communicators, handle_index(HANDLE_COMMUNICATOR, handle));
}

static inline struct group *handle_group(const struct rank *rank, MPI_Group handle)
{
    return handle == MPI_GROUP_EMPTY ? rank->nobody
                                     : table_get(&rank->groups, handle_index(HANDLE_GROUP, handle));
}

static inline struct info *handle_info(const struct rank *rank, MPI_Info handle)
{
    return handle == MPI_INFO_ENV ? rank->environment
                                  : table_get(&rank->infos, handle_index(HANDLE_INFO, handle));
}

/* The predefined operations are numbered from 1. This is 0 for any other handle. */
static inline unsigned handle_operation_kind(MPI_Op handle)
{
    return handle >= MPI_MAX && handle <= MPI_NO_OP ? (unsigned)(handle - MPI_MAX) + 1 : 0;
}

static inline struct request *handle_request(const struct rank *rank, MPI_Request handle)
{
    struct request *request = table_get(&rank->requests, handle_index(HANDLE_REQUEST, handle));

    return request && request->kind != REQUEST_SPARE && !request->is_abandoned ? request : NULL;
}

/* A predefined type's place: its lowest byte, and its highest bit, which the pairs have. */
static inline unsigned handle_type_slot(MPI_Datatype handle)
{
    return ((uint32_t)handle & 0xff) | (uint32_t)handle >> 31 << 8;
}

static inline size_t handle_basic_size(MPI_Datatype handle)
{
    return (uint32_t)handle >> 8 & 0xff;
}

/* NULL for a derived type, and for a pair. */
static inline struct datatype *handle_basic_type(const struct rank *rank, MPI_Datatype handle)
{
    struct datatype *type = rank->predefined_types[(uint8_t)handle];

    return type && type->handle == handle ? type : NULL;
}

static inline struct datatype *handle_type(const struct rank *rank, MPI_Datatype handle)
{
    struct datatype *predefined = rank->predefined_types[handle_type_slot(handle)];

    if (predefined && predefined->handle == handle)
        return predefined;
    return table_get(&rank->types, handle_index(HANDLE_TYPE, handle));
}

#endif
