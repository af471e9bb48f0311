/* A rank's system calls. Most go on to the kernel, with the host's descriptors in place of the
 * rank's. Those that would change the process, or block it for long, are imitated. One that is not
 * known fails with ENOSYS, and is reported. */
#ifndef COMM_VRUN_SYSTEM_SYSCALLS_H
#define COMM_VRUN_SYSTEM_SYSCALLS_H

#include <ucontext.h>

/* For the running rank, from the handler of SIGSYS. */
void syscalls_serve(long number, ucontext_t *context);

#endif
