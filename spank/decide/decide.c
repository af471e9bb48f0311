#include "spank/decide/decide.h"

#include "affinity/layout/srun_pipe.h"
#include "common/text.h"
#include "spank/decide/nodelist.h"
#include "spank/decide/ordering.h"
#include "spank/decide/placing.h"
#include "spank/decide/rankfile_job.h"
#include "spank/decide/sizing.h"
#include "spank/decide/stand_alone.h"
#include "spank/decide/step_ticket.h"

#include <string.h>

/* Each function that takes this returns false to refuse, or for a fact that it lacks. */
struct deciding {
    const struct asked *asked;
    const struct facts *facts;
    struct command_line line; /* without the options that we have added to an outer srun */
    struct srun_options srun;
    struct choice choice;
    struct decision *decision;
    struct error *error;
};

static bool only_describes(const struct deciding *deciding)
{
    return deciding->srun.job_id && variables_get(deciding->line.variables, DESCRIBE_VARIABLE);
}

/* Whether srun must plan even for a single node. */
static bool needs_plan(const struct deciding *deciding)
{
    return options_choose_nodes(&deciding->choice.options) || only_describes(deciding);
}

/* Runs that take different parts of a node each have all the job's CPUs there, so without --overlap
 * they would wait for each other. */
static bool must_overlap(const struct deciding *deciding)
{
    return deciding->srun.job_id && deciding->choice.options.values[OPTION_PART] &&
           !command_line_get(&deciding->line, SRUN_OVERLAP);
}

/* Each run would cut its part from other CPUs, and from too few. */
static bool check_part_has_all_cpus(const struct deciding *deciding)
{
    const struct srun_options *srun = &deciding->srun;

    return !deciding->choice.options.values[OPTION_PART] ||
           !(srun->is_exact || (srun->keeps_slurms_layout && srun->cpus_per_task)) ||
           error_malformed(deciding->error,
                           OPTION_PREFIX
                           "part divides all the job's CPUs, and %s gives the step only some. "
                           "Leave that out: parts run side by side without it",
                           srun->is_exact ? "--exact or a step's --exclusive"
                                          : "--distribution beside --cpus-per-task");
}

/* Whether the step must be started again even where Slurm's nodes and CPUs will do. */
static bool needs_inner_anyway(const struct deciding *deciding)
{
    return needs_plan(deciding) || must_overlap(deciding) || deciding->asked->is_component ||
           gpu_bind_follows_cpus(deciding->srun.gpu_bind);
}

static struct ticket make_ticket(const struct deciding *deciding, const char *partition)
{
    const struct site *site = &deciding->asked->site;
    struct ticket ticket = step_ticket_make(&deciding->choice, site_find_default(site, partition),
                                            &deciding->line, &deciding->srun);

    ticket.keeps_slurms_layout |= !site->relaunch;
    return ticket;
}

static bool choose(struct deciding *deciding, enum action action)
{
    deciding->decision->action = action;
    return true;
}

/* The partition, and so its default, is certain only once there is a step. An srun with --async
 * hands its step to the controller, and never comes that far. */
static bool send_ticket(struct deciding *deciding)
{
    char *const *of_step = deciding->facts->own_step.variables;

    if (!of_step && !command_line_typed(&deciding->line, SRUN_ASYNC))
        return choose(deciding, ACTION_CREATE_STEP);

    struct ticket ticket =
        make_ticket(deciding, variables_get(of_step ? of_step : deciding->line.variables,
                                            "SLURM_JOB_PARTITION"));
    if (ticket.kind == TICKET_REPORT && options_are_empty(&ticket.options))
        return choose(deciding, ACTION_STAND_ASIDE);
    if (ticket.kind == TICKET_DEFAULT)
        ticket.warning_node = step_ticket_choose_warning_node(of_step);
    return decision_set_text(deciding->decision, ticket_encode(&ticket)) &&
           choose(deciding, ACTION_SEND_TICKET);
}

/* Neither a debugger nor another cluster's controller could follow us into a second srun. */
static bool check_can_start_again(const struct deciding *deciding)
{
    if (deciding->facts->is_debugged)
        return error_unmet(deciding->error,
                           "this request starts srun a second time, which the debugger cannot "
                           "follow. Add --distribution=block, so that the map applies within "
                           "Slurm's nodes and CPUs, or attach the debugger to the running step");
    return !deciding->facts->leaves_cluster ||
           error_unmet(deciding->error,
                       "this request cannot be planned for another cluster. Give --clusters "
                       "to sbatch or salloc, and run srun without it in that job");
}

