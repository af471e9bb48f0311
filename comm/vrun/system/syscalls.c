#include "comm/vrun/system/syscalls.h"

#include "comm/core/progress.h"
#include "comm/vrun/host.h"
#include "comm/vrun/recovery/heartbeat.h"
#include "comm/vrun/residence.h"
#include "comm/vrun/system/trap.h"
#include "common/text.h"

#include <asm/prctl.h>
#include <errno.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static long manage_memory(struct trap *trap)
{
    struct slot *slot = &trap->resident->slot;
    const long *argument = trap->arguments;
    uintptr_t start = (uintptr_t)argument[0];
    size_t length = (size_t)argument[1];

    switch (trap->number) {
    case SYS_mmap:
        return slot_map(slot, start, length, (int)argument[2], (int)argument[3],
                        descriptors_translate(&trap->resident->descriptors, argument[4]),
                        argument[5]);
    case SYS_munmap:
        return slot_unmap(slot, start, length);
    case SYS_mremap:
        return slot_remap(slot, start, length, (size_t)argument[2], (int)argument[3],
                          (uintptr_t)argument[4]);
    case SYS_mprotect:
        return slot_protect(slot, start, length, (int)argument[2]);
    case SYS_madvise:
        return madvise((void *)start, length, (int)argument[2]) == 0 ? 0 : -errno;
    default:
        return slot_set_heap_end(slot, start);
    }
}

/* Otherwise the program would blame its memory. */
static long manage_memory_and_explain(struct trap *trap)
{
    long result = manage_memory(trap);

    if (result == -ENOMEM && strcmp(slot_explain(ENOMEM), strerror(ENOMEM)) != 0) {
        trap->resident->shim = NULL;
        host_fail("%s", slot_explain(ENOMEM));
    }
    return result;
}

static long set_thread_pointer(struct trap *trap)
{
    if (trap->arguments[0] == ARCH_SET_FS)
        trap->resident->crossing.program_thread = (uintptr_t)trap->arguments[1];
    else if (trap->arguments[0] == ARCH_GET_FS)
        *(uintptr_t *)trap->arguments[1] = trap->resident->crossing.program_thread;
    else
        return -EINVAL;
    return 0;
}

/* With one CPU, OpenMP and threaded BLAS libraries start no threads unless they are told to. */
static long show_one_cpu(struct trap *trap)
{
    long length = trap_pass_on(trap);
    cpu_set_t *cpus = (cpu_set_t *)trap->arguments[2];

    if (length > 0) {
        CPU_ZERO_S((size_t)length, cpus);
        CPU_SET_S((size_t)sched_getcpu(), (size_t)length, cpus);
    }
    return length;
}

static long end(struct trap *trap)
{
    resident_end((int)trap->arguments[0] & 0xff);
}

static long refuse_exec(struct trap *trap)
{
    (void)trap;
    host_fail("it calls exec, which would end all ranks of its process. Give lama-vrun the MPI "
              "program itself");
}

static long tell_thread_id(struct trap *trap)
{
    (void)trap;
    return gettid();
}

static long pretend(struct trap *trap)
{
    (void)trap;
    return 0;
}

/* For what libc tries, and does without. */
static long decline(struct trap *trap)
{
    (void)trap;
    return -ENOSYS;
}

struct rule {
    long (*imitate)(struct trap *trap);
    bool passes;
    unsigned char descriptors; /* a bit for each argument that is one */
    bool opens;                /* the result is one */
    bool writes;               /* to the first */
};

/* clang-format off */
#define PLAIN(name) [SYS_##name] = {.passes = true}
#define ON_FILES(name, bits) [SYS_##name] = {.passes = true, .descriptors = (bits)}
#define ON_FILE(name) ON_FILES(name, 1)
#define WRITES(name, bits) [SYS_##name] = {.passes = true, .descriptors = (bits), .writes = true}
#define OPENS(name, bits) [SYS_##name] = {.passes = true, .descriptors = (bits), .opens = true}
#define BY(name, function) [SYS_##name] = {.imitate = (function)}

