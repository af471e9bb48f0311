/* The performance variables: what there is to read of a rank. */
#ifndef COMM_MPI_TOOL_COUNTERS_H
#define COMM_MPI_TOOL_COUNTERS_H

#include "comm/mpi/tool.h"

struct tool_counter {
    const char *name; /* checkpoints hold it */
    int variable_class;
    enum category category;

    /* Another thread may be in MPI meanwhile, so this follows no list. */
    unsigned long long (*read)(const struct rank *rank, int which);
    int which;
    const char *help;
};

int counters_count(void);
const struct tool_counter *counters_get(int index);
int counters_look_up(const char *name, int variable_class, int *index);

/* Such a one can be started, stopped and set. The others always show the rank's own value. */
static inline bool counter_adds_up(const struct tool_counter *counter)
{
    return counter->variable_class == MPI_T_PVAR_CLASS_COUNTER ||
           counter->variable_class == MPI_T_PVAR_CLASS_AGGREGATE;
}

void counter_describe(const struct tool_counter *counter, const struct tool_description *places,
                      int *variable_class, int *is_read_only, int *is_continuous, int *is_atomic);

#endif
