/* What groups, communicators, topologies, infos and statuses say of themselves. */
#include "harness.h"

#include <stdlib.h>
#include <string.h>

static int compare_with_world(MPI_Comm comm)
{
    int result;

    MPI_Comm_compare(WORLD, comm, &result);
    return result;
}

static int size_of_group(MPI_Group group)
{
    int count;

    MPI_Group_size(group, &count);
    MPI_Group_free(&group);
    return count;
}

static int kind_of_topology(MPI_Comm comm)
{
    int kind;

    MPI_Topo_test(comm, &kind);
    return kind;
}

static void members_can_be_left_out_of_a_group(void)
{
    MPI_Group world;
    MPI_Group group;
    int own;

    MPI_Comm_group(WORLD, &world);
    MPI_Group_excl(world, 1, (int[]){0}, &group);
    MPI_Group_rank(group, &own);
    CHECK(own == (rank == 0 ? MPI_UNDEFINED : rank - 1) && size_of_group(group) == size - 1);
    MPI_Group_range_excl(world, 1, (int[][3]){{0, size - 1, 2}}, &group);
    MPI_Group_rank(group, &own);
    CHECK(own == (rank % 2 ? rank / 2 : MPI_UNDEFINED) && size_of_group(group) == size / 2);
    MPI_Group_free(&world);
}

static void communicators_differ_by_degrees(void)
{
    MPI_Comm comm;
    MPI_Info info;

    CHECK(compare_with_world(WORLD) == MPI_IDENT);
    CHECK(compare_with_world(MPI_COMM_SELF) == (size > 1 ? MPI_UNEQUAL : MPI_CONGRUENT));
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    CHECK(compare_with_world(comm) == (size > 1 ? MPI_SIMILAR : MPI_CONGRUENT));
    MPI_Comm_free(&comm);
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_such_hint", "true");
    MPI_Comm_dup_with_info(WORLD, info, &comm);
    CHECK(compare_with_world(comm) == MPI_CONGRUENT);
    CHECK(MPI_Comm_set_info(comm, info) == MPI_SUCCESS);
    MPI_Info_free(&info);

    int length;
    int is_set;
    MPI_Comm_get_info(comm, &info);
    MPI_Info_get_valuelen(info, "no_such_hint", &length, &is_set);
    CHECK(!is_set);
    MPI_Info_free(&info);
    MPI_Comm_free(&comm);
    MPI_Comm_get_parent(&comm);
    CHECK(comm == MPI_COMM_NULL);
}

static void an_intercommunicator_knows_its_other_side(void)
{
    MPI_Comm side;
    MPI_Comm both;
    MPI_Group remote;
    int is_inter;

    MPI_Comm_test_inter(WORLD, &is_inter);
    CHECK(!is_inter);
    if (size == 1)
        return;
    MPI_Comm_split(WORLD, rank > 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 0, &both);
    MPI_Comm_test_inter(both, &is_inter);
    MPI_Comm_remote_group(both, &remote);
    CHECK(is_inter && size_of_group(remote) == (rank == 0 ? size - 1 : 1));
    MPI_Comm_free(&both);
    MPI_Comm_free(&side);
}

static void a_grid_tells_its_shape(void)
{
    int lengths[2] = {1, size};
    int periods[2] = {1, 0};
    int told[3][2];
    int number;
    MPI_Comm grid;

    MPI_Cart_create(WORLD, 2, lengths, periods, 0, &grid);
    CHECK(kind_of_topology(grid) == MPI_CART && kind_of_topology(WORLD) == MPI_UNDEFINED);
    MPI_Cartdim_get(grid, &number);
    MPI_Cart_get(grid, 2, told[0], told[1], told[2]);
    CHECK(number == 2 && memcmp(told, (int[]){1, size, 1, 0, 0, rank}, sizeof told) == 0);
    MPI_Cart_map(WORLD, 1, lengths, periods, &number);
    CHECK(number == (rank == 0 ? 0 : MPI_UNDEFINED));
    MPI_Comm_free(&grid);
}

/* Each node has an edge to the next, and then one to node 0. */
static void a_graph_tells_its_edges(void)
{
    int *lists = (int *)(void *)allocate(6 * (size_t)size * sizeof(int));
    int *ends = lists;
    int *edges = ends + size;
    int *told = edges + size + size;
    int numbers[2];
    MPI_Comm graph;

    for (int node = 0; node < size; node++) {
        ends[node] = 2 * (node + 1);
        edges[node + node] = (node + 1) % size;
    }
    MPI_Graph_create(WORLD, size, ends, edges, 0, &graph);
    MPI_Graphdims_get(graph, &numbers[0], &numbers[1]);
    CHECK(kind_of_topology(graph) == MPI_GRAPH && numbers[0] == size && numbers[1] == 2 * size);
    MPI_Graph_get(graph, size, 2 * size, told, told + size);
    CHECK(memcmp(told, lists, 3 * (size_t)size * sizeof(int)) == 0);
    MPI_Graph_neighbors_count(graph, previous, &numbers[0]);
    MPI_Graph_neighbors(graph, previous, 2, told);
    CHECK(numbers[0] == 2 && told[0] == rank && told[1] == 0);
    MPI_Graph_map(WORLD, 1, (int[]){0}, edges, &numbers[0]);
    CHECK(numbers[0] == (rank == 0 ? 0 : MPI_UNDEFINED));
    MPI_Comm_free(&graph);
    free(lists);
}

