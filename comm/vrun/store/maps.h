/* What the kernel says of the ranks' memory. Asking takes long, so it is done once for all ranks.
 */
#ifndef COMM_VRUN_STORE_MAPS_H
#define COMM_VRUN_STORE_MAPS_H

#include "comm/vrun/system/slot.h"

struct area {
    struct extent extent;
    int protection;
    bool is_shared;
    uint64_t offset;
    const char *path; /* NULL unless a file is behind it */
    bool is_deleted;  /* that file */
};

struct maps {
    struct area *areas; /* ascending */
    size_t count;
    char *text;
    int pages;  /* the descriptor of /proc/self/pagemap */
    int memory; /* and of /proc/self/mem, which can read what has no protection that allows it */
};

/* Ends the job without /proc. */
void maps_read(struct maps *maps);
void maps_clear(struct maps *maps);

/* The first area that ends after the address, or the end of all. */
const struct area *maps_find(const struct maps *maps, uintptr_t address);

/* Whether each of `count` pages has been written, and so is not as it was mapped. */
enum {
    MAPS_MOST_PAGES = 256
};
bool maps_find_written(const struct maps *maps, uintptr_t start, size_t count, bool *are_written);

#endif
