/* Which bytes of an aggregator's window have arrived, as a bit for each. Members may overlap, so a
 * sum of their sizes would not tell. */
#ifndef COMM_IO_COVERAGE_H
#define COMM_IO_COVERAGE_H

#include "comm/datatype/datatype.h"

#include <stdint.h>

/* How many words a window of that size needs. They start as zeroes. */
static inline size_t coverage_count_words(size_t size)
{
    return size / 64 + 1;
}

/* The runs start at `origin` in the window's first byte. */
void coverage_mark(uint64_t *words, const struct strided_runs *runs, ptrdiff_t origin);

/* The first run of marked bytes from `start` on, within the size. It is empty if there is none. */
struct run coverage_find_run(const uint64_t *words, size_t start, size_t size);

#endif
