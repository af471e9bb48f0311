/* The members as a launcher of their own, through which the library finds their addresses. The real
 * launcher would wait for lost processes, or end the job for them. */
#ifndef COMM_VRUN_RECOVERY_DIRECTORY_H
#define COMM_VRUN_RECOVERY_DIRECTORY_H

#include "comm/boot/boot.h"
#include "comm/vrun/recovery/control.h"

/* For the ledger's members. Its fence uses the star, so it must come before the heartbeat; it
 * starts over if a member is lost meanwhile. It has no `abort` and no `regroup` yet. */
struct boot *directory_open(const struct star *star);

#endif
