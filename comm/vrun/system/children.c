/* A rank's child processes, as of system() and popen(). A child is a copy of the whole host in
 * which only that rank goes on, with real descriptors. */
#include "comm/vrun/system/syscalls.h"

#include "comm/vrun/host.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static void become_child(const struct trap *trap, long flags)
{
    if (!this_host.is_child) {
        descriptors_make_real(&trap->resident->descriptors);
        signals_leave_to_kernel(&trap->resident->signals);
    }
    this_host.is_child = true;
    gate_start_trapping();
    if (flags & CLONE_CHILD_SETTID)
        *(pid_t *)trap->arguments[3] = getpid();
    if (trap->number == SYS_clone && trap->arguments[1])
        trap->context->uc_mcontext.gregs[REG_RSP] = trap->arguments[1];
}

/* A vfork becomes a fork too. */
long trap_fork(struct trap *trap)
{
    long flags = trap->number == SYS_clone ? trap->arguments[0] : 0;

    if ((flags & CLONE_VM) && !(flags & CLONE_VFORK))
        host_fail("it starts a thread, and a virtual rank can have none. Run it with one, as by "
                  "OMP_NUM_THREADS=1, and with more ranks");

    pid_t child = fork();
    if (child == 0)
        become_child(trap, flags);
    trap->resident->child_count += child > 0;
    return child < 0 ? -errno : child;
}

long trap_wait_for_child(struct trap *trap)
{
    const siginfo_t *information = (const siginfo_t *)trap->arguments[2];
    long result = trap_pass_on(trap);

    if (trap->number == SYS_wait4 ? result > 0
                                  : result == 0 && information && information->si_pid > 0)
        trap->resident->child_count--;
    return result;
}

/* The child's calls are still trapped, since the kernel does not know where its heap is. A handler
 * of the program's could not return, so it gets none. */
long trap_in_child(struct trap *trap)
{
    switch (trap->number) {
    case SYS_brk:
        return slot_set_heap_end(&trap->resident->slot, (uintptr_t)trap->arguments[0]);
    case SYS_rt_sigaction:
        return trap_set_action(trap);
    case SYS_rt_sigprocmask:
        return trap_set_mask(trap);
    case SYS_clone:
    case SYS_fork:
    case SYS_vfork:
        return trap_fork(trap);
    case SYS_clone3:
        return -ENOSYS;
    default:
        return trap_pass_on(trap);
    }
}
