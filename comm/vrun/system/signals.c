#include "comm/vrun/system/signals.h"

#include "comm/vrun/host.h"
#include "comm/vrun/system/trap.h"
#include "common/text.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#define BIT(number) (UINT64_C(1) << ((number)-1))
#define FAULTS (BIT(SIGSEGV) | BIT(SIGBUS) | BIT(SIGILL) | BIT(SIGFPE))
#define FATAL (FAULTS | BIT(SIGABRT) | BIT(SIGSYS) | BIT(SIGKILL))
#define OF_A_WRITE (BIT(SIGPIPE) | BIT(SIGXFSZ))
#define HARMLESS (BIT(SIGCHLD) | BIT(SIGCONT) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGTSTP))

enum {
    CODE_OF_TRAP = 2,          /* the kernel's SYS_USER_DISPATCH */
    MOST_SIGNAL_FRAME = 16384, /* what a trap takes of a stack */
    FAULT_STACK_SIZE = 1 << 18
};

static _Atomic uint64_t arrived;
static uint64_t claimed; /* by the host; they stay among those that have arrived */
static void (*serve_trap)(long number, ucontext_t *context);

static void catch_if_handled(int number, const struct signal_action *action)
{
    if (action->handler != (uintptr_t)SIG_DFL && !(BIT(number) & FATAL))
        gate_handle_signal(number, gate_catch);
}

/* The process's one timer rings for the earliest of the ranks' alarms. */
static void check_alarms(void)
{
    long long now = process_now();
    long long earliest = 0;

    FOR_EACH_RESIDENT (resident) {
        struct signals *signals = &resident->signals;

        if (signals->alarm_time && signals->alarm_time <= now) {
            signals->pending |= BIT(SIGALRM);
            signals->alarm_time = signals->alarm_period ? now + signals->alarm_period : 0;
        }
        if (signals->alarm_time && (!earliest || signals->alarm_time < earliest))
            earliest = signals->alarm_time;
    }

    long long microseconds = earliest ? (earliest - now) / 1000 + 1 : 0;
    setitimer(ITIMER_REAL,
              &(struct itimerval){.it_value = {microseconds / 1000000, microseconds % 1000000}},
              NULL);
}

void signals_catch_usual(void)
{
    static const int usual[] = {SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGURG, SIGXCPU};

    for (size_t i = 0; i < ARRAY_LENGTH(usual); i++)
        gate_handle_signal(usual[i], gate_catch);
}

void signals_claim(uint64_t signals)
{
    claimed = signals;
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        if (claimed & BIT(number))
            gate_handle_signal(number, gate_catch);
}

bool signals_has_claimed_come(void)
{
    return arrived & claimed;
}

