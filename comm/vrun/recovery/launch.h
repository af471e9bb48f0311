/* Whether the launcher lets the other tasks live when one is lost. */
#ifndef COMM_VRUN_RECOVERY_LAUNCH_H
#define COMM_VRUN_RECOVERY_LAUNCH_H

#include "comm/boot/boot.h"

bool launch_is_by_srun(const struct boot *boot);

/* Names the options that srun lacks, on standard error. */
void launch_check_srun(bool has_several_nodes);

#endif
