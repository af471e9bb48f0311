#include "spank/srun/node_wait.h"

#include "affinity/request/hosts.h"
#include "spank/compat.h"

enum {
    LONGEST_PAUSE_SECONDS = 16
};

static bool is_silent(const node_info_t *node)
{
    uint32_t base = node->node_state & NODE_STATE_BASE;

    return base == NODE_STATE_UNKNOWN ||
           (base != NODE_STATE_DOWN && (node->node_state & NODE_STATE_NO_RESPOND));
}

bool nodes_are_silent(const struct words *names)
{
    struct host_table silent = {0};
    node_info_msg_t *answer;
    bool found = false;

    if (names->count == 0 || slurm_load_node(0, &answer, SHOW_ALL) != SLURM_SUCCESS)
        return false;
    for (uint32_t i = 0; i < answer->record_count; i++)
        if (is_silent(&answer->node_array[i]))
            host_table_add(&silent, answer->node_array[i].name, i);
    for (size_t i = 0; i < names->count && !found; i++)
        found = host_table_find(&silent, names->items[i], &(unsigned){0});
    host_table_clear(&silent);
    slurm_free_node_info_msg(answer);
    return found;
}

/* srun has blocked these signals by now, and nothing else is waiting for them yet. */
static bool pause_unless_interrupted(unsigned seconds)
{
    sigset_t ending;

    sigemptyset(&ending);
    sigaddset(&ending, SIGHUP);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGQUIT);
    sigaddset(&ending, SIGTERM);
    return sigtimedwait(&ending, NULL, &(struct timespec){.tv_sec = seconds}) < 0;
}

bool nodes_wait(const struct words *names, const struct command_line *line, struct error *error)
{
    for (unsigned pauses = 0; !command_line_get(line, SRUN_IMMEDIATE) && nodes_are_silent(names);
         pauses++) {
        if (pauses == 0)
            slurm_info("lama: waiting for the step's nodes to respond");
        if (!pause_unless_interrupted(pauses < LONGEST_PAUSE_SECONDS ? pauses + 1
                                                                     : LONGEST_PAUSE_SECONDS))
            return error_unmet(error, "interrupted while waiting for the step's nodes");
    }
    return true;
}
