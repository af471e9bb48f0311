/* Who aggregates, and which part of the file each aggregator has in a collective access. */
#ifndef COMM_IO_DOMAINS_H
#define COMM_IO_DOMAINS_H

#include "comm/io/file.h"

/* From one offset to before another. */
struct range {
    off_t start;
    off_t end;
};

/* A collective. Gives everyone the first member's hints, and chooses the aggregators by them. */
void domains_apply_hints(struct file *file);

/* This member's share of the whole, which is cut only between stripes. It may be empty. */
struct range domains_find_own(const struct file *file, struct range whole);

#endif
