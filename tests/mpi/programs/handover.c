/* Short messages to a receive that waits for them, which lama-vrun hands straight across if the two
 * ranks share a process. Ranks 0 and 1 take part. Each case begins with an exchange, after which
 * rank 1 is in its next receive while rank 0 runs. */
#include "harness.h"

#include <errno.h>

enum {
    GREETING = 99,
    ROUNDS = 50
};

static void greet(void)
{
    for (int sender = 0; sender < 2; sender++) {
        if (rank == sender)
            MPI_Send(&sender, 1, MPI_INT, 1 - rank, GREETING, WORLD);
        else if (rank == 1 - sender)
            MPI_Recv(&(int){0}, 1, MPI_INT, sender, GREETING, WORLD, MPI_STATUS_IGNORE);
    }
}

static void each_length_comes_with_its_status(void)
{
    unsigned char bytes[1100];
    MPI_Status status;

    for (int length = 0; length < (int)sizeof bytes; length++) {
        greet();
        fill(bytes, sizeof bytes, (unsigned)(length + rank));
        if (rank == 0)
            MPI_Send(bytes, length, MPI_BYTE, 1, length, WORLD);
        if (rank != 1)
            continue;

        unsigned char beyond = bytes[length];
        MPI_Recv(bytes, length + 1, MPI_BYTE, 0, MPI_ANY_TAG, WORLD, &status);
        CHECK(status.MPI_SOURCE == 0 && status.MPI_TAG == length);
        CHECK(count_of(&status, MPI_BYTE) == length);
        CHECK(holds(bytes, (size_t)length, (unsigned)length) && bytes[length] == beyond);
    }
}

static void none_overtakes_an_earlier_send(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        int values[2] = {rank == 0};

        greet();
        if (rank == 0) {
            (round % 2 ? MPI_Isend : MPI_Issend)(values, 1, MPI_INT, 1, 0, WORLD, &request);
            MPI_Send(&(int){2}, 1, MPI_INT, 1, 0, WORLD);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else if (rank == 1) {
            MPI_Recv(&values[0], 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
            MPI_Recv(&values[1], 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
            CHECK(values[0] == 1 && values[1] == 2);
        }
    }
}

static void an_earlier_receive_comes_first(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        int values[2] = {0};

        greet();
        for (int value = 1; rank == 0 && value <= 2; value++)
            MPI_Send(&value, 1, MPI_INT, 1, 0, WORLD);
        if (rank != 1)
            continue;
        MPI_Irecv(&values[0], 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
        MPI_Recv(&values[1], 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(values[0] == 1 && values[1] == 2);
    }
}

static void tag_and_communicator_must_match(void)
{
    MPI_Comm reversed;

    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    for (int round = 0; round < 2 * ROUNDS; round++) {
        MPI_Comm other = round % 2 ? WORLD : reversed;
        int partner = round % 2 ? 1 - rank : size - 2 + rank;
        int values[2] = {0};

        greet();
        if (rank == 0) {
            MPI_Send(&(int){1}, 1, MPI_INT, partner, round % 2, other);
            MPI_Send(&(int){2}, 1, MPI_INT, 1, 0, WORLD);
        } else if (rank == 1) {
            MPI_Recv(&values[1], 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
            MPI_Recv(&values[0], 1, MPI_INT, partner, round % 2, other, MPI_STATUS_IGNORE);
            CHECK(values[0] == 1 && values[1] == 2);
        }
    }
    MPI_Comm_free(&reversed);
}

static void one_that_is_too_long_is_an_error(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int round = 0; round < ROUNDS; round++) {
        int values[2] = {rank, rank};

        greet();
        if (rank == 0)
            MPI_Send(values, 2, MPI_INT, 1, 0, WORLD);
        if (rank == 1)
            REFUSED(MPI_Recv(values, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
        CHECK(values[1] == rank);
    }
}

static void each_rank_keeps_its_thread(void)
{
    static _Thread_local volatile int own;

    for (int round = 0; round < ROUNDS; round++) {
        errno = own = 1000 + rank;
        greet();
        CHECK(own == 1000 + rank && errno == own);
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(each_length_comes_with_its_status), CASE(none_overtakes_an_earlier_send),
        CASE(an_earlier_receive_comes_first),    CASE(tag_and_communicator_must_match),
        CASE(one_that_is_too_long_is_an_error),  CASE(each_rank_keeps_its_thread),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
