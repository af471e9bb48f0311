/* One run of a command, with its output captured, and which Ctrl-C ends. */
#ifndef AFFINITY_EXPLORE_RUN_H
#define AFFINITY_EXPLORE_RUN_H

#include <stdbool.h>

enum run_end {
    RUN_SUCCEEDED,
    RUN_FAILED,
    RUN_OUT_OF_TIME,
    RUN_INTERRUPTED
};

struct run {
    enum run_end end;
    int status; /* as a shell has it */
    double seconds;
    char *output; /* with the errors; only the end of a very long one. The caller frees it */
};

/* From now on SIGINT, SIGTERM and SIGHUP end the present run, and no longer this program. One that
 * is ignored, as under nohup, stays so. */
void run_catch_signals(void);

/* The last of those that has come, or 0. */
int run_interruption(void);

double run_now(void);

/* If our standard input is a file, the command reads it from the start; else it has none.
 * `on_wait` may be NULL. It is called a few times a second. */
struct run run_command(char *const *arguments, double deadline, void (*on_wait)(void *context),
                       void *context);

#endif
