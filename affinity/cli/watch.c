#include "affinity/cli/watch.h"

#include "affinity/cli/observer.h"
#include "affinity/cli/slurm_command.h"
#include "affinity/doctor/observe.h"
#include "affinity/explore/run.h"
#include "common/text.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST_PAUSE 0.2
#define LONGEST_PAUSE_IN_QUEUE 10.0
#define NEARLY_AS_BUSY 0.9

enum {
    TICK_MICROSECONDS = 50000
};

struct watch {
    pid_t child;
    int status;
    bool has_ended;
    bool has_passed_on_signal;
    double seconds;
    struct observations *busiest;
    struct error failure; /* of the last attempt */
};

static bool start(struct watch *watch, char *const *arguments, bool keeps_output_apart,
                  struct error *error)
{
    posix_spawn_file_actions_t actions;

    posix_spawn_file_actions_init(&actions);
    if (keeps_output_apart)
        posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);

    int fault = posix_spawnp(&watch->child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return !fault ||
           error_unmet(error, "cannot run %s: %s", text_quote(arguments[0]).text, strerror(fault));
}

/* False once the command has ended. The terminal sends Ctrl-C to the command by itself. */
static bool pause_for(struct watch *watch, double seconds)
{
    for (double end = run_now() + seconds; !watch->has_ended; usleep(TICK_MICROSECONDS)) {
        watch->has_ended = waitpid(watch->child, &watch->status, WNOHANG) != 0;
        if (watch->has_ended || run_now() >= end)
            break;
        if (run_interruption() && run_interruption() != SIGINT && !watch->has_passed_on_signal)
            watch->has_passed_on_signal = kill(watch->child, run_interruption()) == 0;
    }
    return !watch->has_ended;
}

/* The field is as in "head:4711", where Slurm may have the host's name with or without a domain. */
static bool is_started_by(const char *field, const struct words *sruns)
{
    char host[HOST_NAME_MAX + 1] = "";
    const char *process = field ? strrchr(field, ':') : NULL;

    gethostname(host, sizeof host - 1);
    if (!process || strcspn(field, ".:") != strcspn(host, ".") ||
        strncmp(field, host, strcspn(host, ".")) != 0)
        return false;
    for (size_t i = 0; i < sruns->count; i++)
        if (strcmp(process + 1, sruns->items[i]) == 0)
            return true;
    return false;
}

/* Adds the steps of those sruns that are in one job, and gives its id; or NULL. */
static char *find_steps(struct words *steps, const struct words *sruns, struct error *error)
{
    char *output = scontrol_show("step", getenv("SLURM_JOB_ID"), error);
    struct words record = {0};
    char *job = NULL;

    for (char *rest = output; scontrol_next_record(&rest, "StepId=", &record);) {
        const char *id = variables_get(record.items, "StepId");
        size_t length = strcspn(id, ".");

        if (!id[length] || !is_started_by(variables_get(record.items, "SrunHost:Pid"), sruns))
            continue;
        job = job ? job : strndup(id, length);
        if (job && strlen(job) == length && text_after(id, job))
            words_add(steps, id + length + 1);
    }
    words_clear(&record);
    free(output);
    return job;
}

static double measure_work(const struct observations *observations)
{
    double work = 0;

    for (const struct observation *node = observations->nodes;
         node < observations->nodes + observations->count; node++) {
        if (node->has_lost_rank)
            return -1;
        for (unsigned i = 0; i < node->rank_count; i++)
            work += fmax(observed_rank_count_busy(&node->ranks[i]), node->ranks[i].load);
    }
    return observations_count_ranks(observations) > 0 ? work : -1;
}

/* False while srun waits for its job. A later look wins over one that is no busier, since a program
 * may bind itself, and move its pages, after its start. */
static bool look(struct watch *watch)
{
    struct subject subject = {0};
    struct observations seen = {0};

    words_add_format(&subject.roots, "%d", watch->child);

    struct census census = census_take(&subject);
    bool has_srun = census.sruns.count > 0;
    char *job = has_srun ? find_steps(&subject.steps, &census.sruns, &watch->failure) : NULL;
    bool is_queued = has_srun && !job;
    bool is_seen = job ? observer_run(&seen, job, &subject, watch->seconds, &watch->failure)
                       : !is_queued && observe(observations_add(&seen), &census, 0, watch->seconds,
                                               &watch->failure);
    if (is_seen && measure_work(&seen) >= fmax(NEARLY_AS_BUSY * measure_work(watch->busiest), 0)) {
        observations_clear(watch->busiest);
        *watch->busiest = seen;
    } else {
        observations_clear(&seen);
    }
    free(job);
    census_clear(&census);
    words_clear(&subject.steps);
    words_clear(&subject.roots);
    return !is_queued;
}

bool watch_command(char *const *arguments, bool keeps_output_apart, double seconds,
                   struct observations *busiest, struct error *error)
{
    struct watch watch = {.seconds = seconds, .busiest = busiest};
    double pause = FIRST_PAUSE;
    double queue_pause = FIRST_PAUSE;

    run_catch_signals();
    if (!start(&watch, arguments, keeps_output_apart, error))
        return false;
    while (pause_for(&watch, pause)) {
        bool is_running = look(&watch);

        if (is_running && queue_pause > FIRST_PAUSE)
            pause = FIRST_PAUSE;
        queue_pause = is_running ? FIRST_PAUSE : fmin(1.2 * queue_pause, LONGEST_PAUSE_IN_QUEUE);
        pause = is_running ? 2 * pause : queue_pause;
    }

    struct quoted name = text_quote(arguments[0]);
    if (WIFSIGNALED(watch.status) && !run_interruption())
        return error_unmet(error, "%s was ended by signal %d", name.text, WTERMSIG(watch.status));
    if (WIFEXITED(watch.status) && WEXITSTATUS(watch.status) != 0 && !run_interruption())
        return error_unmet(error, "%s has failed with status %d", name.text,
                           WEXITSTATUS(watch.status));
    return busiest->count > 0 ||
           error_unmet(error,
                       "%s has ended before it could be observed%s%s. It must run for a "
                       "second or more; for a batch job, use --job",
                       name.text, *watch.failure.text ? ": " : "", watch.failure.text);
}
