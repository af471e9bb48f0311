/* What a step's ticket says, given the user's choice and the site's default. */
#ifndef SPANK_SRUN_STEP_TICKET_H
#define SPANK_SRUN_STEP_TICKET_H

#include "spank/choice.h"
#include "spank/srun/wishes.h"
#include "spank/ticket.h"

/* Whether the user has a --cpu-bind, and our options choose no CPUs. */
bool step_keeps_cpus(const struct choice *choice, const struct wishes *wishes);

/* `site_default` may be NULL. With nothing to place, the ticket is of the kind TICKET_REPORT. */
struct ticket step_ticket_make(const struct choice *choice, const struct options *site_default,
                               const struct command_line *line, const struct wishes *wishes);

/* Puts the ticket into the environment of the step that this srun is about to launch, unless it
 * would ask nothing of the nodes. With `knows_step`, srun has set the step's variables already. */
void step_ticket_export(const struct ticket *ticket, bool knows_step);

#endif
