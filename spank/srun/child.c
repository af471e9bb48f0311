#include "spank/srun/child.h"

#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_OUTPUT (1024 * MEBIBYTE)

/* Those that srun acts on, but for SIGCONT, which it only announces. */
static const int forwarded_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM};

struct signal_state {
    sigset_t mask;
    struct sigaction actions[ARRAY_LENGTH(forwarded_signals)];
};

static volatile sig_atomic_t running_child;
static volatile sig_atomic_t last_interruption;

/* The descriptor stays open for the child. */
static bool write_file(struct words *arguments, struct invocation_file file, struct error *error)
{
    char **argument = &arguments->items[file.argument];
    int descriptor = memfd_create("lama", 0);

    if (descriptor < 0 || !file_write_descriptor(descriptor, file.text))
        return error_unmet(error, "cannot make a file in memory: %s", strerror(errno));

    char *completed = text_format("%s/proc/self/fd/%d", *argument, descriptor);
    if (!completed)
        return error_no_memory(error);
    free(*argument);
    *argument = completed;
    return true;
}

/* Through the link itself, the process would be named "exe". */
static bool prepare(const char *program, struct invocation *invocation, char path[PATH_MAX],
                    struct error *error)
{
    if (invocation->arguments.incomplete || invocation->variables.incomplete)
        return error_no_memory(error);
    for (size_t i = 0; i < invocation->file_count; i++)
        if (!write_file(&invocation->arguments, invocation->files[i], error))
            return false;
    return realpath(program ? program : "/proc/self/exe", path) ||
           error_unmet(error, "cannot find the file of %s: %s", invocation->arguments.items[0],
                       strerror(errno));
}

/* srun blocks its signals before it loads plugins, and a mask outlasts exec. */
static void execute(const char *path, const struct invocation *invocation)
{
    sigset_t none;

    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    execve(path, invocation->arguments.items, invocation->variables.items);
}

bool child_replace(struct invocation *invocation, struct error *error)
{
    char path[PATH_MAX];

    if (!prepare(NULL, invocation, path, error))
        return false;
    execute(path, invocation);
    return error_unmet(error, "cannot start srun again: %s", strerror(errno));
}

static void forward_signal(int number, siginfo_t *details, void *context)
{
    int saved_errno = errno;

    (void)context;
    if (number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM)
        last_interruption = number;
    /* The terminal sends its keys to both of us, but a hang-up only to the session's leader. */
    if (running_child && (details->si_code != SI_KERNEL || number == SIGHUP))
        kill(running_child, number);
    errno = saved_errno;
}

/* The kernel gives a process's signal to its main thread if that does not block it, so these
 * handlers win over the thread in which srun waits for the same signals. So even a handler
 * must not block them, or a quick second Ctrl-C would go to that thread. */
static void start_forwarding(pid_t child, struct signal_state *saved)
{
    struct sigaction action = {.sa_sigaction = forward_signal, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigset_t forwarded;

    running_child = child;
    sigemptyset(&forwarded);
    for (size_t i = 0; i < ARRAY_LENGTH(forwarded_signals); i++) {
        sigaction(forwarded_signals[i], &action, &saved->actions[i]);
        sigaddset(&forwarded, forwarded_signals[i]);
    }
    pthread_sigmask(SIG_UNBLOCK, &forwarded, &saved->mask);
}

static void stop_forwarding(const struct signal_state *saved)
{
    running_child = 0;
    pthread_sigmask(SIG_SETMASK, &saved->mask, NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(forwarded_signals); i++)
        sigaction(forwarded_signals[i], &saved->actions[i], NULL);
}

/* `output` is where the child's output goes, or -1. */
static pid_t start_child(const char *path, const struct invocation *invocation, int output)
{
    pid_t parent = getpid();
    pid_t child = fork();

    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == parent &&
        (output < 0 || (dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)))
        execute(path, invocation);
    file_write_descriptor(STDERR_FILENO, "lama: srun cannot start a program that it needs\n");
    _exit(EXIT_FAILURE);
}

bool child_run(const char *program, struct invocation *invocation, unsigned seconds,
               struct child_result *result, struct error *error)
{
    char path[PATH_MAX];
    int ends[2] = {-1, -1};
    struct signal_state saved;

    *result = (struct child_result){.wait_status = W_EXITCODE(EXIT_FAILURE, 0)};
    if (!prepare(program, invocation, path, error))
        return false;

    /* If our caller ignores SIGCHLD, the kernel would discard the child's status. */
    signal(SIGCHLD, SIG_DFL);
    pid_t child = seconds && pipe2(ends, O_CLOEXEC) ? -1 : start_child(path, invocation, ends[1]);
    if (child < 0)
        return error_unmet(error, "cannot start %s: %s", path, strerror(errno));

    start_forwarding(child, &saved);
    if (seconds) {
        close(ends[1]);
        result->output = file_read_descriptor(ends[0], MOST_OUTPUT, seconds, NULL);
        if (!result->output)
            kill(child, SIGKILL);
        close(ends[0]);
    }
    while (waitpid(child, &result->wait_status, 0) < 0 && errno == EINTR)
        continue;
    stop_forwarding(&saved);
    result->interruption = last_interruption;
    return true;
}

static bool is_fork_of_this_program(unsigned process)
{
    char link[sizeof "/proc/4294967295/exe"];
    char own[PATH_MAX];
    char other[PATH_MAX];

    snprintf(link, sizeof link, "/proc/%u/exe", process);
    return realpath("/proc/self/exe", own) && realpath(link, other) && strcmp(own, other) == 0;
}

void child_end_shepherd(void)
{
    char *children = file_read("/proc/thread-self/children", MEBIBYTE, NULL);
    unsigned child;

    for (const char *cursor = children; cursor && text_scan_number(&cursor, INT_MAX, &child);) {
        if (is_fork_of_this_program(child))
            kill((pid_t)child, SIGKILL);
        cursor = text_skip_blanks(cursor);
    }
    free(children);
}
