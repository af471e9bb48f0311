/* In slurmstepd, before the tasks exist: reads the ticket and computes this node's layout. */
#include "spank/node/step.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "common/words.h"
#include "spank/het_group.h"
#include "spank/master.h"
#include "spank/node/cores.h"
#include "spank/node/gpus.h"
#include "spank/node/placement.h"
#include "spank/plugin.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_TICKET_LENGTH = (OPTION_COUNT + 2) * (3 * MOST_VALUE_LENGTH + 32)
};

struct step this_step;

void step_fail(struct step *step, const struct error *error)
{
    if (step->outcome->failed)
        return;
    step->outcome->error = *error;
    step->outcome->failed = true;
}

char **step_variables(const struct step *step)
{
    char **variables = NULL;

    spank_get_item(step->spank, S_JOB_ENV, &variables);
    return variables;
}

static bool read_ticket(struct step *step, const char *text, struct error *error)
{
    /* Cutting the text could make it valid; making it empty cannot. */
    step->ticket_text = strdup(strnlen(text, MOST_TICKET_LENGTH) < MOST_TICKET_LENGTH ? text : "");
    if (!step->ticket_text)
        return error_no_memory(error);
    return ticket_decode(step->ticket_text, &step->ticket, error) &&
           ticket_make_request(&step->ticket, &step->request, error);
}

static bool read_machine(struct step *step, struct error *error)
{
    bool is_of_job = step->ticket.kind == TICKET_PROBE && !step->ticket.probes_step;

    /* The HWLOC_ variables that count are slurmd's: the job's are not in our environment. */
    if (!discovery_run_isolated(NULL, request_wants_devices(&step->request) || gpus_matter(step),
                                &step->discovery, error) ||
        !cores_keep_allocated(&step->discovery, step->spank,
                              is_of_job ? S_JOB_ALLOC_CORES : S_STEP_ALLOC_CORES,
                              step->single_threads, error))
        return false;
    step->machine.topology = step->discovery.topology;
    step->machine.allowed_cpus = step->discovery.allowed_cpus;
    return !gpus_matter(step) || gpus_find(step, error);
}

static bool site_wants_cpusets(const char *site_path, enum ticket_kind kind)
{
    struct site site;
    struct error ignored; /* srun has warned the user, and `lama check` tells the administrator */

    site_load(&site, site_path, &ignored);

    bool wanted = site.cpusets && (kind == TICKET_REQUEST || site.default_cpusets);
    site_clear(&site);
    return wanted;
}

static bool prepare(struct step *step, const char *site_path, struct error *error)
{
    if (!read_machine(step, error))
        return false;
    if (step->ticket.kind == TICKET_PROBE) {
        devices_forget_uuids(&step->discovery.topology->devices);
        step->machine.most_ranks = step->ticket.probes_step ? step->task_count : 0;
        return true;
    }
    /* Slurm's own CPUs and GPUs agree, which is all that a site needs to know. */
    if (step->ticket.kind == TICKET_DEFAULT && !gpus_check_can_follow(step, error))
        step->ticket.kind = TICKET_REPORT;
    if (step->ticket.kind == TICKET_REPORT)
        return true;
    if (step->ticket.keeps_cpus)
        return placement_expect_affinities(step, error);
    step->wants_cpusets =
        step->discovery.is_real && site_wants_cpusets(site_path, step->ticket.kind);
    return gpus_check_can_follow(step, error) && placement_compute(step, error);
}

/* One line for the step, from its first node; and one from any other node where it fails. */
static void log_step(const struct step *step)
{
    struct error line = {0};

    if (!step->outcome->failed && (step->node_number > 0 || step->ticket.kind == TICKET_PROBE))
        return;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (step->ticket.options.values[id])
            error_append(&line, " %s=%.100s", option_definitions[id].name,
                         text_quote(step->ticket.options.values[id]).text);
    slurm_info("lama: step=%u.%u uid=%u ranks=%u nodes=%u %s:%s%s%s", step->job_id, step->step_id,
               step->user, step->rank_count, step->node_count,
               step->ticket.kind == TICKET_DEFAULT ? "default" : "request", line.text,
               step->outcome->failed ? " failed: " : "", step->outcome->error.text);
}

