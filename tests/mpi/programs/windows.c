/* One-sided communication. Each case runs on each kind of window. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGS = 40000,
    ROUNDS = 50
};

/* The window of the present case, over `comm`; and the displacement of each member's first long. */
static MPI_Win window;
static MPI_Comm comm;
static long *memory;
static MPI_Aint *starts;
static int own, members, left, right;

static void open_window(int flavour)
{
    MPI_Aint bytes = LONGS * sizeof(long);

    if (flavour == MPI_WIN_FLAVOR_SHARED)
        MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    else
        MPI_Comm_split(WORLD, 0, -rank, &comm);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &members);
    left = (own + members - 1) % members;
    right = (own + 1) % members;
    starts = (MPI_Aint *)allocate(sizeof *starts * members);
    if (flavour == MPI_WIN_FLAVOR_SHARED) {
        MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, comm, &memory, &window);
    } else if (flavour == MPI_WIN_FLAVOR_ALLOCATE) {
        MPI_Win_allocate(bytes, 1, MPI_INFO_NULL, comm, &memory, &window);
    } else if (flavour == MPI_WIN_FLAVOR_CREATE) {
        MPI_Win_create(memory = (long *)allocate(bytes), bytes, 1, MPI_INFO_NULL, comm, &window);
    } else {
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &window);
        MPI_Win_attach(window, memory = (long *)allocate(bytes), bytes);
        MPI_Get_address(memory, &starts[own]);
    }
    memset(memory, 0, bytes);
    MPI_Allgather(MPI_IN_PLACE, 0, MPI_AINT, starts, 1, MPI_AINT, comm);
}

static void on_each_flavour(void (*run)(void))
{
    for (int flavour = MPI_WIN_FLAVOR_CREATE; flavour <= MPI_WIN_FLAVOR_SHARED; flavour++) {
        open_window(flavour);
        run();
        MPI_Win_free(&window);
        MPI_Comm_free(&comm);
        if (flavour == MPI_WIN_FLAVOR_CREATE || flavour == MPI_WIN_FLAVOR_DYNAMIC)
            free(memory);
        free(starts);
    }
}

static MPI_Aint at(int member, int index)
{
    return starts[member] + index * (MPI_Aint)sizeof(long);
}

static void put_and_get(void)
{
    long *local = (long *)allocate(LONGS * sizeof(long));
    MPI_Datatype alternate;

    MPI_Type_vector(LONGS / 2, 1, 2, MPI_LONG, &alternate);
    MPI_Type_commit(&alternate);
    for (int i = 0; i < LONGS; i++)
        local[i] = own * LONGS + i;
    MPI_Win_fence(MPI_MODE_NOPRECEDE, window);
    MPI_Put(local, LONGS, MPI_LONG, right, at(right, 0), LONGS, MPI_LONG, window);
    MPI_Win_fence(0, window);
    MPI_Put(local, LONGS / 2, MPI_LONG, left, at(left, 1), 1, alternate, window);
    MPI_Win_fence(0, window);
    for (int i = 0; i < LONGS; i++)
        CHECK(memory[i] == (i % 2 ? right * LONGS + i / 2 : left * LONGS + i));
    MPI_Get(local, LONGS / 2, MPI_LONG, right, at(right, 0), 1, alternate, window);
    MPI_Get(local + LONGS / 2, 2, MPI_LONG, left, at(left, 3), 2, MPI_LONG, window);
    MPI_Type_free(&alternate);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    for (int i = 0; i < LONGS / 2; i++)
        CHECK(local[i] == own * LONGS + 2 * i);
    CHECK(local[LONGS / 2] == own * LONGS + 1);
    free(local);
}

static void puts_and_gets_of_any_layout_end_at_a_fence(void)
{
    on_each_flavour(put_and_get);
}

