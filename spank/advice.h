/* Turns the engine's "does not fit" into advice in Slurm's terms. */
#ifndef SPANK_ADVICE_H
#define SPANK_ADVICE_H

#include "spank/ticket.h"

/* Adds to the error which of Slurm's options shaped the request, and what to ask Slurm for so that
 * `rank_count` ranks fit. */
void advice_append(struct error *error, const struct ticket *ticket, const struct request *request,
                   const struct machine *machines, unsigned node_count, unsigned rank_count);

/* The same for a step to which Slurm gives only some of its job's cores, as under --exact. */
void advice_for_part_of_job(struct error *error, const struct ticket *ticket,
                            const struct request *request, const struct topology *topology);

/* Sets the warning if any of `count` GPUs are idle, and else returns false. `where` is "" or
 * " on this node". */
bool advice_on_idle_gpus(struct error *warning, const struct request *request, unsigned idle,
                         unsigned count, const char *where);

#endif
