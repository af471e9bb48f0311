/* One walk serves packing, unpacking and listing. It finds its start by division and bisection, and
 * then copies runs. Addresses are integers, since MPI_BOTTOM is the null pointer. */
#include "comm/datatype/datatype.h"

#include <stdint.h>
#include <string.h>

struct walk {
    bool packs;
    char *packed;
    size_t left;

    /* For a walk that only lists, and has no packed bytes. It ends early when the list is full. */
    struct run *runs;
    struct strided_runs *strided; /* in their place */
    size_t run_count;
    size_t run_room;
    size_t listed;
};

static void list_runs(struct walk *walk, uintptr_t address, size_t count, ptrdiff_t stride,
                      size_t length, size_t offset)
{
    for (size_t i = offset / length, skipped = offset % length; i < count && walk->left > 0; i++) {
        size_t rest = length - skipped;
        struct run run = {(ptrdiff_t)(address + i * (uintptr_t)stride + skipped),
                          rest < walk->left ? rest : walk->left};

        walk->runs[walk->run_count++] = run;
        walk->listed += run.length;
        walk->left = walk->run_count < walk->run_room ? walk->left - run.length : 0;
        skipped = 0;
    }
}

static bool join_run(struct strided_runs *last, ptrdiff_t start, size_t length)
{
    if (last->count == 1 && start == last->start + (ptrdiff_t)last->length) {
        last->length += length;
        return true;
    }
    if (last->count == 1)
        last->stride = start - last->start;
    if (length != last->length || start != last->start + (ptrdiff_t)last->count * last->stride)
        return false;
    last->count++;
    return true;
}

