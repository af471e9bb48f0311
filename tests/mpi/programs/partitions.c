/* Partitioned sends and receives. */
#include "harness.h"

#include <stdlib.h>

static void await(MPI_Request request, int partition)
{
    for (int has_arrived = false; !has_arrived;)
        MPI_Parrived(request, partition, &has_arrived);
}

static void free_both(MPI_Request *requests)
{
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* The sender has six partitions, and the receiver four. Its last is in before the first is ready.
 */
static void a_partition_arrives_without_the_others(void)
{
    for (size_t i = 1; i < COUNT_OF(sizes) - 2; i++) {
        size_t unit = (size_t)sizes[i];
        unsigned char *sent = allocate(12 * unit);
        unsigned char *received = allocate(12 * unit);
        MPI_Request requests[2];
        MPI_Status statuses[2];
        int has_arrived;

        MPI_Psend_init(sent, 6, 2 * (MPI_Count)unit, MPI_BYTE, next, 7, WORLD, MPI_INFO_NULL,
                       &requests[0]);
        MPI_Precv_init(received, 4, 3 * (MPI_Count)unit, MPI_BYTE, previous, 7, WORLD,
                       MPI_INFO_NULL, &requests[1]);
        for (unsigned round = 0; round < 2; round++) {
            MPI_Startall(2, requests);
            fill(sent + 9 * unit, 3 * unit, round + (unsigned)rank);
            MPI_Pready_list(2, (int[]){5, 4}, requests[0]);
            await(requests[1], 3);
            MPI_Parrived(requests[1], 2, &has_arrived);
            CHECK(!has_arrived && holds(received + 9 * unit, 3 * unit, round + (unsigned)previous));
            MPI_Barrier(WORLD);
            fill(sent, 8 * unit, round);
            MPI_Pready_range(1, 3, requests[0]);
            MPI_Pready(0, requests[0]);
            MPI_Waitall(2, requests, statuses);
            CHECK(holds(received, 8 * unit, round) &&
                  count_of(&statuses[1], MPI_BYTE) == 12 * sizes[i]);
            CHECK(statuses[1].MPI_SOURCE == previous && statuses[1].MPI_TAG == 7);
        }
        free_both(requests);
        free(sent);
        free(received);
    }
}

static void partitions_may_end_inside_the_receivers_elements(void)
{
    int sent[6] = {1, 2, 3, 4, 5, 6};
    int received[10] = {0};
    MPI_Request requests[2];
    MPI_Datatype spread;

    MPI_Type_vector(3, 1, 2, MPI_INT, &spread);
    MPI_Type_commit(&spread);
    MPI_Psend_init(sent, 3, 2, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(received, 2, 1, spread, previous, 0, WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Type_free(&spread);
    MPI_Startall(2, requests);
    MPI_Pready_range(0, 2, requests[0]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 10; i++)
        CHECK(received[i] == ((int[]){1, 0, 2, 0, 3, 4, 0, 5, 0, 6})[i]);
    free_both(requests);
}

/* The first pair is freed unused. No plain receive gets any of it. */
static void they_pair_in_the_order_in_which_they_were_made(void)
{
    int sent[3] = {10, 11, 12};
    int received[4] = {0};
    MPI_Request requests[3][2];
    MPI_Request plain;

    MPI_Irecv(&received[3], 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &plain);
    for (int i = 0; i < 3; i++) {
        MPI_Precv_init(&received[i], 1, 1, MPI_INT, previous, 0, WORLD, MPI_INFO_NULL,
                       &requests[i][1]);
        MPI_Psend_init(&sent[i], 1, 1, MPI_INT, next, 0, WORLD, MPI_INFO_NULL, &requests[i][0]);
        if (i == 0)
            free_both(requests[0]);
    }
    for (int i = 2; i > 0; i--) {
        MPI_Startall(2, requests[i]);
        MPI_Pready(0, requests[i][0]);
        MPI_Waitall(2, requests[i], MPI_STATUSES_IGNORE);
        free_both(requests[i]);
    }
    CHECK(received[0] == 0 && received[1] == 11 && received[2] == 12 && cancel(&plain));
}

static void nothing_and_nobody_complete(void)
{
    MPI_Request requests[2];
    int has_arrived;

    for (int form = 0; form < 3; form++) {
        int count = form == 0 ? 0 : 2;

        MPI_Psend_init(NULL, count, 0, MPI_INT, form == 2 ? MPI_PROC_NULL : next, 0, WORLD,
                       MPI_INFO_NULL, &requests[0]);
        MPI_Precv_init(NULL, 1, 0, MPI_INT, form == 2 ? MPI_PROC_NULL : previous, 0, WORLD,
                       MPI_INFO_NULL, &requests[1]);
        MPI_Startall(2, requests);
        MPI_Pready_list(count, (int[]){0, 1}, requests[0]);
        await(requests[1], 0);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        free_both(requests);
    }
    MPI_Parrived(MPI_REQUEST_NULL, 0, &has_arrived);
    CHECK(has_arrived);
}

static void mistakes_are_errors(void)
{
    int values[4] = {0};
    MPI_Request requests[2];
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Precv_init(values, 1, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_INFO_NULL,
                                  requests)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Precv_init(values, 1, 1, MPI_INT, 0, MPI_ANY_TAG, comm, MPI_INFO_NULL,
                                  requests)) == MPI_ERR_TAG);
    MPI_Psend_init(values, 2, 1, MPI_INT, next, 0, comm, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(values + 2, 1, 1, MPI_INT, previous, 0, comm, MPI_INFO_NULL, &requests[1]);
    CHECK(class_of(MPI_Pready(0, requests[0])) == MPI_ERR_REQUEST);
    MPI_Startall(2, requests);
    CHECK(class_of(MPI_Pready(0, requests[1])) == MPI_ERR_REQUEST);
    CHECK(class_of(MPI_Pready(2, requests[0])) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Request_free(&requests[0])) == MPI_ERR_REQUEST &&
          class_of(MPI_Cancel(&requests[0])) == MPI_ERR_REQUEST);
    CHECK(class_of(MPI_Pready_list(3, (int[]){0, 1, 0}, requests[0])) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Wait(&requests[1], MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    free_both(requests);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(a_partition_arrives_without_the_others),
        CASE(partitions_may_end_inside_the_receivers_elements),
        CASE(they_pair_in_the_order_in_which_they_were_made),
        CASE(nothing_and_nobody_complete),
        CASE(mistakes_are_errors),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