static const struct rule rules[] = {
    BY(mmap, manage_memory_and_explain), BY(mprotect, manage_memory_and_explain), BY(munmap, manage_memory),
    BY(mremap, manage_memory), BY(madvise, manage_memory), BY(brk, manage_memory),
    PLAIN(msync), PLAIN(mincore), PLAIN(mlock), PLAIN(munlock), PLAIN(mbind), PLAIN(get_mempolicy),

    BY(open, trap_open), BY(openat, trap_open), BY(creat, trap_open), BY(read, trap_read),
    BY(readv, trap_read), BY(close, trap_close), BY(close_range, trap_close),
    BY(dup, trap_duplicate), BY(dup2, trap_duplicate), BY(dup3, trap_duplicate),
    BY(fcntl, trap_control), BY(flock, trap_lock), BY(pipe, trap_make_pair),
    BY(pipe2, trap_make_pair), BY(socketpair, trap_make_pair), BY(readlink, trap_read_link),
    BY(readlinkat, trap_read_link), BY(chdir, trap_change_folder), BY(fchdir, trap_change_folder),
    BY(umask, trap_set_umask), OPENS(memfd_create, 0), OPENS(eventfd2, 0),

    WRITES(write, 1), WRITES(writev, 1), WRITES(pwrite64, 1), WRITES(pwritev, 1),
    WRITES(pwritev2, 1), WRITES(ftruncate, 1), WRITES(fallocate, 1), WRITES(sendfile, 3),

    ON_FILE(pread64), ON_FILE(preadv), ON_FILE(preadv2), ON_FILE(lseek), ON_FILE(fstat),
    ON_FILE(fstatfs), ON_FILE(fsync), ON_FILE(fdatasync), ON_FILE(syncfs),
    ON_FILE(fadvise64), ON_FILE(readahead), ON_FILE(sync_file_range),
    ON_FILE(getdents64), ON_FILE(ioctl), ON_FILE(fchmod), ON_FILE(fchown), ON_FILE(fgetxattr),
    ON_FILE(fsetxattr), ON_FILE(newfstatat), ON_FILE(statx), ON_FILE(faccessat),
    ON_FILE(faccessat2), ON_FILE(mkdirat), ON_FILE(mknodat), ON_FILE(unlinkat), ON_FILE(fchmodat),
    ON_FILE(fchownat), ON_FILE(utimensat), ON_FILES(symlinkat, 2),
    ON_FILES(renameat, 5), ON_FILES(renameat2, 5), ON_FILES(linkat, 5),
    ON_FILES(copy_file_range, 5),

    PLAIN(stat), PLAIN(lstat), PLAIN(statfs), PLAIN(access), PLAIN(getcwd), PLAIN(rename),
    PLAIN(mkdir), PLAIN(mknod), PLAIN(rmdir), PLAIN(link), PLAIN(unlink), PLAIN(symlink),
    PLAIN(chmod), PLAIN(chown), PLAIN(lchown), PLAIN(truncate), PLAIN(utime), PLAIN(utimes),
    PLAIN(getxattr), PLAIN(lgetxattr), PLAIN(setxattr), PLAIN(listxattr), PLAIN(sync),

    OPENS(socket, 0), OPENS(accept, 1), OPENS(accept4, 1), ON_FILE(connect), ON_FILE(bind),
    ON_FILE(listen), ON_FILE(sendto), ON_FILE(recvfrom), ON_FILE(sendmsg), ON_FILE(recvmsg),
    ON_FILE(sendmmsg), ON_FILE(shutdown), ON_FILE(getsockname), ON_FILE(getpeername),
    ON_FILE(getsockopt), ON_FILE(setsockopt),

    BY(sched_yield, trap_yield), BY(nanosleep, trap_sleep), BY(clock_nanosleep, trap_sleep),
    BY(pause, trap_pause), BY(poll, trap_poll), BY(ppoll, trap_poll), BY(select, trap_select),
    BY(pselect6, trap_select), PLAIN(futex),

    BY(rt_sigaction, trap_set_action), BY(rt_sigprocmask, trap_set_mask), BY(kill, trap_kill),
    BY(tkill, trap_kill), BY(tgkill, trap_kill), BY(alarm, trap_set_alarm),
    BY(setitimer, trap_set_alarm), BY(sigaltstack, pretend),

    BY(clone, trap_fork), BY(fork, trap_fork), BY(vfork, trap_fork), BY(clone3, decline),
    BY(wait4, trap_wait_for_child), BY(waitid, trap_wait_for_child), BY(execve, refuse_exec),
    BY(execveat, refuse_exec), BY(exit, end), BY(exit_group, end),

    BY(arch_prctl, set_thread_pointer), BY(set_tid_address, tell_thread_id),
    BY(set_robust_list, pretend), BY(rseq, decline), BY(prctl, decline),
    BY(sched_getaffinity, show_one_cpu), BY(sched_setaffinity, pretend),

    PLAIN(getpid), PLAIN(getppid), PLAIN(gettid), PLAIN(getpgrp), PLAIN(getpgid), PLAIN(getsid),
    PLAIN(getuid), PLAIN(geteuid), PLAIN(getgid), PLAIN(getegid), PLAIN(getresuid),
    PLAIN(getresgid), PLAIN(getgroups), PLAIN(capget), PLAIN(uname), PLAIN(sysinfo), PLAIN(getcpu),
    PLAIN(getrandom), PLAIN(getrlimit), PLAIN(setrlimit), PLAIN(prlimit64), PLAIN(getrusage),
    PLAIN(times), PLAIN(time), PLAIN(gettimeofday), PLAIN(clock_gettime), PLAIN(clock_getres),
    PLAIN(getpriority), PLAIN(setpriority), PLAIN(sched_getparam), PLAIN(sched_getscheduler),
    PLAIN(sched_get_priority_min), PLAIN(sched_get_priority_max), PLAIN(membarrier),
};
/* clang-format on */

