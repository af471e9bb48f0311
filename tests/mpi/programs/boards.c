/* Blocking collectives in a node's shared memory, where they differ from those by messages. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Their sum depends on its order. */
static double operand(int member, int place)
{
    return (member % 3 ? 1e16 : -3e15) / (1 + member * 7 + place % 11) + member;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree */
static double add_as_a_tree(int first, int width, int place)
{
    if (width == 1)
        return operand(first, place);

    double left = add_as_a_tree(first, width / 2, place);
    return first + width / 2 < size ? left + add_as_a_tree(first + width / 2, width / 2, place)
                                    : left;
}

static void sums_follow_a_binary_tree(void)
{
    static const int counts[] = {1, 6, 7, 256, 257, 4000, 4097, 20000};

    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        double *own = (double *)(void *)allocate(2 * counts[i] * sizeof *own),
               *sum = own + counts[i];
        int root = (int)i * 5 % size;

        for (int place = 0; place < counts[i]; place++)
            own[place] = operand(rank, place);
        MPI_Allreduce(own, sum, counts[i], MPI_DOUBLE, MPI_SUM, WORLD);
        MPI_Reduce(rank == root ? MPI_IN_PLACE : own, own, counts[i], MPI_DOUBLE, MPI_SUM, root,
                   WORLD);
        for (int place = 0; place < counts[i]; place++)
            CHECK(sum[place] == add_as_a_tree(0, 1024, place) &&
                  (rank != root || own[place] == sum[place]));
        free(own);
    }
}

static void roots_run_ahead_of_a_slow_rank(void)
{
    unsigned char *bytes = allocate(100000);

    for (int round = 0; round < 600; round++) {
        int length = round % 50 == 49 ? 100000 : round * 37 % (round % 3 ? 60 : 9000);
        int root = round / 200 % size;
        long sum = 0;

        if (rank == size - 1 && round % 100 == 0)
            usleep(10000);
        if (rank == root)
            fill(bytes, (size_t)length, (unsigned)round);
        MPI_Bcast(bytes, length, MPI_BYTE, root, WORLD);
        CHECK(holds(bytes, (size_t)length, (unsigned)round));
        if (round >= 400) {
            MPI_Reduce(&(long){round + rank}, &sum, 1, MPI_LONG, MPI_SUM, size - 1, WORLD);
            CHECK(rank < size - 1 || sum == (long)size * round + size * (size - 1) / 2);
        }
    }
    free(bytes);
}

static int count_members(MPI_Comm communicator)
{
    int count = 1;

    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, communicator);
    return count;
}

static void communicators_come_and_go(void)
{
    MPI_Comm kept[3] = {MPI_COMM_NULL, MPI_COMM_NULL, MPI_COMM_NULL};

    for (int round = 0; round < 60; round++) {
        MPI_Comm *communicator = &kept[round % 3];
        int last = round;
        int members;

        if (*communicator != MPI_COMM_NULL)
            MPI_Comm_free(communicator);
        MPI_Comm_split(WORLD, rank % (1 + round % 4), round % 2 ? rank : -rank, communicator);
        MPI_Comm_size(*communicator, &members);
        for (int i = 0; i < 10; i++)
            CHECK(count_members(*communicator) == members);
        MPI_Bcast(&last, 1, MPI_INT, members - 1, *communicator);
        CHECK(last == round);
    }
    for (int i = 0; i < 3; i++)
        MPI_Comm_free(&kept[i]);
}

/* Rank 0 always comes last, and is in MPI for nothing else. */
static void other_messages_go_on_meanwhile(void)
{
    unsigned char *bytes = allocate(1 << 20);
    MPI_Request request = MPI_REQUEST_NULL;
    int is_done = false;

    if (rank == 0)
        MPI_Irecv(bytes, 1 << 20, MPI_BYTE, 1, 0, WORLD, &request);
    else if (rank == 1)
        MPI_Issend(bytes, 1 << 20, MPI_BYTE, 0, 0, WORLD, &request);
    for (int round = 0; !is_done; round++) {
        CHECK(round < 1000);
        is_done = true;
        if (rank == 0)
            usleep(500);
        else
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        MPI_Allreduce(MPI_IN_PLACE, &is_done, 1, MPI_INT, MPI_LAND, WORLD);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(bytes);
}

static void counts_that_disagree_are_an_error_and_harm_no_later_call(void)
{
    MPI_Comm communicator;
    char bytes[200] = "";

    MPI_Comm_dup(WORLD, &communicator);
    MPI_Comm_set_errhandler(communicator, MPI_ERRORS_RETURN);
    for (int i = 0; i < 10; i++)
        MPI_Barrier(communicator);
    REFUSED(MPI_Bcast(memset(bytes, rank + 1, sizeof bytes), rank == 0 ? 200 : 10, MPI_CHAR, 0,
                      communicator),
            rank == 0 ? MPI_SUCCESS : MPI_ERR_TRUNCATE);
    CHECK(bytes[9] == 1 && bytes[10] == (char)(rank + 1));
    CHECK(count_members(communicator) == size);
    MPI_Comm_free(&communicator);
}

static void those_that_wait_long_sleep(void)
{
    clock_t before = clock();

    MPI_Barrier(WORLD);
    if (rank == size - 1)
        usleep(400000);
    CHECK(count_members(WORLD) == size);
    CHECK(clock() - before < CLOCKS_PER_SEC / 10);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(sums_follow_a_binary_tree),
        CASE(roots_run_ahead_of_a_slow_rank),
        CASE(communicators_come_and_go),
        CASE(other_messages_go_on_meanwhile),
        CASE(counts_that_disagree_are_an_error_and_harm_no_later_call),
        CASE(those_that_wait_long_sleep),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
