/* Tells whether a file, or a part of one, is as it was. It notices accidents, and resists no
 * attacker. */
#ifndef COMM_VRUN_STORE_FINGERPRINT_H
#define COMM_VRUN_STORE_FINGERPRINT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
struct fingerprint {
    uint64_t length;
    uint64_t crc; /* zlib's CRC-32 */
};

void fingerprint_add(struct fingerprint *fingerprint, const void *bytes, size_t length);

/* Of as much of those bytes as can be read. */
struct fingerprint fingerprint_of_part(int descriptor, uint64_t offset, uint64_t length);

/* Each file is read only once, as long as it does not change. */
struct fingerprint fingerprint_of_file(int descriptor);

static inline bool fingerprint_is_same(struct fingerprint left, struct fingerprint right)
{
    return left.length == right.length && left.crc == right.crc;
}

#endif
