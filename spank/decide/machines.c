#include "spank/decide/machines.h"

#include "spank/decide/gpus.h"

#include <stdlib.h>

/* Slurm gives a node no more tasks than its GPUs serve. */
static unsigned count_ranks_for_gpus(const struct srun_options *srun, unsigned gpu_count)
{
    if (srun->gpus_per_task)
        return gpu_count / srun->gpus_per_task;
    return gpu_count * srun->tasks_per_gpu;
}

static struct machine *copy_from_survey(const struct inner_step *step, const struct survey *survey,
                                        const struct request *request)
{
    const struct step_size *size = step->size;
    struct machine *machines = calloc(size->candidates.count, sizeof *machines);

    for (size_t i = 0; machines && i < size->candidates.count; i++) {
        unsigned *most = &machines[i].most_ranks;

        machines[i] = *survey_find(survey, size->candidates.items[i]);
        if (!request->oversubscribe)
            *most = count_ranks_for_gpus(step->srun, step_size_count_gpus(size, i));
        /* The limit K:n holds for each role by itself, and --ntasks-per-node for all together. */
        if (request->role_count > 0 && size->tasks_per_node &&
            (!*most || size->tasks_per_node < *most))
            *most = size->tasks_per_node;
    }
    return machines;
}

struct machine *machines_list(struct inner_step *step, const struct request *request,
                              bool with_gpus, struct error *error)
{
    if (!decision_knows(step->decision, step->facts, FACT_TOPOLOGY)) {
        decision_set_nodes(step->decision, &step->size->candidates);
        return NULL;
    }

    struct machine *machines = copy_from_survey(step, &step->facts->survey, request);
    if (machines ? !with_gpus || gpus_give_machines(machines, step, error) : error_no_memory(error))
        return machines;
    machines_free(machines, step);
    return NULL;
}

void machines_free(struct machine *machines, const struct inner_step *step)
{
    if (machines)
        gpus_free(machines, step->size);
    free(machines);
}
