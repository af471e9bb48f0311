/* A communicator's topology: one block of memory, whose integers are, by its kind,
 *
 *   all          sources, destinations: this rank's neighbours
 *   cartesian    then each dimension's size, and whether it is periodic
 *   graph        then the whole graph's index, and its edges
 *   distributed  then the sources' weights, and the destinations'
 *
 * Ranks are never reordered: where they run is the placement's business. */
#ifndef COMM_MPI_TOPOLOGY_H
#define COMM_MPI_TOPOLOGY_H

#include "comm/mpi/entry.h"

enum topology_list {
    TOPOLOGY_SOURCES,
    TOPOLOGY_DESTINATIONS,
    TOPOLOGY_SIZES,
    TOPOLOGY_PERIODS,
    TOPOLOGY_LIST_COUNT,

    TOPOLOGY_INDEX = TOPOLOGY_SIZES,
    TOPOLOGY_EDGES = TOPOLOGY_PERIODS,
    TOPOLOGY_SOURCE_WEIGHTS = TOPOLOGY_SIZES,
    TOPOLOGY_DESTINATION_WEIGHTS = TOPOLOGY_PERIODS,
};

struct topology {
    int kind;
    bool is_weighted;
    int lengths[TOPOLOGY_LIST_COUNT];
    int integers[];
};

/* Each list is copied from `contents`, or left to be filled where that is NULL. */
struct topology *topology_create(struct rank *rank, int kind,
                                 const int lengths[TOPOLOGY_LIST_COUNT],
                                 const int *const contents[TOPOLOGY_LIST_COUNT]);
struct topology *topology_copy(struct rank *rank, const struct topology *topology);

int *topology_list(const struct topology *topology, enum topology_list list);

/* Gives the program as much of a list as it has room for. */
bool topology_read(struct call *call, enum topology_list list, int room, int *integers);

/* Checks that some edges end within a graph of that size. */
bool topology_check_ends(struct call *call, const int *members, int count, int size);

/* This rank's place in a new topology of that size, or MPI_UNDEFINED. */
int topology_map(const struct call *call, int size);

/* Finds the call's communicator, and checks its kind. MPI_UNDEFINED accepts any. */
bool call_find_topology(struct call *call, MPI_Comm handle, int kind);

#endif