/* Whether the options have to do with the step's nodes and CPUs. */
static bool has_own_map(const struct deciding *deciding)
{
    return options_place(&deciding->choice.options) &&
           (!step_keeps_cpus(&deciding->choice, &deciding->srun) || only_describes(deciding));
}

static bool chooses_nodes(const struct deciding *deciding)
{
    return has_own_map(deciding) && !deciding->srun.keeps_slurms_layout;
}

/* Leaves `size` empty where Slurm's layout stands. */
static bool find_size(struct deciding *deciding, unsigned job_id, struct step_size *size)
{
    const struct facts *facts = deciding->facts;

    deciding->decision->job_id = job_id;
    if (!decision_knows(deciding->decision, facts, FACT_JOB))
        return false;
    if (!chooses_nodes(deciding))
        return true;
    if ((deciding->srun.lists_nodes || command_line_typed(&deciding->line, SRUN_EXCLUDE)) &&
        !decision_knows(deciding->decision, facts, FACT_HOST_LISTS))
        return false;
    return step_size_find(size, facts, &deciding->line, &deciding->srun, deciding->error);
}

/* The srun that launches the tasks where the map has them. */
static bool start_inner(struct deciding *deciding, const struct step_size *size, enum action action)
{
    const struct facts *facts = deciding->facts;
    struct inner_step step = {
        .line = &deciding->line,
        .srun = &deciding->srun,
        .facts = facts,
        .size = chooses_nodes(deciding) ? size : NULL,
        .is_component = deciding->asked->is_component,
        .ticket = make_ticket(deciding, facts->job.partition),
        .only_describes = only_describes(deciding),
        .decision = deciding->decision,
    };

    step.ticket.tasks_per_node = size->tasks_per_node;
    relaunch_begin(&step.relaunch, &deciding->line);
    if (facts->job.het_job_id) {
        relaunch_drop_typed(&step.relaunch, SRUN_HET_GROUP); /* it may name several */
        relaunch_add_number(&step.relaunch, SRUN_HET_GROUP, facts->job.het_group);
    }
    if (action == ACTION_RUN_INNER)
        stand_alone_make_step(&step.relaunch, &facts->own_step, deciding->asked->origin.yields);
    if (action == ACTION_RUN_INNER && !step.size)
        stand_alone_keep_distribution(&step.relaunch, &facts->own_step);
    if (must_overlap(deciding))
        relaunch_add(&step.relaunch, SRUN_OVERLAP, NULL);
    if (!placing_arrange(&step, deciding->error)) {
        relaunch_clear(&step.relaunch);
        return false;
    }
    if (!step.relaunch.nodelist && facts->own_nodes.count > facts->required_hosts.count) {
        nodelist_drop_choice(&step.relaunch);
        nodelist_add(&step.relaunch, (const char *const *)facts->own_nodes.items,
                     facts->own_nodes.count);
    }
    deciding->decision->invocation = relaunch_finish(&step.relaunch);
    return choose(deciding, step.only_describes ? ACTION_DESCRIBE : action);
}

/* Whether a step that srun creates unaided is on one node, and has all the job's CPUs there. */
static bool plain_step_suffices(const struct deciding *deciding, const struct step_size *size)
{
    const struct job *job = &deciding->facts->job;
    const struct command_line *line = &deciding->line;

    return !needs_inner_anyway(deciding) && job->nodes.count == 1 && size->task_count > 0 &&
           size->task_count <= job->cpu_count && !deciding->srun.cpus_per_task &&
           !deciding->srun.threads_per_core && !command_line_get(line, SRUN_CPUS_PER_TASK) &&
           !command_line_get(line, SRUN_NTASKS_PER_CORE) &&
           !command_line_get(line, SRUN_CPUS_PER_GPU);
}

static bool decide_in_job(struct deciding *deciding)
{
    struct step_size size = {0};
    bool decided = (!deciding->facts->leaves_cluster || check_can_start_again(deciding)) &&
                   find_size(deciding, deciding->srun.job_id, &size);

    if (decided && plain_step_suffices(deciding, &size))
        decided = send_ticket(deciding);
    else if (decided)
        decided =
            check_can_start_again(deciding) && start_inner(deciding, &size, ACTION_START_AGAIN);
    step_size_clear(&size);
    return decided;
}