void signals_admit(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

void signals_take_up(const struct signals *signals)
{
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        catch_if_handled(number, &signals->actions[number - 1]);
    atomic_store(&gate.has_news, true);
}

void signals_leave_to_kernel(const struct signals *signals)
{
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        if (number != SIGSYS)
            gate_handle_signal(number, signals->actions[number - 1].handler == (uintptr_t)SIG_IGN
                                           ? SIG_IGN
                                           : SIG_DFL);
    atomic_store(&gate.has_news, false);
}

static void note(int number, const siginfo_t *information)
{
    if ((BIT(number) & OF_A_WRITE) && information->si_pid == getpid())
        host_running()->signals.pending |= BIT(number);
    else if (number != SIGALRM || information->si_code != SI_KERNEL)
        atomic_fetch_or(&arrived, BIT(number));
    atomic_store(&gate.has_news, true);
}

void signals_spread(void)
{
    if (!atomic_load_explicit(&gate.has_news, memory_order_relaxed))
        return;
    atomic_store(&gate.has_news, false);
    check_alarms();

    uint64_t news = atomic_fetch_and(&arrived, claimed) & ~claimed;
    FOR_EACH_RESIDENT (resident)
        if ((resident->signals.pending |= news))
            rank_wake(resident->rank);
}

/* As when a process is killed, what it has not written is lost. */
_Noreturn static void end_by_signal(struct resident *resident, int number, const char *cause)
{
    resident->shim = NULL;
    process_abort(&this_process, 128 + number, "%s", cause ? cause : strsignal(number));
}

static void run_handler(struct signals *signals, int number)
{
    struct signal_action *action = &signals->actions[number - 1];
    program_function *handler = (program_function *)action->handler;
    uint64_t blocked = signals->blocked;

    signals->blocked |= action->mask | (action->flags & SA_NODEFER ? 0 : BIT(number));
    if (action->flags & SA_RESETHAND)
        action->handler = (uintptr_t)SIG_DFL;
    ((void (*)(int, siginfo_t *, ucontext_t *))gate_bridge(handler))(
        number, &(siginfo_t){.si_signo = number}, &(ucontext_t){0});
    signals->blocked = blocked;
    signals->restarts_call = action->flags & SA_RESTART;
}

/* In AMPI_Migrate a rank's memory must not change, as it may be on its way. */
bool signals_deliver(struct resident *resident)
{
    struct signals *signals = &resident->signals;
    bool has_handled = false;

    while (!resident->hints && (signals->pending & ~signals->blocked)) {
        int number = __builtin_ctzll(signals->pending & ~signals->blocked) + 1;
        uintptr_t handler = signals->actions[number - 1].handler;

        signals->pending &= ~BIT(number);
        if ((BIT(number) & FATAL) || (handler == (uintptr_t)SIG_DFL && !(BIT(number) & HARMLESS)))
            end_by_signal(resident, number, NULL);
        if (handler != (uintptr_t)SIG_DFL && handler != (uintptr_t)SIG_IGN) {
            run_handler(signals, number);
            has_handled = true;
        }
    }
    return has_handled;
}

static void interrupt_program(int number, const siginfo_t *information, void *context)
{
    if (number == SIGSYS && information->si_code == CODE_OF_TRAP)
        serve_trap(information->si_syscall, context);
    else
        note(number, information);
    if (!this_host.is_child) {
        signals_spread();
        signals_deliver(host_running());
    }
}

/* Where a trap finds no room on the stack, the fault has no address. */
static void report_fault(int number, const siginfo_t *information, void *context)
{
    struct resident *resident = host_running();
    const struct slot *slot = &resident->slot;
    uintptr_t stack = (uintptr_t)((ucontext_t *)context)->uc_mcontext.gregs[REG_RSP];
    uintptr_t address = information->si_code == SI_KERNEL ? stack - MOST_SIGNAL_FRAME
                                                          : (uintptr_t)information->si_addr;
    char cause[128];

    if (number == SIGSEGV && address >= slot->whole.start && address < slot->stack.start)
        snprintf(cause, sizeof cause, "stack overflow: it needs more than %zuk. Raise --stack-size",
                 (slot->stack.end - slot->stack.start) >> 10);
    else
        snprintf(cause, sizeof cause, "%s at the address %p", strsignal(number),
                 information->si_addr);
    end_by_signal(resident, number, cause);
}

void signals_prepare_process(void (*serve)(long number, ucontext_t *context))
{
    static char stack[FAULT_STACK_SIZE];

    serve_trap = serve;
    gate.note_signal = note;
    gate.interrupt_program = interrupt_program;
    gate.report_fault = report_fault;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    for (int number = 1; number <= SIGNAL_COUNT; number++)
        if (BIT(number) & FAULTS)
            gate_handle_signal(number, gate_catch_fault);
    gate_handle_signal(SIGSYS, gate_catch);
    gate_handle_signal(SIGALRM, gate_catch);
    gate_handle_signal(SIGHUP, gate_catch); /* UCX's handler needs the host's libc */
}

long trap_set_action(struct trap *trap)
{
    int number = (int)trap->arguments[0];
    const struct signal_action *action = (const struct signal_action *)trap->arguments[1];
    struct signal_action *old_action = (struct signal_action *)trap->arguments[2];

    if (number < 1 || number > SIGNAL_COUNT || (action && (number == SIGKILL || number == SIGSTOP)))
        return -EINVAL;

    struct signal_action *kept = &trap->resident->signals.actions[number - 1];
    struct signal_action old = *kept;
    if (action)
        *kept = *action;
    if (action && !this_host.is_child)
        catch_if_handled(number, kept);
    if (old_action)
        *old_action = old;
    return 0;
}

long trap_set_mask(struct trap *trap)
{
    uint64_t *blocked = &trap->resident->signals.blocked;
    const uint64_t *set = (const uint64_t *)trap->arguments[1];
    int how = (int)trap->arguments[0];
    uint64_t old = *blocked;

    if (set && how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK)
        return -EINVAL;
    if (set)
        *blocked = (how == SIG_BLOCK     ? old | *set
                    : how == SIG_UNBLOCK ? old & ~*set
                                         : *set) &
                   ~BIT(SIGKILL);
    if (trap->arguments[2])
        *(uint64_t *)trap->arguments[2] = old;
    return 0;
}

/* What a rank sends to its own process, it means for itself. */
long trap_kill(struct trap *trap)
{
    int number = (int)trap->arguments[trap->number == SYS_tgkill ? 2 : 1];

    if ((pid_t)trap->arguments[0] != getpid() || number < 1 || number > SIGNAL_COUNT ||
        number == SIGKILL || number == SIGSTOP)
        return trap_pass_on(trap);
    trap->resident->signals.pending |= BIT(number);
    return 0;
}

static long long to_nanoseconds(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000;
}

static struct timeval from_nanoseconds(long long time)
{
    return (struct timeval){time / 1000000000, time % 1000000000 / 1000};
}

long trap_set_alarm(struct trap *trap)
{
    struct signals *signals = &trap->resident->signals;
    bool is_alarm = trap->number == SYS_alarm;
    struct itimerval wanted = {.it_value.tv_sec = is_alarm ? (unsigned)trap->arguments[0] : 0};
    long long now = process_now();
    long long left = signals->alarm_time > now ? signals->alarm_time - now : 0;

    if (!is_alarm && (int)trap->arguments[0] != ITIMER_REAL)
        return -EINVAL;
    if (!is_alarm && trap->arguments[1])
        wanted = *(const struct itimerval *)trap->arguments[1];
    if (!is_alarm && trap->arguments[2])
        *(struct itimerval *)trap->arguments[2] =
            (struct itimerval){from_nanoseconds(signals->alarm_period), from_nanoseconds(left)};
    signals->alarm_time = timerisset(&wanted.it_value) ? now + to_nanoseconds(wanted.it_value) : 0;
    signals->alarm_period = to_nanoseconds(wanted.it_interval);
    atomic_store(&gate.has_news, true);
    return is_alarm ? from_nanoseconds(left + 999999999).tv_sec : 0;
}
