/* A checkpoint is a folder with these files:
 *
 *     lama-ranks.TOKEN.K   the records of the ranks that process K had (store.h), one after another
 *     lama-checkpoint      the catalogue, which says where each is
 *
 * Every checkpoint has a new token, and its catalogue replaces the old one in a single step, after
 * all else is on the disk. So the folder holds a whole checkpoint at every moment.
 *
 * The catalogue is the line "lama-checkpoint version=N", the summary, an entry for each rank, and
 * the CRC-32 of all that. Numbers take eight bytes, the lowest first. */
#ifndef COMM_VRUN_CHECKPOINT_CATALOGUE_H
#define COMM_VRUN_CHECKPOINT_CATALOGUE_H

#include "comm/vrun/store/archive.h"
#include "comm/vrun/store/fingerprint.h"
#include "common/error.h"

struct catalogue {
    unsigned version; /* of one that was read */
    struct summary {
        uint64_t token;
        uint64_t rank_count;
        uint64_t stack_size;
        struct fingerprint program;
    } summary;
    struct catalogue_entry {
        uint64_t process;
        uint64_t offset;
        struct fingerprint record;
    } * entries;
};

/* The folder is a descriptor. The caller frees the entries. An error leaves out the folder's name.
 */
bool catalogue_read(struct catalogue *catalogue, int folder, struct error *error);

/* False with errno set, and the old one in place. */
bool catalogue_write(const struct catalogue *catalogue, int folder);

struct ranks_file {
    char name[sizeof "lama-ranks.0123456789abcdef.18446744073709551615"];
};

struct ranks_file catalogue_name_file(const struct catalogue *catalogue, uint64_t process);

/* Removes the files of ranks that the catalogue does not use. */
void catalogue_sweep(const struct catalogue *catalogue, int folder);

#endif
