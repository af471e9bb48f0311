#include "affinity/doctor/sampling.h"

#include "affinity/explore/run.h"
#include "affinity/traffic/allocate.h"

#include <math.h>
#include <unistd.h>

enum {
    SAMPLE_COUNT = 50,
    SAMPLES_A_SLEEPER = 10 /* of which a thread that has not run gets one */
};

static double read_total_seconds(unsigned id, bool *has_ended)
{
    struct task_stat stat = {0};

    *has_ended |= !procfs_read_stat(id, 0, &stat);
    return stat.seconds + stat.child_seconds;
}

static void begin(struct sampled_process *process, unsigned id)
{
    unsigned *ids = procfs_list(id);

    while (ids[process->thread_count])
        process->thread_count++;
    process->threads = allocate(process->thread_count, sizeof *process->threads);
    process->load = -read_total_seconds(id, &process->has_ended);
    for (unsigned i = 0; i < process->thread_count; i++) {
        struct sampled_thread *thread = &process->threads[i];

        *thread = (struct sampled_thread){.id = ids[i], .cpus = allocate_set()};
        thread->has_ended = !procfs_read_status(id, ids[i], thread->cpus, &thread->first_sleeps) ||
                            !procfs_read_stat(id, ids[i], &thread->stat);
        thread->first_seconds = thread->stat.seconds;
    }
    free(ids);
}

static void sample(struct sampled_process *process, unsigned id, bool takes_sleepers)
{
    for (struct sampled_thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++) {
        if (!takes_sleepers && !thread->stat.is_runnable && thread->runnable == 0 &&
            thread->stat.seconds == thread->first_seconds)
            continue;
        thread->has_ended = thread->has_ended || !procfs_read_stat(id, thread->id, &thread->stat);
        thread->runnable += thread->stat.is_runnable / (double)SAMPLE_COUNT;
    }
}

static void end(struct sampled_process *process, unsigned id, double seconds)
{
    process->load = fmax(process->load + read_total_seconds(id, &process->has_ended), 0) / seconds;
    for (struct sampled_thread *thread = process->threads;
         thread < process->threads + process->thread_count; thread++) {
        double sleeps;

        thread->has_ended |= !procfs_read_status(id, thread->id, thread->cpus, &sleeps);
        thread->has_slept = sleeps > thread->first_sleeps;
        thread->running = fmin((thread->stat.seconds - thread->first_seconds) / seconds, 1);
    }
}

/* The pauses differ, so as not to fall into step with a thread's own timer. */
static void pause_until_sample(int number, double start, double seconds)
{
    double offset = fmod(number * M_SQRT2, 1) / 2;
    double left = start + seconds * (number + 0.5 + offset) / SAMPLE_COUNT - run_now();

    if (left > 0)
        usleep((useconds_t)(left * 1e6));
}

struct sampled_process *sampling_run(const struct census *census, double seconds)
{
    struct sampled_process *processes = allocate(census->count, sizeof *processes);
    double start = run_now();

    for (unsigned i = 0; i < census->count; i++)
        begin(&processes[i], census->members[i].id);
    for (int number = 0; number < SAMPLE_COUNT; number++) {
        pause_until_sample(number, start, seconds);
        for (unsigned i = 0; i < census->count; i++)
            sample(&processes[i], census->members[i].id,
                   number % SAMPLES_A_SLEEPER == SAMPLES_A_SLEEPER - 1);
    }
    seconds = run_now() - start;
    for (unsigned i = 0; i < census->count; i++)
        end(&processes[i], census->members[i].id, seconds);
    return processes;
}

void sampling_free(struct sampled_process *processes, unsigned count)
{
    for (struct sampled_process *process = processes; process < processes + count; process++) {
        for (unsigned i = 0; i < process->thread_count; i++)
            hwloc_bitmap_free(process->threads[i].cpus);
        free(process->threads);
    }
    free(processes);
}
