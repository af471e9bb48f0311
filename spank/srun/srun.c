/* The course of one srun. Slurm has no hook between allocating and choosing each task's node, so
 * where its choice would not be the map's, srun is started again with options that make it so:
 *
 *   in a job       after the options: probe, plan, and exec an inner srun
 *   stand-alone    after the options: exec an srun that asks for a job of the right size;
 *                  before its launch: probe, plan, run an inner srun as a child, end the job
 *
 * In all other cases this srun launches, and only hands the nodes a ticket. */
#include "affinity/bind/environment.h"
#include "affinity/layout/srun_pipe.h"
#include "common/file.h"
#include "common/text.h"
#include "spank/plugin.h"
#include "spank/srun/internals.h"
#include "spank/srun/ordering.h"
#include "spank/srun/placing.h"
#include "spank/srun/rankfile_job.h"
#include "spank/srun/sizing.h"
#include "spank/srun/stand_alone.h"
#include "spank/srun/step_ticket.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct {
    struct words arguments;
    struct words variables; /* as the user had them: srun soon changes its own */
    bool is_inner;
    bool is_outer;
    bool yields;            /* see stand_alone_must_yield() */
    unsigned added_options; /* how many of the last options are ours, and size the job */
    bool step_is_exact;     /* with those, srun gives its step only the CPUs that it counts */
    bool has_seen_options;
    struct command_line line;
    struct wishes wishes;
    struct site site;
    struct choice choice;
    struct rankfile rankfile; /* without ranks if there is none */
    enum {
        IDLE,
        HANDS_OVER_TICKET,
        MAY_RUN_INNER
    } duty;
} srun;

static bool only_describes(void)
{
    return srun.wishes.job_id && variables_get(srun.variables.items, DESCRIBE_VARIABLE);
}

/* Whether srun must plan even for a single node. */
static bool needs_plan(void)
{
    return options_choose_nodes(&srun.choice.options) || only_describes();
}

static void take_role(const char *role)
{
    srun.is_inner = strcmp(role, ROLE_INNER) == 0;
    srun.yields = text_after(role, ROLE_YIELDING_OUTER) != NULL;
    srun.is_outer = srun.yields || text_after(role, ROLE_OUTER);
    text_to_number(role + strcspn(role, " "), UINT8_MAX, &srun.added_options);
    if (srun.yields)
        stand_alone_yield();
}

void srun_start(void)
{
    const char *role = getenv(ROLE_VARIABLE);
    struct words ours = {0};

    for (char **variable = environ; *variable; variable++)
        words_add(text_after(*variable, VARIABLE_PREFIX) ? &ours : &srun.variables, *variable);

    if (role)
        take_role(role);

    /* What we did not set for this very srun is not meant for it; nor is a task's placement. */
    for (size_t i = 0; !role && i < ours.count; i++) {
        char *rest = ours.items[i];

        unsetenv(strsep(&rest, "="));
    }
    unsetenv(ROLE_VARIABLE);
    for (const char *const *name = environment_results; *name; name++)
        unsetenv(*name);
    words_clear(&ours);
}

/* When our hook is called, optind is still where srun's getopt left it. */
static bool read_command_line(struct error *error)
{
    size_t length;
    char *bytes = file_read("/proc/self/cmdline", 1024 * MEBIBYTE, &length);

    if (!bytes)
        return error_unmet(error, "cannot read srun's arguments: %s", strerror(errno));
    for (size_t at = 0; at < length; at += strlen(bytes + at) + 1)
        words_add(&srun.arguments, bytes + at);
    free(bytes);
    if (srun.arguments.incomplete || srun.variables.incomplete)
        return error_no_memory(error);
    if (optind < 1 || (size_t)optind > srun.arguments.count)
        return error_unmet(error, "cannot find the command among srun's arguments");
    if (!command_line_parse(&srun.line, srun.arguments.items, (size_t)optind, srun.variables.items))
        return error_no_memory(error);
    if (!srun.is_outer && !srun_add_unseen_options(&srun.line))
        return error_no_memory(error);

    srun.step_is_exact = command_line_get(&srun.line, SRUN_EXCLUSIVE) ||
                         command_line_get(&srun.line, SRUN_CPUS_PER_TASK) ||
                         command_line_get(&srun.line, SRUN_TRES_PER_TASK) ||
                         command_line_get(&srun.line, SRUN_CPUS_PER_GPU);
    for (unsigned i = 0; i < srun.added_options && srun.line.option_count > 0; i++)
        free(srun.line.options[--srun.line.option_count].word);
    srun.wishes = wishes_read(&srun.line);
    return true;
}

