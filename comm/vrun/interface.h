/* The interface between a rank and its host. A checkpoint holds the rank's half of it, the shim and
 * the vDSO, so every later host must serve each version that has been released.
 *
 * The shim stands in for the MPI library. Each of its functions puts its number into %r11, and
 * jumps to the address at DOOR_GATE, with the arguments as they are. Number 0 hands over the shim's
 * table, which names the others.
 *
 * A rank that is stored has called the host. At its stack pointer are %r15, %r14, %r13, %r12, %rbx,
 * %rbp and the address to return to. */
#ifndef COMM_VRUN_INTERFACE_H
#define COMM_VRUN_INTERFACE_H

#define INTERFACE_VERSION 1

/* The ranks' memory. Linux puts nothing here unasked, with or without a limit on the stack. */
#define SLOTS_START 0x200000000000
#define SLOTS_SIZE 0x300000000000

/* A page of the addresses that differ from one process to the next. */
#define DOOR_GATE 0x1ffffffff000
#define DOOR_CLOCK_GETTIME (DOOR_GATE + 8)
#define DOOR_GETTIMEOFDAY (DOOR_GATE + 16)
#define DOOR_TIME (DOOR_GATE + 24)

#ifndef __ASSEMBLER__
#include <stdbool.h>
#include <stddef.h>

/* What the shim tells its host. Checkpoints hold this, so its layout is fixed. */
struct shim_table {
    unsigned version;
    const char *names; /* of the functions from number 1 on, each with a NUL; then another NUL */
    void *(*allocate)(size_t size);
    bool (*deallocate)(void *address);
    void (*flush)(void);
    int world_attributes[16]; /* the program gets pointers to these */
};
#endif

#endif
