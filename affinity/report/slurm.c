/* A layout as srun's own options. Those have one list for all nodes, with an entry for each of a
 * node's tasks. */
#include "affinity/report/report.h"

#include "common/text.h"

#include <stdlib.h>

/* The ranks of the node that has the most. */
struct model {
    const unsigned *ranks;
    unsigned count;
};

static bool find_model(const struct layout *layout, const struct node_ranks *node_ranks,
                       struct model *model, struct error *error)
{
    for (unsigned node = 0; node < layout->node_count; node++) {
        struct model own = {&node_ranks->ranks[node_ranks->starts[node]],
                            node_ranks_count(node_ranks, node)};

        for (unsigned task = 0; task < own.count && task < model->count; task++)
            if (!layout_is_same_place(layout, own.ranks[task], model->ranks[task]))
                return error_unmet(
                    error,
                    "srun's options bind all nodes alike, but task %u has one place on %s "
                    "and another on %s. Use 'lama exec' instead",
                    task, layout_machine(layout, model->ranks[0])->name,
                    layout->machines[node].name);
        if (own.count > model->count)
            *model = own;
    }
    return true;
}

enum mask_kind {
    MASK_CPUS,
    MASK_MEMORY,
    MASK_GPUS
};

static hwloc_const_bitmap_t find_mask(const struct layout *layout, unsigned rank,
                                      enum mask_kind kind)
{
    const struct binding *binding = layout_binding(layout, rank);

    return kind == MASK_GPUS     ? layout->ranks[rank].gpus
           : kind == MASK_MEMORY ? binding->memory
                                 : binding->cpus;
}

static bool write_masks(FILE *stream, const char *opening, const struct layout *layout,
                        struct model model, enum mask_kind kind)
{
    for (unsigned task = 0; task < model.count; task++) {
        char *mask;

        if (hwloc_bitmap_taskset_asprintf(&mask, find_mask(layout, model.ranks[task], kind)) < 0)
            return false;
        fprintf(stream, "%s%s", task ? "," : opening, mask);
        free(mask);
    }
    return true;
}

static bool write_gpus(FILE *stream, const struct layout *layout, struct model model)
{
    for (unsigned task = 0; task < model.count; task++)
        if (hwloc_bitmap_weight(layout->ranks[model.ranks[task]].gpus) > 1)
            return write_masks(stream, " --gpu-bind=mask_gpu:", layout, model, MASK_GPUS);
    for (unsigned task = 0; task < model.count; task++)
        fprintf(stream, "%s%d", task ? "," : " --gpu-bind=map_gpu:",
                hwloc_bitmap_first(layout->ranks[model.ranks[task]].gpus));
    return true;
}

static bool hides_gpus(const struct request *request)
{
    return request_gives_gpus(request) && !request->keeps_all_gpus;
}

static bool check_roles(const struct request *request, struct error *error)
{
    for (unsigned i = 0; i < request->role_count; i++)
        if (request->roles[i].memory_policy != request->memory_policy ||
            hides_gpus(&request->roles[i]) != hides_gpus(request))
            return error_unmet(error,
                               "srun's options bind the memory and the GPUs of all tasks in one "
                               "way, but the roles differ in that. Use 'lama exec' instead");
    return true;
}

static bool has_more_ranks_than_cores(const struct layout *layout,
                                      const struct node_ranks *node_ranks)
{
    for (unsigned node = 0; node < layout->node_count; node++) {
        const struct machine *machine = &layout->machines[node];

        if (node_ranks_count(node_ranks, node) >
            topology_count_objects(machine->topology, LEVEL_CORE, machine->allowed_cpus))
            return true;
    }
    return false;
}

static bool write_options(struct report *report, const struct node_ranks *node_ranks,
                          struct model model)
{
    const struct layout *layout = report->layout;
    const struct request *request = report->request;
    enum memory_policy policy = request->memory_policy;
    bool binds_memory = policy != MEMORY_NONE && policy != MEMORY_INTERLEAVE;

    fprintf(report->stream, "--ntasks=%u %s%s", layout->rank_count,
            layout->node_count > 1 ? "--distribution=arbitrary" : "--nodes=1",
            has_more_ranks_than_cores(layout, node_ranks) ? " --overcommit" : "");
    if (!write_masks(report->stream, " --cpu-bind=mask_cpu:", layout, model, MASK_CPUS) ||
        (binds_memory && !write_masks(report->stream,
                                      policy == MEMORY_PREFERRED ? " --mem-bind=prefer,mask_mem:"
                                                                 : " --mem-bind=mask_mem:",
                                      layout, model, MASK_MEMORY)) ||
        (hides_gpus(request) && !write_gpus(report->stream, layout, model)))
        return false;
    fputc('\n', report->stream);

    if (layout->node_count > 1)
        words_add(&report->notes,
                  "srun also needs SLURM_HOSTFILE, naming the output of --format=hostfile");
    if (request->nic_count || request->openmp || request->torch || policy == MEMORY_INTERLEAVE)
        words_add(&report->notes, "srun has no option for a network device, OpenMP, PyTorch or "
                                  "interleaving. 'lama exec' sets those too");
    if (request->record)
        words_add(&report->notes, "srun has no option for recording. Start the program with "
                                  "'lama exec --record'");
    if (request->mpi)
        words_add(&report->notes, "srun has no option for the MPI library. Start the program with "
                                  "'lama exec --mpi'");
    return true;
}

bool report_write_slurm(struct report *report, struct error *error)
{
    struct node_ranks node_ranks;
    struct model model = {0};
    bool written = (node_ranks_make(&node_ranks, report->layout) || error_no_memory(error)) &&
                   check_roles(report->request, error) &&
                   find_model(report->layout, &node_ranks, &model, error) &&
                   (write_options(report, &node_ranks, model) || error_no_memory(error));

    node_ranks_clear(&node_ranks);
    return written;
}

bool report_write_hostfile(struct report *report, struct error *error)
{
    (void)error;
    if (!report->has_host_names)
        words_add(&report->notes,
                  "the names are made up. In a job, add --hosts=\"$(scontrol show hostnames)\"");
    for (unsigned rank = 0; rank < report->layout->rank_count; rank++)
        fprintf(report->stream, "%s\n", layout_machine(report->layout, rank)->name);
    return true;
}