static void add_strided(struct walk *walk, uintptr_t address, size_t count, ptrdiff_t stride,
                        size_t length)
{
    if (count == 0 || walk->left == 0)
        return;
    if (stride == (ptrdiff_t)length) {
        length *= count;
        count = 1;
    }
    if (count > 1 || walk->run_count == 0 ||
        !join_run(&walk->strided[walk->run_count - 1], (ptrdiff_t)address, length)) {
        if (walk->run_count == walk->run_room) {
            walk->left = 0;
            return;
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no walk is without a target */
        walk->strided[walk->run_count++] =
            (struct strided_runs){(ptrdiff_t)address, length, count, stride};
    }
    walk->listed += count * length;
    walk->left -= count * length;
}

static void list_strided(struct walk *walk, uintptr_t address, size_t count, ptrdiff_t stride,
                         size_t length, size_t offset)
{
    size_t first = offset / length;
    size_t rest = length - offset % length;

    if (rest < length)
        add_strided(walk, address + first++ * (uintptr_t)stride + offset % length, 1, 0,
                    rest < walk->left ? rest : walk->left);

    size_t whole = (count - first) * length <= walk->left ? count - first : walk->left / length;
    add_strided(walk, address + first * (uintptr_t)stride, whole, stride, length);
    if (first + whole < count)
        add_strided(walk, address + (first + whole) * (uintptr_t)stride, 1, 0, walk->left);
}

/* Inlined with a constant length, this copies by plain moves. */
static inline void copy_whole_runs(struct walk *walk, uintptr_t address, size_t count,
                                   ptrdiff_t stride, size_t length)
{
    uintptr_t packed = (uintptr_t)walk->packed;
    uintptr_t from = walk->packs ? address : packed;
    uintptr_t to = walk->packs ? packed : address;
    uintptr_t from_step = walk->packs ? (uintptr_t)stride : length;
    uintptr_t to_step = walk->packs ? length : (uintptr_t)stride;

    walk->packed += count * length;
    walk->left -= count * length;
#pragma GCC unroll 4
    for (; count > 0; count--, from += from_step, to += to_step)
        memcpy((void *)to, (void *)from, length); /* NOLINT(performance-no-int-to-ptr) */
}

static void copy_some(struct walk *walk, uintptr_t address, size_t length)
{
    copy_whole_runs(walk, address, 1, 0, length < walk->left ? length : walk->left);
}

/* `count` runs of `length` bytes, from `offset` bytes into them. */
static void copy_runs(struct walk *walk, uintptr_t address, size_t count, ptrdiff_t stride,
                      size_t length, size_t offset)
{
    if (!walk->packed) {
        (walk->runs ? list_runs : list_strided)(walk, address, count, stride, length, offset);
        return;
    }
    if (offset > 0) {
        address += offset / length * (uintptr_t)stride;
        count -= offset / length + 1;
        copy_some(walk, address + offset % length, length - offset % length);
        address += (uintptr_t)stride;
    }

    size_t whole = count * length <= walk->left ? count : walk->left / length;
    if (length == sizeof(uint32_t))
        copy_whole_runs(walk, address, whole, stride, sizeof(uint32_t));
    else if (length == sizeof(uint64_t))
        copy_whole_runs(walk, address, whole, stride, sizeof(uint64_t));
    else if (length == 2 * sizeof(uint64_t))
        copy_whole_runs(walk, address, whole, stride, 2 * sizeof(uint64_t));
    else
        copy_whole_runs(walk, address, whole, stride, length);
    if (whole < count)
        copy_some(walk, address + whole * (uintptr_t)stride, length);
}

static const struct part *find_part(const struct datatype *type, size_t offset)
{
    size_t low = 0;

    for (size_t high = offset ? type->part_count : 1; high - low > 1;) {
        size_t middle = low + (high - low) / 2;

        if (type->parts[middle].packed_start <= offset)
            low = middle;
        else
            high = middle;
    }
    return &type->parts[low];
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the user has nested types */
static void walk_elements(struct walk *walk, const struct datatype *type, uintptr_t address,
                          size_t count, size_t offset);

static void walk_part(struct walk *walk, const struct part *part, uintptr_t address, size_t offset)
{
    size_t block_size = part->block_length * part->type->size;

    address += (uintptr_t)part->displacement;
    if (datatype_is_contiguous(part->type, part->block_length)) {
        copy_runs(walk, address + (uintptr_t)part->type->true_lower_bound, part->block_count,
                  part->stride, block_size, offset);
        return;
    }
    for (size_t block = offset / block_size; block < part->block_count && walk->left > 0; block++) {
        walk_elements(walk, part->type, address + block * (uintptr_t)part->stride,
                      part->block_length, offset % block_size);
        offset = 0;
    }
}

static void walk_elements(struct walk *walk, const struct datatype *type, uintptr_t address,
                          size_t count, size_t offset)
{
    if (type->is_dense) {
        copy_runs(walk, address + (uintptr_t)type->true_lower_bound, count, type->extent,
                  type->size, offset);
        return;
    }

    const struct part *end = type->parts + type->part_count;
    size_t element = offset / type->size;
    for (offset %= type->size; element < count && walk->left > 0; element++) {
        for (const struct part *part = find_part(type, offset); part < end && walk->left > 0;
             part++) {
            walk_part(walk, part, address + element * (uintptr_t)type->extent,
                      offset ? offset - part->packed_start : 0);
            offset = 0;
        }
    }
}
/* NOLINTEND(misc-no-recursion) */

static void walk_range(struct walk *walk, const struct datatype *type, uintptr_t address,
                       size_t offset)
{
    if (walk->left == 0)
        return;

    size_t count = (offset + walk->left - 1) / type->size + 1;
    if (datatype_is_contiguous(type, count))
        copy_runs(walk, address + (uintptr_t)type->true_lower_bound + offset, 1, 0, walk->left, 0);
    else
        walk_elements(walk, type, address, count, offset);
}

void datatype_pack(const struct datatype *type, const void *buffer, size_t offset, size_t length,
                   void *packed)
{
    walk_range(&(struct walk){.packs = true, .packed = packed, .left = length}, type,
               (uintptr_t)buffer, offset);
}

void datatype_unpack(const struct datatype *type, void *buffer, size_t offset, size_t length,
                     const void *packed)
{
    walk_range(&(struct walk){.packed = (char *)packed, .left = length}, type, (uintptr_t)buffer,
               offset);
}

size_t datatype_list_runs(const struct datatype *type, ptrdiff_t start, size_t offset,
                          size_t length, struct run *runs, size_t *count)
{
    struct walk walk = {.left = length, .runs = runs, .run_room = *count};

    walk_range(&walk, type, (uintptr_t)start, offset);
    *count = walk.run_count;
    return walk.listed;
}

size_t datatype_list_strided(const struct datatype *type, ptrdiff_t start, size_t offset,
                             size_t length, struct strided_runs *runs, size_t *count)
{
    struct walk walk = {.left = length, .strided = runs, .run_room = *count};

    walk_range(&walk, type, (uintptr_t)start, offset);
    *count = walk.run_count;
    return walk.listed;
}

bool datatype_count_basics(const struct datatype *type, size_t length, size_t *count)
{
    *count = 0;
    while (type->size > 0) {
        *count += length / type->size * type->basic_count;
        length %= type->size;
        if (length == 0 || type->part_count == 0)
            break;

        const struct part *last = find_part(type, length);
        for (const struct part *part = type->parts; part < last; part++)
            *count += part->block_count * part->block_length * part->type->basic_count;
        length -= last->packed_start;
        type = last->type;
    }
    return length == 0;
}

size_t datatype_measure_basics(const struct datatype *type, size_t count)
{
    size_t length = 0;

    while (type->basic_count > 0) {
        length += count / type->basic_count * type->size;
        count %= type->basic_count;
        if (count == 0)
            break;

        const struct part *part = type->parts;
        for (; count >= part->block_count * part->block_length * part->type->basic_count; part++)
            count -= part->block_count * part->block_length * part->type->basic_count;
        length += part->packed_start;
        type = part->type;
    }
    return length;
}
