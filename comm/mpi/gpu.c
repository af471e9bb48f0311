#include "comm/mpi/gpu.h"

#include "comm/mpi/entry.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unistd.h>

enum {
    MOST_FRAMES = 16,
    FRAMES_OF_THE_HANDLER = 2
};

static Dl_info find_file(const void *address)
{
    Dl_info file;

    return dladdr(address, &file) ? file : (Dl_info){.dli_fname = ""};
}

/* It then hands the fault, which happens again, to whoever had it before. */
static void explain_fault(int number, siginfo_t *information, void *context)
{
    static const char message[] =
        "lama-mpi: an MPI call has crashed on memory that the CPU may not touch. If that is a "
        "GPU's: "
        "this library is not GPU-aware, so copy the data to the host, or turn off the program's "
        "GPU-aware MPI\n";
    void *frames[MOST_FRAMES];
    int count = information->si_code == SEGV_ACCERR ? backtrace(frames, MOST_FRAMES) : 0;

    (void)context;
    for (int i = FRAMES_OF_THE_HANDLER; i < count; i++) {
        if (find_file(frames[i]).dli_fbase == find_file(message).dli_fbase) {
            (void)!write(STDERR_FILENO, message, sizeof message - 1);
            break;
        }
    }
    sigaction(number, &this_process.fault_action, NULL);
    if (information->si_code <= 0)
        raise(number); /* it was sent, and would not happen again */
}

/* A UCX that the program has loaded has a handler, which only prints the stack. */
void gpu_watch_faults(struct process *process)
{
    struct sigaction *before = &process->fault_action;

    sigaction(SIGSEGV, NULL, before);
    if (before->sa_handler == SIG_DFL ||
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): ISO C has no other way from a function */
        strstr(find_file((void *)(uintptr_t)before->sa_handler).dli_fname, "/libucs."))
        sigaction(
            SIGSEGV,
            &(struct sigaction){.sa_sigaction = explain_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK},
            NULL);
}

void gpu_stop_watching(struct process *process)
{
    struct sigaction present;

    if (sigaction(SIGSEGV, NULL, &present) == 0 && present.sa_sigaction == explain_fault)
        sigaction(SIGSEGV, &process->fault_action, NULL);
}
