/* From its first checkpoint in memory on, a job leaves its launcher's PMI, and keeps track of its
 * processes by itself. */
#ifndef COMM_VRUN_RECOVERY_MEMBERSHIP_H
#define COMM_VRUN_RECOVERY_MEMBERSHIP_H

#include "comm/boot/boot.h"

/* A collective of the service ranks, which only the first time does anything. Afterwards there is a
 * ledger; or it is false, and process 0 has said why the job cannot survive a loss. */
bool membership_begin(void);

/* For a process that has started over, before and after it opens its links. The first exits if it
 * may not go on. */
struct boot *membership_renew(void);
void membership_watch(void);

/* When no rank is left to run. It takes the place of MPI_Finalize, which a loss could hold up. */
_Noreturn void membership_end(int status);

#endif
