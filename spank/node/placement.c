#include "spank/node/placement.h"

#include "affinity/bind/process.h"
#include "affinity/layout/by_hand.h"
#include "affinity/layout/engine.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"
#include "spank/advice.h"
#include "spank/choice.h"
#include "spank/digest.h"
#include "spank/node/cores.h"
#include "spank/node/gpus.h"
#include "spank/task_masks.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>

#define ONLY_GPUS_CORES                                                                            \
    "Slurm gives this step only those of the job's cores that are beside its GPUs. Ask for all "   \
    "the node's GPUs, or write " OPTION_PREFIX "map=gpu"

static struct layout *place(const struct step *step, struct error *error)
{
    struct node_tasks tasks = {.count = step->task_count, .ranks = step->ranks};
    struct task_masks masks;

    if (!request_check_ranks(&step->request, step->rank_count, error))
        return NULL;
    if (gpus_lead(step))
        return gpus_place_beside(step, error);
    if (!options_choose_nodes(&step->ticket.options))
        return layout_create_on_node(&step->request, &step->machine, &tasks, error);

    struct layout *layout = task_masks_receive(&masks, step_variables(step), error)
                                ? task_masks_place(&masks, &step->request, &step->machine,
                                                   step->ranks, step->task_count, error)
                                : NULL;
    task_masks_clear(&masks);
    return layout;
}

/* So it is with --gres-flags=enforce-binding; and in Slurm 22.05 on nodes without SMT, where the
 * controller counts the cores beside the GPUs twice. */
static bool has_only_gpus_cores(const struct step *step)
{
    return step->ticket.kind == TICKET_REQUEST && !step->ticket.keeps_slurms_layout &&
           variables_get(step_variables(step), "SLURM_STEP_GPUS") &&
           cores_are_part_of_jobs(step->spank);
}

static void advise(const struct step *step, struct error *error)
{
    if (step->ticket.kind != TICKET_REQUEST || !error->lacks_room)
        return;
    if (has_only_gpus_cores(step))
        error_append(error, ". " ONLY_GPUS_CORES);
    else if (step->ticket.keeps_slurms_layout && cores_are_part_of_jobs(step->spank))
        advice_for_part_of_job(error, &step->ticket, &step->request, step->machine.topology);
    else
        advice_append(error, &step->ticket, &step->request, &step->machine, 1, step->rank_count);
}

bool placement_compute(struct step *step, struct error *error)
{
    const char *digests = variables_get(step_variables(step), DIGESTS_VARIABLE);

    if (!(step->layout = place(step, error))) {
        advise(step, error);
        return false;
    }

    bool is_as_planned =
        !digests || digests_hold(digests, step->ticket.digest_scope, step->layout, step->ranks);
    if (!request_maps_by_gpu(&step->request) && has_only_gpus_cores(step)) {
        error_unmet(&step->warning, ONLY_GPUS_CORES);
        if (!is_as_planned)
            return error_unmet(error, ONLY_GPUS_CORES);
    }
    if (!is_as_planned)
        return error_unmet(error,
                           "this node's layout is not the one that srun planned. A cli_filter "
                           "plugin may have changed the step; with --distribution=block, the map "
                           "applies within Slurm's nodes. If the node has changed during the job, "
                           "remove ${TMPDIR:-/tmp}/lama-$UID/*-%u.*, where srun remembers it",
                           step->job_id);
    return gpus_give_to_tasks(step, error);
}

static unsigned count_mask_words(const struct topology *topology)
{
    unsigned highest = 0;

    for (unsigned i = 0; i < topology->thread_count; i++)
        highest = topology->threads[i].os_index > highest ? topology->threads[i].os_index : highest;
    return highest / (unsigned)(sizeof(unsigned long) * CHAR_BIT) + 1;
}

bool placement_expect_affinities(struct step *step, struct error *error)
{
    size_t words = (size_t)count_mask_words(step->machine.topology) * step->task_count;
    void *masks = mmap(NULL, (words + 1) * sizeof(unsigned long), PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    step->affinities = masks == MAP_FAILED ? NULL : masks;
    return step->affinities || error_no_memory(error);
}

/* Nothing binds a task on a node that only pretends its shape, so it has all the step's CPUs. */
bool placement_note_affinity(struct step *step, unsigned task, pid_t process, struct error *error)
{
    unsigned words = count_mask_words(step->machine.topology);
    hwloc_bitmap_t real = step->discovery.is_real ? process_read_cpus(process, error) : NULL;

    if (step->discovery.is_real && !real)
        return false;
    hwloc_bitmap_to_ulongs(real ? real : step->machine.allowed_cpus, words,
                           step->affinities + (size_t)task * words);
    hwloc_bitmap_free(real);
    return true;
}

/* Without a cpuset, the user's binding may go beyond the step's cores; so they are widened. */
static bool list_affinities(struct words *lists, struct step *step)
{
    unsigned words = count_mask_words(step->machine.topology);
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();

    for (unsigned task = 0; cpus && task < step->task_count; task++) {
        hwloc_bitmap_from_ulongs(cpus, words, step->affinities + (size_t)task * words);
        hwloc_bitmap_or(step->discovery.allowed_cpus, step->discovery.allowed_cpus, cpus);

        char *list = cpulist_format(cpus);
        if (list)
            words_add(lists, list);
        free(list);
    }
    hwloc_bitmap_free(cpus);
    return lists->count == step->task_count;
}

bool placement_adopt_affinities(struct step *step, struct error *error)
{
    struct words lists = {0};

    if (list_affinities(&lists, step))
        step->layout = layout_from_lists(&step->request, &step->machine,
                                         (const char *const *)lists.items, step->task_count, error);
    else
        error_no_memory(error);
    words_clear(&lists);
    return step->layout && gpus_give_to_tasks(step, error);
}
