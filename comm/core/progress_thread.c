#include "comm/core/progress_thread.h"

#include "comm/core/locality.h"
#include "comm/core/progress.h"
#include "common/thread.h"

#include <hwloc.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PAUSE_MICROSECONDS = 500
};

struct progress_thread {
    struct process *process;
    pthread_t thread;
    atomic_bool must_stop;
};

/* Until another thread wants the lock, or has had it. */
static void serve(struct progress_thread *self)
{
    struct process *process = self->process;
    struct threads *threads = &process->threads;
    unsigned turn = threads->turns;

    for (long long idle_since = 0; !self->must_stop && process->current_rank &&
                                   threads->contenders == 0 && threads->turns == turn;) {
        bool has_delivered = progress_poll(process);

        if (progress_advance_library(process->current_rank) || has_delivered) {
            idle_since = 0;
            continue;
        }
        if (!idle_since) {
            idle_since = process_now();
            process->was_woken = false;
        }
        progress_sleep(process, progress_limit_patience(process->current_rank, WAIT_FOR_LINKS),
                       process_now() - idle_since);
        turn++;
    }
}

/* It copies into the program's buffers, and a bad one must reach the usual handler. */
static void take_faults(void)
{
    sigset_t faults;

    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaddset(&faults, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

static void *run(void *argument)
{
    struct progress_thread *self = argument;
    struct threads *threads = &self->process->threads;

    take_faults();
    while (!self->must_stop) {
        unsigned turn = threads->turns;

        usleep(PAUSE_MICROSECONDS);
        if (threads_enter_if_unused(threads, turn)) {
            serve(self);
            threads_leave(threads);
        }
    }
    return NULL;
}

static void leave_out_other_ranks(struct process *process, hwloc_bitmap_t cpus)
{
    const struct boot *boot = process->boot;
    hwloc_bitmap_t theirs = hwloc_bitmap_alloc();

    for (unsigned i = 0; theirs && i < boot->neighbour_count && !hwloc_bitmap_iszero(cpus); i++) {
        size_t length;
        void *address = boot->neighbours[i] != boot->process
                            ? boot_fetch_nearby(process->boot, boot->neighbours[i], &length)
                            : NULL;

        if (address) {
            locality_read_affinity(shm_link_find_pid(address, length), theirs);
            hwloc_bitmap_andnot(cpus, cpus, theirs);
        }
        free(address);
    }
    hwloc_bitmap_free(theirs);
}

/* The last hardware thread of the rank's last core, unless that is the only one or another rank's.
 * Otherwise -1. */
static int find_spare_cpu(struct process *process)
{
    hwloc_bitmap_t own = hwloc_bitmap_alloc();
    hwloc_bitmap_t spare = hwloc_bitmap_alloc();
    int cpu = -1;

    /* Only that link tells who the node's other ranks are. */
    if (own && spare && (process->links[LINK_SHM] || process->boot->neighbour_count <= 1)) {
        locality_read_affinity(0, own);
        locality_read_core(hwloc_bitmap_last(own), spare);
        hwloc_bitmap_and(own, own, spare);
        if (!hwloc_bitmap_iszero(own))
            hwloc_bitmap_clr(spare, (unsigned)hwloc_bitmap_first(own));
        leave_out_other_ranks(process, spare);
        cpu = hwloc_bitmap_last(spare);
    }
    hwloc_bitmap_free(own);
    hwloc_bitmap_free(spare);
    return cpu;
}

/* A cpuset may forbid it. The thread then stays on the rank's CPUs. */
static void try_to_bind(pthread_t thread, size_t cpu)
{
    cpu_set_t *set = CPU_ALLOC(cpu + 1);
    size_t size = CPU_ALLOC_SIZE(cpu + 1);

    if (!set)
        return;
    CPU_ZERO_S(size, set);
    CPU_SET_S(cpu, size, set);
    pthread_setaffinity_np(thread, size, set);
    CPU_FREE(set);
}

void progress_thread_start(struct process *process)
{
    struct progress_thread *self = process_allocate(process, sizeof *self);
    int cpu = find_spare_cpu(process);

    *self = (struct progress_thread){.process = process};
    if (!thread_start(&self->thread, run, self))
        process_abort(process, 1, "cannot start the progress thread. Raise ulimit -u");
    pthread_setname_np(self->thread, "lama-progress");
    if (cpu >= 0)
        try_to_bind(self->thread, (size_t)cpu);
    process->progress_thread = self;
}

void progress_thread_stop(struct process *process)
{
    struct progress_thread *self = process->progress_thread;

    if (!self)
        return;
    self->must_stop = true;
    threads_leave(&process->threads);
    pthread_join(self->thread, NULL);
    threads_take_back(&process->threads);
    process->progress_thread = NULL;
    free(self);
}
