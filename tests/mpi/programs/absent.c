/* Receives and one-sided operations that must end while the other rank computes. */
#include "flags.h"

#include <string.h>

enum {
    MOST = 1 << 20,
    COUNTERS = 2100, /* more than one piece holds */
    RUNS = 20
};

static void let_compute(int computing, int other)
{
    if (rank == other)
        raise_flag();
    else if (rank == computing)
        compute_until_flag_of(other);
}

static void begin(void)
{
    flag_number++;
    MPI_Barrier(WORLD);
}

/* So many bytes, in runs with gaps. The last layout is nested, and runs backwards. */
static MPI_Datatype make_layout(int layout, int length)
{
    static const int runs[] = {0, 8, 2048, 64};
    int run = layout ? runs[layout] : length;
    MPI_Datatype type;
    MPI_Datatype inner;

    if (layout < 3) {
        MPI_Type_vector(length / run, run, 2 * run, MPI_BYTE, &type);
    } else {
        MPI_Type_indexed(2, (int[]){24, 40}, (int[]){50, 3}, MPI_BYTE, &inner);
        MPI_Type_create_hvector(length / run, 1, -128, inner, &type);
        MPI_Type_free(&inner);
    }
    MPI_Type_commit(&type);
    return type;
}

static void send_and_compute(int length, int sent_layout, int received_layout, bool begins)
{
    MPI_Datatype type = make_layout(rank == 0 ? sent_layout : received_layout, length);
    unsigned char *memory = allocate(4 * MOST + 128);
    unsigned char *packed = allocate(MOST);
    MPI_Request request = MPI_REQUEST_NULL;

    begin();
    if (rank == 0) {
        fill(packed, (size_t)length, (unsigned)flag_number);
        MPI_Unpack(packed, length, &(int){0}, memory + 2 * MOST, 1, type, WORLD);
        MPI_Isend(memory + 2 * MOST, 1, type, 1, 0, WORLD, &request);
        for (int polls = 0; begins && polls < flag_number * 20; polls++)
            MPI_Request_get_status(request, &(int){0}, MPI_STATUS_IGNORE);
    } else if (rank == 1) {
        MPI_Recv(memory + 2 * MOST, 1, type, 0, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Pack(memory + 2 * MOST, 1, type, packed, length, &(int){0}, WORLD);
        CHECK(holds(packed, (size_t)length, (unsigned)flag_number));
    }
    MPI_Type_free(&type);
    let_compute(0, 1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    free(memory);
    free(packed);
}

static void long_messages_of_any_layout(void)
{
    for (int length = 16384; length <= MOST; length *= 4)
        for (int layouts = 0; layouts < 16; layouts++)
            send_and_compute(length, layouts / 4, layouts % 4, false);
}

static void senders_that_leave_half_way(void)
{
    for (int round = 0; round < 48; round++)
        send_and_compute(MOST, round / 4 % 4, round % 4, true);
}

static void more_messages_than_the_link_holds(void)
{
    enum {
        COUNT = 200,
        LENGTH = 20000
    };
    unsigned char *bytes = allocate(COUNT * LENGTH);
    MPI_Request requests[COUNT];

    begin();
    for (int i = 0; i < COUNT && rank == 0; i++) {
        fill(bytes + i * LENGTH, LENGTH, (unsigned)i);
        MPI_Isend(bytes + i * LENGTH, LENGTH, MPI_BYTE, 1, 0, WORLD, &requests[i]);
    }
    for (int i = 0; i < COUNT && rank == 1; i++) {
        MPI_Recv(bytes, LENGTH, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(holds(bytes, LENGTH, (unsigned)i));
    }
    let_compute(0, 1);
    MPI_Waitall(rank == 0 ? COUNT : 0, requests, MPI_STATUSES_IGNORE);
    free(bytes);
}

/* All others add to each of rank 0's counters, and to a few a second time. */
static void count_at(MPI_Win window, MPI_Aint start, const long *own, int lock)
{
    static long ones[COUNTERS];
    MPI_Datatype alternate;
    long old;

    for (int i = 0; i < COUNTERS; i++)
        ones[i] = 1;
    MPI_Type_vector(RUNS, 1, 2, MPI_LONG, &alternate);
    MPI_Type_commit(&alternate);
    begin();
    for (int round = 0; rank > 0 && round < 20; round++) {
        MPI_Win_lock(lock, 0, 0, window);
        MPI_Accumulate(ones, COUNTERS, MPI_LONG, 0, start, COUNTERS, MPI_LONG, MPI_SUM, window);
        MPI_Accumulate(ones, RUNS, MPI_LONG, 0, start, 1, alternate, MPI_SUM, window);
        MPI_Fetch_and_op(ones, &old, MPI_LONG, 0, start, MPI_SUM, window);
        MPI_Compare_and_swap(ones, &(long){-1}, &old, MPI_LONG, 0, start, window);
        MPI_Win_unlock(0, window);
        CHECK(old >= 3 * (round + 1) && old <= 60 * (size - 1));
    }
    for (int other = 1; other < size; other++)
        let_compute(0, other);
    MPI_Barrier(WORLD);
    for (int i = 0; rank == 0 && i < COUNTERS; i++)
        CHECK(own[i] == (i == 0 ? 60 : i % 2 || i >= 2 * RUNS ? 20 : 40) * (size - 1));
    MPI_Type_free(&alternate);
    MPI_Win_free(&window);
}

static void locks_and_atomics_in_any_window(void)
{
    for (int lock = MPI_LOCK_EXCLUSIVE; lock <= MPI_LOCK_SHARED; lock++) {
        MPI_Aint bytes = COUNTERS * sizeof(long);
        long *own = (long *)(void *)allocate((size_t)bytes);
        MPI_Aint start = (MPI_Aint)own;
        MPI_Win window;

        MPI_Win_create(own, bytes, 1, MPI_INFO_NULL, WORLD, &window);
        count_at(window, 0, own, lock);

        MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
        MPI_Win_attach(window, memset(own, 0, (size_t)bytes), bytes);
        MPI_Bcast(&start, 1, MPI_AINT, 0, WORLD);
        count_at(window, start, own, lock);
        free(own);

        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, WORLD, &own, &window);
        count_at(window, 0, memset(own, 0, (size_t)bytes), lock);
    }
}

/* A read and a write that are not atomic lose counts, unless the lock excludes all others. */
static void an_exclusive_lock_excludes(void)
{
    long counter = 0;
    long seen;
    MPI_Win window;

    MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, WORLD, &window);
    begin();
    for (int round = 0; rank > 0 && round < 300; round++) {
        MPI_Win_lock(round % 3 ? MPI_LOCK_EXCLUSIVE : MPI_LOCK_SHARED, 0, 0, window);
        MPI_Get(&seen, 1, MPI_LONG, 0, 0, 1, MPI_LONG, window);
        MPI_Win_flush(0, window);
        CHECK(seen % 2 == 0);
        for (int step = 0; round % 3 && step < 2; step++) {
            seen++;
            MPI_Put(&seen, 1, MPI_LONG, 0, 0, 1, MPI_LONG, window);
            MPI_Win_flush(0, window);
        }
        MPI_Win_unlock(0, window);
    }
    for (int other = 1; other < size; other++)
        let_compute(0, other);
    MPI_Win_free(&window);
    CHECK(rank > 0 || counter == 400 * (size - 1));
}

static void the_shared_pointer_of_a_file(void)
{
    MPI_Offset position;
    MPI_File file;

    MPI_File_open(WORLD, name_flag(-1), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    begin();
    if (rank == 1)
        MPI_File_write_shared(file, "words", 5, MPI_CHAR, MPI_STATUS_IGNORE);
    let_compute(0, 1);
    MPI_Barrier(WORLD);
    MPI_File_get_position_shared(file, &position);
    CHECK(position == 5);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(long_messages_of_any_layout),       CASE(senders_that_leave_half_way),
        CASE(more_messages_than_the_link_holds), CASE(locks_and_atomics_in_any_window),
        CASE(an_exclusive_lock_excludes),        CASE(the_shared_pointer_of_a_file),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
