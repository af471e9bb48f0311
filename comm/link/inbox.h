/* A process's inbox: one queue in shared memory, into which all the node's other processes write.
 * So an idle poll reads one cache line, however many they are.
 *
 * A packet takes a cell. If it is too long for that, its bytes lie in a second ring, whose contents
 * the reader never has to clear. One compare-and-swap claims both. */
#ifndef COMM_LINK_INBOX_H
#define COMM_LINK_INBOX_H

#include "comm/link/link.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    CACHE_LINE = 64,
    INBOX_CELLS = 1024,
    INBOX_BULK_BYTES = 256 * 1024,
    CELL_BYTES = CACHE_LINE - 2 * sizeof(uint64_t),
};

struct cell {
    _Atomic uint32_t turn; /* 1 + the number of the packet that is complete in it */
    uint32_t source;
    uint64_t length;
    unsigned char bytes[CELL_BYTES];
};

/* A place in both rings, as counts that wrap around. */
struct inbox_place {
    uint32_t cell;
    uint32_t bulk;
};

/* Each part that another core writes has two lines to itself, as CPUs fetch lines in pairs. */
struct inbox {
    alignas(2 * CACHE_LINE) uint64_t cookie;
    _Atomic bool is_asleep; /* writers then ring the doorbell */
    _Atomic bool is_closed;
    int arena_descriptor; /* see arena.h */
    uint64_t arena_address;
    _Atomic uint64_t arena_size;                      /* 0 until the two above are set */
    alignas(2 * CACHE_LINE) _Atomic uint64_t claimed; /* places, packed */
    alignas(2 * CACHE_LINE) _Atomic uint64_t consumed;
    alignas(2 * CACHE_LINE) struct cell cells[INBOX_CELLS];
    unsigned char bulk[INBOX_BULK_BYTES];
    struct tickets tickets;
};

static inline uint64_t inbox_pack(struct inbox_place place)
{
    return (uint64_t)place.bulk << 32 | place.cell;
}

static inline struct inbox_place inbox_unpack(uint64_t packed)
{
    return (struct inbox_place){(uint32_t)packed, (uint32_t)(packed >> 32)};
}

static inline struct cell *inbox_cell(struct inbox *inbox, struct inbox_place place)
{
    return &inbox->cells[place.cell % INBOX_CELLS];
}

/* Where the bytes of a packet at `*place` lie; and moves the place past it. Writer and reader both
 * work this out. A packet that would run over the ring's end starts at its beginning. */
static inline unsigned char *inbox_advance(struct inbox *inbox, struct inbox_place *place,
                                           uint32_t length)
{
    struct cell *cell = inbox_cell(inbox, *place);

    place->cell++;
    if (length <= CELL_BYTES)
        return cell->bytes;

    uint32_t rounded = (length + CACHE_LINE - 1) & ~(uint32_t)(CACHE_LINE - 1);
    uint32_t offset = place->bulk % INBOX_BULK_BYTES;
    if (offset + rounded > INBOX_BULK_BYTES) {
        place->bulk += INBOX_BULK_BYTES - offset;
        offset = 0;
    }
    place->bulk += rounded;
    return &inbox->bulk[offset];
}

static inline bool inbox_has_room(struct inbox_place end, struct inbox_place consumed,
                                  uint32_t spare)
{
    return end.cell - consumed.cell <= INBOX_CELLS &&
           end.bulk - consumed.bulk <= INBOX_BULK_BYTES - spare;
}

#endif
