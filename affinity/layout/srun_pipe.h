/* What srun and the `lama` command say to each other. Each text starts with its version, since the
 * two may be of different releases.
 *
 * METIS may exit, and installs signal handlers, so srun leaves ordering to
 *     lama order -n RANKS --traffic=FILE|--grid=EXTENTS [LOCATIONS NODES]
 * which reads the ranks' locations and the nodes' names from those files, and prints each rank's
 * new place. Without the files it only checks its arguments.
 *
 * `lama explore` sets DESCRIBE_VARIABLE, and srun then prints its step and launches nothing.
 * job_pipe.h has another use of that variable. */
#ifndef AFFINITY_LAYOUT_SRUN_PIPE_H
#define AFFINITY_LAYOUT_SRUN_PIPE_H

#include "affinity/layout/location.h"

#include <stdio.h>

#define ORDER_COMMAND "order"
#define DESCRIBE_VARIABLE "LAMA_DESCRIBE_STEP"

/* An array of locations is one of numbers, too. The caller frees what is read; NULL unless the text
 * has just so many. */
void srun_pipe_write_numbers(FILE *stream, const unsigned *numbers, size_t count);
unsigned *srun_pipe_read_numbers(const char *text, size_t count);

struct described_step {
    unsigned rank_count;
    struct machine *machines;
    unsigned node_count;
};

/* False without memory. */
bool srun_pipe_write_step(FILE *stream, const struct request *request, const struct layout *layout);

/* Cuts up the text, which may have other lines too. Sets the request's binding, limits and `smt` as
 * srun has them. Clear the step either way. */
bool srun_pipe_read_step(char *text, struct described_step *step, struct request *request);
void described_step_clear(struct described_step *step);

#endif
