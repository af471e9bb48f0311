#include "timer.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum {
    BATCHES = 5,
    BATCH_NANOSECONDS = 3000000,
    FAR_NANOSECONDS = 120
};

static _Atomic long *baton;
static long turn;
static int own_side;

double timer_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void timer_open(const char *path, int side)
{
    baton = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0);
    own_side = side;
    if (baton == MAP_FAILED) {
        perror(path);
        exit(1);
    }
}

/* One round trip of the baton, which brings side 0's value to side 1. */
static long pass(long value)
{
    turn += 2;
    if (own_side == 0) {
        atomic_store_explicit(&baton[1], value, memory_order_relaxed);
        atomic_store_explicit(baton, turn - 1, memory_order_release);
    }
    while (atomic_load_explicit(baton, memory_order_acquire) != turn - own_side)
        continue;
    value = atomic_load_explicit(&baton[1], memory_order_relaxed);
    if (own_side == 1)
        atomic_store_explicit(baton, turn, memory_order_release);
    return value;
}

void timer_barrier(void)
{
    pass(0);
}

static bool is_far(void)
{
    double least = 1e9;

    for (int batch = 0; batch < BATCHES; batch++) {
        double start = timer_now();

        for (int i = 0; i < 100; i++)
            pass(0);

        double crossing = (timer_now() - start) / 200;
        least = crossing < least ? crossing : least;
    }
    return least > FAR_NANOSECONDS;
}

static double time_batch(void (*run)(long), long repetitions)
{
    double start = timer_now();

    run(repetitions);
    return timer_now() - start;
}

static int compare(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

void timer_report(const char *test, void (*run)(long repetitions), double units)
{
    const char *chosen = getenv("BENCH_TESTS");
    double times[BATCHES];
    long repetitions = 1;

    if (fnmatch(chosen ? chosen : "*", test, FNM_EXTMATCH) != 0)
        return;
    run(2);
    while (pass(time_batch(run, repetitions) < BATCH_NANOSECONDS / 2.0))
        repetitions *= 2;

    bool was_far = is_far();
    for (int batch = 0; batch < BATCHES; batch++)
        times[batch] = time_batch(run, repetitions);
    qsort(times, BATCHES, sizeof *times, compare);

    const char *distance = is_far() != was_far ? "moved" : was_far ? "far" : "near";
    if (own_side == 0)
        printf("%s %.1f %s\n", test, times[BATCHES / 2] / (double)repetitions / units, distance);
}
