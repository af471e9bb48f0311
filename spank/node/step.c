/* In slurmstepd, before the tasks exist: reads the ticket and computes this node's layout. */
#include "spank/node/step.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"
#include "common/words.h"
#include "spank/advice.h"
#include "spank/gres.h"
#include "spank/node/cores.h"
#include "spank/plugin.h"
#include "spank/seats.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    MOST_TICKET_LENGTH = (OPTION_COUNT + 1) * (3 * MOST_VALUE_LENGTH + 32)
};

struct step this_step;

void step_fail(struct step *step, const struct error *error)
{
    if (step->outcome->failed)
        return;
    step->outcome->error = *error;
    step->outcome->failed = true;
}

static const char *job_variable(spank_t spank, const char *name)
{
    char **environment = NULL;

    spank_get_item(spank, S_JOB_ENV, &environment);
    return variables_get(environment, name);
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

static bool read_machine(struct step *step, spank_t spank, struct error *error)
{
    spank_item_t cores = step->ticket.kind == TICKET_PROBE ? S_JOB_ALLOC_CORES : S_STEP_ALLOC_CORES;

    /* The HWLOC_ variables that count are slurmd's: the job's are not in our environment. */
    if (!discovery_run_isolated(NULL, request_wants_devices(&step->request), &step->discovery,
                                error) ||
        !cores_keep_allocated(&step->discovery, spank, cores, step->single_threads, error))
        return false;
    step->machine.topology = step->discovery.topology;
    step->machine.allowed_cpus = step->discovery.allowed_cpus;
    step->machine.allowed_gpus = step->gpus;
    return true;
}

/* The digests are a set, so it does not matter in which order Slurm numbers the step's nodes. */
static bool agrees_with_srun(const struct step *step, spank_t spank, const unsigned *ranks)
{
    const char *digests = job_variable(spank, DIGESTS_VARIABLE);
    uint32_t digest = TEXT_DIGEST_START;
    char own[DIGEST_DIGITS + 1];

    if (!digests)
        return true;
    for (uint32_t task = 0; task < step->task_count; task++)
        digest = digest_add_rank(digest, ranks[task], layout_binding(step->layout, task));
    snprintf(own, sizeof own, "%08x", digest);

    size_t length = strnlen(digests, (size_t)MOST_PLANNED_NODES * DIGEST_DIGITS);
    for (size_t at = 0; at + DIGEST_DIGITS <= length; at += DIGEST_DIGITS)
        if (memcmp(digests + at, own, DIGEST_DIGITS) == 0)
            return true;
    return false;
}

static struct layout *place(const struct step *step, spank_t spank, const unsigned *ranks,
                            struct error *error)
{
    char **environment = NULL;
    struct seats seats;

    if (!options_choose_nodes(&step->ticket.options))
        return layout_create(&step->request, &step->machine, 1, step->task_count, error);
    spank_get_item(spank, S_JOB_ENV, &environment);

    struct layout *layout =
        seats_receive(&seats, environment, error)
            ? seats_place(&seats, &step->request, &step->machine, ranks, step->task_count, error)
            : NULL;
    seats_clear(&seats);
    return layout;
}

static bool compute_layout(struct step *step, spank_t spank, unsigned *ranks, struct error *error)
{
    uint32_t rank_count = 0;

    for (uint32_t task = 0; task < step->task_count; task++)
        spank_get_item(spank, S_JOB_LOCAL_TO_GLOBAL_ID, task, &ranks[task]);
    step->layout = place(step, spank, ranks, error);
    if (!step->layout) {
        spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &rank_count);
        if (step->ticket.kind == TICKET_REQUEST)
            advice_append(error, &step->ticket, &step->request, &step->machine, 1, rank_count);
        return false;
    }
    if (step->ticket.bound_gpus)
        layout_drop_gpus(step->layout);
    return agrees_with_srun(step, spank, ranks) ||
           error_unmet(error,
                       "this node's layout is not the one that srun planned. If the node has "
                       "changed during the job, remove ${TMPDIR:-/tmp}/lama-$UID/*-%u.*, "
                       "where srun remembers it",
                       step->job_id);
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

static bool prepare(struct step *step, spank_t spank, const char *site_path, struct error *error)
{
    if (!read_machine(step, spank, error))
        return false;
    if (step->ticket.kind == TICKET_PROBE || step->ticket.kind == TICKET_REPORT)
        return true;
    step->wants_cpusets =
        step->discovery.is_real && site_wants_cpusets(site_path, step->ticket.kind);

    unsigned *ranks = calloc(step->task_count + 1, sizeof *ranks);
    bool computed = ranks ? compute_layout(step, spank, ranks, error) : error_no_memory(error);
    free(ranks);
    return computed;
}

/* One line for the step, from its first node; and one from any other node where it fails. */
static void log_step(const struct step *step, spank_t spank)
{
    struct error line = {0};
    uint32_t rank_count = 0;
    uid_t user = 0;

    if (!step->outcome->failed && (step->node_number > 0 || step->ticket.kind == TICKET_PROBE))
        return;
    spank_get_item(spank, S_JOB_UID, &user);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &rank_count);
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (step->ticket.options.values[id])
            error_append(&line, " %s=%.100s", option_definitions[id].name,
                         text_quote(step->ticket.options.values[id]).text);
    slurm_info("lama: step=%u.%u uid=%u ranks=%u nodes=%u %s:%s%s%s", step->job_id, step->step_id,
               user, rank_count, step->node_count,
               step->ticket.kind == TICKET_DEFAULT ? "default" : "request", line.text,
               step->outcome->failed ? " failed: " : "", step->outcome->error.text);
}

