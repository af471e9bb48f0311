/* A rank for lama doctor to look at. It does what its arguments say, in their order; makes the file
 * ready.PID; and then works until it is ended, or until the file `stop` is there.
 *
 *   threads=N     N more threads compute      openmp       OpenMP's threads compute
 *   sleepers=N    N more threads sleep        sleep        nothing computes but the above
 *   poller=US     a thread wakes every US us  open=FILE    keeps that open
 *   touch=MIB     fills so much memory        map=FILE     and maps it
 *   name=TEXT     the process's name          seconds=N    ends after so long */
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static double end = 1e300;
static long poll_microseconds;

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static bool goes_on(void)
{
    return now() < end && access("stop", F_OK) != 0;
}

static void work(void)
{
    for (volatile int i = 0; i < 2000000; i++)
        continue;
}

static void *compute(void *unused)
{
    for (;;)
        work();
    return unused;
}

static void *rest(void *unused)
{
    pause();
    return unused;
}

static void *wake_often(void *unused)
{
    for (;;)
        usleep((useconds_t)poll_microseconds);
    return unused;
}

static void start(void *(*function)(void *), long count)
{
    for (pthread_t thread; count > 0; count--)
        pthread_create(&thread, NULL, function, NULL);
}

static int open_or_fail(const char *path)
{
    int descriptor = open(path, O_RDONLY);

    if (descriptor < 0) {
        perror(path);
        exit(EXIT_FAILURE);
    }
    return descriptor;
}

static void prepare(const char *name, const char *value)
{
    long number = strtol(value, NULL, 10);

    if (strcmp(name, "threads") == 0)
        start(compute, number);
    else if (strcmp(name, "sleepers") == 0)
        start(rest, number);
    else if (strcmp(name, "poller") == 0)
        start(wake_often, (poll_microseconds = number) > 0);
    else if (strcmp(name, "touch") == 0)
        (void)!mmap(NULL, (size_t)number << 20, PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    else if (strcmp(name, "name") == 0)
        prctl(PR_SET_NAME, value);
    else if (strcmp(name, "open") == 0)
        open_or_fail(value);
    else if (strcmp(name, "map") == 0)
        (void)!mmap(NULL, 1, PROT_READ, MAP_SHARED, open_or_fail(value), 0);
    else if (strcmp(name, "seconds") == 0)
        end = now() + strtod(value, NULL);
}

int main(int argc, char **argv)
{
    bool sleeps = false;
    bool has_team = false;
    char ready[32];

    for (int i = 1; i < argc; i++) {
        char *value = argv[i];
        const char *name = strsep(&value, "=");

        sleeps |= strcmp(name, "sleep") == 0;
        has_team |= strcmp(name, "openmp") == 0;
        prepare(name, value ? value : "");
    }
    for (bool is_first = true; goes_on(); is_first = false) {
        if (sleeps)
            usleep(50000);
#pragma omp parallel if (has_team)
        if (!sleeps)
            work();
        snprintf(ready, sizeof ready, "ready.%d", getpid());
        if (is_first)
            close(creat(ready, 0644));
    }
}
