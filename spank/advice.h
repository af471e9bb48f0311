/* Turns the engine's "does not fit" into advice in Slurm's terms. */
#ifndef SPANK_ADVICE_H
#define SPANK_ADVICE_H

#include "spank/ticket.h"

/* Adds to the error which of Slurm's options shaped the request, and what to ask Slurm for so that
 * `rank_count` ranks fit. */
void advice_append(struct error *error, const struct ticket *ticket, const struct request *request,
                   const struct machine *machines, unsigned node_count, unsigned rank_count);

#endif
