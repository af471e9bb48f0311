#include "comm/mpi/collective_neighbours.h"

#include "comm/mpi/topology.h"

#include <stdlib.h>

struct schedule *start_between_neighbours(struct call *call, struct side sent, struct side received)
{
    const struct topology *topology = call->communicator->topology;
    const struct neighbours neighbours = {
        .sources = topology_list(topology, TOPOLOGY_SOURCES),
        .source_count = topology->lengths[TOPOLOGY_SOURCES],
        .destinations = topology_list(topology, TOPOLOGY_DESTINATIONS),
        .destination_count = topology->lengths[TOPOLOGY_DESTINATIONS],
        .is_grid = topology->kind == MPI_CART,
    };
    struct schedule *schedule = NULL;
    struct blocks outgoing = {0};
    struct blocks incoming = {0};

    if (call_find_blocks(call, &sent, neighbours.destination_count, &outgoing) &&
        call_find_blocks(call, &received, neighbours.source_count, &incoming)) {
        schedule = call_schedule(call);
        collective_neighbours(schedule, &neighbours, &outgoing, &incoming);
        for (int i = 0; call->rank->recording.is_on && i < neighbours.destination_count; i++)
            call_count_block(call, schedule, neighbours.destinations[i],
                             blocks_at(&outgoing, i).size);
    }
    free(outgoing.each);
    free(incoming.each);
    return schedule;
}
