/* Jobs that must end badly. In each, the last rank misbehaves while the others wait for it. */
#include "harness.h"

#include "comm/core/wire.h"
#include "comm/link/inbox.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_the_culprit(void)
{
    if (rank != size - 1)
        MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    return rank == size - 1;
}

/* Before it has exchanged anything. */
static void killed(void)
{
    if (is_the_culprit())
        raise(SIGKILL);
}

static MPI_File write_letters(const char *path)
{
    static char letters[100000];
    MPI_Datatype spaced;
    MPI_File file;

    MPI_Type_create_resized(MPI_CHAR, 0, size, &spaced);
    MPI_Type_commit(&spaced);
    MPI_File_open(WORLD, path, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_set_view(file, rank, MPI_CHAR, spaced, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, memset(letters, 'a' + rank, sizeof letters), sizeof letters, MPI_CHAR,
                       MPI_STATUS_IGNORE);
    return file;
}

static void killed_after_writing(void)
{
    MPI_File closed = write_letters("closed");

    CHECK(MPI_File_sync(write_letters("synced")) == MPI_SUCCESS);
    CHECK(MPI_File_close(&closed) == MPI_SUCCESS);
    raise(SIGKILL);
}

static void exits(void)
{
    MPI_Barrier(WORLD);
    if (is_the_culprit())
        exit(0);
}

static void aborts(void)
{
    if (is_the_culprit())
        MPI_Abort(WORLD, 7);
}

static void errs(void)
{
    if (is_the_culprit())
        MPI_Send(&rank, 1, MPI_INT, size, 0, WORLD);
}

/* To the CPU, a GPU's memory is a mapping without any access. */
static void *allocate_on_gpu(void)
{
    int is_supported = true;

    MPIX_GPU_query_support(MPIX_GPU_SUPPORT_HIP, &is_supported);
    CHECK(!is_supported && !MPIX_Query_cuda_support() && !MPIX_Query_hip_support() &&
          !MPIX_Query_ze_support());
    return mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void sends_from_gpu(void)
{
    if (is_the_culprit())
        MPI_Send(allocate_on_gpu(), 1000, MPI_BYTE, 0, 0, WORLD);
}

static void receives_on_gpu(void)
{
    MPI_Bcast(rank == 0 ? allocate(1 << 20) : allocate_on_gpu(), 1 << 20, MPI_BYTE, 0, WORLD);
}

static void touches_gpu(void)
{
    if (is_the_culprit())
        *(volatile char *)allocate_on_gpu() = 1;
}

/* Exchanges until the test does something to the job. */
static void endless(void)
{
    for (int round = 0;; round++) {
        int value = rank;

        MPI_Sendrecv_replace(&value, 1, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
        usleep(1000);
        if (round == 500) {
            printf("running %d\n", getpid());
            fflush(stdout);
        }
    }
}

static struct inbox *find_own_inbox(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[512];
    void *start = NULL;

    while (!start && fgets(line, sizeof line, maps))
        if (strstr(line, "lama-inbox"))
            sscanf(line, "%p", &start);
    fclose(maps);
    CHECK(start != NULL);
    return start;
}

/* Plays a rank 0 that has gone wrong: the last rank finds the packet FORGERY in its inbox. */
static void forged(void)
{
    const struct header from_0 = {.destination = rank};
    struct range_packet packets[] = {
        {.header = from_0},                                        /* of no kind */
        {.header = {PACKET_CREDIT, rank + 1, 0}},                  /* for another rank */
        {.header = {PACKET_CREDIT, rank, 99}},                     /* from no rank */
        {.header = {PACKET_CREDIT, rank, 0}, .length = 1},         /* more than it was given */
        {.header = {PACKET_FIN, rank, 0}, .send = 1U << 30},       /* for no request */
        {.header = {PACKET_ACCESS, rank, 0}},                      /* to no window */
        {.header = {PACKET_ANSWER, rank, 0}},                      /* to no access */
        {.header = {PACKET_FRAGMENT, rank, 0}, .length = 1U << 20} /* longer than the packet */
    };
    const char *chosen = getenv("FORGERY");

    if (!is_the_culprit() || !chosen)
        return;

    struct inbox *inbox = find_own_inbox();
    inbox->cells[0].length = sizeof *packets;
    memcpy(inbox->cells[0].bytes, &packets[strtoul(chosen, NULL, 10)], sizeof *packets);
    inbox->cells[0].turn = 1;
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(killed),         CASE(exits),
        CASE(aborts),         CASE(errs),
        CASE(endless),        CASE(forged),
        CASE(sends_from_gpu), CASE(receives_on_gpu),
        CASE(touches_gpu),    CASE(killed_after_writing),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