/* Once for each. */
static long report_unknown(const struct trap *trap)
{
    static bool is_reported[1024];
    bool *flag = &is_reported[(size_t)trap->number % ARRAY_LENGTH(is_reported)];

    if (!*flag)
        host_say("rank %d: virtual ranks do not have system call %ld, so it fails with ENOSYS",
                 trap->resident->rank->world_rank, trap->number);
    *flag = true;
    return -ENOSYS;
}

static void note_use(const struct trap *trap, bool writes)
{
    struct open_file *file = descriptors_find(&trap->resident->descriptors, trap->arguments[0]);
    long number = trap->number;

    if (!file)
        return;
    file->was_written |= writes;
    file->was_positioned |= number == SYS_pwrite64 || number == SYS_pwritev ||
                            number == SYS_pwritev2 ||
                            (number == SYS_lseek && (int)trap->arguments[2] == SEEK_SET);
}

static long follow_rule(struct trap *trap)
{
    struct descriptors *descriptors = &trap->resident->descriptors;
    struct rule rule =
        (size_t)trap->number < ARRAY_LENGTH(rules) ? rules[trap->number] : (struct rule){0};

    descriptors_apply(descriptors);
    if (!rule.passes)
        return rule.imitate ? rule.imitate(trap) : report_unknown(trap);
    note_use(trap, rule.writes);
    for (size_t i = 0; i < ARRAY_LENGTH(trap->arguments); i++)
        if (rule.descriptors >> i & 1)
            trap->arguments[i] = descriptors_translate(descriptors, trap->arguments[i]);
    return rule.opens ? descriptors_adopt(descriptors, trap_pass_on(trap)) : trap_pass_on(trap);
}

void syscalls_serve(long number, ucontext_t *context)
{
    greg_t *registers = context->uc_mcontext.gregs;
    struct trap trap = {host_running(),
                        number,
                        {registers[REG_RDI], registers[REG_RSI], registers[REG_RDX],
                         registers[REG_R10], registers[REG_R8], registers[REG_R9]},
                        context};

    if (this_host.is_child) {
        registers[REG_RAX] = trap_in_child(&trap);
        return;
    }
    heartbeat_hold();
    registers[REG_RAX] = follow_rule(&trap);
    while (gate.is_paused && !this_host.is_child && !resident_is_in_callback(trap.resident))
        progress_wait(trap.resident->rank, WAIT_FOR_LINKS);
}
