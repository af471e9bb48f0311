/* Between handles and objects: the only place that knows how MPICH's handles are made up. Each
 * look-up is NULL for a handle that names nothing. */
#ifndef COMM_MPI_HANDLE_H
#define COMM_MPI_HANDLE_H

#include "comm/core/protocol.h"
#include "comm/mpi/mpi.h"

/* The upper six bits of the handles that we give out; the rest is an index into a table. */
#define HANDLE_TYPE UINT32_C(0xcc000000)
#define HANDLE_ERROR_HANDLER UINT32_C(0x94000000)
#define HANDLE_REQUEST UINT32_C(0xac000000)
#define HANDLE_MESSAGE UINT32_C(0xec000000)

static inline int handle_make(uint32_t kind, uint32_t index)
{
    return (int)(kind | index);
}

/* Beyond any table, if the handle is of another kind. */
static inline uint32_t handle_index(uint32_t kind, int handle)
{
    return (uint32_t)handle ^ kind;
}

static inline struct communicator *handle_communicator(struct rank *rank, MPI_Comm handle)
{
    uint32_t index = handle_index((uint32_t)MPI_COMM_WORLD, handle);

    return index < PREDEFINED_COMMUNICATORS ? &rank->communicators[index] : NULL;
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

static inline struct datatype *handle_type(const struct rank *rank, MPI_Datatype handle)
{
    struct datatype *predefined = rank->predefined_types[handle_type_slot(handle)];

    if (predefined && predefined->handle == handle)
        return predefined;
    return table_get(&rank->types, handle_index(HANDLE_TYPE, handle));
}

#endif
