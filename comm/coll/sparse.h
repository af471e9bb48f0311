/* Room for elements that lie too far apart for one block of memory, as variables on the stack and
 * on the heap do in a type of absolute addresses. Only the pages that hold data are mapped, at the
 * same distances. */
#ifndef COMM_COLL_SPARSE_H
#define COMM_COLL_SPARSE_H

#include "comm/core/data.h"

struct sparse_room {
    void *buffer; /* takes the place of the model's */
    size_t area_count;
    struct run areas[];
};

/* NULL without memory, or if the address space has no such gaps. */
struct sparse_room *sparse_room_create(const struct data *model);

/* The room may be NULL. */
void sparse_room_destroy(struct sparse_room *room);

#endif
