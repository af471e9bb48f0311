/* A thread that watches the star while the ranks run. If a connection breaks or falls silent, the
 * process starts over. That breaks its other connections, so soon all have. */
#ifndef COMM_VRUN_RECOVERY_HEARTBEAT_H
#define COMM_VRUN_RECOVERY_HEARTBEAT_H

#include "comm/vrun/recovery/control.h"

void heartbeat_start(const struct star *star);

/* Before anything that others could see. After a standstill, it waits until they are known not to
 * have given us up. */
void heartbeat_hold(void);

/* Has the thread start over, if it runs. The main thread ends in that, which kills the ranks'
 * children. */
_Noreturn void heartbeat_start_over(void);

/* Has all members exit with the status, this one too. */
_Noreturn void heartbeat_end_job(const struct star *star, int status);

#endif
