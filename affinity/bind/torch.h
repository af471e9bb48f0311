/* The variables from which torch.distributed starts, as torchrun sets them. */
#ifndef AFFINITY_BIND_TORCH_H
#define AFFINITY_BIND_TORCH_H

#include "common/words.h"

#include <stdint.h>

struct torch_rank {
    unsigned rank;
    unsigned rank_count;
    unsigned local_rank; /* with a GPU, the place of that among those that the rank sees */
    unsigned local_count;
    const char *master; /* the host of rank 0; NULL if it is not known */
    unsigned port;      /* 0 likewise */
};

/* As environment_describe(). The user's own MASTER_ADDR and MASTER_PORT stand. False if one of them
 * is needed, as `rank` lacks it. */
bool torch_describe(struct words *changes, const struct torch_rank *rank, char *const *variables);

/* A port that every node of a step can work out. docs/devices.md says which steps have another. */
unsigned torch_choose_port(uint32_t job_id, uint32_t step_id);

#endif
