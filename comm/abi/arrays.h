/* Arrays, between the standard ABI and the library. The library gets a copy, which lasts as long as
 * a room on the caller's stack. If the program's array is null or its length negative, the library
 * gets that as it is, and raises the error. */
#ifndef COMM_ABI_ARRAYS_H
#define COMM_ABI_ARRAYS_H

#include "comm/abi/native.h"
#include "comm/abi/values.h"

#include <stdlib.h>

struct room {
    void *heap; /* NULL while the next is enough */
    union {
        int integers[320];
        MPI_Status statuses[64];
    } small;
};

/* It must be given to one of the functions below before its block ends. */
#define ROOM __attribute__((cleanup(room_free))) struct room

static inline void room_free(struct room *room)
{
    if (room->heap)
        free(room->heap);
}

static inline void *room_take(struct room *room, const void *array, MPI_Count length, size_t width)
{
    room->heap = NULL;
    if (!array)
        return NULL;
    if (length <= (MPI_Count)(sizeof room->small / width))
        return &room->small;
    if (!(room->heap = reallocarray(NULL, (size_t)length, width)))
        native_abort("there is no memory to translate an array of the standard ABI");
    return room->heap;
}

/* The array holds handles or integers, as the width says. */
static inline int *array_to_native(struct room *room, const void *array, size_t width,
                                   MPI_Count length, conversion *convert)
{
    int *copy = room_take(room, array, length, sizeof *copy);

    for (MPI_Count i = 0; copy && i < length; i++)
        copy[i] = (int)convert(width == sizeof(abi_handle) ? ((const abi_handle *)array)[i]
                                                           : ((const int *)array)[i]);
    return copy;
}

static inline int *handles_expect(struct room *room, const abi_handle *handles, MPI_Count length)
{
    int *copy = room_take(room, handles, length, sizeof *copy);

    for (MPI_Count i = 0; copy && i < length; i++)
        copy[i] = UNWRITTEN;
    return copy;
}

static inline void handles_to_abi(const int *from, abi_handle *to, MPI_Count length,
                                  conversion *convert)
{
    for (MPI_Count i = 0; from && i < length; i++)
        if (from[i] != UNWRITTEN)
            to[i] = convert(from[i]);
}

/* In place. */
static inline void integers_to_abi(int *integers, MPI_Count length, conversion *convert)
{
    for (MPI_Count i = 0; integers && i < length; i++)
        integers[i] = (int)convert(integers[i]);
}

static inline MPI_Status *statuses_expect(struct room *room, const struct abi_status *statuses,
                                          int length)
{
    MPI_Status *copy = room_take(room, statuses, length, sizeof *copy);

    for (int i = 0; copy && i < length; i++)
        copy[i] = UNWRITTEN_STATUS;
    return copy ? copy : MPI_STATUSES_IGNORE;
}

static inline void statuses_to_abi(const MPI_Status *from, struct abi_status *to, int length)
{
    for (int i = 0; to && i < length; i++)
        status_to_abi(&from[i], &to[i]);
}

#endif
