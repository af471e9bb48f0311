#include "spank/decide/description.h"

#include "affinity/layout/job_pipe.h"
#include "affinity/layout/srun_pipe.h"
#include "common/text.h"
#include "spank/decide/machines.h"

bool description_of_step(struct decision *decision, const struct request *request,
                         const struct layout *layout)
{
    struct text_builder builder;

    if (!text_begin(&builder))
        return error_no_memory(&decision->error);

    bool is_whole = srun_pipe_write_step(builder.stream, request, layout);
    return decision_set_text(decision, text_end(&builder)) &&
           (is_whole || error_no_memory(&decision->error));
}

/* A plan can draw the devices even where the request wants none. */
bool description_of_job(struct inner_step *step, const struct request *request, struct error *error)
{
    const struct ticket *ticket = &step->ticket;
    struct step_terms terms = {
        .options = ticket->options,
        .rank_count = step->size->task_count,
        .cpus_per_task = ticket->cpus_per_task,
        .tasks_per_node = ticket->tasks_per_node,
        .threads_per_core = ticket->threads_per_core,
        .slurm_binds_gpus = ticket->gpu_bind.kind != GPU_BIND_NONE,
        .gpus_are_optional = ticket->gpus_are_optional,
    };
    struct text_builder builder;

    step->decision->with_devices = true;

    struct machine *machines = machines_list(step, request, true, error);
    bool described = machines && (text_begin(&builder) || error_no_memory(error));
    if (described) {
        if (terms.gpus_are_optional && !machines[0].gpus)
            terms.options.values[OPTION_GPU] = NULL;

        bool is_whole = job_pipe_write(builder.stream, &terms, machines, step->size->node_count);

        described = decision_set_text(step->decision, text_end(&builder)) &&
                    (is_whole || error_no_memory(error));
    }
    machines_free(machines, step);
    return described;
}
