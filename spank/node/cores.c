#include "spank/node/cores.h"

#include "affinity/request/cpulist.h"
#include "common/file.h"

#include <stdlib.h>

static bool may_have_smt(void)
{
    char *active = file_read("/sys/devices/system/cpu/smt/active", 16, NULL);
    bool is_off = active && active[0] == '0';

    free(active);
    return !is_off || getenv("HWLOC_SYNTHETIC") || getenv("HWLOC_XMLFILE");
}

static hwloc_bitmap_t read_numbers(spank_t spank, spank_item_t item, struct error *error)
{
    char *list = NULL;

    spank_get_item(spank, item, &list);
    return cpulist_parse(list ? list : "", error);
}

/* If the step has more CPUs than numbers, those are cores; without SMT it makes no difference. Only
 * in the cases that remain do we ask the controller. */
unsigned cores_count_single_threads(spank_t spank, const char *node_name)
{
    struct error ignored;
    hwloc_bitmap_t numbers = read_numbers(spank, S_STEP_ALLOC_CORES, &ignored);
    uint16_t cpu_count = 0;
    node_info_msg_t *answer;

    spank_get_item(spank, S_JOB_NCPUS, &cpu_count);

    bool is_open = numbers && cpu_count <= hwloc_bitmap_weight(numbers) && may_have_smt();
    hwloc_bitmap_free(numbers);
    if (!is_open || slurm_load_node_single(&answer, (char *)node_name, SHOW_ALL) != SLURM_SUCCESS)
        return 0;

    const node_info_t *node = answer->record_count > 0 ? answer->node_array : NULL;
    unsigned count = node && node->threads == 1 ? node->cpus : 0;
    slurm_free_node_info_msg(answer);
    return count;
}

bool cores_are_part_of_jobs(spank_t spank)
{
    struct error ignored;
    hwloc_bitmap_t steps = read_numbers(spank, S_STEP_ALLOC_CORES, &ignored);
    hwloc_bitmap_t jobs = read_numbers(spank, S_JOB_ALLOC_CORES, &ignored);
    bool are_part = steps && jobs && !hwloc_bitmap_isincluded(jobs, steps);

    hwloc_bitmap_free(steps);
    hwloc_bitmap_free(jobs);
    return are_part;
}

bool cores_keep_allocated(struct discovery *discovery, spank_t spank, spank_item_t item,
                          unsigned single_threads, struct error *error)
{
    const struct topology *topology = discovery->topology;
    hwloc_bitmap_t numbers = read_numbers(spank, item, error);
    enum level level =
        single_threads > topology->object_counts[LEVEL_CORE] ? LEVEL_THREAD : LEVEL_CORE;

    if (!numbers)
        return error_unmet(error, "Slurm names no cores for this step");
    for (unsigned i = 0; i < topology->thread_count; i++)
        if (!hwloc_bitmap_isset(numbers, (unsigned)topology->threads[i].objects[level]))
            hwloc_bitmap_clr(discovery->allowed_cpus, topology->threads[i].os_index);
    hwloc_bitmap_free(numbers);
    return !hwloc_bitmap_iszero(discovery->allowed_cpus) ||
           error_unmet(error, "none of the cores that Slurm names is usable here. An administrator "
                              "can compare slurm.conf with the node by 'lama check'");
}
