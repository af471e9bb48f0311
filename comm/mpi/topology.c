#include "comm/mpi/topology.h"

#include "comm/mpi/objects.h"

int *topology_list(const struct topology *topology, enum topology_list list)
{
    const int *start = topology->integers;

    for (enum topology_list before = 0; before < list; before++)
        start += topology->lengths[before];
    return (int *)start;
}

struct topology *topology_create(struct rank *rank, int kind,
                                 const int lengths[TOPOLOGY_LIST_COUNT],
                                 const int *const contents[TOPOLOGY_LIST_COUNT])
{
    size_t total = 0;

    for (enum topology_list list = 0; list < TOPOLOGY_LIST_COUNT; list++)
        total += (size_t)lengths[list];

    struct topology *topology =
        process_allocate(rank->process, sizeof *topology + total * sizeof(int));
    topology->kind = kind;
    topology->is_weighted = false;
    memcpy(topology->lengths, lengths, sizeof topology->lengths);
    for (enum topology_list list = 0; list < TOPOLOGY_LIST_COUNT; list++)
        if (contents[list] && lengths[list] > 0)
            memcpy(topology_list(topology, list), contents[list],
                   (size_t)lengths[list] * sizeof(int));
    return topology;
}

struct topology *topology_copy(struct rank *rank, const struct topology *topology)
{
    size_t size =
        (size_t)((char *)topology_list(topology, TOPOLOGY_LIST_COUNT) - (const char *)topology);

    return memcpy(process_allocate(rank->process, size), topology, size);
}

bool topology_read(struct call *call, enum topology_list list, int room, int *integers)
{
    const struct topology *topology = call->communicator->topology;
    int count = room < topology->lengths[list] ? room : topology->lengths[list];

    if (!call_check_array(call, integers, count))
        return false;
    for (int i = 0; i < count; i++)
        integers[i] = topology_list(topology, list)[i];
    return true;
}

bool call_find_topology(struct call *call, MPI_Comm handle, int kind)
{
    return call_find_communicator(call, handle) &&
           call_check(call,
                      call->communicator->topology &&
                          (kind == MPI_UNDEFINED || call->communicator->topology->kind == kind),
                      MPI_ERR_TOPOLOGY, "the communicator has none of this kind");
}

bool topology_check_ends(struct call *call, const int *members, int count, int size)
{
    bool are_valid = call_check_array(call, members, count);

    for (int i = 0; are_valid && i < count; i++)
        are_valid = call_check(call, members[i] >= 0 && members[i] < size, MPI_ERR_RANK,
                               "an edge leads outside the graph");
    return are_valid;
}

int topology_map(const struct call *call, int size)
{
    return call->communicator->group->own < size ? call->communicator->group->own : MPI_UNDEFINED;
}
