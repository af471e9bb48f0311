/* In each task, as the user, just before exec: binds, reports, and sets the environment.
 *
 * A task that must not run ends here with _exit(). Failing the hook would print two lines of
 * Slurm's for every task, and the task would run unbound if plugstack.conf says `optional`. */
#include "affinity/bind/drop_in.h"
#include "affinity/bind/environment.h"
#include "affinity/bind/process.h"
#include "affinity/bind/record.h"
#include "affinity/bind/torch.h"
#include "affinity/report/report.h"
#include "common/file.h"
#include "common/text.h"
#include "common/words.h"
#include "spank/choice.h"
#include "spank/node/gpus.h"
#include "spank/node/placement.h"
#include "spank/node/step.h"
#include "spank/plugin.h"
#include "spank/survey.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CANCEL_SECONDS = 60,
    MESSAGE_MICROSECONDS = 200000 /* srun drops output that is on its way when a step is killed */
};

/* One write a line, so that the lines of two tasks do not mix. */
static void say(const struct step *step, const char *opening, const char *text)
{
    char *line = text_format("lama: %s: %s%s\n", step->machine.name, opening, text);

    file_write_descriptor(STDERR_FILENO, line ? line : "lama: out of memory\n");
    free(line);
}

static bool is_first_to_tell(const struct step *step)
{
    return !atomic_flag_test_and_set(&step->outcome->told_user);
}

/* SPANK tells only of this node's component of a heterogeneous step, and these of the whole. */
static unsigned read_slurms_number(const struct step *step, const char *name)
{
    const char *text = variables_get(step_variables(step), name);
    unsigned number = 0;

    if (text)
        text_to_number(text, UINT32_MAX, &number);
    return number;
}

/* Tasks that did start, here or on other nodes, would wait for this one for ever. */
static _Noreturn void end_step(const struct step *step, const struct error *error)
{
    bool others_run = read_slurms_number(step, "SLURM_STEP_NUM_TASKS") > step->task_count ||
                      (!step->outcome->failed && step->task_count > 1);

    if (is_first_to_tell(step)) {
        say(step, "", error->text);
        alarm(CANCEL_SECONDS);
        if (others_run) {
            usleep(MESSAGE_MICROSECONDS);
            compat_kill_step(read_slurms_number(step, "SLURM_JOB_ID"), step->step_id);
        }
    }
    _exit(EXIT_FAILURE);
}

static void fail(const struct step *step, const struct error *error)
{
    unsigned warning_node = step->ticket.warning_node;

    if (step->ticket.kind == TICKET_REQUEST || step->ticket.kind == TICKET_PROBE)
        end_step(step, error);
    if ((!warning_node || warning_node == step->node_number + 1) && is_first_to_tell(step))
        say(step,
            step->ticket.kind == TICKET_DEFAULT ? "warning: the site's default steps aside: "
                                                : "warning: there is no report: ",
            error->text);
}

