/* A rank's child processes, as of system() and popen(). A child is a copy of the whole host in
 * which only that rank goes on, with real descriptors. */
#include "comm/vrun/system/trap.h"

#include "comm/vrun/host.h"
#include "comm/vrun/system/signals.h"

#include <errno.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void become_child(const struct trap *trap, long flags)
{
    if (!this_host.is_child) {
        descriptors_make_real(&trap->resident->descriptors);
        signals_leave_to_kernel(&trap->resident->signals);
        if (this_host.may_roll_back) /* the rank would start it again */
            prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    this_host.is_child = true;
    gate_start_trapping();
    if (flags & CLONE_CHILD_SETTID)
        *(pid_t *)trap->arguments[3] = getpid();
    if (trap->number == SYS_clone && trap->arguments[1])
        trap->context->uc_mcontext.gregs[REG_RSP] = trap->arguments[1];
}

static void add_child(struct resident *resident, pid_t child)
{
    if (!(resident->children =
              reallocarray(resident->children, resident->child_count + 1, sizeof child)))
        host_fail("out of memory for a list of children");
    resident->children[resident->child_count++] = child;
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
    else if (child > 0)
        add_child(trap->resident, child);
    return child < 0 ? -errno : child;
}

/* Forgets those that have been waited for. The kernel does not know who ignores SIGCHLD. */
bool children_are_left(struct resident *resident)
{
    bool ignores = resident->signals.actions[SIGCHLD - 1].handler == (uintptr_t)SIG_IGN;
    size_t kept = 0;

    for (size_t i = 0; i < resident->child_count; i++) {
        id_t child = (id_t)resident->children[i];
        siginfo_t information;

        if (ignores)
            waitid(P_PID, child, &information, WEXITED | WNOHANG);
        if (waitid(P_PID, child, &information, WEXITED | WNOHANG | WNOWAIT) == 0)
            resident->children[kept++] = resident->children[i];
    }
    resident->child_count = kept;
    return kept > 0;
}

/* The same call for that one child, without blocking. 0 if there is no news of it. */
static long ask_for_child(struct trap trap, pid_t child)
{
    if (trap.number == SYS_wait4) {
        trap.arguments[0] = child;
        trap.arguments[2] |= WNOHANG;
        return trap_pass_on(&trap);
    }

    siginfo_t unwanted;
    siginfo_t *information = trap.arguments[2] ? (siginfo_t *)trap.arguments[2] : &unwanted;
    return syscall(SYS_waitid, P_PID, child, information, trap.arguments[3] | WNOHANG,
                   trap.arguments[4]) < 0
               ? -errno
               : information->si_pid;
}

/* "Any child" is any of this rank's. */
long trap_wait_for_child(struct trap *trap)
{
    struct resident *resident = trap->resident;
    const long *argument = trap->arguments;
    bool is_wait4 = trap->number == SYS_wait4;
    pid_t wanted = (pid_t)(is_wait4 ? argument[0] : argument[0] == P_PID ? argument[1] : 0);

    for (;;) {
        long result = -ECHILD;

        children_are_left(resident);
        for (size_t i = 0; i < resident->child_count && result <= 0; i++)
            if (wanted <= 0 || wanted == resident->children[i])
                result = ask_for_child(*trap, resident->children[i]);
        if (result != 0 || (argument[is_wait4 ? 2 : 3] & WNOHANG))
            return result > 0 && !is_wait4 ? 0 : result;
        if (trap_wait(trap) < 0)
            return -EINTR;
    }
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