/* SPANK reports the options of sbatch or salloc just like srun's own. */
static bool choose_options(const struct given *given, struct error *error)
{
    struct given step = {0};
    struct given job = {0};

    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        char name[SPANK_OPTION_MAXLEN];

        snprintf(name, sizeof name, "lama-%s", option_definitions[id].name);
        bool is_typed = command_line_has_long(&srun.line, name, strlen("lama"));
        (is_typed ? &step : &job)->options.values[id] = given->options.values[id];
    }
    (command_line_has_long(&srun.line, "lama", strlen("lam")) ? &step : &job)->preset =
        given->preset;
    return choice_make(&srun.choice, &step, &job, &srun.site, error);
}

static struct ticket make_ticket(const char *partition)
{
    struct ticket ticket = step_ticket_make(&srun.choice, site_find_default(&srun.site, partition),
                                            &srun.line, &srun.wishes);

    ticket.keeps_slurms_layout |= !srun.site.relaunch;
    return ticket;
}

/* Whether the step must be started again even where Slurm's nodes and CPUs will do. */
static bool needs_inner_anyway(void)
{
    return needs_plan() || gpu_bind_follows_cpus(srun.wishes.gpu_bind);
}

/* Completes the inner srun of a step in `job`. `extent` is NULL where Slurm's layout stands. */
static bool arrange_inner(const struct job *job, const struct extent *extent,
                          struct relaunch *relaunch, struct error *error)
{
    struct placing placing = {
        .line = &srun.line,
        .wishes = &srun.wishes,
        .job = job,
        .extent = extent,
        .rankfile = srun.rankfile.rank_count ? &srun.rankfile : NULL,
        .ticket = make_ticket(job->partition),
        .probe_seconds = srun.site.probe_seconds,
        .only_describes = only_describes(),
    };

    placing.ticket.tasks_per_node = extent ? extent->tasks_per_node : 0;
    return (!extent || !placing.rankfile ||
            rankfile_job_resolve(&srun.rankfile, &srun.wishes, &extent->candidates, error)) &&
           placing_arrange(&placing, relaunch, error);
}

/* Whether a step that srun creates unaided is on one node, and has all the job's CPUs there. */
static bool needs_no_inner(const struct job *job, const struct extent *extent)
{
    const struct wishes *wishes = &srun.wishes;

    return !needs_inner_anyway() && job->nodes.count == 1 && extent->task_count > 0 &&
           extent->task_count <= job->cpu_count && !wishes->cpus_per_task &&
           !wishes->threads_per_core && !command_line_get(&srun.line, SRUN_CPUS_PER_TASK) &&
           !command_line_get(&srun.line, SRUN_NTASKS_PER_CORE) &&
           !command_line_get(&srun.line, SRUN_CPUS_PER_GPU);
}

static bool refuse_heterogeneous(struct error *error)
{
    return error_unmet(error, "the --lama options do not work in a heterogeneous job or step. "
                              "Leave them out; if they are the job's, give srun --lama=off");
}

/* Neither a debugger nor another cluster's controller could follow us into a second srun. */
static bool check_can_start_again(struct error *error)
{
    if (srun_is_debugged())
        return error_unmet(error,
                           "this request starts srun a second time, which the debugger cannot "
                           "follow. Add --distribution=block, so that the map applies within "
                           "Slurm's nodes and CPUs, or attach the debugger to the running step");
    return !srun_leaves_cluster(&srun.line) ||
           error_unmet(error, "this request cannot be planned for another cluster. Give --clusters "
                              "to sbatch or salloc, and run srun without it in that job");
}

