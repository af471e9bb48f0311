/* A sync point is one collective call of AMPI_Migrate, like Charm++'s AtSync, or a collective that
 * stands in for one (agenda.h). Each rank waits in it until the service ranks have seen that all
 * are there, have drained the traffic, and have done what the hints ask. */
#ifndef COMM_VRUN_SYNC_POINT_H
#define COMM_VRUN_SYNC_POINT_H

#include "comm/core/hosting.h"

/* The running rank's part, in a sync point and when it moves alone. See struct hosting. */
bool sync_point_enter(const struct migrate_hints *hints);
void sync_point_travel(unsigned process);

/* The service rank's whole life. It lets the ranks run, and returns when all of the job's have
 * ended, or have been saved for good. Returns the highest exit status of all processes. */
int sync_point_serve_all(bool has_agenda);

#endif