static void post_and_start(void)
{
    MPI_Group all, origin, target;

    MPI_Comm_group(comm, &all);
    MPI_Group_incl(all, 1, &left, &origin);
    MPI_Group_incl(all, 1, &right, &target);
    for (long round = 1; round <= ROUNDS; round++) {
        int is_over = false;

        CHECK(memory[0] == round - 1);
        MPI_Win_post(origin, 0, window);
        MPI_Win_start(target, 0, window);
        MPI_Put(&round, 1, MPI_LONG, right, at(right, 0), 1, MPI_LONG, window);
        MPI_Win_complete(window);
        while (round % 2 && !is_over)
            MPI_Win_test(window, &is_over);
        if (!is_over)
            MPI_Win_wait(window);
    }
}

static void an_access_waits_for_its_targets_post(void)
{
    on_each_flavour(post_and_start);
}

static long read_total(int index)
{
    long total;

    MPI_Barrier(comm);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Get(&total, 1, MPI_LONG, 0, at(0, index), 1, MPI_LONG, window);
    MPI_Win_unlock(0, window);
    return total;
}

static void count_under_a_lock(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request request;
        long value;

        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
        MPI_Rget(&value, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, window, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        value++;
        MPI_Put(&value, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, window);
        MPI_Win_unlock(0, window);
    }
    CHECK(read_total(0) == members * ROUNDS);
}

static void an_exclusive_lock_excludes(void)
{
    on_each_flavour(count_under_a_lock);
}

static void count_atomically(void)
{
    static long ones[LONGS - 2];
    long tickets = 0, ticket, seen = 0;

    for (size_t i = 0; i < COUNT_OF(ones); i++)
        ones[i] = 1;
    MPI_Win_lock_all(0, window);
    MPI_Accumulate(ones, LONGS - 2, MPI_LONG, 0, at(0, 2), LONGS - 2, MPI_LONG, MPI_SUM, window);
    for (int swaps = 0; swaps < ROUNDS;) {
        long expected = seen, wanted = seen + 1;

        MPI_Compare_and_swap(&wanted, &expected, &seen, MPI_LONG, 0, at(0, 1), window);
        MPI_Win_flush(0, window);
        if (seen != expected)
            continue;
        MPI_Fetch_and_op(ones, &ticket, MPI_LONG, 0, at(0, 0), MPI_SUM, window);
        MPI_Win_flush_local_all(window);
        tickets += ticket;
        swaps++;
    }
    MPI_Win_unlock_all(window);
    MPI_Allreduce(MPI_IN_PLACE, &tickets, 1, MPI_LONG, MPI_SUM, comm);
    CHECK(tickets == members * ROUNDS * (members * ROUNDS - 1) / 2);
    CHECK(read_total(1) == members * ROUNDS && read_total(LONGS - 1) == members);
}

static void accumulates_and_atomics_lose_nothing(void)
{
    on_each_flavour(count_atomically);
}

/* A pair is two runs of bytes, and twelve does not divide a packet. */
static void accumulate_pairs_in_order(void)
{
    enum {
        PAIRS = 5000
    };
    static struct {
        double value;
        int location;
    } first[PAIRS], second[PAIRS], old[PAIRS];
    MPI_Datatype empty;

    for (int i = 0; i < PAIRS; i++) {
        first[i].value = i;
        second[i].value = PAIRS - i - 0.5;
        second[i].location = 1;
    }
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window);
    MPI_Accumulate(NULL, 1, empty, right, 0, 1, empty, MPI_SUM, window);
    MPI_Accumulate(first, PAIRS, MPI_DOUBLE_INT, right, at(right, 0), PAIRS, MPI_DOUBLE_INT,
                   MPI_REPLACE, window);
    MPI_Accumulate(second, PAIRS, MPI_DOUBLE_INT, right, at(right, 0), PAIRS, MPI_DOUBLE_INT,
                   MPI_MAXLOC, window);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, old, PAIRS, MPI_DOUBLE_INT, right, at(right, 0),
                       PAIRS, MPI_DOUBLE_INT, MPI_NO_OP, window);
    MPI_Win_unlock(right, window);
    for (int i = 0; i < PAIRS; i++)
        CHECK(old[i].location == (i < PAIRS / 2) &&
              old[i].value == (old[i].location ? second : first)[i].value);
}

static void accumulates_keep_their_order(void)
{
    on_each_flavour(accumulate_pairs_in_order);
}

