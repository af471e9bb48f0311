/* What a step's ticket says, given the user's choice and the site's default. */
#ifndef SPANK_DECIDE_STEP_TICKET_H
#define SPANK_DECIDE_STEP_TICKET_H

#include "spank/choice.h"
#include "spank/decide/srun_options.h"
#include "spank/ticket.h"

/* Whether the user has a --cpu-bind, and our options choose no CPUs. */
bool step_keeps_cpus(const struct choice *choice, const struct srun_options *srun);

/* `site_default` may be NULL. With nothing to place, the ticket is of the kind TICKET_REPORT. */
struct ticket step_ticket_make(const struct choice *choice, const struct options *site_default,
                               const struct command_line *line, const struct srun_options *srun);

/* The ticket's `warning_node`, from the variables that srun has set for its step, or NULL. */
unsigned step_ticket_choose_warning_node(char *const *variables);

#endif
