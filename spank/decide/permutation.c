#include "spank/decide/permutation.h"

#include "affinity/layout/engine.h"
#include "common/text.h"
#include "spank/advice.h"
#include "spank/decide/gpus.h"
#include "spank/decide/nodelist.h"
#include "spank/decide/ordering.h"
#include "spank/decide/probe_step.h"

#include <stdlib.h>

/* Lists the nodes that have answered, in the job's order. Their `most_ranks` are their tasks. */
static struct machine *list_machines(struct step_size *size, const struct job *job,
                                     const struct survey *survey)
{
    struct machine *machines = calloc(survey->count, sizeof *machines);

    size->gpus = calloc(survey->count, sizeof(hwloc_const_bitmap_t));
    for (size_t i = 0; machines && size->gpus && i < job->nodes.count; i++) {
        const struct machine *machine = survey_find(survey, job->nodes.items[i]);

        if (!machine)
            continue;
        size->task_count += machine->most_ranks;
        size->gpus[size->node_count] = job->gpus[i];
        machines[size->node_count++] = *machine;
        words_add(&size->candidates, machine->name);
    }
    if (size->gpus && !size->candidates.incomplete)
        return machines;
    free(machines);
    return NULL;
}

static bool add_node(struct layout *layout, unsigned node, const struct inner_step *step,
                     const struct request *request, struct error *error)
{
    const struct machine *machine = &layout->machines[node];
    struct layout *own = layout_create(request, machine, 1, machine->most_ranks, error);
    bool added = own != NULL;

    if (!own)
        advice_append(error, &step->ticket, request, machine, 1, step->size->task_count);
    for (unsigned rank = 0; added && rank < own->rank_count; rank++) {
        hwloc_bitmap_t cpus = layout_add_rank(layout, node);

        added = (cpus && hwloc_bitmap_copy(cpus, layout_binding(own, rank)->cpus) == 0) ||
                error_no_memory(error);
    }
    layout_destroy(own);
    return added;
}

/* One node needs no new distribution. */
static void ask_for_places(struct inner_step *step, const struct layout *layout)
{
    static const enum srun_option counting[] = {SRUN_NTASKS_PER_NODE, SRUN_NTASKS_PER_GPU,
                                                SRUN_DISTRIBUTION};

    if (layout->node_count == 1)
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(counting); i++) {
        relaunch_drop(&step->relaunch, counting[i]);
        relaunch_hide_change(&step->relaunch, counting[i]);
    }
    gpus_keep_count(step);
    nodelist_drop_choice(&step->relaunch);
    relaunch_add_number(&step->relaunch, SRUN_NTASKS, layout->rank_count);
    nodelist_add_each_rank(&step->relaunch, layout);
}

/* Slurm may give the real step other cores of the same nodes, so the digests leave those out. */
static bool permute(struct inner_step *step, const struct request *request,
                    const struct machine *machines, struct error *error)
{
    struct layout *layout = layout_create_empty(machines, step->size->node_count);
    bool placed =
        (layout && layout_make_room(layout, step->size->task_count)) || error_no_memory(error);

    for (unsigned node = 0; placed && node < layout->node_count; node++)
        placed = add_node(layout, node, step, request, error);
    step->ticket.digest_scope =
        (struct digest_scope){.has_host = step->size->node_count > 1, .lacks_cpus = true};
    placed = placed && ordering_apply(step, layout, request, error);
    if (placed) {
        ask_for_places(step, layout);
        relaunch_give_digests(&step->relaunch, layout, step->ticket.digest_scope);
    }
    layout_destroy(layout);
    return placed;
}

bool permutation_arrange(struct inner_step *step, const struct request *request,
                         struct error *error)
{
    if (!decision_knows(step->decision, step->facts, FACT_STEP_LAYOUT)) {
        step->decision->invocation =
            probe_step_like(&step->relaunch, request_wants_devices(request));
        return false;
    }

    struct step_size size = {0};
    struct machine *machines = list_machines(&size, &step->facts->job, &step->facts->survey);
    step->size = &size;

    bool arranged = (machines || error_no_memory(error)) &&
                    (!request_wants_gpus(request) || gpus_give_machines(machines, step, error)) &&
                    permute(step, request, machines, error);
    if (machines)
        gpus_free(machines, &size);
    step->size = NULL;
    free(machines);
    step_size_clear(&size);
    return arranged;
}
