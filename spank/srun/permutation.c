#include "spank/srun/permutation.h"

#include "common/text.h"
#include "spank/advice.h"
#include "spank/srun/gpus.h"
#include "spank/srun/nodelist.h"
#include "spank/srun/ordering.h"
#include "spank/srun/probe.h"

#include <stdlib.h>

/* Lists the nodes that have answered, in the job's order. Their `most_ranks` are their tasks. */
static struct machine *list_machines(struct extent *extent, const struct job *job,
                                     const struct survey *survey)
{
    struct machine *machines = calloc(survey->count, sizeof *machines);

    extent->gpus = calloc(survey->count, sizeof(hwloc_const_bitmap_t));
    for (size_t i = 0; machines && extent->gpus && i < job->nodes.count; i++) {
        const struct machine *machine = survey_find(survey, job->nodes.items[i]);

        if (!machine)
            continue;
        extent->task_count += machine->most_ranks;
        extent->gpus[extent->node_count] = job->gpus[i];
        machines[extent->node_count++] = *machine;
        words_add(&extent->candidates, machine->name);
    }
    if (extent->gpus && !extent->candidates.incomplete)
        return machines;
    free(machines);
    return NULL;
}

static bool add_node(struct layout *layout, unsigned node, const struct placing *placing,
                     const struct request *request, struct error *error)
{
    const struct machine *machine = &layout->machines[node];
    struct layout *own = layout_create(request, machine, 1, machine->most_ranks, error);
    bool added = own != NULL;

    if (!own)
        advice_append(error, &placing->ticket, request, machine, 1, placing->extent->task_count);
    for (unsigned rank = 0; added && rank < own->rank_count; rank++) {
        hwloc_bitmap_t cpus = layout_add_rank(layout, node);

        added = (cpus && hwloc_bitmap_copy(cpus, layout_binding(own, rank)->cpus) == 0) ||
                error_no_memory(error);
    }
    layout_destroy(own);
    return added;
}

/* One node needs no new distribution. */
static bool ask_for_places(const struct placing *placing, struct relaunch *relaunch,
                           const struct layout *layout, struct error *error)
{
    static const enum srun_option counting[] = {SRUN_NTASKS_PER_NODE, SRUN_NTASKS_PER_GPU,
                                                SRUN_DISTRIBUTION};

    if (layout->node_count == 1)
        return true;
    for (size_t i = 0; i < ARRAY_LENGTH(counting); i++) {
        relaunch_drop(relaunch, counting[i]);
        relaunch_hide_change(relaunch, counting[i]);
    }
    gpus_keep_count(placing, relaunch);
    nodelist_drop_choice(relaunch);
    relaunch_add_number(relaunch, SRUN_NTASKS, layout->rank_count);
    return nodelist_add_each_rank(relaunch, layout, error);
}

/* Slurm may give the real step other cores of the same nodes, so the digests leave those out. */
static bool permute(struct placing *placing, struct relaunch *relaunch,
                    const struct request *request, const struct machine *machines,
                    struct error *error)
{
    struct layout *layout = layout_create_empty(machines, placing->extent->node_count);
    bool placed =
        (layout && layout_make_room(layout, placing->extent->task_count)) || error_no_memory(error);

    for (unsigned node = 0; placed && node < layout->node_count; node++)
        placed = add_node(layout, node, placing, request, error);
    placing->ticket.digest_scope =
        (struct digest_scope){.has_host = placing->extent->node_count > 1, .lacks_cpus = true};
    placed = placed && ordering_apply(layout, request, &relaunch->variables, error) &&
             ask_for_places(placing, relaunch, layout, error);
    if (placed)
        relaunch_give_digests(relaunch, layout, placing->ticket.digest_scope);
    layout_destroy(layout);
    return placed;
}

bool permutation_arrange(struct placing *placing, struct relaunch *relaunch, struct error *error)
{
    struct survey survey = {0};
    struct extent extent = {0};
    struct request request;

    if (!ticket_make_request(&placing->ticket, &request, error))
        return false;
    survey.has_devices = request_wants_devices(&request);

    bool probed = probe_step(&survey, placing->job, relaunch, error);
    struct machine *machines = probed ? list_machines(&extent, placing->job, &survey) : NULL;
    placing->extent = &extent;

    bool is_ready = machines && (!request_wants_gpus(&request) || gpus_offer(machines, placing));
    bool arranged = probed && (is_ready ? permute(placing, relaunch, &request, machines, error)
                                        : error_no_memory(error));
    if (machines)
        gpus_withdraw(machines, &extent);
    placing->extent = NULL;
    free(machines);
    extent_clear(&extent);
    survey_clear(&survey);
    request_clear(&request);
    return arranged;
}
