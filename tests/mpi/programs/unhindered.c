/* Calls that must return whatever another rank does. Rank 0 receives, and all others send. */
#include "flags.h"

#include <ampi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SMALL = 1024,
    MOST_SHORT = 131072
};

static unsigned char bytes[MOST_SHORT];

static int read_setting(const char *name, int usual)
{
    const char *text = getenv(name);

    return text ? (int)strtol(text, NULL, 10) : usual;
}

static int credits(void)
{
    return read_setting("LAMA_MPI_CREDITS", 1 << 20);
}

static void send_number(int length, int tag, int number)
{
    fill(bytes, (size_t)length, (unsigned)(number + rank));
    MPI_Send(bytes, length, MPI_BYTE, 0, tag, WORLD);
}

static void receive_number(int source, int length, int tag, int number)
{
    MPI_Status status;

    MPI_Recv(bytes, sizeof bytes, MPI_BYTE, source, tag, WORLD, &status);
    CHECK(count_of(&status, MPI_BYTE) == length);
    CHECK(holds(bytes, (size_t)length, (unsigned)(number + source)));
}

/* Each pair is received second first, so a send that waits for its receive is a deadlock. */
static void pass_pairs(int length, int total, int pause)
{
    for (int pair = 0; pair <= total / length / 2; pair++) {
        for (int tag = 1; rank > 0 && tag <= 2; tag++)
            send_number(length, tag, pair + tag);
        for (int source = 1; rank == 0 && source < size; source++)
            for (int tag = 2; tag >= 1; tag--)
                receive_number(source, length, tag, pair + tag);
        if (rank > 0 && pause > 0)
            usleep((unsigned)pause);
    }
}

static void slow_pairs(void)
{
    pass_pairs(SMALL, credits() * 5 / 4, 100);
}

static void fast_pairs(void)
{
    for (int length = 25; length <= read_setting("LONGEST", 8192); length = length * 9 / 2)
        pass_pairs(length, credits() * (length < SMALL ? 1 : 3), 0);
    pass_pairs(read_setting("LONGEST", 8192), credits() * 3, 0);
}

static void pass_batch(int length, int count, int tag, bool sends, bool receives)
{
    for (int i = 0; sends && rank > 0 && i < count; i++)
        send_number(length, tag, i);
    for (int source = 1; receives && rank == 0 && source < size; source++)
        for (int i = 0; i < count; i++)
            receive_number(source, length, tag, i);
}

static void pairs_past_a_backlog(void)
{
    int count = credits() / SMALL - 2;

    pass_batch(SMALL, count, 0, true, false);
    pass_pairs(SMALL, credits(), 0);
    pass_batch(SMALL, count, 0, false, true);
}

/* Starts sends of twice the credits, which `between` receives. */
static void flood_and_receive(void (*between)(void))
{
    int count = 2 * credits() / SMALL;
    unsigned char *all = allocate((size_t)count * SMALL);
    MPI_Request *requests = (MPI_Request *)(void *)allocate((size_t)count * sizeof *requests);

    for (int i = 0; rank > 0 && i < count; i++) {
        fill(all + i * SMALL, SMALL, (unsigned)(i + rank));
        MPI_Isend(all + i * SMALL, SMALL, MPI_BYTE, 0, 0, WORLD, &requests[i]);
    }
    between();
    MPI_Waitall(rank > 0 ? count : 0, requests, MPI_STATUSES_IGNORE);
    free(all);
    free(requests);
}

/* The pair rightly waits at first, and must go on when the receiver has made room. */
static void send_a_pair_behind(void)
{
    for (int source = 1; rank == 0 && source < size; source++)
        MPI_Probe(source, 1, WORLD, MPI_STATUS_IGNORE);
    pass_batch(SMALL, 2 * credits() / SMALL, 0, false, true);
    pass_pairs(SMALL, 0, 0);
}

static void room_that_comes_later(void)
{
    flood_and_receive(send_a_pair_behind);
}

static void move_before_receiving(void)
{
    if (rank == 0)
        usleep(200000);
    MPI_Barrier(WORLD);
    AMPI_Migrate(AMPI_INFO_LB_SYNC);
    pass_batch(SMALL, 2 * credits() / SMALL, 0, false, true);
}

