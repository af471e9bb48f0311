#include "affinity/explore/run.h"

#include "affinity/traffic/allocate.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MOST_OUTPUT (64 * MEBIBYTE)

enum {
    TICK_MILLISECONDS = 200,
    SECONDS_TO_END = 40, /* srun waits up to 32 for a step that it has cancelled */
    STATUS_NOT_STARTED = 127
};

static volatile sig_atomic_t interruption;

static void note_signal(int number)
{
    interruption = number;
}

void run_catch_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};

    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++) {
        struct sigaction present;

        if (sigaction(numbers[i], NULL, &present) == 0 && present.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    }
}

int run_interruption(void)
{
    return interruption;
}

double run_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* It has a process group of its own, since srun takes a first Ctrl-C only for a question. */
static pid_t start(char *const *arguments, int output)
{
    pid_t child = fork();

    if (child != 0) {
        setpgid(child, child);
        return child;
    }
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (lseek(STDIN_FILENO, 0, SEEK_SET) != 0)
        dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    execvp(arguments[0], arguments);
    fprintf(stderr, "cannot run %s: %s\n", arguments[0], strerror(errno));
    _exit(STATUS_NOT_STARTED);
}

/* False at the end of the output. */
static bool read_some(int descriptor, char *output, size_t *length)
{
    if (poll(&(struct pollfd){.fd = descriptor, .events = POLLIN}, 1, TICK_MILLISECONDS) <= 0)
        return true;
    if (*length == MOST_OUTPUT) {
        *length /= 2;
        memmove(output, output + *length, *length);
    }

    ssize_t got = read(descriptor, output + *length, MOST_OUTPUT - *length);
    for (ssize_t i = 0; i < got; i++, ++*length)
        if (!output[*length])
            output[*length] = ' ';
    output[*length] = '\0';
    return got != 0;
}

struct run run_command(char *const *arguments, double deadline, void (*on_wait)(void *context),
                       void *context)
{
    struct run run = {
        .end = RUN_FAILED, .status = STATUS_NOT_STARTED, .output = allocate(MOST_OUTPUT, 1)};
    double began = run_now();
    size_t length = 0;
    int ends[2] = {-1, -1};
    int status = 0;
    pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? start(arguments, ends[1]) : -1;

    close(ends[1]);
    while (child > 0 && read_some(ends[0], run.output, &length)) {
        if (run.end == RUN_FAILED && (interruption || run_now() > deadline)) {
            run.end = interruption ? RUN_INTERRUPTED : RUN_OUT_OF_TIME;
            deadline = run_now() + SECONDS_TO_END;
            kill(-child, SIGTERM);
        } else if (run_now() > deadline) {
            kill(-child, SIGKILL);
            break;
        }
        if (on_wait)
            on_wait(context);
    }
    close(ends[0]);
    while (child > 0 && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    run.seconds = run_now() - began;
    if (child > 0)
        run.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    if (run.end == RUN_FAILED && run.status == 0)
        run.end = RUN_SUCCEEDED;
    return run;
}