static void read_identity(struct step *step, spank_t spank)
{
    const char *name = getenv("SLURMD_NODENAME"); /* slurmstepd's own, not the job's */

    step->machine.name = name ? name : "this node";
    spank_get_item(spank, S_JOB_ID, &step->job_id);
    spank_get_item(spank, S_JOB_NODEID, &step->node_number);
    spank_get_item(spank, S_JOB_NNODES, &step->node_count);
    spank_get_item(spank, S_JOB_LOCAL_TASK_COUNT, &step->task_count);
}

/* Where Slurm does not hand out a node's GPUs, every step may use them all. */
static bool find_gpus(struct step *step, spank_t spank, struct error *error)
{
    const char *list = job_variable(spank, "SLURM_STEP_GPUS");
    node_info_msg_t *answer;

    if (!list &&
        slurm_load_node_single(&answer, (char *)step->machine.name, SHOW_ALL) == SLURM_SUCCESS) {
        bool are_free =
            answer->record_count > 0 && gres_count_gpus(answer->node_array[0].gres) == 0;

        slurm_free_node_info_msg(answer);
        if (are_free)
            return true;
    }
    step->gpus = list ? cpulist_parse(list, error) : hwloc_bitmap_alloc();
    if (step->gpus)
        gres_keep_first_of_each(step->gpus, step->ticket.bound_gpus);
    return step->gpus || error_unmet(error, "cannot read the step's GPUs from SLURM_STEP_GPUS");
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

void node_start(spank_t spank)
{
    struct step *step = &this_step;
    const char *ticket_text = job_variable(spank, TICKET_VARIABLE);
    struct error error;

    spank_get_item(spank, S_JOB_STEPID, &step->step_id);

    /* Batch, extern and interactive steps have the highest numbers. */
    if (!ticket_text || step->step_id > SLURM_MAX_NORMAL_STEP_ID)
        return;
    step->active = true;
    read_identity(step, spank);
    step->single_threads = cores_count_single_threads(spank, step->machine.name);
    if (!share_outcome(step, &error) || !read_ticket(step, ticket_text, &error) ||
        (request_wants_gpus(&step->request) && !find_gpus(step, spank, &error)))
        step_fail(step, &error);
}

void node_prepare(spank_t spank, const char *site_path)
{
    struct step *step = &this_step;
    struct error error;

    if (!step->active)
        return;
    if (!step->outcome->failed && !prepare(step, spank, site_path, &error))
        step_fail(step, &error);
    log_step(step, spank);
}
