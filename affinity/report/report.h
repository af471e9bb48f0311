/* A layout for people and for programs. Errors of the stream are left for the caller to find. */
#ifndef AFFINITY_REPORT_REPORT_H
#define AFFINITY_REPORT_REPORT_H

#include "affinity/layout/location.h"
#include "common/words.h"

#include <stdio.h>

/* What holds a node's bindings. */
#define REPORT_BY_AFFINITY "tasks are bound by affinity, which a program can widen"
#define REPORT_NOT_APPLIED "the plan was not applied, as this node only pretends its shape"

struct report {
    FILE *stream;
    const struct layout *layout;
    const struct request *request;
    bool has_host_names; /* the machines' names are those of real hosts */
    bool has_colour;
    unsigned width;     /* of the terminal, in characters */
    struct words notes; /* for the user; a writer may add some, or write and remove them */
};

typedef bool report_writer(struct report *report, struct error *error);

report_writer report_write_text;
report_writer report_write_json;
report_writer report_write_csv;
report_writer report_write_drawing;
report_writer report_write_svg;

/* For other launchers: srun's options, its SLURM_HOSTFILE, and mpirun's rankfile. */
report_writer report_write_slurm;
report_writer report_write_hostfile;
report_writer report_write_rankfile;

/* For Cray's MPI. The second has each rank's location, and is false without memory. */
report_writer report_write_cray;
bool report_write_rank_order(FILE *stream, const struct location *locations, unsigned count);

/* Why the layout is as it is. Without a layout, why the request does not fit the machines. */
bool report_explain(FILE *stream, const struct request *request, const struct machine *machines,
                    unsigned node_count, const struct layout *layout);

/* One rank's line, in the shape of Open MPI's --report-bindings, and with its newline:
 *     [n1] MCW rank 1 bound to socket 1[core 2[hwt 0-1]]: [../..][BB/..] GPU 1
 * Sockets, cores and threads have their logical numbers. `place` has the devices, and may be NULL.
 * The caller frees the line; NULL without memory. */
char *report_line(const struct machine *machine, unsigned rank, const struct binding *binding,
                  const struct rank *place);

/* Adds remarks on what may surprise: tokens that do nothing, unequal shares, and idle GPUs. */
void report_add_notes(struct words *notes, const struct layout *layout,
                      const struct request *request);

/* What a rank has besides its CPUs, as lists. Each is NULL if the rank has none. */
struct resource_lists {
    char *memory;
    char *gpus;
    char *nics; /* foreign text */
};

/* For the writers: `describe` writes all that goes with a rank's CPUs and devices, and is false
 * without memory. It is not called again for ranks that have the same. `write` is called for each
 * rank, with that text. */
typedef bool place_describer(FILE *stream, const struct topology *topology,
                             hwloc_const_bitmap_t cpus, const struct resource_lists *lists);
typedef void rank_writer(const struct report *report, unsigned rank, const char *description);
bool report_each_rank(const struct report *report, place_describer *describe, rank_writer *write,
                      struct error *error);

/* The text for one rank, which the caller frees; NULL without memory. */
char *report_describe(place_describer *describe, const struct topology *topology,
                      const struct binding *binding, const struct rank *place);

#endif