static void ranks_move_with_sends_beyond_the_credits(void)
{
    flood_and_receive(move_before_receiving);
    pass_pairs(SMALL, credits(), 0);
}

/* With `stays_away`, the senders then compute until all has been received. */
static void send_to_one_that_computes(int length, int count, bool stays_away)
{
    flag_number++;
    pass_batch(length, count, 0, true, false);
    if (rank > 0)
        raise_flag();
    for (int source = 1; rank == 0 && source < size; source++)
        compute_until_flag_of(source);
    pass_batch(length, count, 0, false, true);
    if (rank == 0)
        raise_flag();
    else if (stays_away)
        compute_until_flag_of(0);
}

/* Before the ranks have any connection, when it is the first case. */
static void both_compute(void)
{
    int longest = read_setting("LONGEST", 8192);

    send_to_one_that_computes(longest, credits() * 3 / 4 / longest, true);
    MPI_Barrier(WORLD);
    send_to_one_that_computes(SMALL, credits() * 3 / 4 / SMALL, true);
    MPI_Barrier(WORLD);
    send_to_one_that_computes(0, 5000, true);
}

/* What has been received before leaves any amount of credit with the receiver. */
static void the_receiver_computes(void)
{
    const int lengths[] = {read_setting("LONGEST", 8192), 100, SMALL, 4000};

    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        pass_batch(SMALL, credits() / SMALL / 5, 0, true, true);
        MPI_Barrier(WORLD);
        send_to_one_that_computes(lengths[i], credits() / lengths[i], false);
        MPI_Barrier(WORLD);
    }
}

/* Rank 1 starts two sends and cancels both, and then sends a message of 1 byte that says which
 * are to arrive all the same. Where ranks share memory, none is. */
