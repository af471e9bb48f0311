/* Where the ranks start. */
#ifndef COMM_VRUN_MAPPING_H
#define COMM_VRUN_MAPPING_H

#include <stdbool.h>

/* A collective of the service ranks. Sets the host's homes and speeds. */
void mapping_choose_homes(bool reports);

#endif