static bool size_job(struct deciding *deciding, struct relaunch *outer,
                     const struct request *request)
{
    const struct facts *facts = deciding->facts;

    if (!chooses_nodes(deciding))
        return true;
    if (!decision_knows(deciding->decision, facts, FACT_CLUSTER))
        return false;
    if (request->rankfile)
        return rankfile_job_ask(outer, &deciding->srun, facts, deciding->error);
    return sizing_apply(outer, &deciding->srun, request, &facts->partition, deciding->error);
}

/* A stand-alone srun that has no job yet. */
static bool ask_for_job(struct deciding *deciding)
{
    struct ticket ticket = make_ticket(deciding, command_line_get(&deciding->line, SRUN_PARTITION));
    bool yields = stand_alone_must_yield(&deciding->line, &deciding->srun);
    struct request request;
    struct relaunch outer;

    if (!check_can_start_again(deciding) ||
        !ticket_make_request(&ticket, &request, deciding->error))
        return false;
    if (ticket.gpus_are_optional)
        request.gpu_count = 0;
    relaunch_begin(&outer, &deciding->line);

    bool sized = size_job(deciding, &outer, &request) &&
                 (!request_reorders(&request) || ordering_check(deciding->decision, deciding->facts,
                                                                &request, deciding->srun.tasks));
    request_clear(&request);
    if (!sized ||
        (!yields && relaunch_count_added(&outer) == 0 && !deciding->asked->is_component)) {
        relaunch_clear(&outer);
        return sized && choose(deciding, ACTION_CREATE_STEP);
    }
    words_add_format(&outer.variables, ORIGIN_VARIABLE "=%s %zu",
                     yields ? ORIGIN_YIELDING_OUTER : ORIGIN_OUTER, relaunch_count_added(&outer));
    deciding->decision->invocation = relaunch_finish(&outer);
    return choose(deciding, ACTION_START_AGAIN);
}

static bool decide_stand_alone(struct deciding *deciding)
{
    const struct asked *asked = deciding->asked;
    const struct own_step *own = &deciding->facts->own_step;
    struct step_size size = {0};

    if (!own->variables)
        return asked->origin.is_outer ? choose(deciding, ACTION_CREATE_STEP)
                                      : ask_for_job(deciding);
    /* Sizing changes the job's count of tasks only where the user gave one. */
    if (!deciding->srun.tasks && !deciding->srun.tasks_per_node)
        deciding->srun.tasks = own->task_count;
    if (!asked->origin.yields && !needs_inner_anyway(deciding) &&
        stand_alone_step_suffices(own, &asked->line, &deciding->srun))
        return send_ticket(deciding);

    bool decided =
        find_size(deciding, own->job_id, &size) && start_inner(deciding, &size, ACTION_RUN_INNER);
    step_size_clear(&size);
    return decided;
}

/* For the options that need srun's plan. A rankfile has its own number of ranks, which only the
 * step's -n can lower. */
static bool prepare_plan(struct deciding *deciding)
{
    const char *rankfile = deciding->choice.options.values[OPTION_RANKFILE];

    if (!deciding->asked->site.relaunch)
        return error_unmet(deciding->error, "this site does not let srun start again, so it "
                                            "cannot choose each rank's node. Use a map");
    if (deciding->srun.keeps_slurms_layout && (rankfile || only_describes(deciding)))
        return error_malformed(deciding->error,
                               "this request chooses each rank's node itself. Leave out "
                               "--exact, --distribution and SLURM_HOSTFILE");
    deciding->decision->path = rankfile;
    if (rankfile && !decision_knows(deciding->decision, deciding->facts, FACT_RANKFILE))
        return false;
    if (rankfile && !command_line_typed(&deciding->line, SRUN_NTASKS))
        deciding->srun.tasks = deciding->facts->rankfile.rank_count;
    return true;
}

/* Where Slurm's layout stands, the nodes can do without a second srun or say why not. */
static bool can_do_without_inner(const struct deciding *deciding)
{
    return deciding->srun.keeps_slurms_layout && !needs_plan(deciding) &&
           !deciding->asked->is_component &&
           (!needs_inner_anyway(deciding) || !deciding->asked->site.relaunch ||
            deciding->facts->is_debugged || deciding->facts->leaves_cluster);
}

