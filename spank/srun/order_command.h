/* Runs `lama order`, as the user. */
#ifndef SPANK_SRUN_ORDER_COMMAND_H
#define SPANK_SRUN_ORDER_COMMAND_H

#include "common/error.h"
#include "spank/decide/invocation.h"

/* Returns its output, which the caller frees. An error starts with `option`. */
char *order_command_run(struct invocation *invocation, const char *option, struct error *error);

#endif