static void read_identity(struct step *step, spank_t spank)
{
    const char *name = getenv("SLURMD_NODENAME"); /* slurmstepd's own, not the job's */

    step->machine.name = name ? name : "this node";
    spank_get_item(spank, S_JOB_UID, &step->user);
    spank_get_item(spank, S_JOB_ID, &step->job_id);
    spank_get_item(spank, S_JOB_NODEID, &step->node_number);
    spank_get_item(spank, S_JOB_NNODES, &step->node_count);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &step->rank_count);
    spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &step->task_count);
}

static bool read_ranks(struct step *step, struct error *error)
{
    step->ranks = calloc(step->task_count + 1, sizeof *step->ranks);
    for (uint32_t task = 0; step->ranks && task < step->task_count; task++)
        spank_get_item(step->spank, S_JOB_LOCAL_TO_GLOBAL_ID, task, &step->ranks[task]);
    return step->ranks || error_no_memory(error);
}

/* A node's only task, without -c, is often a threaded program or a launcher such as torchrun, which
 * wants all the step's CPUs. The map `even` gives it those. */
static bool default_steps_aside(const struct step *step)
{
    return step->ticket.kind == TICKET_DEFAULT && step->task_count == 1 &&
           !step->ticket.cpus_per_task && step->request.map.kind != MAP_EVEN;
}

static bool step_has_work(const struct step *step)
{
    return step->ticket.kind != TICKET_REPORT || step->request.report;
}

static bool share_outcome(struct step *step, struct error *error)
{
    step->outcome = mmap(NULL, sizeof *step->outcome, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (step->outcome != MAP_FAILED)
        return true;
    step->outcome = &step->unshared_outcome;
    return error_no_memory(error);
}

/* In a heterogeneous step, this node's component's variables take their usual names. */
static void adopt_own_component(const struct step *step)
{
    struct words own = {0};

    het_group_find_own(&own, step_variables(step), step->job_id, step->machine.name);
    for (size_t i = 0; i < own.count; i++) {
        char *value = own.items[i];
        const char *name = strsep(&value, "=");

        spank_setenv(step->spank, name, value ? value : "", 1);
    }
    words_clear(&own);
}

void node_start(spank_t spank)
{
    struct step *step = &this_step;
    struct error error;

    step->spank = spank;
    spank_get_item(spank, S_JOB_STEPID, &step->step_id);

    /* Batch, extern and interactive steps have the highest numbers. */
    if (step->step_id > SLURM_MAX_NORMAL_STEP_ID)
        return;
    read_identity(step, spank);
    adopt_own_component(step);

    const char *ticket_text = variables_get(step_variables(step), TICKET_VARIABLE);
    if (!ticket_text)
        return;
    step->active = true;
    if (!share_outcome(step, &error) || !read_ticket(step, ticket_text, &error)) {
        step_fail(step, &error);
        return;
    }
    if (default_steps_aside(step))
        step->ticket.kind = TICKET_REPORT;
    if (step->request.torch) {
        const char *announced = variables_get(step_variables(step), MASTER_VARIABLE);

        step->master =
            announced ? strdup(announced)
                      : master_find(step_variables(step), step->user, step->job_id, step->step_id);
    }
    if (!step_has_work(step))
        return;
    step->single_threads = cores_count_single_threads(spank, step->machine.name);
    if (gpus_matter(step) && !gpus_read_numbers(step, &error))
        step_fail(step, &error);
}

void node_prepare(spank_t spank, const char *site_path)
{
    struct step *step = &this_step;
    struct error error;

    if (!step->active || !step_has_work(step))
        return;
    step->spank = spank;
    if (!step->outcome->failed && (!read_ranks(step, &error) || !prepare(step, site_path, &error)))
        step_fail(step, &error);
    log_step(step);
}