/* Tells the user what will not be as the command line suggests. */
static void tell_of_overridden_options(struct deciding *deciding)
{
    const char *cpu_bind = command_line_typed(&deciding->line, SRUN_CPU_BIND);
    struct gpu_bind gpu_bind = deciding->srun.gpu_bind;
    struct decision *decision = deciding->decision;

    if (deciding->srun.binds_cpus && cpu_bind && !strcasestr(cpu_bind, "none") &&
        !text_is_word(cpu_bind, "no"))
        words_add_format(&decision->warnings,
                         "the --lama options choose each task's CPUs, so --cpu-bind=%s has no "
                         "effect. Leave out one or the other",
                         text_quote(cpu_bind).text);
    if (gpu_bind.kind != GPU_BIND_NONE && !gpu_bind_follows_cpus(gpu_bind) &&
        deciding->choice.options.values[OPTION_GPU])
        words_add(&decision->notes,
                  "Slurm has been told to choose each task's GPUs, and its choice stands");
    if (!deciding->asked->site.relaunch && !can_do_without_inner(deciding))
        words_add(&decision->notes, "this site does not let srun start again, so the map applies "
                                    "within the nodes and CPUs that Slurm chooses");
}

/* mpirun places its own ranks. They inherit its daemons' variables, and so their MPI library. */
static bool pass_on_only_mpi(struct deciding *deciding)
{
    struct choice whole;
    struct error ignored;

    if (!deciding->srun.starts_mpi_daemons || !asked_choose(deciding->asked, &whole, &ignored))
        return choose(deciding, ACTION_STAND_ASIDE);
    /* Those that it starts without a daemon would not record, and the others would wait for them.
     */
    if (whole.options.values[OPTION_RECORD] && !deciding->facts->own_step.variables)
        words_add(&deciding->decision->warnings,
                  OPTION_PREFIX "record does not reach the ranks of mpirun or mpiexec. Put 'lama "
                                "exec --record=FILE' before the program");
    if (!whole.options.values[OPTION_MPI])
        return choose(deciding, ACTION_STAND_ASIDE);
    deciding->choice = (struct choice){
        .options.values[OPTION_MPI] = whole.options.values[OPTION_MPI], .default_is_off = true};
    return send_ticket(deciding);
}

static bool decide_step(struct deciding *deciding)
{
    const struct asked *asked = deciding->asked;

    if (deciding->srun.launches_no_ranks)
        return pass_on_only_mpi(deciding);
    if (!asked_choose(asked, &deciding->choice, deciding->error))
        return false;
    if (deciding->choice.options.values[OPTION_TIMELINE] &&
        !deciding->choice.options.values[OPTION_RECORD])
        return error_malformed(deciding->error,
                               OPTION_PREFIX "timeline is a part of a recording. Add " OPTION_PREFIX
                                             "record=FILE");
    if (!has_own_map(deciding) && !asked->is_component)
        return send_ticket(deciding);
    if (!check_part_has_all_cpus(deciding) || (needs_plan(deciding) && !prepare_plan(deciding)))
        return false;
    if (has_own_map(deciding) && !asked->origin.is_outer && !deciding->facts->own_step.variables)
        tell_of_overridden_options(deciding);
    if (!asked->site.relaunch || can_do_without_inner(deciding))
        return send_ticket(deciding);
    return deciding->srun.job_id ? decide_in_job(deciding) : decide_stand_alone(deciding);
}

struct decision decide(const struct asked *asked, const struct facts *facts)
{
    if (asked->origin.is_inner || (!asked_concerns_us(asked) && !asked->is_component))
        return (struct decision){.action = ACTION_STAND_ASIDE};

    struct decision decision = {.action = ACTION_REFUSE};
    struct deciding deciding = {.asked = asked,
                                .facts = facts,
                                .line = asked->line,
                                .decision = &decision,
                                .error = &decision.error};

    if (asked->origin.added_options <= deciding.line.option_count)
        deciding.line.option_count -= asked->origin.added_options;
    deciding.srun = srun_options_read(&deciding.line);
    decide_step(&deciding);
    return decision;
}
