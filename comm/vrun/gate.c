#include "comm/vrun/gate.h"

#include "common/text.h"

#include <asm/hwcap2.h>
#include <asm/prctl.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

_Static_assert(offsetof(struct crossing, program_stack) == CROSSING_PROGRAM_STACK &&
                   offsetof(struct crossing, program_thread) == CROSSING_PROGRAM_THREAD &&
                   offsetof(struct crossing, host_stack) == CROSSING_HOST_STACK &&
                   offsetof(struct gate, traps) == GATE_TRAPS &&
                   offsetof(struct gate, has_news) == GATE_HAS_NEWS &&
                   offsetof(struct gate, is_paused) == GATE_IS_PAUSED &&
                   offsetof(struct gate, host_thread) == GATE_HOST_THREAD &&
                   offsetof(struct gate, crossing) == GATE_CROSSING &&
                   offsetof(struct gate, callee) == GATE_CALLEE &&
                   offsetof(struct gate, note_signal) == GATE_NOTE_SIGNAL &&
                   offsetof(struct gate, interrupt_program) == GATE_INTERRUPT_PROGRAM &&
                   offsetof(struct gate, report_fault) == GATE_REPORT_FAULT &&
                   offsetof(struct gate, thread) == GATE_THREAD &&
                   offsetof(struct gate, functions) == GATE_FUNCTIONS &&
                   sizeof(struct gate) == GATE_SIZE,
               "crossing.S knows where things are");

/* libc keeps this one to itself. */
#define KERNEL_SA_RESTORER 0x04000000

static gate_substitution *find_substitute;

bool gate_start_trapping(void)
{
    uintptr_t start = (uintptr_t)gate_end_signal;

    return prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, start,
                 (uintptr_t)gate_end_signal_end - start, &gate.traps) == 0;
}

static bool open_door(struct error *error)
{
    void *vdso = dlopen("linux-vdso.so.1", RTLD_LAZY | RTLD_NOLOAD);
    void *door = (void *)DOOR_GATE;

    if (!vdso)
        return error_unmet(error,
                           "virtual ranks need the kernel's vDSO, and this process has none");
    if (mmap(door, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1,
             0) != door)
        return error_unmet(error, "the addresses for the ranks are not free: %s", strerror(errno));
    *(program_function **)DOOR_GATE = gate_enter;
    *(void **)DOOR_CLOCK_GETTIME = dlsym(vdso, "__vdso_clock_gettime");
    *(void **)DOOR_GETTIMEOFDAY = dlsym(vdso, "__vdso_gettimeofday");
    *(void **)DOOR_TIME = dlsym(vdso, "__vdso_time");
    mprotect(door, 1, PROT_READ);
    return true;
}

bool gate_open(void (*greet)(struct shim_table *table), gate_substitution *substitution,
               struct error *error)
{
    if (!gate_start_trapping())
        return error_unmet(error,
                           "virtual ranks need Linux 5.11 or later, and this kernel has no syscall "
                           "user dispatch: %s",
                           strerror(errno));
    if (!(getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE))
        return error_unmet(error, "virtual ranks need the FSGSBASE instructions, which this CPU "
                                  "lacks or the kernel has turned off");
    syscall(SYS_arch_prctl, ARCH_GET_FS, &gate.host_thread);
    gate.thread = gate.host_thread;
    find_substitute = substitution;
    gate.functions[0] = (program_function *)greet;
    return open_door(error);
}

static program_function *find_function(const char *name)
{
    program_function *substitute = find_substitute(name);

    return substitute ? substitute : (program_function *)(uintptr_t)dlsym(RTLD_DEFAULT, name);
}

bool gate_learn_functions(const struct shim_table *table, struct error *error)
{
    static char *known_names;
    static size_t known_length;
    const char *name = table->names;

    if (table->version != INTERFACE_VERSION)
        return error_unmet(
            error, "its interface has version %u, and this release knows %d. Use a later one",
            table->version, INTERFACE_VERSION);
    if (known_names)
        return memcmp(known_names, name, known_length) == 0 ||
               error_unmet(error, "it has loaded the MPI libraries of two releases");
    for (unsigned number = 1; *name; number++, name += strlen(name) + 1)
        if (number == GATE_MOST_FUNCTIONS || !(gate.functions[number] = find_function(name)))
            return error_unmet(error,
                               "its MPI library has %s, and this release has not. Use a later one",
                               text_quote(name).text);
    known_length = (size_t)(name + 1 - table->names);
    if (!(known_names = malloc(known_length)))
        return error_no_memory(error);
    memcpy(known_names, table->names, known_length);
    return true;
}

program_function *gate_bridge(program_function *function)
{
    gate.callee = function;
    return gate_call;
}

/* A handler may switch to another rank before it ends, so none changes the mask. */
void gate_handle_signal(int number, void (*handler)(int))
{
    struct {
        void (*handler)(int);
        unsigned long flags;
        void (*restorer)(void);
        uint64_t mask;
    } action = {handler,
                SA_SIGINFO | SA_NODEFER | SA_RESTART | KERNEL_SA_RESTORER |
                    (handler == gate_catch_fault ? SA_ONSTACK : 0),
                gate_end_signal, 0};

    syscall(SYS_rt_sigaction, number, &action, NULL, sizeof action.mask);
}

struct float_control gate_read_float_control(void)
{
    struct float_control control;

    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(control.sse), "=m"(control.x87));
    return control;
}
