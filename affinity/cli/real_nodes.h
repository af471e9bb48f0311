/* The nodes of a job or a partition, made from their descriptions; and what else a step would get
 * there. job.h and partition.h fill them. */
#ifndef AFFINITY_CLI_REAL_NODES_H
#define AFFINITY_CLI_REAL_NODES_H

#include "affinity/layout/job_pipe.h"
#include "common/words.h"

/* Starts as {0}. Nodes that are built alike share their topology, which the engine relies on for
 * speed. */
struct real_nodes {
    struct machine *machines;
    unsigned count;
    struct step_terms terms;
    struct words notes; /* for the user */

    struct words encodings; /* of the topologies */
    struct topology **topologies;
    struct words values; /* of the terms' options */
};

/* Copies what it needs. False if the description is damaged. */
bool real_nodes_add(struct real_nodes *nodes, const struct node_description *description);

/* Likewise. */
void real_nodes_set_terms(struct real_nodes *nodes, const struct step_terms *terms);

/* Replaces the request with the one that srun makes of these options and the terms, and notes what
 * the terms have added. */
bool real_nodes_complete_request(struct real_nodes *nodes, const struct options *options,
                                 struct request *request, struct error *error);

void real_nodes_clear(struct real_nodes *nodes);

#endif
