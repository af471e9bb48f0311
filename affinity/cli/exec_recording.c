#include "affinity/cli/exec_recording.h"

#include "affinity/bind/record.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Launchers and terminals signal the child too, so only a plain kill's is passed on. */
static int await_child(pid_t child, const sigset_t *blocked)
{
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0)
        if (sigwaitinfo(blocked, NULL) == SIGTERM)
            kill(child, SIGTERM);
    return status;
}

void exec_recording_fork(const char *path)
{
    struct stat before = record_look(path);
    struct error warning;
    sigset_t all;
    sigset_t former;

    signal(SIGCHLD, SIG_DFL);
    sigfillset(&all);
    sigdelset(&all, SIGTSTP);
    sigprocmask(SIG_BLOCK, &all, &former);

    pid_t child = fork();
    if (child <= 0) {
        if (child == 0)
            prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, &former, NULL);
        return;
    }

    int status = await_child(child, &all);
    if (!record_check(path, &before, "--", &warning))
        fprintf(stderr, "lama: warning: %s\n", warning.text);
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        sigprocmask(SIG_UNBLOCK, &all, NULL);
        raise(WTERMSIG(status));
    }
    _exit(WIFSIGNALED(status) ? EXIT_FAILURE : WEXITSTATUS(status));
}
