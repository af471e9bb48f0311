/* The processes of other jobs. Each process numbers them for itself, after its own world and a
 * whole job at a time, and groups and peers then hold those numbers like world ranks. A process
 * signs its packets with the number that their receiver has for it, so receiving knows nothing of
 * jobs. Virtual ranks meet no foreigners. */
#ifndef COMM_CORE_FOREIGN_H
#define COMM_CORE_FOREIGN_H

#include "comm/core/group.h"

static inline bool foreign_is(const struct rank *rank, int world_rank)
{
    return world_rank >= rank->world_size;
}

bool foreign_is_among(const struct rank *rank, const struct group *group);

/* For any world rank, and back. Finding gives numbers to a job that is new. */
struct identity foreign_identify(struct rank *rank, int world_rank);
int foreign_find(struct rank *rank, const struct identity *identity);

/* An order on which all jobs agree. */
bool foreign_precedes(struct rank *rank, int first, int second);

/* Learns a foreigner's UCX address, and its number for us. The UCX link must be open. */
void foreign_meet(struct rank *rank, int world_rank, int own_number, const void *address,
                  size_t address_length);

/* From now on, the loss of a foreigner in the group ends our job. */
void foreign_tie(struct rank *rank, const struct group *group);

#endif
