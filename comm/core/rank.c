#include "comm/core/rank.h"

#include <stdlib.h>

struct peer *rank_add_peer(struct rank *rank, int world_rank)
{
    struct peer *peer = process_allocate(rank->process, sizeof *peer);
    const struct foreigner *foreigner = process_foreigner(rank->process, (unsigned)world_rank);

    *peer = (struct peer){
        .rank = rank,
        .world_rank = world_rank,
        .own_number = foreigner ? foreigner->own_number : rank->world_rank,
        .home_rank = foreigner ? foreigner->identity.rank : world_rank,
    };
    list_init(&peer->outbox);
    list_init(&peer->starved.sends);
    list_init(&peer->starved.copies);
    list_init(&peer->unfetched);
    list_init(&peer->offers.list);
    rank->peers[world_rank] = peer;
    return peer;
}

static void print_ucx_counters(const struct rank *rank, FILE *stream)
{
    struct ucx_counters counters = ucx_link_count(rank->process->links[LINK_UCX]);

    if (counters.ring_offers + counters.closed_connections > 0)
        fprintf(stream,
                "lama-mpi: rank=%d ring-offers=%llu ring-packets=%llu closed-connections=%llu\n",
                rank->world_rank, counters.ring_offers, counters.ring_packets,
                counters.closed_connections);
}

void rank_print_counters(const struct rank *rank, FILE *stream)
{
    static const char *const links[LINK_KIND_COUNT] = {"self", "shm", "ucx"};
    static const char *const protocols[PROTOCOL_COUNT] = {"eager", "get", "put", "rdma-fragments",
                                                          "fragments"};
    const struct process *process = rank->process;
    char transports[512] = "";
    unsigned endpoint_count = 0;

    for (enum link_kind link = 0; link < LINK_KIND_COUNT; link++)
        for (enum protocol protocol = 0; protocol < PROTOCOL_COUNT; protocol++)
            if (rank->received[link][protocol].pieces > 0)
                fprintf(stream, "lama-mpi: rank=%d link=%s protocol=%s pieces=%llu bytes=%llu\n",
                        rank->world_rank, links[link], protocols[protocol],
                        rank->received[link][protocol].pieces,
                        rank->received[link][protocol].bytes);
    if (rank->boarded > 0)
        fprintf(stream, "lama-mpi: rank=%d shared-memory-collectives=%llu\n", rank->world_rank,
                rank->boarded);
    for (unsigned other = 0; other < process->host.process_count; other++)
        endpoint_count += process->endpoints[other] != NULL;
    if (process->links[LINK_UCX]) {
        print_ucx_counters(rank, stream);
        ucx_link_describe(process->links[LINK_UCX], transports, sizeof transports);
    }
    fprintf(stream, "lama-mpi: rank=%d endpoints=%u most-unexpected-bytes=%zu transports=%s\n",
            rank->world_rank, endpoint_count, rank->most_waiting_bytes,
            *transports ? transports : "none");
}