static void a_graph_is_made_from_each_ranks_neighbours(void)
{
    int told[3];
    MPI_Comm ring;

    MPI_Dist_graph_create_adjacent(WORLD, 1, &previous, MPI_UNWEIGHTED, 1, &next, MPI_UNWEIGHTED,
                                   MPI_INFO_NULL, 0, &ring);
    MPI_Dist_graph_neighbors_count(ring, &told[0], &told[1], &told[2]);
    CHECK(kind_of_topology(ring) == MPI_DIST_GRAPH && told[0] == 1 && told[1] == 1 && !told[2]);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, told, 1, MPI_INT, ring);
    CHECK(told[0] == previous);
    MPI_Comm_free(&ring);
}

static void an_info_counts_its_keys(void)
{
    MPI_Info info;
    int number;
    int is_set;

    MPI_Info_create(&info);
    MPI_Info_set(info, "first", "three");
    MPI_Info_set(info, "second", "");
    MPI_Info_get_valuelen(info, "first", &number, &is_set);
    CHECK(is_set && number == 5);
    MPI_Info_delete(info, "first");
    MPI_Info_get_valuelen(info, "first", &number, &is_set);
    MPI_Info_get_nkeys(info, &number);
    CHECK(!is_set && number == 1);
    MPI_Info_free(&info);
}

static void a_status_keeps_what_it_is_given(void)
{
    MPI_Status status = {.MPI_SOURCE = 3, .MPI_TAG = 4};
    MPI_Status copy;
    MPI_Fint fortran[MPI_F_STATUS_SIZE];
    MPI_Count count;
    int is_cancelled;

    MPI_Status_set_elements_x(&status, MPI_INT, 5000000000);
    MPI_Status_set_cancelled(&status, 1);
    MPI_Status_c2f(&status, fortran);
    CHECK(fortran[MPI_F_SOURCE] == 3 && fortran[MPI_F_TAG] == 4);
    MPI_Status_f2c(fortran, &copy);
    MPI_Get_elements_x(&copy, MPI_INT, &count);
    MPI_Test_cancelled(&copy, &is_cancelled);
    CHECK(count == 5000000000 && is_cancelled && count_of(&copy, MPI_INT) == MPI_UNDEFINED);
}

static void null_handles_have_names(void)
{
    char names[3][MPI_MAX_OBJECT_NAME];
    int length;

    MPI_Comm_get_name(MPI_COMM_NULL, names[0], &length);
    MPI_Type_get_name(MPI_DATATYPE_NULL, names[1], &length);
    MPI_Win_get_name(MPI_WIN_NULL, names[2], &length);
    CHECK(strcmp(names[0], "MPI_COMM_NULL") == 0 && strcmp(names[1], "MPI_DATATYPE_NULL") == 0);
    CHECK(strcmp(names[2], "MPI_WIN_NULL") == 0 && length == 12);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void do_nothing(void *in, void *in_and_out, int *count, MPI_Datatype *type)
{
    CHECK(in && in_and_out && count && type);
}

static void the_library_describes_itself(void)
{
    int numbers[2];
    MPI_Op operation;

    MPI_Get_version(&numbers[0], &numbers[1]);
    CHECK(numbers[0] == MPI_VERSION && numbers[1] == MPI_SUBVERSION);
    CHECK(MPI_Wtick() > 0 && MPI_Wtick() < 0.1 && MPI_Pcontrol(1, "anything") == MPI_SUCCESS);
    MPI_Op_create(do_nothing, 0, &operation);
    MPI_Op_commutative(operation, &numbers[0]);
    MPI_Op_commutative(MPI_SUM, &numbers[1]);
    CHECK(!numbers[0] && numbers[1]);
    MPI_Op_free(&operation);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(members_can_be_left_out_of_a_group),
        CASE(communicators_differ_by_degrees),
        CASE(an_intercommunicator_knows_its_other_side),
        CASE(a_grid_tells_its_shape),
        CASE(a_graph_tells_its_edges),
        CASE(a_graph_is_made_from_each_ranks_neighbours),
        CASE(an_info_counts_its_keys),
        CASE(a_status_keeps_what_it_is_given),
        CASE(null_handles_have_names),
        CASE(the_library_describes_itself),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
