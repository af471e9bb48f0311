#include "spank/node/cores.h"

#include "affinity/request/cpulist.h"
#include "common/text.h"

/* Slurm numbers what slurm.conf calls cores, in hwloc's logical order. Where that file gives a node
 * with SMT one thread per core, as a plain "CPUs=" does, those are really threads. The step's own
 * numbers nearly always tell; only where they fit both readings do we ask the controller. */
static enum level find_numbered_level(const struct topology *topology, hwloc_const_bitmap_t numbers,
                                      spank_t spank, const char *node_name)
{
    unsigned core_count = topology->object_counts[LEVEL_CORE];
    uint16_t cpu_count = 0;
    node_info_msg_t *answer;

    if (core_count == topology->thread_count)
        return LEVEL_CORE;
    if (hwloc_bitmap_last(numbers) >= (int)core_count)
        return LEVEL_THREAD;
    spank_get_item(spank, S_JOB_NCPUS, &cpu_count);
    if (cpu_count > hwloc_bitmap_weight(numbers) ||
        slurm_load_node_single(&answer, (char *)node_name, SHOW_ALL) != SLURM_SUCCESS)
        return LEVEL_CORE;

    const node_info_t *node = answer->record_count > 0 ? answer->node_array : NULL;
    bool numbers_threads = node && node->threads == 1 && node->cpus > core_count;
    slurm_free_node_info_msg(answer);
    return numbers_threads ? LEVEL_THREAD : LEVEL_CORE;
}

bool cores_keep_allocated(struct discovery *discovery, spank_t spank, spank_item_t item,
                          const char *node_name, struct error *error)
{
    const struct topology *topology = discovery->topology;
    char *list = NULL;

    spank_get_item(spank, item, &list);

    hwloc_bitmap_t numbers = cpulist_parse(list ? list : "", error);
    if (!numbers)
        return error_unmet(error, "Slurm names no cores for this step");

    enum level level = find_numbered_level(topology, numbers, spank, node_name);
    for (unsigned i = 0; i < topology->thread_count; i++)
        if (!hwloc_bitmap_isset(numbers, (unsigned)topology->threads[i].objects[level]))
            hwloc_bitmap_clr(discovery->allowed_cpus, topology->threads[i].os_index);
    hwloc_bitmap_free(numbers);
    return !hwloc_bitmap_iszero(discovery->allowed_cpus) ||
           error_unmet(error,
                       "none of Slurm's cores %s is usable here. An administrator can compare "
                       "slurm.conf with the node by 'lama check'",
                       text_quote(list).text);
}
