#include "affinity/translate/remarks.h"

#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>

enum {
    MOST_NAMED = 8 /* ranks with a note of one kind */
};

static bool is_unbound(const struct layout *layout, unsigned rank)
{
    return hwloc_bitmap_isincluded(layout_machine(layout, rank)->allowed_cpus,
                                   layout_binding(layout, rank)->cpus);
}

static void remark_on_sockets(struct old_job *job)
{
    const struct layout *layout = job->layout;
    unsigned unbound_count = 0;
    unsigned count = 0;

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        hwloc_const_bitmap_t cpus = layout_binding(layout, rank)->cpus;

        if (is_unbound(layout, rank))
            unbound_count++;
        else if (topology_count_objects(layout_machine(layout, rank)->topology, LEVEL_SOCKET,
                                        cpus) > 1 &&
                 ++count <= MOST_NAMED)
            words_add_format(&job->notes,
                             "The mask of rank %u crosses a socket boundary: it has CPUs %s", rank,
                             cpulist_quote(cpus).text);
    }
    if (count > MOST_NAMED)
        words_add_format(&job->notes, "The same holds for %u more rank%s", count - MOST_NAMED,
                         text_plural(count - MOST_NAMED));
    if (unbound_count == layout->rank_count && layout->rank_count > layout->node_count)
        words_add(&job->notes,
                  "The line binds no rank, so all share the job's CPUs on their nodes");
}

/* The threads of the smallest object around a GPU that has any of the job's. */
static struct span find_beside(const struct machine *machine, const struct device *gpu)
{
    for (unsigned i = 0; i < gpu->surrounding_count; i++)
        if (topology_has_any(machine->topology, gpu->surroundings[i], machine->allowed_cpus))
            return gpu->surroundings[i];
    return topology_rows(machine->topology);
}

static bool is_far(const struct layout *layout, unsigned rank, unsigned number)
{
    const struct machine *machine = layout_machine(layout, rank);
    const struct device *gpu = machine_find_gpu(machine, number);

    return gpu && !topology_has_any(machine->topology, find_beside(machine, gpu),
                                    layout_binding(layout, rank)->cpus);
}

/* The GPU of one of a node's `count` ranks. Unless the line names it, ranks take the GPUs in order:
 * in blocks, or else in turn. */
static unsigned find_gpu(const struct old_job *job, const struct machine *machine, unsigned index,
                         unsigned count, bool in_blocks)
{
    unsigned gpu_count = machine_count_gpus(machine);

    if (job->gpus.count > 0)
        return (unsigned)hwloc_bitmap_first(job->gpus.items[index % job->gpus.count]);
    if (gpu_count == 0)
        return 0;
    return in_blocks ? (unsigned)((size_t)index * gpu_count / count) : index % gpu_count;
}

static unsigned count_far(const struct old_job *job, const unsigned *ranks, unsigned count,
                          bool in_blocks)
{
    unsigned far_count = 0;

    for (unsigned i = 0; i < count; i++)
        far_count +=
            is_far(job->layout, ranks[i],
                   find_gpu(job, layout_machine(job->layout, ranks[i]), i, count, in_blocks));
    return far_count;
}

static bool note_far(struct old_job *job, unsigned rank, unsigned gpu)
{
    const struct machine *machine = layout_machine(job->layout, rank);
    struct span rows = find_beside(machine, machine_find_gpu(machine, gpu));
    hwloc_bitmap_t beside = hwloc_bitmap_alloc();
    bool listed = beside != NULL;

    for (unsigned row = rows.first; listed && row < rows.first + rows.count; row++)
        listed = hwloc_bitmap_set(beside, machine->topology->threads[row].os_index) == 0;
    if (listed)
        words_add_format(
            &job->notes,
            "The mask of rank %u lies far from GPU %u: it has CPUs %s, and the GPU is beside %s",
            rank, gpu, cpulist_quote(layout_binding(job->layout, rank)->cpus).text,
            cpulist_quote(beside).text);
    hwloc_bitmap_free(beside);
    return listed;
}

static bool remark_on_gpus(struct old_job *job, const struct node_ranks *of_nodes)
{
    unsigned far_count = 0;

    for (unsigned node = 0; node < job->node_count; node++) {
        const struct machine *machine = &job->machines[node];
        const unsigned *ranks = &of_nodes->ranks[of_nodes->starts[node]];
        unsigned count = node_ranks_count(of_nodes, node);
        /* A wrapper script may go either way, and is given the benefit of the doubt. */
        bool in_blocks = count_far(job, ranks, count, true) <= count_far(job, ranks, count, false);

        for (unsigned i = 0; i < count; i++) {
            unsigned gpu = find_gpu(job, machine, i, count, in_blocks);

            if (is_far(job->layout, ranks[i], gpu) && ++far_count <= MOST_NAMED &&
                !note_far(job, ranks[i], gpu))
                return false;
        }
    }
    if (far_count > MOST_NAMED)
        words_add_format(&job->notes, "The same holds for %u more rank%s", far_count - MOST_NAMED,
                         text_plural(far_count - MOST_NAMED));
    if (far_count > 0)
        words_add_format(
            &job->notes, "%s--lama-map=gpu would put every rank beside its GPU",
            job->gpus.count
                ? ""
                : "That is if a node's ranks take its GPUs in order, as the line names none. ");
    return true;
}

bool remarks_add(struct old_job *job, struct error *error)
{
    struct node_ranks of_nodes = {0};

    remark_on_sockets(job);

    bool added = job->takes_nearest_gpus ||
                 (node_ranks_make(&of_nodes, job->layout) && remark_on_gpus(job, &of_nodes));
    node_ranks_clear(&of_nodes);
    return (added && !job->notes.incomplete) || error_no_memory(error);
}
