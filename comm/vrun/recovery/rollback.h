/* After a roll call: going back to the newest checkpoint of which the survivors have every record.
 */
#ifndef COMM_VRUN_RECOVERY_ROLLBACK_H
#define COMM_VRUN_RECOVERY_ROLLBACK_H

#include "common/error.h"

/* A collective of the service ranks, with the same result for all. It shares out the ranks, loads
 * them, cuts back their files, and makes the copies double again. */
bool rollback_run(struct error *error);

#endif
