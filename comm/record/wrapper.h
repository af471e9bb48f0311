/* How the preloaded recorders stand between a program and its MPI library.
 *
 * Fortran bindings call the PMPI_ names, so a wrapper takes both names, and finds the library's own
 * function behind it. The library may then call a wrapper from within another, which counts
 * nothing. Most wrappers are generated, by the rules in recorded.table. */
#ifndef COMM_RECORD_WRAPPER_H
#define COMM_RECORD_WRAPPER_H

#include "comm/record/awaited.h"
#include "comm/record/tally.h"

#ifdef OPEN_MPI
#include <mpi-ext.h> /* 4.1 has the persistent collectives there, as MPIX_ */
#endif

extern bool wrapper_is_recording;
extern bool wrapper_is_timing; /* the recording has a timeline */
extern _Thread_local bool wrapper_is_inside __attribute__((tls_model("initial-exec")));

/* The library's own function of that name. Ends the process if there is none. */
void *wrapper_find(const char *name);

#define WRAPPER_EXPORT(name) extern __typeof__(P##name)(name) __attribute__((alias("P" #name)))

#endif