static bool start_step_in_job(struct error *error)
{
    bool plans = !srun.wishes.keeps_slurms_layout;
    struct job job;
    struct extent extent = {0};
    struct relaunch relaunch;
    bool ready = job_load(&job, srun.wishes.job_id, error) &&
                 (!job.is_heterogeneous || refuse_heterogeneous(error)) &&
                 (!plans || extent_find(&extent, &job, &srun.line, &srun.wishes, error));

    if (ready && !(plans && needs_no_inner(&job, &extent))) {
        relaunch_begin(&relaunch, &srun.line);
        ready = check_can_start_again(error) &&
                arrange_inner(&job, plans ? &extent : NULL, &relaunch, error);

        struct invocation inner = relaunch_finish(&relaunch);
        ready = ready && child_replace(&inner, error);
        invocation_clear(&inner);
    }
    extent_clear(&extent);
    job_clear(&job);
    return ready;
}

static bool size_job(struct relaunch *relaunch, const struct request *request, struct error *error)
{
    if (srun.wishes.keeps_slurms_layout)
        return true;
    if (request->rankfile)
        return rankfile_job_ask(relaunch, &srun.wishes, &srun.rankfile, error);

    struct supply supply = supply_load(&srun.line);
    bool sized = sizing_apply(relaunch, &srun.wishes, request, &supply, error);
    free(supply.nodes);
    return sized;
}

static bool ask_for_job(struct error *error)
{
    struct ticket ticket = make_ticket(command_line_get(&srun.line, SRUN_PARTITION));
    struct request request;
    struct relaunch relaunch;

    if (!ticket_make_request(&ticket, &request, error))
        return false;

    relaunch_begin(&relaunch, &srun.line);

    bool ready =
        size_job(&relaunch, &request, error) &&
        (!request_reorders(&request) || ordering_check(&request, srun.wishes.tasks, error));
    bool yields = stand_alone_must_yield(&srun.line, &srun.wishes);
    bool needs_outer = yields || relaunch.added.count > 0;

    words_add_format(&relaunch.variables, ROLE_VARIABLE "=%s %zu",
                     yields ? ROLE_YIELDING_OUTER : ROLE_OUTER, relaunch.added.count);
    struct invocation outer = relaunch_finish(&relaunch);
    ready = ready && (!needs_outer || child_replace(&outer, error));
    invocation_clear(&outer);
    request_clear(&request);
    return ready;
}

/* For the options that need srun's plan. A rankfile has its own number of ranks, which only the
 * step's -n can lower. */
static bool prepare_plan(struct error *error)
{
    const char *rankfile = srun.choice.options.values[OPTION_RANKFILE];

    if (!srun.site.relaunch)
        return error_unmet(error, "this site does not let srun start again, so it cannot choose "
                                  "each rank's node. Use a map");
    if (srun.wishes.keeps_slurms_layout && (rankfile || only_describes()))
        return error_malformed(error, "this request chooses each rank's node itself. Leave out "
                                      "--exact, --distribution and SLURM_HOSTFILE");
    if (rankfile && !rankfile_load(&srun.rankfile, rankfile, error))
        return false;
    if (rankfile && !command_line_typed(&srun.line, SRUN_NTASKS))
        srun.wishes.tasks = srun.rankfile.rank_count;
    return true;
}

static void tell_of_slurms_bindings(void)
{
    const char *cpu_bind = command_line_typed(&srun.line, SRUN_CPU_BIND);
    struct gpu_bind gpu_bind = srun.wishes.gpu_bind;

    if (srun.wishes.binds_cpus && cpu_bind && !strcasestr(cpu_bind, "none") &&
        !text_is_word(cpu_bind, "no"))
        slurm_spank_log(
            "lama: warning: the --lama options choose each task's CPUs, so --cpu-bind=%s "
            "has no effect. Leave out one or the other",
            text_quote(cpu_bind).text);
    if (gpu_bind.kind != GPU_BIND_NONE && !gpu_bind_follows_cpus(gpu_bind) &&
        srun.choice.options.values[OPTION_GPU])
        slurm_info("lama: Slurm has been told to choose each task's GPUs, and its choice stands");
}

/* Where Slurm's layout stands, the nodes can do without a second srun or say why not. */
static bool can_do_without_inner(void)
{
    return srun.wishes.keeps_slurms_layout && !needs_plan() &&
           (!needs_inner_anyway() || !srun.site.relaunch || srun_is_debugged() ||
            srun_leaves_cluster(&srun.line));
}

