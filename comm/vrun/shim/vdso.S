/* A rank's libc keeps pointers into the vDSO, which has another address in every process. So it
 * gets this one, which moves with it, and leads to the kernel's. */
#include "comm/vrun/interface.h"

        .macro  FORWARD name, door
        .globl  \name
        .type   \name, @function
\name:  movabs  $\door, %r10
        jmp     *(%r10)
        .endm

        .text
        FORWARD __vdso_clock_gettime, DOOR_CLOCK_GETTIME
        FORWARD __vdso_gettimeofday, DOOR_GETTIMEOFDAY
        FORWARD __vdso_time, DOOR_TIME

        .section .note.GNU-stack, "", @progbits