static void cancel_two(int length, bool is_posted)
{
    unsigned char *sent = allocate(2 * (size_t)length);
    MPI_Request requests[2];
    unsigned char survivors = 0;

    if (rank == 0 && is_posted)
        MPI_Irecv(sent, length, MPI_BYTE, 1, 0, WORLD, &requests[0]);
    flag_number++;
    if (rank == 0) {
        raise_flag();
        compute_until_flag_of(1);
        if (is_posted)
            MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        MPI_Recv(&survivors, 1, MPI_BYTE, 1, 1, WORLD, MPI_STATUS_IGNORE);
        for (int i = 0; i < 3; i++) {
            if (i < 2 && !(survivors >> i & 1))
                continue;
            if (!is_posted)
                MPI_Recv(sent, length, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
            CHECK(holds(sent, (size_t)length, (unsigned)i));
            is_posted = false;
        }
    } else if (rank == 1) {
        compute_until_flag_of(0);
        for (int i = 0; i < 2; i++) {
            fill(sent + i * length, (size_t)length, (unsigned)i);
            MPI_Issend(sent + i * length, length, MPI_BYTE, 0, 0, WORLD, &requests[i]);
        }
        for (int i = 0; i < 2; i++)
            survivors |= (unsigned char)(!cancel(&requests[i]) << i);
        CHECK(!survivors || !getenv("MUST_CANCEL"));
        fill(sent, 2 * (size_t)length, 2);
        raise_flag();
        MPI_Send(&survivors, 1, MPI_BYTE, 0, 1, WORLD);
        MPI_Send(sent, length, MPI_BYTE, 0, 0, WORLD);
    }
    MPI_Barrier(WORLD);
    free(sent);
}

static void cancel_while_the_receiver_computes(void)
{
    cancel_two(1 << 20, false);
    cancel_two(1 << 20, true);
    cancel_two(100, false);
    cancel_two(100, true);
}

/* Whoever wins, each message is either cancelled or received. */
static void cancel_against_receives(void)
{
    for (int round = 0; rank < 2 && round < 400; round++) {
        int length = round % 2 ? 8 : MOST_SHORT;
        MPI_Request request;
        int is_cancelled;

        if (rank == 1) {
            fill(bytes, (size_t)length, (unsigned)round);
            MPI_Issend(bytes, length, MPI_BYTE, 0, round, WORLD, &request);
            usleep((unsigned)round % 7 * 20);
            is_cancelled = cancel(&request);
            fill(bytes, (size_t)length, 0);
            MPI_Send(&is_cancelled, 1, MPI_INT, 0, 1000, WORLD);
        } else {
            usleep((unsigned)round % 5 * 40);
            MPI_Irecv(bytes, length, MPI_BYTE, 1, round, WORLD, &request);
            MPI_Recv(&is_cancelled, 1, MPI_INT, 1, 1000, WORLD, MPI_STATUS_IGNORE);
            if (is_cancelled)
                CHECK(cancel(&request));
            else
                MPI_Wait(&request, MPI_STATUS_IGNORE);
            CHECK(is_cancelled || holds(bytes, (size_t)length, (unsigned)round));
        }
    }
}

static void cancel_unheard(MPI_Request *request, int *is_cancelled)
{
    flag_number++;
    if (rank == 0) {
        raise_flag();
        compute_until_flag_of(1);
    } else if (rank == 1) {
        compute_until_flag_of(0);
        *is_cancelled = cancel(request);
        CHECK(*is_cancelled || !getenv("MUST_CANCEL"));
        raise_flag();
    }
}

/* If the cancel comes too late, the long message takes no room from short ones. */
static void short_sends_after_a_cancel(void)
{
    int length = 2 * credits();
    unsigned char *sent = allocate((size_t)length);
    MPI_Request request;
    int is_cancelled = 0;

    if (rank == 1)
        MPI_Issend(sent, length, MPI_BYTE, 0, 0, WORLD, &request);
    cancel_unheard(&request, &is_cancelled);
    for (int turn = 0; turn < 3; turn++)
        MPI_Bcast(&is_cancelled, 1, MPI_INT, 1, WORLD);
    MPI_Barrier(WORLD);
    pass_pairs(4, 8, 0);
    if (rank == 0 && !is_cancelled)
        MPI_Recv(sent, length, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    free(sent);
}

/* The receiver has seen the first message before it is cancelled, and many others have passed an
 * older one that is still pending. */
static void probe_after_a_cancel(void)
{
    MPI_Request older;
    MPI_Request request;
    MPI_Status status;
    int is_cancelled = 0;

    if (rank == 1)
        MPI_Issend(NULL, 0, MPI_BYTE, 0, 9, WORLD, &older);
    for (int turn = 0; turn < 1023; turn++)
        if (rank < 2)
            rank ? MPI_Ssend(NULL, 0, MPI_BYTE, 0, 8, WORLD)
                 : MPI_Recv(NULL, 0, MPI_BYTE, 1, 8, WORLD, &status);
    if (rank == 1)
        MPI_Issend(bytes, 100, MPI_BYTE, 0, 0, WORLD, &request);
    else if (rank == 0)
        MPI_Probe(1, 0, WORLD, &status);
    cancel_unheard(&request, &is_cancelled);
    if (rank == 1) {
        MPI_Send(bytes, 200, MPI_BYTE, 0, is_cancelled ? 0 : 1, WORLD);
        MPI_Wait(&older, MPI_STATUS_IGNORE);
    }
    for (int length = 0; rank == 0 && length != 200;) {
        MPI_Probe(1, length ? 1 : 0, WORLD, &status);
        length = count_of(&status, MPI_BYTE);
        MPI_Recv(bytes, sizeof bytes, MPI_BYTE, 1, status.MPI_TAG, WORLD, &status);
        CHECK(count_of(&status, MPI_BYTE) == length);
    }
    if (rank == 0)
        MPI_Recv(NULL, 0, MPI_BYTE, 1, 9, WORLD, &status);
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(both_compute),
        CASE(the_receiver_computes),
        CASE(slow_pairs),
        CASE(fast_pairs),
        CASE(pairs_past_a_backlog),
        CASE(room_that_comes_later),
        CASE(cancel_while_the_receiver_computes),
        CASE(cancel_against_receives),
        CASE(short_sends_after_a_cancel),
        CASE(probe_after_a_cancel),
        CASE(ranks_move_with_sends_beyond_the_credits),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
