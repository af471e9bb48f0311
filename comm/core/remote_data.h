/* Reads data of any layout from another process of the node, which does not help. */
#ifndef COMM_CORE_REMOTE_DATA_H
#define COMM_CORE_REMOTE_DATA_H

#include "comm/core/data.h"
#include "comm/link/link.h"

/* Starts as zeroes, but for the first five. */
struct remote_data {
    struct endpoint *endpoint;
    uint64_t address;
    uint64_t type_address; /* 0 for plain bytes */

    /* The data and its type are there for as long as this ticket is. */
    _Atomic uint32_t *tickets;
    uint32_t serial;

    const struct datatype *type; /* our copy */
    void *copies;                /* of all its parts, as a tree for tsearch() */
};

/* Copies the first few of so many packed bytes to their place in `to`. Returns how many; 0 if they
 * cannot be read. */
size_t remote_data_read(struct remote_data *from, size_t offset, size_t length,
                        const struct data *to);

void remote_data_clear(struct remote_data *data);

#endif
