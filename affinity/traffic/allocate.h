/* This folder, explore/ and report/markup.c are linked only into the `lama` command, and METIS
 * exits without memory anyway. So they do the same, and spare their callers the checks. */
#ifndef AFFINITY_TRAFFIC_ALLOCATE_H
#define AFFINITY_TRAFFIC_ALLOCATE_H

#include <stdio.h>
#include <stdlib.h>

__attribute__((returns_nonnull)) static inline void *allocated(void *memory)
{
    if (!memory) {
        fputs("lama: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* Zeroed. */
static inline void *allocate(size_t count, size_t size)
{
    return allocated(calloc(count + 1, size));
}

#endif
