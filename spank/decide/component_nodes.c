#include "spank/decide/component_nodes.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/choice.h"
#include "spank/decide/srun_options.h"

/* Without -N or -w, as few as hold its tasks. */
static unsigned count_wanted(const struct component *component)
{
    struct srun_options srun = srun_options_read(&component->asked.line);
    const struct job *job = &component->facts.job;
    unsigned cpus_per_node = job->cpu_count / (unsigned)job->nodes.count;
    unsigned per_node = srun.tasks_per_node
                            ? srun.tasks_per_node
                            : cpus_per_node / (srun.cpus_per_task ? srun.cpus_per_task : 1);

    if (srun.least_nodes || srun.lists_nodes)
        return srun.tasks && srun.tasks < srun.least_nodes ? srun.tasks : srun.least_nodes;
    return srun.tasks && per_node ? divide_up(srun.tasks, per_node) : 1;
}

static bool is_taken(const struct components *components, const char *name)
{
    for (size_t i = 0; i < components->count; i++)
        if (words_hold(&components->list[i].facts.required_hosts, name) ||
            words_hold(&components->list[i].facts.own_nodes, name))
            return true;
    return false;
}

static bool choose_nodes(const struct components *components, struct component *component,
                         struct error *error)
{
    struct facts *facts = &component->facts;
    const char *relative = command_line_typed(&component->asked.line, SRUN_RELATIVE);
    unsigned wanted = count_wanted(component);
    struct words chosen = {0};
    unsigned first = 0;

    if (relative)
        text_to_number(relative, MOST_NODES, &first);
    words_add_all(&chosen, facts->required_hosts.items);
    for (size_t i = first; i < facts->job.nodes.count && chosen.count < wanted; i++) {
        const char *name = facts->job.nodes.items[i];

        if (!is_taken(components, name) && !words_hold(&facts->excluded_hosts, name))
            words_add(&chosen, name);
    }
    words_sort(&chosen);
    facts->own_nodes = chosen;
    if (chosen.incomplete)
        return error_no_memory(error);
    return chosen.count >= wanted ||
           error_unmet(
               error,
               "component %u needs %u node%s of its own, and the others leave it %zu of job %u. "
               "Ask Slurm for a larger job. For programs that share nodes, use --multi-prog "
               "with " OPTION_PREFIX "roles",
               component->asked.het_group, wanted, text_plural(wanted), chosen.count,
               facts->job.id);
}

bool component_nodes_divide(struct components *components, struct decision *decision)
{
    for (size_t i = 0; i < components->count; i++) {
        struct component *component = &components->list[i];

        decision->component = i;
        decision->job_id = srun_options_read(&component->asked.line).job_id;
        if (!decision_knows(decision, &component->facts, FACT_JOB) ||
            !decision_knows(decision, &component->facts, FACT_HOST_LISTS))
            return false;
        words_clear(&component->facts.own_nodes);
    }
    for (size_t i = 0; i < components->count; i++)
        if (!choose_nodes(components, &components->list[i], &decision->error))
            return false;
    return true;
}
