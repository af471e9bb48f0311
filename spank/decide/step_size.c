#include "spank/decide/step_size.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/compat.h"

#include <stdlib.h>
#include <string.h>

/* With -w, the candidates are those nodes and as many others as -N asks for. */
static bool list_candidates(struct step_size *size, const struct facts *facts,
                            const struct command_line *line, unsigned typed_nodes,
                            struct error *error)
{
    const struct job *job = &facts->job;
    const struct words *required = &facts->required_hosts;
    const char *relative = command_line_typed(line, SRUN_RELATIVE);
    unsigned first = 0;
    size_t found = 0;

    if (relative)
        text_to_number(relative, MOST_NODES, &first);

    size_t others = typed_nodes > required->count ? typed_nodes - required->count : 0;
    if (required->count == 0 && !relative)
        others = SIZE_MAX;
    else if (required->count == 0 && !typed_nodes)
        others = job->nodes.count;
    for (size_t i = first; i < job->nodes.count; i++) {
        const char *name = job->nodes.items[i];
        bool is_required = words_hold(required, name);

        if (words_hold(&facts->excluded_hosts, name) ||
            (facts->own_nodes.count > 0 && !words_hold(&facts->own_nodes, name)) ||
            (!is_required && others == 0))
            continue;
        found += is_required;
        others -= !is_required;
        size->gpus[size->candidates.count] = job->gpus[i];
        words_add(&size->candidates, name);
    }

    return found == required->count ||
           error_unmet(error,
                       "--nodelist names a node that is excluded, or is not "
                       "in job %u. Name only nodes of the job",
                       job->id);
}

static unsigned count_step_gpus(const struct step_size *size, const struct command_line *line)
{
    unsigned count = srun_count_gpus(command_line_typed(line, SRUN_GPUS));

    if (count == 0)
        for (unsigned node = 0; node < size->node_count; node++)
            count += step_size_count_gpus(size, node);
    return count;
}

static unsigned long long count_tasks(const struct step_size *size, const struct command_line *line,
                                      const struct srun_options *srun)
{
    unsigned long long by_nodes = (unsigned long long)size->node_count * srun->tasks_per_node;

    /* From 23.02, a step with its own -N works the job's number of tasks out anew. */
    if (SLURM_AT_LEAST(23, 2) && by_nodes && !command_line_typed(line, SRUN_NTASKS) &&
        command_line_typed(line, SRUN_NODES))
        return by_nodes;
    if (srun->tasks)
        return srun->tasks;
    if (by_nodes)
        return by_nodes;
    if (srun->tasks_per_gpu)
        return (unsigned long long)srun->tasks_per_gpu * count_step_gpus(size, line);
    return command_line_typed(line, SRUN_CPUS_PER_TASK) ? 0 : size->node_count;
}

bool step_size_find(struct step_size *size, const struct facts *facts,
                    const struct command_line *line, const struct srun_options *srun,
                    struct error *error)
{
    const struct job *job = &facts->job;
    bool has_typed_nodes = command_line_typed(line, SRUN_NODES) != NULL;
    unsigned typed_nodes = has_typed_nodes ? srun->most_nodes : 0;

    *size = (struct step_size){.gpus = calloc(job->nodes.count, sizeof(hwloc_const_bitmap_t))};
    if (!size->gpus)
        return error_no_memory(error);
    /* A stand-alone srun's job was made from these very options. */
    if (!list_candidates(size, facts, line, srun->job_id ? typed_nodes : MOST_NODES, error))
        return false;
    if (size->candidates.incomplete)
        return error_no_memory(error);

    unsigned available = (unsigned)size->candidates.count;
    unsigned needed = has_typed_nodes ? srun->least_nodes : 1;
    if (srun->tasks && needed > srun->tasks)
        needed = srun->tasks;
    if (available < needed || available == 0)
        return error_unmet(error,
                           "the step needs %u node%s, and job %u leaves it %u. Lower --nodes, "
                           "or ask Slurm for a larger job",
                           needed, text_plural(needed), job->id, available);
    size->node_count = typed_nodes && typed_nodes < available ? typed_nodes : available;

    unsigned long long tasks = count_tasks(size, line, srun);
    if (tasks > MOST_RANKS)
        return error_malformed(error, "a step is limited to %d ranks", MOST_RANKS);
    size->task_count = (unsigned)tasks;
    if (tasks <= (unsigned long long)size->node_count * srun->tasks_per_node)
        size->tasks_per_node = srun->tasks_per_node;
    return true;
}

void step_size_clear(struct step_size *size)
{
    words_clear(&size->candidates);
    free(size->gpus);
    *size = (struct step_size){0};
}
