/* For `lama traffic`: where the ranks are now, and how srun would run them in a new order. */
#ifndef AFFINITY_CLI_TRAFFIC_PLACEMENT_H
#define AFFINITY_CLI_TRAFFIC_PLACEMENT_H

#include "affinity/cli/nodes.h"
#include "affinity/traffic/records.h"
#include "affinity/traffic/verdict.h"

/* Starts as {0}. */
struct placement {
    enum verdict_basis basis;
    struct location *locations;
    unsigned rank_count;
    unsigned node_count;
};

/* By the request if there is one, or else as recorded, or else by a guess. It loads the nodes'
 * switches too. */
bool placement_from_request(struct placement *placement, struct nodes *nodes,
                            const struct options *options, struct request *request,
                            struct error *error);
bool placement_from_records(struct placement *placement, struct nodes *nodes,
                            const struct records *records, struct error *error);

/* The same ranks as srun deals them without a request, which the engine would pack. If they do not
 * fit, it is `packed` itself. */
struct placement placement_spread(const struct placement *packed, const struct nodes *nodes);

/* The caller frees it. */
char *placement_make_command(const struct placement *placement, struct options options,
                             const char *path);

#endif
