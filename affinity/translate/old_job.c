#include "affinity/translate/old_job.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"

#include <stdlib.h>
#include <string.h>

bool old_job_set_nodes(struct old_job *job, unsigned implied, struct error *error)
{
    const struct circumstances *given = &job->given;

    if (implied > MOST_NODES)
        return error_malformed(error, "the line has %u nodes, and the limit is %d", implied,
                               MOST_NODES);
    if (implied > given->node_count && !given->may_copy_node)
        return error_unmet(error,
                           "the line needs %u nodes, and %u %s described. Give --nodes=%u, or "
                           "describe a single node and no number",
                           implied, given->node_count, given->node_count == 1 ? "is" : "are",
                           implied);
    job->node_count = implied > given->node_count ? implied : given->node_count;
    if (!(job->machines = calloc(job->node_count, sizeof *job->machines)))
        return error_no_memory(error);
    for (unsigned node = 0; node < job->node_count; node++)
        job->machines[node] = given->machines[node < given->node_count ? node : 0];
    return true;
}

bool old_job_set_ranks(struct old_job *job, size_t rank_count, struct error *error)
{
    if (rank_count > MOST_RANKS)
        return error_malformed(error, "the line has %zu ranks, and the limit is %d", rank_count,
                               MOST_RANKS);
    if (rank_count == 0)
        return error_unmet(error, "the nodes have no CPU for a rank. Check --allowed");
    job->layout = layout_create_empty(job->machines, job->node_count);

    bool made = job->layout && layout_make_room(job->layout, (unsigned)rank_count);
    while (made && job->layout->rank_count < rank_count)
        made = layout_add_rank(job->layout, 0) != NULL;
    return made || error_no_memory(error);
}

static bool check_allowed(const struct layout *layout, unsigned rank, struct error *error)
{
    hwloc_const_bitmap_t cpus = layout_binding(layout, rank)->cpus;
    hwloc_const_bitmap_t allowed = layout_machine(layout, rank)->allowed_cpus;

    if (hwloc_bitmap_iszero(cpus))
        return error_unmet(error, "rank %u would have no CPU that the job owns. Check --allowed",
                           rank);
    return hwloc_bitmap_isincluded(cpus, allowed) ||
           error_unmet(error,
                       "rank %u would have CPUs %s, but the job has %s on its node. Describe the "
                       "node that the line was written for, with --node and --allowed",
                       rank, cpulist_quote(cpus).text, cpulist_quote(allowed).text);
}

bool old_job_bind(struct old_job *job, node_binder *bind, const void *settings, struct error *error)
{
    const struct layout *layout = job->layout;
    hwloc_bitmap_t *cpus = calloc(layout->rank_count, sizeof(hwloc_bitmap_t));
    struct node_ranks of_nodes;
    bool bound = (node_ranks_make(&of_nodes, layout) && cpus) || error_no_memory(error);

    for (unsigned node = 0; bound && node < layout->node_count; node++) {
        const unsigned *ranks = &of_nodes.ranks[of_nodes.starts[node]];
        unsigned count = node_ranks_count(&of_nodes, node);

        for (unsigned i = 0; i < count; i++)
            cpus[i] = layout_binding(layout, ranks[i])->cpus;
        if (count > 0 && !hwloc_bitmap_iszero(layout->machines[node].allowed_cpus))
            bound = bind(settings, &layout->machines[node], cpus, count, error);
        for (unsigned i = 0; bound && i < count; i++)
            bound = check_allowed(layout, ranks[i], error);
    }
    node_ranks_clear(&of_nodes);
    free(cpus);
    return bound;
}

static bool add_host(struct words *names, unsigned *slots, char *entry, struct error *error)
{
    const char *name = strsep(&entry, ":");
    unsigned count = 1;
    size_t index = 0;

    if (!*name || (entry && (!text_to_number(entry, MOST_NODE_THREADS, &count) || count == 0)))
        return error_malformed(error, "write hosts as a,b or as a:4,b:4");
    if (strpbrk(name, "[+!"))
        return error_unmet(error, "only plain names are modelled. Spell the hosts out");
    while (index < names->count && strcmp(names->items[index], name) != 0)
        index++;
    if (index + 1 < names->count)
        return error_unmet(error,
                           "%s comes again after another host, which is not modelled. Name "
                           "it once, with its number of slots",
                           text_quote(name).text);
    if (index == names->count)
        words_add(names, name);
    slots[index] += count;
    return !names->incomplete || error_no_memory(error);
}

bool old_job_read_hosts(const struct old_line *line, int meaning, unsigned **slots, unsigned *count,
                        struct error *error)
{
    const struct old_option *option = old_line_find(line, meaning);

    if (!option)
        return true;
    for (const struct old_option *earlier = line->options; earlier < option; earlier++) {
        if (earlier->group == option->group) {
            error_unmet(error, "a second list of hosts is not modelled. Join the lists");
            return old_option_blame(option, error);
        }
    }

    struct words names = {0};
    char *copy = strdup(option->value);

    *slots = calloc(strlen(option->value) + 1, sizeof **slots);

    bool read = (copy && *slots) || error_no_memory(error);
    for (char *rest = copy; read && rest;)
        read = add_host(&names, *slots, strsep(&rest, ","), error);
    *count = (unsigned)names.count;
    words_clear(&names);
    free(copy);
    return read || old_option_blame(option, error);
}

void old_job_clear(struct old_job *job)
{
    old_line_clear(&job->line);
    layout_destroy(job->layout);
    free(job->machines);
    sets_clear(&job->gpus);
    words_clear(&job->notes);
    *job = (struct old_job){.given = job->given};
}
