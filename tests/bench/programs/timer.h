/* Times an exchange between ranks 0 and 1, and prints "TEST NANOSECONDS DISTANCE".
 *
 * A virtual machine's host moves its CPUs nearer to each other and further apart within seconds,
 * which changes results more than libraries differ. So the time that a cache line takes to cross is
 * probed before and after: the distance is "near", "far", or "moved" if the two disagree. */
#ifndef TESTS_BENCH_TIMER_H
#define TESTS_BENCH_TIMER_H

/* `side` is 0 or 1. Both sides map the file, which must be new and hold
 * 4,096 zeros. */
void timer_open(const char *path, int side);

/* `run` does so many repetitions, each of `units` of whatever is timed. BENCH_TESTS may hold a
 * pattern for the tests to run. */
void timer_report(const char *test, void (*run)(long repetitions), double units);

/* Returns when both sides have come, without any library. */
void timer_barrier(void);

double timer_now(void);

#endif
