/* Windows of ranks that move, or are saved. Each case does that once. */
#include "migration.h"

enum {
    LONG = 100000
};

static void exchange(MPI_Win window, const int *own, int offset)
{
    int given = rank + offset;

    MPI_Win_fence(0, window);
    MPI_Put(&given, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(*own == previous + offset);
}

static void between_fences(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Win windows[3];
    int created = -1;
    int *allocated;
    int *base;
    int found;

    MPI_Win_create(NULL, 0, 1, MPI_INFO_NULL, MPI_COMM_SELF, &windows[0]);
    MPI_Win_create(&created, sizeof created, 1, MPI_INFO_NULL, WORLD, &windows[1]);
    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &allocated, &windows[2]);
    MPI_Win_free(&windows[0]);
    MPI_Win_set_name(windows[2], "named");
    exchange(windows[1], &created, 10);
    exchange(windows[2], allocated, 20);
    move_or_save();
    CHECK(*allocated == previous + 20);
    exchange(windows[1], &created, 30);
    exchange(windows[2], allocated, 40);
    MPI_Win_get_name(windows[2], name, &found);
    MPI_Win_get_attr(windows[2], MPI_WIN_BASE, &base, &found);
    CHECK(name[0] == 'n' && base == allocated);
    MPI_Win_free(&windows[1]);
    MPI_Win_free(&windows[2]);
}

static void with_a_long_put_under_way(void)
{
    unsigned char *own = allocate(LONG);
    unsigned char *given = allocate(LONG);
    MPI_Win window;

    MPI_Win_create(own, LONG, 1, MPI_INFO_NULL, WORLD, &window);
    fill(given, LONG, (unsigned)rank);
    MPI_Win_fence(0, window);
    MPI_Put(given, LONG, MPI_BYTE, next, 0, LONG, MPI_BYTE, window);
    move_or_save();
    MPI_Win_fence(0, window);
    CHECK(holds(own, LONG, (unsigned)previous));
    MPI_Get(given, LONG, MPI_BYTE, previous, 0, LONG, MPI_BYTE, window);
    MPI_Win_fence(0, window);
    CHECK(holds(given, LONG, (unsigned)((previous + size - 1) % size)));
    MPI_Win_free(&window);
    free(own);
    free(given);
}

/* Rank 1 counts before any other can, as it has held the lock all along. */
static void under_a_lock(void)
{
    MPI_Win window;
    int *counter;
    int before = -1;

    MPI_Win_allocate(sizeof(int), 1, MPI_INFO_NULL, WORLD, &counter, &window);
    *counter = 0;
    MPI_Barrier(WORLD);
    if (rank == 1)
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    move_or_save();
    if (rank == 1)
        usleep(50000);
    else
        MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Fetch_and_op(&(int){1}, &before, MPI_INT, 0, 0, MPI_SUM, window);
    MPI_Win_unlock(0, window);
    MPI_Barrier(WORLD);
    CHECK((before == 0) == (rank == 1) && *counter == (rank == 0 ? size : 0));
    MPI_Win_free(&window);
}

static void dynamic_between_post_and_wait(void)
{
    MPI_Group groups[3];
    MPI_Aint addresses[2];
    MPI_Win window;
    int own = -1;

    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_attach(window, &own, sizeof own);
    MPI_Get_address(&own, &addresses[0]);
    MPI_Sendrecv(&addresses[0], 1, MPI_AINT, previous, 0, &addresses[1], 1, MPI_AINT, next, 0,
                 WORLD, MPI_STATUS_IGNORE);
    MPI_Comm_group(WORLD, &groups[0]);
    MPI_Group_incl(groups[0], 1, &previous, &groups[1]);
    MPI_Group_incl(groups[0], 1, &next, &groups[2]);
    MPI_Win_post(groups[1], 0, window);
    MPI_Win_start(groups[2], 0, window);
    move_or_save();
    MPI_Put(&rank, 1, MPI_INT, next, addresses[1], 1, MPI_INT, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    CHECK(own == previous && MPI_Win_detach(window, &own) == MPI_SUCCESS);
    MPI_Win_free(&window);
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        MPI_Group_free(&groups[i]);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(between_fences),
        CASE(with_a_long_put_under_way),
        CASE(under_a_lock),
        CASE(dynamic_between_post_and_wait),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
