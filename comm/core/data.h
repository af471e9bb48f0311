/* Some elements in memory, seen as the bytes that they pack into. */
#ifndef COMM_CORE_DATA_H
#define COMM_CORE_DATA_H

#include "comm/datatype/datatype.h"

#include <stdint.h>
#include <string.h>

/* For the functions on the way of a short message. Inlined, most of their work folds away. */
#define HOT static inline __attribute__((always_inline))

struct data {
    void *buffer;
    struct datatype *type; /* NULL for plain bytes */
    size_t size;           /* packed */
    char *contiguous;      /* where those bytes start, if they are a single run; else NULL */
};

/* A buffer may be MPI_BOTTOM, on which pointer arithmetic is undefined. */
static inline void *address_add(const void *address, ptrdiff_t bytes)
{
    return (void *)((uintptr_t)address + (uintptr_t)bytes); /* NOLINT(performance-no-int-to-ptr) */
}

static inline struct data data_describe(const void *buffer, size_t count, struct datatype *type)
{
    char *start = address_add(buffer, type->true_lower_bound);

    return (struct data){(void *)buffer, type, count * type->size,
                         datatype_is_contiguous(type, count) ? start : NULL};
}

static inline struct data data_bytes(const void *bytes, size_t size)
{
    return (struct data){(void *)bytes, NULL, size, (char *)bytes};
}

/* For the next. */
struct data data_part_of_elements(const struct data *data, size_t offset, size_t size);

/* `size` packed bytes from `offset`. Where the data has a type, both are whole elements. */
HOT struct data data_part(const struct data *data, size_t offset, size_t size)
{
    struct datatype *type = data->type;

    if (!type || type->size == 0)
        return data_bytes(address_add(data->contiguous, (ptrdiff_t)offset), size);
    if (data->contiguous && type->extent == (ptrdiff_t)type->size)
        return (struct data){address_add(data->buffer, (ptrdiff_t)offset), type, size,
                             data->contiguous + offset};
    return data_part_of_elements(data, offset, size);
}

/* A number or two, the commonest message, is not worth a call. */
static inline void data_copy_bytes(char *to, const char *from, size_t length)
{
    if (length >= sizeof(uint64_t) && length <= 2 * sizeof(uint64_t)) {
        size_t last = length - sizeof(uint64_t);

        memcpy(to, from, sizeof(uint64_t));
        memcpy(to + last, from + last, sizeof(uint64_t));
    } else {
        memcpy(to, from, length);
    }
}

static inline void data_read(const struct data *data, size_t offset, size_t length, void *packed)
{
    if (data->contiguous)
        data_copy_bytes(packed, data->contiguous + offset, length);
    else
        datatype_pack(data->type, data->buffer, offset, length, packed);
}

HOT void data_write(const struct data *data, size_t offset, size_t length, const void *packed)
{
    if (data->contiguous)
        data_copy_bytes(data->contiguous + offset, packed, length);
    else
        datatype_unpack(data->type, data->buffer, offset, length, packed);
}

/* For as long as a call waits with the data, since another thread may free its type meanwhile. */
static inline void data_hold(const struct data *data)
{
    if (data->type)
        datatype_hold(data->type);
}

static inline void data_release(const struct data *data)
{
    datatype_release(data->type);
}

static inline bool data_is_same(const struct data *left, const struct data *right)
{
    return left->buffer == right->buffer && left->type == right->type;
}

/* As much as the shorter holds. They are the same data, or do not overlap. */
void data_copy(const struct data *from, const struct data *to);

#endif
