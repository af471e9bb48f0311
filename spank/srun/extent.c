#include "spank/srun/extent.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/compat.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void read_sorted(struct words *names, const char *list)
{
    if (list)
        hosts_expand(names, list);
    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    for (size_t i = names->count; i-- > 1;)
        if (strcmp(names->items[i], names->items[i - 1]) == 0)
            words_remove(names, i);
}

static bool holds(const struct words *sorted, const char *name)
{
    return sorted->count > 0 &&
           bsearch(&name, sorted->items, sorted->count, sizeof name, compare_names);
}

/* With -w, the candidates are those nodes and as many others as -N asks for. */
static bool list_candidates(struct extent *extent, const struct job *job,
                            const struct command_line *line, unsigned typed_nodes,
                            struct error *error)
{
    const char *nodefile = command_line_typed(line, SRUN_NODEFILE);
    const char *relative = command_line_typed(line, SRUN_RELATIVE);
    char *file_path = nodefile && !strchr(nodefile, '/') ? text_format("./%s", nodefile) : NULL;
    struct words required = {0};
    struct words excluded = {0};
    unsigned first = 0;
    size_t found = 0;

    nodefile = file_path ? file_path : nodefile;
    read_sorted(&required, nodefile ? nodefile : command_line_typed(line, SRUN_NODELIST));
    read_sorted(&excluded, command_line_typed(line, SRUN_EXCLUDE));
    if (relative)
        text_to_number(relative, MOST_NODES, &first);

    size_t others = typed_nodes > required.count ? typed_nodes - required.count : 0;
    if (required.count == 0 && !relative)
        others = SIZE_MAX;
    else if (required.count == 0 && !typed_nodes)
        others = job->nodes.count;
    for (size_t i = first; i < job->nodes.count; i++) {
        const char *name = job->nodes.items[i];
        bool is_required = holds(&required, name);

        if (holds(&excluded, name) || (!is_required && others == 0))
            continue;
        found += is_required;
        others -= !is_required;
        extent->gpus[extent->candidates.count] = job->gpus[i];
        words_add(&extent->candidates, name);
    }

    bool complete = found == required.count;
    free(file_path);
    words_clear(&required);
    words_clear(&excluded);
    return complete || error_unmet(error,
                                   "--nodelist names a node that is excluded, or is not "
                                   "in job %u. Name only nodes of the job",
                                   job->id);
}

static unsigned count_step_gpus(const struct extent *extent, const struct command_line *line)
{
    unsigned count = wishes_count_gpus(command_line_typed(line, SRUN_GPUS));

    if (count == 0)
        for (unsigned node = 0; node < extent->node_count; node++)
            count += extent_count_gpus(extent, node);
    return count;
}

static unsigned long long count_tasks(const struct extent *extent, const struct command_line *line,
                                      const struct wishes *wishes)
{
    unsigned long long by_nodes = (unsigned long long)extent->node_count * wishes->tasks_per_node;

    /* From 23.02, a step with its own -N works the job's number of tasks out anew. */
    if (SLURM_AT_LEAST(23, 2) && by_nodes && !command_line_typed(line, SRUN_NTASKS) &&
        command_line_typed(line, SRUN_NODES))
        return by_nodes;
    if (wishes->tasks)
        return wishes->tasks;
    if (by_nodes)
        return by_nodes;
    if (wishes->tasks_per_gpu)
        return (unsigned long long)wishes->tasks_per_gpu * count_step_gpus(extent, line);
    return command_line_typed(line, SRUN_CPUS_PER_TASK) ? 0 : extent->node_count;
}

bool extent_find(struct extent *extent, const struct job *job, const struct command_line *line,
                 const struct wishes *wishes, struct error *error)
{
    bool has_typed_nodes = command_line_typed(line, SRUN_NODES) != NULL;
    unsigned typed_nodes = has_typed_nodes ? wishes->most_nodes : 0;

    *extent = (struct extent){.gpus = calloc(job->nodes.count, sizeof(hwloc_const_bitmap_t))};
    if (!extent->gpus)
        return error_no_memory(error);
    /* A stand-alone srun's job was made from these very options. */
    if (!list_candidates(extent, job, line, wishes->job_id ? typed_nodes : MOST_NODES, error))
        return false;
    if (extent->candidates.incomplete)
        return error_no_memory(error);

    unsigned available = (unsigned)extent->candidates.count;
    unsigned needed = has_typed_nodes ? wishes->least_nodes : 1;
    if (wishes->tasks && needed > wishes->tasks)
        needed = wishes->tasks;
    if (available < needed || available == 0)
        return error_unmet(error,
                           "the step needs %u node%s, and job %u leaves it %u. Lower --nodes, "
                           "or ask Slurm for a larger job",
                           needed, text_plural(needed), job->id, available);
    extent->node_count = typed_nodes && typed_nodes < available ? typed_nodes : available;

    unsigned long long tasks = count_tasks(extent, line, wishes);
    if (tasks > MOST_RANKS)
        return error_malformed(error, "a step is limited to %d ranks", MOST_RANKS);
    extent->task_count = (unsigned)tasks;
    if (tasks <= (unsigned long long)extent->node_count * wishes->tasks_per_node)
        extent->tasks_per_node = wishes->tasks_per_node;
    return true;
}

void extent_clear(struct extent *extent)
{
    words_clear(&extent->candidates);
    free(extent->gpus);
    *extent = (struct extent){0};
}
