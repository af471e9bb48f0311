#include "affinity/bind/torch.h"

#include "affinity/bind/changes.h"

#define MARK "LAMA_TORCH"

/* These end below torchrun's own 29400 and 29500, and below those that Linux hands out itself. As
 * their number is prime, the ports repeat as late as they can. */
enum {
    FIRST_PORT = 13000,
    PORT_COUNT = 16381,
    PORTS_PER_JOB = 64
};

bool torch_describe(struct words *changes, const struct torch_rank *rank, char *const *variables)
{
    bool has_master = variables_has_users(variables, MARK, "MASTER_ADDR");
    bool has_port = variables_has_users(variables, MARK, "MASTER_PORT");

    words_add_format(changes, "RANK=%u", rank->rank);
    words_add_format(changes, "WORLD_SIZE=%u", rank->rank_count);
    words_add_format(changes, "LOCAL_RANK=%u", rank->local_rank);
    words_add_format(changes, "LOCAL_WORLD_SIZE=%u", rank->local_count);

    size_t first_default = changes->count;
    if (!has_master && rank->master)
        words_add_format(changes, "MASTER_ADDR=%s", rank->master);
    if (!has_port && rank->port)
        words_add_format(changes, "MASTER_PORT=%u", rank->port);
    changes_mark_as_ours(changes, MARK, first_default);
    return (has_master || rank->master) && (has_port || rank->port);
}

unsigned torch_choose_port(uint32_t job_id, uint32_t step_id)
{
    return FIRST_PORT + (unsigned)(((uint64_t)job_id * PORTS_PER_JOB + step_id) % PORT_COUNT);
}
