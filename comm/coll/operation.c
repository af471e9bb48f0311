#include "comm/coll/operation.h"

#include <limits.h>
#include <stdalign.h>

enum {
    BATCH_BYTES = 2048
};

struct batch {
    alignas(max_align_t) char bytes[2 * BATCH_BYTES]; /* with room for padding */
};

static void spread(const struct arithmetic *arithmetic, const char *packed, size_t count,
                   char *array)
{
    if (arithmetic->location_size == 0) {
        memcpy(array, packed, count * arithmetic->extent);
        return;
    }
    for (; count > 0;
         count--, array += arithmetic->extent, packed += arithmetic_packed_size(arithmetic)) {
        memcpy(array, packed, arithmetic->value_size);
        memcpy(array + arithmetic->location_offset, packed + arithmetic->value_size,
               arithmetic->location_size);
    }
}

static void squeeze(const struct arithmetic *arithmetic, const char *array, size_t count,
                    char *packed)
{
    if (arithmetic->location_size == 0) {
        memcpy(packed, array, count * arithmetic->extent);
        return;
    }
    for (; count > 0;
         count--, array += arithmetic->extent, packed += arithmetic_packed_size(arithmetic)) {
        memcpy(packed, array, arithmetic->value_size);
        memcpy(packed + arithmetic->value_size, array + arithmetic->location_offset,
               arithmetic->location_size);
    }
}

static void apply_in_batches(enum operation_kind kind, enum number number, const struct data *left,
                             const struct data *right, const struct data *result)
{
    const struct arithmetic *arithmetic = &arithmetics[number];
    size_t element = arithmetic_packed_size(arithmetic);
    size_t most = BATCH_BYTES / element * element;
    char packed[BATCH_BYTES];
    struct batch first;
    struct batch second;

    for (size_t done = 0; done < result->size; done += most) {
        size_t size = result->size - done < most ? result->size - done : most;

        data_read(left, done, size, packed);
        spread(arithmetic, packed, size / element, first.bytes);
        data_read(right, done, size, packed);
        spread(arithmetic, packed, size / element, second.bytes);
        arithmetic->kernels[kind](first.bytes, second.bytes, first.bytes, size / element);
        squeeze(arithmetic, first.bytes, size / element, packed);
        data_write(result, done, size, packed);
    }
}

void operation_apply_packed(enum operation_kind kind, enum number number, const void *left,
                            const void *right, void *result, size_t size)
{
    const struct data data[] = {data_bytes(left, size), data_bytes(right, size),
                                data_bytes(result, size)};

    apply_in_batches(kind, number, &data[0], &data[1], &data[2]);
}

/* The program's function leaves its result in its right operand. */
static void call_program(const struct operation *operation, const struct data *left,
                         const struct data *right)
{
    const struct datatype *type = right->type;
    size_t total = right->size / type->size;
    size_t most = operation->is_large ? total : INT_MAX;

    for (size_t done = 0; done < total; done += most) {
        ptrdiff_t offset = (ptrdiff_t)done * type->extent;
        int64_t count = (int64_t)(total - done < most ? total - done : most);
        void *counted = operation->is_large ? (void *)&count : &(int){(int)count};

        program_call(operation->function, SIGNATURE_OPERATION,
                     (struct program_arguments){.pointers = {address_add(left->buffer, offset),
                                                             address_add(right->buffer, offset),
                                                             counted, &(int){type->handle}}});
    }
}

void operation_apply(const struct operation *operation, const struct data *left,
                     const struct data *right, const struct data *result)
{
    if (result->size == 0)
        return;

    const struct arithmetic *arithmetic = &arithmetics[result->type->number];
    if (operation->function && data_is_same(result, left)) {
        call_program(operation, left, right);
        data_copy(right, result);
    } else if (operation->function) {
        data_copy(right, result);
        call_program(operation, left, result);
    } else if (result->contiguous && arithmetic_packed_size(arithmetic) == arithmetic->extent) {
        arithmetic->kernels[operation->kind](left->contiguous, right->contiguous,
                                             result->contiguous, result->size / arithmetic->extent);
    } else {
        apply_in_batches(operation->kind, result->type->number, left, right, result);
    }
}
