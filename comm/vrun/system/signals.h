/* A rank's signals. It has its own handlers, mask and alarm. A signal for the process goes to each
 * of its ranks, when that next runs. A fault ends the job, whatever the program's handler for it.
 */
#ifndef COMM_VRUN_SYSTEM_SIGNALS_H
#define COMM_VRUN_SYSTEM_SIGNALS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

struct resident;

enum {
    SIGNAL_COUNT = 64
};

/* As the kernel has it. */
struct signal_action {
    uintptr_t handler;
    uint64_t flags;
    uintptr_t restorer;
    uint64_t mask;
};

/* Signal N is at N - 1, in the array and in the sets of bits. */
struct signals {
    struct signal_action actions[SIGNAL_COUNT];
    uint64_t blocked;
    uint64_t pending;
    long long alarm_time; /* by process_now(); 0 for none */
    long long alarm_period;
    bool restarts_call; /* the last handler that has run */
};

/* After the links are open, since UCX has handlers of its own. */
void signals_prepare_process(void);

/* For a process without ranks, which must outlive what the job's ranks handle. */
void signals_catch_usual(void);

/* Makes the process catch what a rank that has just come handles. */
void signals_take_up(const struct signals *signals);

/* In the child of a fork. */
void signals_leave_to_kernel(const struct signals *signals);

/* Hands what has come to the ranks, and wakes them. */
void signals_spread(void);

/* For the running rank. True if a handler has run. */
bool signals_deliver(struct resident *resident);

/* The handlers behind crossing.S: for a signal while the host runs, while a program runs, and for a
 * fault. */
void signals_note(int number, const siginfo_t *information);
void signals_interrupt_program(int number, const siginfo_t *information, void *context);
void signals_report_fault(int number, const siginfo_t *information, void *context);

#endif
