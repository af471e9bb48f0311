/* The collectives that move data, at sizes on both sides of each change of algorithm. Element i of
 * what rank a has for rank b is mark(a, b, i). */
#include "harness.h"

#include <stdlib.h>

static const int counts[] = {0, 1, 64, 65, 513, 40001, 66000};

/* Every other int. The two ends of a message need not have the same type. */
static MPI_Datatype spaced;

static int mark(int from, int to, int i)
{
    return (from * 251 + to) * 70001 + i + 1;
}

/* Blocks of ints, in which only every `step`-th is data. */
struct row {
    int *ints;
    int count;
    int step;
    MPI_Datatype type;
};

static struct row make_row(int blocks, int count, int step)
{
    return (struct row){(int *)allocate(sizeof(int) * blocks * count * step), count, step,
                        step == 1 ? MPI_INT : spaced};
}

static void write_block(struct row row, int block, int from, int to)
{
    for (int i = 0; i < row.count; i++)
        row.ints[(block * row.count + i) * row.step] = mark(from, to, i);
}

static void check_block(struct row row, int block, int from, int to)
{
    for (int i = 0; i < row.count; i++) {
        const int *place = &row.ints[(block * row.count + i) * row.step];

        CHECK(place[0] == mark(from, to, i) && (row.step == 1 || place[1] == 0));
    }
}

static void for_each_count(void (*run)(int count, int step, bool in_place))
{
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    for (int i = 0; i < (int)COUNT_OF(counts); i++)
        for (int form = 0; form < 2; form++)
            run(counts[i], 1 + (rank + i + form) % 2, form);
    MPI_Type_free(&spaced);
}

static void broadcast_once(int count, int step, bool waits)
{
    for (int root = 0; root < size; root += count < 1000 ? 1 : 3) {
        struct row row = make_row(1, count, step);
        MPI_Request request = MPI_REQUEST_NULL;

        if (rank == root)
            write_block(row, 0, root, 0);
        if (waits)
            MPI_Bcast(row.ints, count, row.type, root, WORLD);
        else
            MPI_Ibcast(row.ints, count, row.type, root, WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        check_block(row, 0, root, 0);
        free(row.ints);
    }
}

static void broadcast_from_any_root(void)
{
    for_each_count(broadcast_once);
}

static void gather_and_scatter_once(int count, int step, bool in_place)
{
    int root = (count + in_place) % size;
    bool stays = in_place && rank == root;
    struct row all = make_row(size, count, step);
    struct row own = make_row(1, count, 3 - step);
    struct row back = make_row(1, count, step);

    write_block(stays ? all : own, stays ? rank : 0, rank, root);
    MPI_Gather(stays ? MPI_IN_PLACE : own.ints, count, own.type, all.ints, count, all.type, root,
               WORLD);
    for (int from = 0; rank == root && from < size; from++)
        check_block(all, from, from, root);
    MPI_Scatter(all.ints, count, all.type, stays ? MPI_IN_PLACE : back.ints, count, back.type, root,
                WORLD);
    check_block(stays ? all : back, stays ? rank : 0, rank, root);
    free(all.ints);
    free(own.ints);
    free(back.ints);
}

static void gather_and_scatter(void)
{
    for_each_count(gather_and_scatter_once);
}

static void allgather_once(int count, int step, bool in_place)
{
    struct row all = make_row(size, count, step);
    struct row own = make_row(1, count, 3 - step);

    write_block(in_place ? all : own, in_place ? rank : 0, rank, 0);
    MPI_Allgather(in_place ? MPI_IN_PLACE : own.ints, count, own.type, all.ints, count, all.type,
                  WORLD);
    for (int from = 0; from < size; from++)
        check_block(all, from, from, 0);
    free(all.ints);
    free(own.ints);
}

static void allgather(void)
{
    for_each_count(allgather_once);
}

static void alltoall_once(int count, int step, bool in_place)
{
    struct row incoming = make_row(size, count, step);
    struct row outgoing = make_row(size, count, 3 - step);

    for (int to = 0; to < size; to++)
        write_block(in_place ? incoming : outgoing, to, rank, to);
    MPI_Alltoall(in_place ? MPI_IN_PLACE : outgoing.ints, count, outgoing.type, incoming.ints,
                 count, incoming.type, WORLD);
    for (int from = 0; from < size; from++)
        check_block(incoming, from, from, rank);
    free(incoming.ints);
    free(outgoing.ints);
}

static void alltoall(void)
{
    for_each_count(alltoall_once);
}

/* Rank r has r % 3 ints, and its block is the r-th from the end. */
static void blocks_may_vary_and_lie_anywhere(void)
{
    int *lengths = (int *)allocate(sizeof(int) * size);
    int *places = (int *)allocate(sizeof(int) * size);
    int *all = (int *)allocate(sizeof(int) * 2 * size);
    int *gathered = (int *)allocate(sizeof(int) * 2 * size);
    int own[2] = {mark(rank, 0, 0), mark(rank, 0, 1)};
    int back[2] = {0};

    for (int other = 0; other < size; other++) {
        lengths[other] = other % 3;
        places[other] = 2 * (size - 1 - other);
    }
    MPI_Allgatherv(own, rank % 3, MPI_INT, all, lengths, places, MPI_INT, WORLD);
    MPI_Gatherv(own, rank % 3, MPI_INT, gathered, lengths, places, MPI_INT, size - 1, WORLD);
    MPI_Scatterv(gathered, lengths, places, MPI_INT, back, rank % 3, MPI_INT, size - 1, WORLD);
    for (int i = 0; i < 2 * size; i++)
        CHECK(all[places[i / 2] + i % 2] == (i % 2 < lengths[i / 2] ? mark(i / 2, 0, i % 2) : 0));
    for (int i = 0; i < 2; i++)
        CHECK(back[i] == (i < rank % 3 ? own[i] : 0));

    for (int i = 0; i < 2 * size; i++) {
        lengths[i / 2] = (rank + i / 2) % 3;
        all[places[i / 2] + i % 2] = mark(rank, i / 2, i % 2);
    }
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, all, lengths, places, MPI_INT,
                  WORLD);
    for (int i = 0; i < 2 * size; i++)
        CHECK(all[places[i / 2] + i % 2] ==
              (i % 2 < lengths[i / 2] ? mark(i / 2, rank, i % 2) : mark(rank, i / 2, i % 2)));
    free(lengths);
    free(places);
    free(all);
    free(gathered);
}

