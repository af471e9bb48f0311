/* The members agree on who is left. Each calls the first one that it does not know to be lost. The
 * one that finds none before itself coordinates: it waits for all others to call or to be found
 * dead, fences off those that stay silent, and tells the rest the new members. */
#ifndef COMM_VRUN_RECOVERY_ROLL_CALL_H
#define COMM_VRUN_RECOVERY_ROLL_CALL_H

#include "comm/vrun/recovery/control.h"

/* Begins the ledger's next epoch. False if this process may not go on, which the coordinator
 * explains on standard error, as it does each loss; but not in the first roll call. */
bool roll_call_take(struct star *star);

#endif
