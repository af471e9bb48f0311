/* What the kernel keeps apart for processes, a host must keep apart for its ranks. */
#include "migration.h"

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>

static volatile sig_atomic_t has_rung;
static sigjmp_buf way_out;

static void count_under(int (*lock)(int file, int command), int take, int release)
{
    int file = open("counter", O_RDWR | O_CREAT, 0600);
    int count = 0;

    CHECK(rank != 0 || pwrite(file, &count, sizeof count, 0) > 0);
    MPI_Barrier(WORLD);
    for (int round = 0; round < 10; round++) {
        CHECK(lock(file, take) == 0 && pread(file, &count, sizeof count, 0) > 0);
        usleep(100);
        count++;
        CHECK(pwrite(file, &count, sizeof count, 0) > 0 && lock(file, release) == 0);
    }
    move_or_save();
    CHECK(pread(file, &count, sizeof count, 0) > 0 && count == 10 * size && close(file) == 0);
    MPI_Barrier(WORLD);
}

static int lock_all(int file, int command)
{
    return lockf(file, command, 0);
}

static void locks(void)
{
    count_under(lock_all, F_LOCK, F_ULOCK);
    count_under(flock, LOCK_EX, LOCK_UN);
}

static void children(void)
{
    pid_t child = fork();
    siginfo_t information;
    int status;

    if (child == 0) {
        usleep((useconds_t)(20000 * (size - rank)));
        _exit(rank);
    }
    MPI_Barrier(WORLD);
    CHECK(waitid(P_ALL, 0, &information, WEXITED | WNOWAIT) == 0 && information.si_pid == child);
    CHECK(wait(&status) == child && WEXITSTATUS(status) == rank);
    CHECK(wait(&status) < 0 && errno == ECHILD);
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0)
        _exit(0);
    CHECK(wait(&status) < 0 && errno == ECHILD);
    signal(SIGCHLD, SIG_DFL);
    move_or_save();
}

static void a_broken_pipe(void)
{
    int ends[2];

    if (rank != 0)
        return;
    signal(SIGPIPE, SIG_IGN);
    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    CHECK(write(ends[1], "", 1) < 0 && errno == EPIPE && close(ends[1]) == 0);
}

static void ring(int number)
{
    has_rung = number;
}

static void set_alarm(int flags)
{
    has_rung = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = ring, .sa_flags = flags}, NULL);
    ualarm(20000, 0);
}

static void an_alarm_in_a_read(void)
{
    int ends[2];
    char byte;

    CHECK(pipe(ends) == 0);
    set_alarm(0);
    CHECK(read(ends[0], &byte, 1) < 0 && errno == EINTR && has_rung);
    if (fork() == 0)
        _exit(usleep(100000) == 0 && write(ends[1], "", 1) == 1 ? 0 : 1);
    set_alarm(SA_RESTART);
    CHECK(read(ends[0], &byte, 1) == 1 && wait(NULL) > 0);
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0 && alarm(0) <= 1);
}

static void an_alarm_in_a_call_that_never_waits(void)
{
    for (int round = 0; round < 5; round++)
        for (set_alarm(0); !has_rung;)
            MPI_Wtime();
}

static void jump_out(int number)
{
    siglongjmp(way_out, number);
}

static void jumps_out_of_a_handler(void)
{
    static int count;

    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = jump_out}, NULL);
    for (count = 0; count < 5000; count++)
        if (sigsetjmp(way_out, 1) == 0)
            raise(SIGUSR1);
    move_or_save();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(locks),
        CASE(children),
        CASE(a_broken_pipe),
        CASE(an_alarm_in_a_read),
        CASE(an_alarm_in_a_call_that_never_waits),
        CASE(jumps_out_of_a_handler),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
