/* The variables that lead a task's network libraries to its NIC. docs/devices.md says which library
 * reads which. */
#ifndef AFFINITY_BIND_NIC_VARIABLES_H
#define AFFINITY_BIND_NIC_VARIABLES_H

#include "affinity/layout/layout.h"
#include "common/words.h"

/* As environment_describe(), for a rank that has a NIC. */
void nic_variables_describe(struct words *changes, const struct layout *layout, unsigned rank);

#endif
