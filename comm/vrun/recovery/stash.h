/* The records of one checkpoint that a process holds: those of its own ranks, and then those of the
 * processes whose buddy it is. A process has two stashes, which take turns. Their memory outlasts
 * its starting over, which may come at any moment. */
#ifndef COMM_VRUN_RECOVERY_STASH_H
#define COMM_VRUN_RECOVERY_STASH_H

#include "comm/vrun/recovery/ledger.h"
#include "comm/vrun/store/maps.h"

struct resident;

struct stashed_record {
    int32_t rank;
    uint32_t task; /* that had the rank */
    double work;   /* as for a balancer */
    bool is_pinned;
    uint64_t length;
    char bytes[]; /* up to a multiple of 8 */
};

struct stash {
    struct stash_contents {
        _Atomic checkpoint_number number;
        _Atomic uint64_t length; /* of the records that are whole */
        char records[];
    } * contents;
    size_t room;
    int descriptor;
};

/* The ledger's first or second. */
struct stash *stash_find(unsigned index);

/* Empties it. */
void stash_begin(struct stash *stash, checkpoint_number number);

/* For a rank in a sync point. */
bool stash_save(struct stash *stash, struct resident *resident, const struct maps *maps,
                struct error *error);

/* Room for so many bytes after the records, which may move. NULL with errno set. */
char *stash_make_room(struct stash *stash, size_t length);

/* The one after that, or the first after NULL; and NULL after the last. */
const struct stashed_record *stash_next(const struct stash *stash,
                                        const struct stashed_record *record);

/* The rank is here afterwards, but does not run yet. */
bool stash_load(int rank, const char *bytes, size_t length, struct error *error);

#endif