static void access_wrongly(void)
{
    long value = 0;

    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    CHECK(MPI_Put(&value, 1, MPI_LONG, right, at(right, 0), 1, MPI_LONG, window) ==
          MPI_ERR_RMA_SYNC);
    CHECK(MPI_Win_unlock(right, window) == MPI_ERR_RMA_SYNC);
    MPI_Win_lock(MPI_LOCK_SHARED, right, 0, window);
    CHECK(MPI_Accumulate(&value, 1, MPI_DOUBLE, right, at(right, 0), 1, MPI_DOUBLE, MPI_BOR,
                         window) == MPI_ERR_OP);
    CHECK(MPI_Accumulate(&value, 0, MPI_BYTE, right, at(right, 0), 0, MPI_BYTE, MPI_SUM, window) ==
          MPI_SUCCESS);
    CHECK(MPI_Accumulate(&value, 0, MPI_BYTE, right, at(right, 0), 0, MPI_BYTE, MPI_OP_NULL,
                         window) == MPI_ERR_OP);
    CHECK(MPI_Get(&value, 1, MPI_LONG, members, 0, 1, MPI_LONG, window) == MPI_ERR_RANK);

    int error = MPI_Put(&value, 1, MPI_LONG, right, at(right, LONGS) - 1, 1, MPI_LONG, window);
    CHECK(error + MPI_Win_unlock(right, window) == MPI_ERR_RMA_RANGE);
}

static void a_wrong_access_is_an_error(void)
{
    on_each_flavour(access_wrongly);
}

static void shared_parts_follow_each_other(void)
{
    MPI_Aint bytes;
    int *mine, *first, *base, unit;

    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &members);
    MPI_Win_allocate_shared(own ? sizeof(int) : 0, sizeof(int), MPI_INFO_NULL, comm, &mine,
                            &window);
    if (own > 0)
        *mine = own;
    MPI_Win_fence(0, window);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &base);
    CHECK(bytes == 0 && base == NULL);
    MPI_Win_shared_query(window, MPI_PROC_NULL, &bytes, &unit, &first);
    for (int member = 1; member < members; member++)
        CHECK(first[member - 1] == member);
    MPI_Win_free(&window);
}

static void a_window_serves_from_the_moment_that_any_member_has_it(void)
{
    const long one = 1;

    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    MPI_Comm_size(comm, &members);
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Win_allocate_shared(sizeof one, 1, MPI_INFO_NULL, comm, &memory, &window);
        MPI_Win_lock_all(MPI_MODE_NOCHECK, window);
        for (int member = 0; member < members; member++)
            MPI_Accumulate(&one, 1, MPI_LONG, member, 0, 1, MPI_LONG, MPI_REPLACE, window);
        MPI_Win_unlock_all(window);
        CHECK(*memory == 1);
        MPI_Win_free(&window);
    }
}

/* The first member polls its own memory, which the last can write only with a lock from it. */
static void poll_with_requests(void)
{
    long flag = own == members - 1;
    MPI_Request request;

    MPI_Win_lock(MPI_LOCK_SHARED, 0, own == 0 ? MPI_MODE_NOCHECK : 0, window);
    if (flag)
        MPI_Accumulate(&flag, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, MPI_REPLACE, window);
    while (own == 0 && !flag) {
        MPI_Rget(&flag, 1, MPI_LONG, 0, at(0, 0), 1, MPI_LONG, window, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Win_unlock(0, window);
    CHECK(read_total(0) == 1);
}

static void a_rank_that_polls_still_serves(void)
{
    on_each_flavour(poll_with_requests);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(puts_and_gets_of_any_layout_end_at_a_fence),
        CASE(an_access_waits_for_its_targets_post),
        CASE(an_exclusive_lock_excludes),
        CASE(accumulates_and_atomics_lose_nothing),
        CASE(accumulates_keep_their_order),
        CASE(a_wrong_access_is_an_error),
        CASE(shared_parts_follow_each_other),
        CASE(a_window_serves_from_the_moment_that_any_member_has_it),
        CASE(a_rank_that_polls_still_serves),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
