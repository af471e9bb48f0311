/* One system call of a rank's, and the functions that imitate such calls. */
#ifndef COMM_VRUN_SYSTEM_TRAP_H
#define COMM_VRUN_SYSTEM_TRAP_H

#include "comm/vrun/resident.h"

#include <ucontext.h>

struct trap {
    struct resident *resident;
    long number;
    long arguments[6];
    ucontext_t *context;
};

/* Each returns what the kernel would: a result, or minus the error. This one asks it.
 */
long trap_pass_on(const struct trap *trap);

/* files.c */
long trap_open(struct trap *trap);
long trap_read(struct trap *trap);
long trap_read_link(struct trap *trap);
long trap_duplicate(struct trap *trap);
long trap_close(struct trap *trap);
long trap_control(struct trap *trap);
long trap_lock(struct trap *trap);
long trap_make_pair(struct trap *trap);
long trap_change_folder(struct trap *trap);
long trap_set_umask(struct trap *trap);

/* waits.c. The first lets the others run, for a call that would block: 0 to try it again. */
long trap_wait(struct trap *trap);
long trap_yield(struct trap *trap);
long trap_sleep(struct trap *trap);
long trap_pause(struct trap *trap);
long trap_poll(struct trap *trap);
long trap_select(struct trap *trap);

/* children.c */
bool children_are_left(struct resident *resident);
long trap_fork(struct trap *trap);
long trap_wait_for_child(struct trap *trap);
long trap_in_child(struct trap *trap);

/* signals.c */
long trap_set_action(struct trap *trap);
long trap_set_mask(struct trap *trap);
long trap_kill(struct trap *trap);
long trap_set_alarm(struct trap *trap);

#endif
