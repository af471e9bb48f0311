/* Connections of UCX that come and go, and short messages from changing peers. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int read_variable(const char *name, int usual)
{
    const char *text = getenv(name);

    return text ? (int)strtol(text, NULL, 10) : usual;
}

static void trade_with_all(unsigned round, int length)
{
    unsigned char *out = allocate((size_t)length), *in = allocate((size_t)length);

    for (int distance = 1; distance < size; distance++) {
        int source = (rank + size - distance) % size;

        fill(out, (size_t)length, round + (unsigned)rank);
        MPI_Sendrecv(out, length, MPI_BYTE, (rank + distance) % size, 0, in, length, MPI_BYTE,
                     source, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(in, (size_t)length, round + (unsigned)source));
    }
    free(out);
    free(in);
}

static void idle_in_mpi(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end; usleep(100))
        MPI_Iprobe(MPI_ANY_SOURCE, 1, WORLD, &(int){0}, MPI_STATUS_IGNORE);
}

/* Over TCP, each has a descriptor. */
static void idle_connections_close_and_open_again(void)
{
    idle_in_mpi(1); /* for the watch on the next rank */
    for (unsigned round = 0; round < 2; round++) {
        trade_with_all(round, 300000);
        idle_in_mpi(0.3);

        int connected = count_descriptors();
        for (int waits = 0; count_descriptors() > connected - (size - 3); waits++) {
            CHECK(waits < 200);
            idle_in_mpi(0.1);
        }
    }
    trade_with_all(2, 8);
}

/* The pauses are about as long as the timeout, so that messages meet each stage of closing. */
static void messages_cross_the_closing(void)
{
    for (int round = 0; round < read_variable("ROUNDS", 6); round++) {
        trade_with_all((unsigned)round, round % 2 ? 8 : 200000);
        if (rank == round % size && round % 3 == 0)
            usleep(1600000);
        else
            idle_in_mpi(1.1 + 0.2 * (round % 6));
    }
    trade_with_all(0, 8);
}

/* Each other rank in turn sends rank 0 a stream, in which some are too long for a ring. */
static void the_busiest_peer_changes(void)
{
    unsigned char bytes[400];
    int count = read_variable("MESSAGES", 3000);

    for (int turn = 0; turn < 2 * (size - 1); turn++) {
        int sender = 1 + turn % (size - 1);

        for (int i = 0; i < count; i++) {
            int length = i % 10 == 9 ? 400 : i % 150;

            if (rank == sender) {
                fill(bytes, (size_t)length, (unsigned)i);
                MPI_Send(bytes, length, MPI_BYTE, 0, 0, WORLD);
                if (i % 20 == 0)
                    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
            } else if (rank == 0) {
                MPI_Recv(bytes, sizeof bytes, MPI_BYTE, sender, 0, WORLD, MPI_STATUS_IGNORE);
                CHECK(holds(bytes, (size_t)length, (unsigned)i));
                if (i % 20 == 0)
                    MPI_Send(NULL, 0, MPI_BYTE, sender, 0, WORLD);
            }
        }
        MPI_Barrier(WORLD);
    }
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(idle_connections_close_and_open_again),
        CASE(messages_cross_the_closing),
        CASE(the_busiest_peer_changes),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
