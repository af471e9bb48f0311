#include "comm/io/coverage.h"

#include <string.h>

static inline void mark_run(uint64_t *words, size_t start, size_t length)
{
    size_t first = start / 64;
    size_t last = (start + length - 1) / 64;
    uint64_t head = UINT64_MAX << start % 64;
    uint64_t tail = UINT64_MAX >> (63 - (start + length - 1) % 64);

    if (first == last) {
        words[first] |= head & tail;
        return;
    }
    words[first] |= head;
    words[last] |= tail;
    if (last - first > 1)
        memset(&words[first + 1], 0xff, (last - first - 1) * sizeof *words);
}

void coverage_mark(uint64_t *words, const struct strided_runs *runs, ptrdiff_t origin)
{
    const struct strided_runs each = *runs;

    for (size_t i = 0; i < each.count; i++)
        mark_run(words, (size_t)(each.start - origin + (ptrdiff_t)i * each.stride), each.length);
}

/* The first bit from `start` on that is set once it is flipped, or the size. */
static size_t find_bit(const uint64_t *words, uint64_t flip, size_t start, size_t size)
{
    size_t index = start / 64;
    uint64_t word = (words[index] ^ flip) & UINT64_MAX << start % 64;

    while (!word && index < size / 64)
        word = words[++index] ^ flip;

    size_t found = word ? index * 64 + (size_t)__builtin_ctzll(word) : size;
    return found < size ? found : size;
}

struct run coverage_find_run(const uint64_t *words, size_t start, size_t size)
{
    start = find_bit(words, 0, start, size);
    return (struct run){(ptrdiff_t)start, find_bit(words, UINT64_MAX, start, size) - start};
}
