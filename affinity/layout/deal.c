#include "affinity/layout/deal.h"

#include <stdint.h>
#include <stdlib.h>

struct remainder {
    uint64_t size;
    unsigned index;
};

static int compare_remainders(const void *left_pointer, const void *right_pointer)
{
    const struct remainder *left = left_pointer;
    const struct remainder *right = right_pointer;

    if (left->size != right->size)
        return left->size > right->size ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

bool deal(unsigned total, unsigned *weights, unsigned count)
{
    struct remainder *remainders = calloc(count + 1, sizeof *remainders);
    uint64_t sum = 0;

    if (!remainders)
        return false;
    for (unsigned i = 0; i < count; i++)
        sum += weights[i];

    unsigned left_over = sum > 0 ? total : 0;
    for (unsigned i = 0; sum > 0 && i < count; i++) {
        uint64_t product = (uint64_t)total * weights[i];

        remainders[i] = (struct remainder){product % sum, i};
        weights[i] = (unsigned)(product / sum);
        left_over -= weights[i];
    }
    if (left_over > 0)
        qsort(remainders, count, sizeof *remainders, compare_remainders);
    for (unsigned i = 0; i < left_over; i++)
        weights[remainders[i].index]++;
    free(remainders);
    return true;
}
