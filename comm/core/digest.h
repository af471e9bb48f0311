/* FNV-1a of 64 bits. It tells names apart, and resists no attacker. */
#ifndef COMM_CORE_DIGEST_H
#define COMM_CORE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t digest_bytes(const void *bytes, size_t length)
{
    uint64_t digest = UINT64_C(14695981039346656037);

    for (size_t i = 0; i < length; i++)
        digest = (digest ^ ((const unsigned char *)bytes)[i]) * UINT64_C(1099511628211);
    return digest;
}

#endif
