/* The sessions and handles through which a tool reads performance variables. */
#ifndef COMM_MPI_TOOL_PERFORMANCE_H
#define COMM_MPI_TOOL_PERFORMANCE_H

#include "comm/mpi/tool_counters.h"

/* What a handle stands for. A session is nothing but an index in use. */
struct measurement {
    const struct tool_counter *counter;
    uint32_t session;
    bool is_started;
    unsigned long long value;
    unsigned long long reading; /* of the rank's counter, when `value` was brought up to date */
};

enum measure_change {
    MEASURE_GO_ON,
    MEASURE_START,
    MEASURE_STOP,
    MEASURE_SET
};

/* For when a rank is made, and before it is destroyed. Measurements keep their last values. */
void performance_attach(struct rank *rank);
void performance_detach(struct rank *rank);

/* Brings a measurement up to date. The rank may be NULL. */
void measurement_update(struct measurement *measurement, const struct rank *rank);

/* MPI_T_finalize. The last frees all sessions and handles. */
void performance_finish(void);

int performance_create_session(MPI_T_pvar_session *session);
int performance_free_session(MPI_T_pvar_session *session);
int performance_create_handle(MPI_T_pvar_session session, const struct tool_counter *counter,
                              MPI_T_pvar_handle *handle, int *count);
int performance_free_handle(MPI_T_pvar_session session, MPI_T_pvar_handle *handle);

/* Reads the value into `old_value`, and then makes the change, which may set it to `new_value`, or
 * to 0 without one. Only if both are NULL may the handle be MPI_T_PVAR_ALL_HANDLES. */
int performance_use(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                    enum measure_change change, unsigned long long *old_value,
                    const unsigned long long *new_value);

#endif
