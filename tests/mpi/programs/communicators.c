/* Groups, communicators, their topologies and what they carry. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static int rank_in(MPI_Comm comm)
{
    int own;

    MPI_Comm_rank(comm, &own);
    return own;
}

static int size_of(MPI_Comm comm)
{
    int count;

    MPI_Comm_size(comm, &count);
    return count;
}

static int compared(MPI_Group first, MPI_Group second)
{
    int result;

    MPI_Group_compare(first, second, &result);
    return result;
}

static void groups_are_ordered_sets(void)
{
    MPI_Group world, even, odd, both, backwards, none;
    int place;

    MPI_Comm_group(WORLD, &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{0, size - 1, 2}}, &even);
    MPI_Group_range_incl(world, 1, (int[][3]){{size - 1, 0, -1}}, &backwards);
    MPI_Group_difference(world, even, &odd);
    MPI_Group_union(odd, even, &both);
    MPI_Group_intersection(odd, even, &none);
    MPI_Group_translate_ranks(world, 1, &rank, both, &place);
    CHECK(place == (rank % 2 ? rank / 2 : size / 2 + rank / 2));
    MPI_Group_rank(even, &place);
    CHECK(place == (rank % 2 ? MPI_UNDEFINED : rank / 2));
    CHECK(none == MPI_GROUP_EMPTY && compared(world, odd) == MPI_UNEQUAL);
    CHECK(compared(world, backwards) == (size > 1 ? MPI_SIMILAR : MPI_IDENT));
}

static void each_communicator_keeps_its_messages_apart(void)
{
    MPI_Comm comms[4];
    MPI_Request requests[4];
    MPI_Group world;
    int tags[4] = {0, 1, 2, 3};

    MPI_Comm_group(WORLD, &world);
    MPI_Comm_idup(WORLD, &comms[0], &requests[0]);
    MPI_Comm_split(WORLD, 7, 0, &comms[1]);
    MPI_Comm_create(WORLD, world, &comms[2]);
    MPI_Comm_create_group(WORLD, world, 5, &comms[3]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    for (int i = 0; i < 4; i++)
        MPI_Isend(&tags[i], 1, MPI_INT, next, 0, comms[i], &requests[i]);
    for (int i = 4, got; i-- > 0;) {
        MPI_Recv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE);
        CHECK(got == i);
        MPI_Comm_free(&comms[i]);
    }
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static void a_split_orders_by_key_and_finds_the_nodes(void)
{
    char own[MPI_MAX_PROCESSOR_NAME] = "";
    char(*names)[MPI_MAX_PROCESSOR_NAME] = (void *)allocate(sizeof own * size);
    int neighbours = 0;
    MPI_Comm part;

    MPI_Comm_split(WORLD, rank % 3 ? rank % 3 : MPI_UNDEFINED, -rank, &part);
    CHECK(rank % 3 ? rank_in(part) == (size - 1 - rank) / 3 : part == MPI_COMM_NULL);
    MPI_Get_processor_name(own, &(int){0});
    MPI_Allgather(own, sizeof own, MPI_CHAR, names, sizeof own, MPI_CHAR, WORLD);
    for (int other = 0; other < size; other++)
        neighbours += strcmp(names[other], own) == 0;
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part);
    CHECK(size_of(part) == neighbours);
    free(names);
}

static void an_intercommunicator_joins_odd_and_even(void)
{
    int odd = rank % 2;
    int remote_size = (size + odd) / 2;
    int sum, value = rank == 0 ? 42 : 0;
    MPI_Comm half, inter, copy, merged;

    if (size < 2)
        return;
    MPI_Comm_split(WORLD, odd, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, !odd, 9, &inter);
    MPI_Comm_dup(inter, &copy);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, copy);
    CHECK(sum == remote_size * (remote_size - odd));
    MPI_Bcast(&value, 1, MPI_INT, odd ? 0 : rank == 0 ? MPI_ROOT : MPI_PROC_NULL, inter);
    CHECK(value == (odd || rank == 0 ? 42 : 0));

    int *remote = (int *)allocate(sizeof(int) * size);
    MPI_Allgather(&rank, 1, MPI_INT, remote, 1, MPI_INT, inter);
    for (int i = 0; i < remote_size; i++)
        CHECK(remote[i] == 2 * i + !odd);
    MPI_Intercomm_merge(inter, !odd, &merged);
    CHECK(rank_in(merged) == (odd ? rank / 2 : size / 2 + rank / 2));
    MPI_Barrier(merged);
    free(remote);
}

static char deleted[8];

static int note_deletion(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm;
    (void)state;
    strncat(deleted, value, sizeof deleted - 1 - strlen(deleted));
    return MPI_Comm_free_keyval(&key);
}

static void attributes_are_copied_and_deleted_newest_first(void)
{
    int copied, dropped, is_set, *bound;
    MPI_Comm first, second;
    char *value;

    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, note_deletion, &copied, NULL);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, note_deletion, &dropped, NULL);
    MPI_Comm_dup(WORLD, &first);
    MPI_Comm_set_attr(first, copied, "a");
    MPI_Comm_set_attr(first, dropped, "b");
    MPI_Comm_dup(first, &second);
    MPI_Comm_get_attr(second, dropped, &value, &is_set);
    CHECK(!is_set);
    MPI_Comm_free(&first);
    MPI_Comm_get_attr(second, copied, &value, &is_set);
    CHECK(is_set && *value == 'a');
    MPI_Comm_free(&second);
    CHECK(strcmp(deleted, "baa") == 0);
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &bound, &is_set);
    CHECK(is_set && *bound >= 32767);
}

static void infos_and_names_hold_text(void)
{
    char text[MPI_MAX_INFO_KEY + 1];
    MPI_Info info, copy;
    int number;

    MPI_Info_create(&info);
    MPI_Info_set(info, "first", "old");
    MPI_Info_set(info, "second", "%s");
    MPI_Info_set(info, "first", "newer");
    MPI_Info_dup(info, &copy);
    MPI_Info_free(&info);
    MPI_Info_get(copy, "first", 3, text, &number);
    CHECK(number && strcmp(text, "new") == 0);
    MPI_Info_get_nthkey(copy, 1, text);
    CHECK(strcmp(text, "second") == 0);
    MPI_Comm_get_name(WORLD, text, &number);
    CHECK(strcmp(text, "MPI_COMM_WORLD") == 0 && number == 14);
    MPI_Type_get_name(MPI_DOUBLE_INT, text, &number);
    CHECK(strcmp(text, "MPI_DOUBLE_INT") == 0);
}

static void dimensions_are_balanced(void)
{
    static const int known[][4] = {{16, 4, 2, 2},
                                   {17, 17, 1, 1},
                                   {360, 10, 6, 6},
                                   {5040, 21, 16, 15},
                                   {2147483647, 2147483647, 1, 1}};
    int given[3] = {0, 3, 0};

    for (size_t i = 0; i < COUNT_OF(known); i++) {
        int sizes_found[3] = {0};

        MPI_Dims_create(known[i][0], 3, sizes_found);
        CHECK(memcmp(sizes_found, &known[i][1], sizeof sizes_found) == 0);
    }
    MPI_Dims_create(36, 3, given);
    CHECK(given[0] == 4 && given[1] == 3 && given[2] == 3);
}

static void a_grid_knows_its_coordinates(void)
{
    int rows = size / 2, place[2], above, below;
    MPI_Comm grid, column;

    MPI_Cart_create(WORLD, 2, (int[]){rows, 2}, (int[]){false, true}, true, &grid);
    CHECK((grid == MPI_COMM_NULL) == (rank >= 2 * rows));
    if (grid == MPI_COMM_NULL)
        return;
    MPI_Cart_coords(grid, rank, 2, place);
    CHECK(place[0] == rank / 2 && place[1] == rank % 2);
    MPI_Cart_shift(grid, 0, 1, &above, &below);
    CHECK(above == (rank < 2 ? MPI_PROC_NULL : rank - 2) &&
          below == (rank / 2 == rows - 1 ? MPI_PROC_NULL : rank + 2));
    MPI_Cart_rank(grid, (int[]){place[0], place[1] - 3}, &above);
    CHECK(above == (rank ^ 1));
    MPI_Cart_sub(grid, (int[]){true, false}, &column);
    CHECK(size_of(column) == rows && rank_in(column) == rank / 2);
}

/* Each rank names the edge that leaves the next. */
static void a_graphs_edges_reach_both_their_ends(void)
{
    int source, destination, weights[2];
    MPI_Comm graph;

    MPI_Dist_graph_create(WORLD, 1, &next, (int[]){1}, (int[]){(next + 1) % size},
                          (int[]){100 + next}, MPI_INFO_NULL, false, &graph);
    MPI_Dist_graph_neighbors(graph, 1, &source, &weights[0], 1, &destination, &weights[1]);
    CHECK(source == previous && destination == next && weights[0] == 100 + previous &&
          weights[1] == 100 + rank);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, &source, 1, MPI_INT, graph);
    CHECK(source == previous);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(groups_are_ordered_sets),
        CASE(each_communicator_keeps_its_messages_apart),
        CASE(a_split_orders_by_key_and_finds_the_nodes),
        CASE(an_intercommunicator_joins_odd_and_even),
        CASE(attributes_are_copied_and_deleted_newest_first),
        CASE(infos_and_names_hold_text),
        CASE(dimensions_are_balanced),
        CASE(a_grid_knows_its_coordinates),
        CASE(a_graphs_edges_reach_both_their_ends),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