static void many_may_be_under_way_and_outlive_their_handles(void)
{
    enum {
        MANY = 20
    };
    MPI_Request requests[MANY];
    int values[MANY][3] = {{0}};
    MPI_Datatype ends;
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    MPI_Type_vector(2, 1, 2, MPI_INT, &ends);
    MPI_Type_commit(&ends);
    for (int i = 0; i < MANY; i++) {
        values[i][0] = values[i][2] = rank == i % size ? i + 1 : 0;
        MPI_Ibcast(values[i], 1, ends, i % size, comm, &requests[i]);
    }
    MPI_Type_free(&ends);
    MPI_Comm_free(&comm);
    for (int i = MANY; i-- > 0;) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        CHECK(values[i][0] == i + 1 && values[i][1] == 0 && values[i][2] == i + 1);
    }
}

/* In a ring of one or two, both neighbours are the same rank. */
static void neighbours_get_what_was_sent_their_way(void)
{
    int sent[4] = {mark(rank, 0, 0), mark(rank, 0, 1), mark(rank, 0, 2), mark(rank, 0, 3)};
    int got[4] = {-1, -1, -1, -1};
    MPI_Comm grid;

    MPI_Cart_create(WORLD, 2, (int[]){size, 1}, (int[]){true, false}, false, &grid);
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, grid);
    CHECK(got[0] == mark(previous, 0, 1) && got[1] == mark(next, 0, 0) && got[2] == -1 &&
          got[3] == -1);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, got, 1, MPI_INT, grid);
    CHECK(got[0] == previous && got[1] == next);
    MPI_Comm_free(&grid);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(broadcast_from_any_root),
        CASE(gather_and_scatter),
        CASE(allgather),
        CASE(alltoall),
        CASE(blocks_may_vary_and_lie_anywhere),
        CASE(many_may_be_under_way_and_outlive_their_handles),
        CASE(neighbours_get_what_was_sent_their_way),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