static _Noreturn void answer_probe(const struct step *step, int task)
{
    const char *answer = task == 0 ? survey_format_answer(&step->machine, step->node_number) : "";

    _exit(answer && file_write_descriptor(STDOUT_FILENO, answer) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void set_variable(spank_t spank, const char *name, const char *value)
{
    if (value && *value)
        spank_setenv(spank, name, value, 1);
    else
        spank_unsetenv(spank, name);
}

/* Removes our variables, and undoes what a second srun did to Slurm's: a nested srun would take
 * SLURM_DISTRIBUTION=arbitrary for its own. */
static void restore_environment(spank_t spank)
{
    char **environment = NULL;
    struct words ours = {0};

    spank_get_item(spank, S_JOB_ENV, &environment);
    for (; environment && *environment; environment++)
        if (text_after(*environment, VARIABLE_PREFIX))
            words_add(&ours, *environment);
    for (size_t i = 0; i < ours.count; i++) {
        char *value = ours.items[i];
        const char *name = strsep(&value, "=");
        const char *restored = text_after(name, RESTORE_PREFIX);

        spank_unsetenv(spank, name);
        if (restored && *restored)
            set_variable(spank, restored, value);
    }
    words_clear(&ours);
}

static void describe_torch(struct words *changes, const struct step *step, unsigned task,
                           bool is_placed)
{
    struct error error;
    struct torch_rank rank = {
        .rank = read_slurms_number(step, "SLURM_PROCID"),
        .rank_count = read_slurms_number(step, "SLURM_STEP_NUM_TASKS"),
        .local_rank = gpus_find_local_rank(step, task, is_placed),
        .local_count = step->task_count,
        .master = step->master,
        .port = torch_choose_port(read_slurms_number(step, "SLURM_JOB_ID"), step->step_id),
    };

    if (!torch_describe(changes, &rank, step_variables(step)))
        end_step(
            step,
            error_format(
                &error, ERROR_UNMET,
                OPTION_PREFIX
                "torch: the controller has not said where rank 0 is. Set MASTER_ADDR to its host"));
}

static void describe_libraries(struct words *changes, const struct step *step, int task)
{
    Dl_info plugin = {0};
    int argument_count = 0;
    char **arguments = NULL;
    struct error warning = {0};
    struct error error;

    dladdr(step, &plugin);
    spank_get_item(step->spank, S_JOB_ARGV, &argument_count, &arguments);

    struct task_start start = {OPTION_PREFIX, plugin.dli_fname,
                               argument_count > 0 ? arguments[0] : NULL, step_variables(step)};
    if ((step->request.mpi && !drop_in_describe(changes, &start, &warning, &error)) ||
        !record_describe(changes, &start, &step->request, &error))
        end_step(step, &error);
    if (changes->incomplete)
        end_step(step, error_format(&error, ERROR_UNMET, "out of memory"));
    if (*warning.text && task == 0 && step->node_number == 0)
        say(step, "warning: ", warning.text);
}

/* `binding` is NULL where the task keeps Slurm's. */
static void export_placement(const struct step *step, spank_t spank, int task,
                             const struct binding *binding)
{
    char **environment = NULL;
    struct words changes = {0};
    struct error error;

    for (const char *const *name = environment_results; *name; name++)
        spank_unsetenv(spank, *name);
    spank_get_item(spank, S_JOB_ENV, &environment);
    if (binding &&
        !environment_describe(&changes, step->layout, (unsigned)task, &step->request, environment,
                              &error) &&
        !atomic_flag_test_and_set(&step->outcome->warned_of_threads))
        say(step, "warning: ", error.text);
    if (binding)
        gpus_describe(&changes, step, (unsigned)task);
    if (step->request.torch)
        describe_torch(&changes, step, (unsigned)task, binding != NULL);
    if (step->request.mpi || step->request.record || step->request.timeline)
        describe_libraries(&changes, step, task);
    if (binding && task == 0 && *step->warning.text)
        say(step, "warning: ", step->warning.text);
    if (changes.incomplete)
        fail(step, error_format(&error, ERROR_UNMET, "out of memory"));
    for (size_t i = 0; i < changes.count; i++) {
        char *value = changes.items[i];
        const char *name = strsep(&value, "=");

        set_variable(spank, name, value);
    }
    words_clear(&changes);
}

static const char *describe_method(const struct step *step, const struct binding *planned)
{
    if (!step->discovery.is_real)
        return planned ? REPORT_NOT_APPLIED
                       : "no task is bound, as this node only pretends its shape";
    if (!planned || step->ticket.keeps_cpus)
        return "tasks keep Slurm's binding";
    return step->outcome->confined ? "tasks are bound by cpuset cgroups" : REPORT_BY_AFFINITY;
}

/* `planned` is NULL where the task keeps Slurm's binding. */
static void report(const struct step *step, int task, const struct binding *planned)
{
    struct error error;
    unsigned rank = read_slurms_number(step, "SLURM_PROCID");
    struct binding shown = {
        .cpus = step->discovery.is_real
                    ? process_read_cpus(0, &error)
                    : hwloc_bitmap_dup(planned ? planned->cpus : step->machine.allowed_cpus),
        .memory = planned ? planned->memory : NULL,
    };

    if (task == 0)
        say(step, "", describe_method(step, planned));

    char *line = shown.cpus ? report_line(&step->machine, rank, &shown,
                                          planned ? &step->layout->ranks[task] : NULL)
                            : NULL;
    if (line)
        file_write_descriptor(STDERR_FILENO, line);
    free(line);
    hwloc_bitmap_free(shown.cpus);
}

/* The binding that is now in force; NULL if it is Slurm's. */
static const struct binding *bind_task(struct step *step, int task)
{
    struct error error;

    if (step->outcome->failed) {
        fail(step, &step->outcome->error);
        return NULL;
    }
    if (step->affinities && !placement_adopt_affinities(step, &error)) {
        fail(step, &error);
        return NULL;
    }
    if (!step->layout)
        return NULL;

    const struct binding *binding = layout_binding(step->layout, (unsigned)task);
    if (!step->discovery.is_real ||
        process_bind(binding, step_find_role(step, (unsigned)task)->memory_policy, &error))
        return binding;
    fail(step, &error);
    return NULL;
}

void node_start_task(spank_t spank)
{
    struct step *step = &this_step;
    int task = 0;

    if (!step->active)
        return;
    step->spank = spank;
    spank_get_item(spank, S_TASK_ID, &task);

    const struct binding *binding = bind_task(step, task);
    if (step->ticket.kind == TICKET_PROBE)
        answer_probe(step, task);
    restore_environment(spank);
    export_placement(step, spank, task, binding);
    if (step->request.report && step->machine.topology)
        report(step, task, binding);
}
