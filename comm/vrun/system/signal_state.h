/* What a rank has of signals. signals.h acts on it. */
#ifndef COMM_VRUN_SYSTEM_SIGNAL_STATE_H
#define COMM_VRUN_SYSTEM_SIGNAL_STATE_H

#include <stdbool.h>
#include <stdint.h>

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

#endif
