/* srun: the size of a step, and each task's node. */
#include "affinity/bounds.h"
#include "affinity/translate/srun_step.h"
#include "common/text.h"

#include <stdlib.h>

struct share {
    unsigned room; /* for tasks */
    unsigned count;
};

static bool set_size(struct srun_step *step, struct old_job *job, struct error *error)
{
    size_t task_count = step->task_count ? step->task_count : job->given.rank_count;
    unsigned implied = step->node_count;

    if (!implied && task_count && step->tasks_per_node)
        implied = divide_up((unsigned)task_count, step->tasks_per_node);
    if (!old_job_set_nodes(job, implied, error))
        return false;
    if (step->node_count)
        job->node_count = step->node_count;
    if (task_count && task_count < job->node_count)
        job->node_count = (unsigned)task_count;
    if (!task_count) {
        size_t per_node = step->tasks_per_node ? step->tasks_per_node
                          : step->list.count   ? step->list.count
                                               : 1;

        task_count = per_node * job->node_count;
        if (!step->tasks_per_node)
            words_add_format(&job->notes,
                             "The line has no -n, so each node is taken to have %s. If the job "
                             "sets another number, give lama translate -n",
                             step->list.count ? "a task for each entry of the list" : "one task");
    }
    return old_job_set_ranks(job, task_count, error);
}

static bool find_room(const struct srun_step *step, const struct old_job *job, struct share *shares,
                      struct error *error)
{
    unsigned width = srun_step_width(step);
    size_t total = 0;

    for (unsigned node = 0; node < job->node_count; node++) {
        unsigned room = srun_step_count_room(step, &job->machines[node]);
        size_t limit = (size_t)step->tasks_per_node * width;

        total += room;
        shares[node].room = room ? room : 1;
        /* Slurm has multiplied this limit by -c, although it counts tasks here. */
        if (limit && limit < room && step->over_nodes != DISTRIBUTION_PLANE &&
            (size_t)step->tasks_per_node * job->node_count >= job->layout->rank_count)
            shares[node].room = (unsigned)limit;
    }
    if (step->packs_nodes &&
        (total < job->layout->rank_count || (!step->node_count && job->node_count > 1)))
        return error_unmet(error, "with Pack, srun may choose another number of nodes, which is "
                                  "not modelled. Give the line the -N that its tasks fill");
    if (total < job->layout->rank_count && step->overcommits && step->plane_size)
        return error_unmet(error, "-m plane on nodes that --overcommit overfills is not modelled. "
                                  "Translate the line without one of them");
    return total >= job->layout->rank_count || step->overcommits ||
           error_unmet(error,
                       "srun would refuse %u tasks of %u CPU%s, as %u node%s room for %zu. "
                       "Describe the job's nodes with --node and --nodes",
                       job->layout->rank_count, width, text_plural(width), job->node_count,
                       job->node_count == 1 ? " has" : "s have", total);
}

/* Every node gets a task, and then they take turns of `turn` tasks: first while they have room. */
static void count_tasks(struct share *shares, unsigned node_count, unsigned left, unsigned turn)
{
    bool is_full = false;

    for (unsigned node = 0; node < node_count; node++, left--)
        shares[node].count = 1;
    for (bool is_first = true; left > 0; is_first = false) {
        unsigned before = left;

        for (struct share *share = shares; share < shares + node_count; share++)
            for (unsigned i = is_first;
                 i < (is_full ? 1 : turn) && left > 0 && (is_full || share->count < share->room);
                 i++, left--)
                share->count++;
        is_full |= !is_first && left == before;
    }
}

static bool distribute(const struct srun_step *step, struct old_job *job, struct error *error)
{
    struct layout *layout = job->layout;
    struct share *shares = calloc(job->node_count, sizeof *shares);
    bool is_block = step->over_nodes == DISTRIBUTION_BLOCK;
    unsigned run = is_block ? MOST_RANKS : step->plane_size ? step->plane_size : 1;
    bool fits = shares ? find_room(step, job, shares, error) : error_no_memory(error);

    if (fits)
        count_tasks(shares, job->node_count, layout->rank_count,
                    is_block && !step->packs_nodes ? 1 : run);
    for (unsigned rank = 0, node = 0; fits && rank < layout->rank_count;
         node = (node + 1) % job->node_count)
        for (unsigned i = 0; i < run && shares[node].count > 0; i++, shares[node].count--)
            layout->ranks[rank++].node = node;
    free(shares);
    return fits;
}

static bool place(struct old_job *job, bool is_22_05, struct error *error)
{
    struct srun_step step = {.is_22_05 = is_22_05};
    bool placed = srun_step_read(&step, job, error) && set_size(&step, job, error) &&
                  distribute(&step, job, error) && old_job_bind(job, srun_step_bind, &step, error);

    if (placed && step.is_exact && step.list.count > 0)
        words_add(&job->notes, "With -c or --exact, srun refuses a list that leaves the cores that "
                               "it has picked for the step. The list is translated as it stands");
    sets_clear(&step.list);
    return placed;
}

static bool place_today(struct old_job *job, struct error *error)
{
    return place(job, false, error);
}

static bool place_as_22_05(struct old_job *job, struct error *error)
{
    return place(job, true, error);
}

#define ASSUMPTIONS                                                                                \
    "  the step is alone in a job that has these nodes, and takes no option from it\n"             \
    "  the site has task/affinity, no TaskPluginParam, and the default distribution "              \
    "block:cyclic\n"                                                                               \
    "  each hardware thread is a CPU, and gres.conf has no Cores= that steer a step with -c\n"

const struct old_launcher old_srun = {
    "srun", {"Slurm 26.05's srun", srun_step_options, true, NULL}, ASSUMPTIONS, place_today};

const struct old_launcher old_srun_22_05 = {"srun-22.05",
                                            {"Slurm 22.05's srun", srun_step_options, true, NULL},
                                            ASSUMPTIONS,
                                            place_as_22_05};
