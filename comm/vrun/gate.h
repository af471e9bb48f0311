/* The gate between a rank's program and its host. Each side has its own stack and its own libc, and
 * so its own FS base, which points to libc's thread. On the program's side, the kernel turns every
 * system call into a SIGSYS. */
#ifndef COMM_VRUN_GATE_H
#define COMM_VRUN_GATE_H

#include "comm/vrun/interface.h"

/* The offsets in the two structs, for crossing.S. */
#define CROSSING_PROGRAM_STACK 0
#define CROSSING_PROGRAM_THREAD 8
#define CROSSING_HOST_STACK 16
#define GATE_TRAPS 0
#define GATE_HAS_NEWS 1
#define GATE_IS_PAUSED 2
#define GATE_HOST_THREAD 8
#define GATE_CROSSING 16
#define GATE_CALLEE 24
#define GATE_NOTE_SIGNAL 32
#define GATE_INTERRUPT_PROGRAM 40
#define GATE_REPORT_FAULT 48
#define GATE_THREAD 56
#define GATE_FUNCTIONS 64
#define GATE_SIZE (GATE_FUNCTIONS + 8 * GATE_MOST_FUNCTIONS)

#define GATE_MOST_FUNCTIONS 2048
#define GATE_LIGHT_BIT 63

#ifndef __ASSEMBLER__
#include "comm/core/program.h"
#include "common/error.h"

#include <signal.h>
#include <stdint.h>

/* Where one rank goes on, on either side. */
struct crossing {
    uintptr_t program_stack;
    uintptr_t program_thread;
    uintptr_t host_stack;
};

/* What lies at a crossing's host stack: the crossing from before the host called the program. */
struct callback {
    _Alignas(16) uintptr_t unused;
    uintptr_t program_stack; /* UINTPTR_MAX if there is no such call */
    uintptr_t host_stack;
};

struct gate {
    char traps;
    _Atomic bool has_news; /* for signals_spread() */
    /* No rank may return to its program, but for a callback. Whatever lets a rank go on then
     * sets the news, so its return from MPI passes through a trap, where it waits. */
    bool is_paused;
    uintptr_t host_thread;
    struct crossing *crossing; /* of the running rank */
    program_function *callee;

    /* For a signal while the host runs, for one while a program runs, and for a fault. */
    void (*note_signal)(int number, const siginfo_t *information);
    void (*interrupt_program)(int number, const siginfo_t *information, void *context);
    void (*report_fault)(int number, const siginfo_t *information, void *context);

    uintptr_t thread; /* the FS base */
    program_function *functions[GATE_MOST_FUNCTIONS];
};

/* It lies in crossing.S. */
extern struct gate gate;

/* A light function is entered with the program's FS base, and may return with any. Until it becomes
 * the host, it must call nothing that uses libc's thread, as malloc and errno do; nor can its stack
 * have a canary, which lies there too. */
#define LIGHT __attribute__((no_stack_protector))

static inline program_function *gate_mark_light(program_function *function)
{
    return (program_function *)((uintptr_t)function | (uintptr_t)1 << GATE_LIGHT_BIT);
}

LIGHT __attribute__((always_inline)) static inline void gate_become_host(void)
{
    if (gate.thread != gate.host_thread)
        __asm__ volatile("wrfsbase %0" : : "r"(gate.thread = gate.host_thread) : "memory");
}

/* Rounding and exceptions, of SSE and of the x87. Each rank has its own. */
struct float_control {
    uint32_t sse;
    uint16_t x87;
};

/* What a stack holds while another one is in use. */
struct stopped {
    struct float_control float_control;
    uintptr_t registers[6];
    void (*resume)(void);
};

/* Gives what to call in place of the library's function of that name, or NULL. */
typedef program_function *gate_substitution(const char *name);

/* Fails on a machine that cannot have virtual ranks. `greet` gets each shim's table. */
bool gate_open(void (*greet)(struct shim_table *table), gate_substitution *substitution,
               struct error *error);

/* In the child of a fork, which does not inherit it. */
bool gate_start_trapping(void);

/* Makes the numbers of that shim lead to our functions. All shims of a job are alike. */
bool gate_learn_functions(const struct shim_table *table, struct error *error);

/* See struct hosting. */
program_function *gate_bridge(program_function *function);

/* Installs gate_catch() or gate_catch_fault(); or SIG_DFL or SIG_IGN. */
void gate_handle_signal(int number, void (*handler)(int));

struct float_control gate_read_float_control(void);

/* The rest is in crossing.S. This stops the present stack, and goes on with another. */
void gate_switch(struct stopped **from, struct stopped *to);

/* Returns 0 to the program of the running rank, from the call in which it was stored. */
void gate_resume(void);

/* Signal handlers. They lead to those in struct gate. */
void gate_catch(int number);
void gate_catch_fault(int number);

void gate_enter(void);
void gate_call(void);
void gate_end_signal(void);
extern const char gate_end_signal_end[];
#endif

#endif
