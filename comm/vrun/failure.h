/* The host's messages, and its end when something fails. */
#ifndef COMM_VRUN_FAILURE_H
#define COMM_VRUN_FAILURE_H

#include "comm/core/process.h"

/* Zeroed. Ends the job without memory. */
void *host_allocate(size_t count, size_t size);

/* A line on standard error. */
void host_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the job, and names the running rank. */
#define host_fail(...) process_abort(&this_process, 1, __VA_ARGS__)

#endif
