/* What a window says of itself; accesses with requests; flushes; memory that is detached. */
#include "harness.h"

#include <string.h>

static void a_window_has_a_name_a_group_and_hints(void)
{
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Group groups[2];
    MPI_Info info;
    MPI_Win window;
    int number;
    int is_set;

    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_get_name(window, name, &number);
    CHECK(number == 0 && !*name);
    MPI_Win_set_name(window, "halo");
    MPI_Win_get_name(window, name, &number);
    CHECK(number == 4 && strcmp(name, "halo") == 0);
    MPI_Win_get_group(window, &groups[0]);
    MPI_Comm_group(WORLD, &groups[1]);
    MPI_Group_compare(groups[0], groups[1], &number);
    CHECK(number == MPI_IDENT);
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_such_hint", "true");
    CHECK(MPI_Win_set_info(window, info) == MPI_SUCCESS);
    MPI_Info_free(&info);
    MPI_Win_get_info(window, &info);
    MPI_Info_get_valuelen(info, "no_such_hint", &number, &is_set);
    CHECK(!is_set);
    MPI_Info_free(&info);
    MPI_Win_free(&window);
}

static void accesses_with_requests_end_by_a_wait_and_a_flush(void)
{
    MPI_Request request;
    MPI_Win window;
    int *own;
    int given = 100 + rank;
    int found;

    MPI_Win_allocate(sizeof *own, sizeof *own, MPI_INFO_NULL, WORLD, &own, &window);
    MPI_Win_lock_all(0, window);
    MPI_Rput(&given, 1, MPI_INT, next, 0, 1, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_flush_all(window);
    given = 20;
    MPI_Raccumulate(&given, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_SUM, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    given = 2;
    MPI_Rget_accumulate(&given, 1, MPI_INT, &found, 1, MPI_INT, next, 0, 1, MPI_INT, MPI_PROD,
                        window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(found == 120 + rank);
    MPI_Win_flush_all(window);
    MPI_Get(&found, 1, MPI_INT, next, 0, 1, MPI_INT, window);
    MPI_Win_flush_local(next, window);
    CHECK(found == 2 * (120 + rank));
    MPI_Barrier(WORLD);
    MPI_Win_sync(window);
    CHECK(*own == 2 * (120 + previous));
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void memory_is_detached_once(void)
{
    MPI_Win window;

    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_set_errhandler(window, MPI_ERRORS_RETURN);
    MPI_Win_attach(window, &next, sizeof next);
    CHECK(MPI_Win_detach(window, &next) == MPI_SUCCESS);
    CHECK(MPI_Win_detach(window, &next) != MPI_SUCCESS);
    MPI_Win_free(&window);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(a_window_has_a_name_a_group_and_hints),
        CASE(accesses_with_requests_end_by_a_wait_and_a_flush),
        CASE(memory_is_detached_once),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
