#include "comm/core/remote_data.h"

#include "comm/core/ticket.h"

#include <search.h>
#include <stdlib.h>

enum {
    MOST_BYTES = 65536, /* at a time */
    MOST_GAP = 512      /* to read along with its runs; within a page, so that it is mapped */
};

/* Only what packing needs of it holds here. */
struct type_copy {
    uint64_t address;
    struct datatype type;
    struct part parts[];
};

struct scratch {
    struct run runs[LINK_MOST_PIECES];
    size_t places[LINK_MOST_PIECES]; /* of each run among the bytes */
    struct iovec pieces[LINK_MOST_PIECES];
    char bytes[MOST_BYTES + LINK_MOST_PIECES * MOST_GAP];
};

static bool read_pieces(const struct remote_data *data, void *bytes, const struct iovec *pieces,
                        size_t count)
{
    return data->endpoint->link->copy_pieces(data->endpoint, false, bytes, pieces, count) &&
           ticket_is_there(data->tickets, data->serial);
}

static int compare(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left;
    uint64_t second = *(const uint64_t *)right;

    return (first > second) - (first < second);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the user has nested types */
static struct datatype *copy_type(struct remote_data *data, void *remote)
{
    uint64_t address = (uintptr_t)remote;
    struct type_copy **known = tfind(&address, &data->copies, compare);
    struct datatype type;

    if (known)
        return &(*known)->type;
    if (!read_pieces(data, &type, &(struct iovec){remote, sizeof type}, 1))
        return NULL;

    struct iovec parts = {type.parts, type.part_count * sizeof *type.parts};
    struct type_copy *copy = malloc(sizeof *copy + parts.iov_len);
    if (!copy)
        return NULL;
    copy->address = address;
    copy->type = type;
    copy->type.parts = copy->parts;
    if (!tsearch(copy, &data->copies, compare)) {
        free(copy);
        return NULL;
    }
    if (!read_pieces(data, copy->parts, &parts, 1))
        return NULL;
    for (size_t i = 0; i < type.part_count; i++)
        if (!(copy->parts[i].type = copy_type(data, copy->parts[i].type)))
            return NULL;
    return &copy->type;
}

/* Runs that lie close together make one piece, as the kernel's time goes by the piece. */
static bool read_runs(const struct remote_data *data, struct scratch *scratch, size_t run_count)
{
    size_t piece_count = 0;
    size_t total = 0;

    for (size_t i = 0; i < run_count; i++) {
        struct run run = scratch->runs[i];
        size_t gap =
            i > 0 ? (size_t)(run.start - scratch->runs[i - 1].start) - scratch->runs[i - 1].length
                  : SIZE_MAX;

        if (gap > MOST_GAP) {
            scratch->pieces[piece_count++] = (struct iovec){address_add(NULL, run.start), 0};
            gap = 0;
        }
        scratch->pieces[piece_count - 1].iov_len += gap + run.length;
        scratch->places[i] = total + gap;
        total += gap + run.length;
    }
    if (!read_pieces(data, scratch->bytes, scratch->pieces, piece_count))
        return false;
    for (size_t i = 0, packed = 0; i < run_count; packed += scratch->runs[i++].length)
        memmove(scratch->bytes + packed, scratch->bytes + scratch->places[i],
                scratch->runs[i].length);
    return true;
}

size_t remote_data_read(struct remote_data *from, size_t offset, size_t length,
                        const struct data *to)
{
    size_t run_count = from->type_address ? LINK_MOST_PIECES : 1;
    struct scratch *scratch;

    if (from->type_address && !from->type &&
        !(from->type = copy_type(from, address_add(NULL, (ptrdiff_t)from->type_address))))
        return 0;
    if (!(scratch = malloc(sizeof *scratch)))
        return 0;
    length = length < MOST_BYTES ? length : MOST_BYTES;
    if (from->type)
        length = datatype_list_runs(from->type, (ptrdiff_t)from->address, offset, length,
                                    scratch->runs, &run_count);
    else
        scratch->runs[0] = (struct run){(ptrdiff_t)(from->address + offset), length};

    bool is_read = read_runs(from, scratch, run_count);
    if (is_read)
        data_write(to, offset, length, scratch->bytes);
    free(scratch);
    return is_read ? length : 0;
}

void remote_data_clear(struct remote_data *data)
{
    tdestroy(data->copies, free);
}
