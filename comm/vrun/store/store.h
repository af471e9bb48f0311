/* A rank's record, for a move or a checkpoint. It has the image of the rank's slot, in which
 * nothing is ours but the shim; and what the host keeps for the rank, field by field. So a later
 * release can load it into other structs. A change to the record needs a new CHECKPOINT_VERSION,
 * and the old one must still load. */
#ifndef COMM_VRUN_STORE_STORE_H
#define COMM_VRUN_STORE_STORE_H

#include "comm/vrun/resident.h"
#include "comm/vrun/store/archive.h"
#include "comm/vrun/store/maps.h"

/* Why the rank cannot be stored, as a constant text; or NULL. Storing may still find more. */
const char *store_find_obstacle(struct resident *resident);

/* The same without its files and children, of which the program could still rid itself. */
const char *store_find_own_obstacle(struct resident *resident);

/* Before a checkpoint. Fails if any rank of this process has an obstacle. It syncs their files,
 * which all processes must have done before any notes a file's length. */
bool store_prepare_all(struct error *error);

/* For a rank in AMPI_Migrate, with traffic drained. The archive needs only `purpose` and
 * `pass_chunk`, and has the error afterwards. */
bool store_save(struct archive *archive, struct resident *resident, const struct maps *maps);

/* The rank is here afterwards, but does not run yet. A failure leaves nothing of it. */
bool store_load(struct archive *archive, int world_rank);

#endif
