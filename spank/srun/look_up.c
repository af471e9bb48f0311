#include "spank/srun/look_up.h"

#include "spank/srun/cluster.h"
#include "spank/srun/job.h"
#include "spank/srun/order_command.h"
#include "spank/srun/probe.h"

bool look_up(struct facts *facts, struct decision *decision, const struct asked *asked,
             struct error *error)
{
    facts->known |= 1U << decision->fact;
    switch (decision->fact) {
    case FACT_RANKFILE:
        return rankfile_load(&facts->rankfile, decision->path, error);
    case FACT_JOB:
        return job_load(&facts->job, decision->job_id, asked->het_group, error);
    case FACT_HOST_LISTS:
        return host_lists_read(&facts->required_hosts, &facts->excluded_hosts, &asked->line) ||
               error_no_memory(error);
    case FACT_CLUSTER:
        return cluster_load(&facts->cluster, &facts->partition, &asked->line) ||
               error_no_memory(error);
    case FACT_TOPOLOGY:
        facts->survey.has_devices = decision->with_devices;
        return probe_nodes(&facts->survey, &facts->job, &decision->nodes, &asked->line,
                           asked->site.probe_seconds, error);
    case FACT_STEP_LAYOUT:
        facts->survey.has_devices = decision->with_devices;
        return probe_step(&facts->survey, &facts->job, &decision->invocation, error);
    case FACT_ORDER_CHECK:
    case FACT_ORDER:
        free(facts->order);
        facts->order = order_command_run(&decision->invocation, decision->text, error);
        return facts->order != NULL;
    }
    return false;
}