static bool start_request(struct error *error)
{
    if (srun.wishes.is_heterogeneous)
        return refuse_heterogeneous(error);
    if (step_keeps_cpus(&srun.choice, &srun.wishes) && !only_describes())
        return true;
    if (needs_plan() && !prepare_plan(error))
        return false;
    if (!srun.is_outer)
        tell_of_slurms_bindings();
    if (can_do_without_inner())
        return true;
    if (!srun.site.relaunch) {
        slurm_info("lama: this site does not let srun start again, so the map applies within "
                   "the nodes and CPUs that Slurm chooses");
        return true;
    }
    if (srun.wishes.job_id)
        return (!srun_leaves_cluster(&srun.line) || check_can_start_again(error)) &&
               start_step_in_job(error);
    srun.duty = MAY_RUN_INNER;
    return srun.is_outer || (check_can_start_again(error) && ask_for_job(error));
}

static void export_ticket(bool knows_step)
{
    struct ticket ticket = make_ticket(getenv("SLURM_JOB_PARTITION"));

    step_ticket_export(&ticket, knows_step);
}

static bool has_work(const struct given *given)
{
    for (unsigned i = 0; i < srun.site.section_count; i++)
        if (srun.site.sections[i].is_default)
            return true;
    return given->preset || given->options.values[OPTION_REPORT] || options_place(&given->options);
}

static bool after_options(const struct given *given, const char *site_path, struct error *error)
{
    /* The hook runs again for each further component of a heterogeneous step. */
    if (srun.has_seen_options) {
        srun.wishes.is_heterogeneous = true;
    } else {
        srun.has_seen_options = true;
        if (!site_load(&srun.site, site_path, error) && !srun.is_outer)
            client_warn_of_site(error);
        if (has_work(given) && !read_command_line(error))
            return false;
    }
    if (!has_work(given) || srun.wishes.launches_no_ranks)
        return true;
    if (!choose_options(given, error))
        return false;
    srun.duty = srun.wishes.is_heterogeneous ? IDLE : HANDS_OVER_TICKET;
    return !options_place(&srun.choice.options) || start_request(error);
}

void srun_after_options(const struct given *given, const char *site_path)
{
    struct error error;

    if (!srun.is_inner && !after_options(given, site_path, &error))
        client_refuse(&error);
    /* Such an srun hands its step to the controller, and ends before the next hook. */
    if (srun.duty == HANDS_OVER_TICKET && command_line_typed(&srun.line, SRUN_ASYNC))
        export_ticket(false);
}

/* Returns only if this srun's own step will do. */
static void run_inner_if_needed(spank_t spank)
{
    uint32_t job_id = 0;
    uint32_t task_count = 0;
    struct job job;
    struct extent extent = {0};
    struct relaunch relaunch;
    struct error error;

    spank_get_item(spank, S_JOB_ID, &job_id);
    spank_get_item(spank, S_JOB_TOTAL_TASK_COUNT, &task_count);
    /* Sizing changes the job's count of tasks only where the user gave one. */
    if (!srun.wishes.tasks && !srun.wishes.tasks_per_node)
        srun.wishes.tasks = task_count;
    if (!srun.yields && !needs_inner_anyway() &&
        stand_alone_step_suffices(spank, &srun.wishes, srun.step_is_exact))
        return;

    bool plans = !srun.wishes.keeps_slurms_layout;
    relaunch_begin(&relaunch, &srun.line);
    stand_alone_make_step(&relaunch, job_id, srun.yields);
    if (!job_load(&job, job_id, &error) ||
        (plans && !extent_find(&extent, &job, &srun.line, &srun.wishes, &error)) ||
        !arrange_inner(&job, plans ? &extent : NULL, &relaunch, &error))
        stand_alone_give_up(job_id, &error);
    stand_alone_run_inner(job_id, &relaunch);
}

void srun_before_launch(spank_t spank)
{
    if (srun.duty == MAY_RUN_INNER)
        run_inner_if_needed(spank);
    if (srun.duty != IDLE)
        export_ticket(true);
}
