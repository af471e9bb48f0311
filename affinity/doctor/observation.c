#include "affinity/doctor/observation.h"

#include "affinity/traffic/allocate.h"

struct observation *observations_add(struct observations *observations)
{
    observations->nodes =
        grow(observations->nodes, observations->count, sizeof *observations->nodes);
    observations->nodes[observations->count] = (struct observation){
        .cpus = allocate_set(), .gpus = allocate_set(), .taken_cpus = allocate_set()};
    return &observations->nodes[observations->count++];
}

struct observed_rank *observation_add_rank(struct observation *node)
{
    node->ranks = grow(node->ranks, node->rank_count, sizeof *node->ranks);
    node->ranks[node->rank_count] = (struct observed_rank){.cpus = allocate_set(),
                                                           .gpus = allocate_set(),
                                                           .nics = allocate_set(),
                                                           .far_memory = allocate_set()};
    return &node->ranks[node->rank_count++];
}

struct observed_thread *observed_rank_add_thread(struct observed_rank *rank)
{
    rank->threads = grow(rank->threads, rank->thread_count, sizeof *rank->threads);
    rank->threads[rank->thread_count] = (struct observed_thread){.cpus = allocate_set()};
    return &rank->threads[rank->thread_count++];
}

unsigned observed_rank_count_busy(const struct observed_rank *rank)
{
    unsigned count = 0;

    for (unsigned i = 0; i < rank->thread_count; i++)
        count += rank->threads[i].is_busy;
    return count;
}

unsigned observations_count_ranks(const struct observations *observations)
{
    unsigned count = 0;

    for (unsigned node = 0; node < observations->count; node++)
        count += observations->nodes[node].rank_count;
    return count;
}

static void clear_rank(struct observed_rank *rank)
{
    for (unsigned i = 0; i < rank->thread_count; i++) {
        free(rank->threads[i].name);
        hwloc_bitmap_free(rank->threads[i].cpus);
    }
    free(rank->threads);
    free(rank->step);
    free(rank->program);
    hwloc_bitmap_free(rank->cpus);
    hwloc_bitmap_free(rank->gpus);
    hwloc_bitmap_free(rank->nics);
    hwloc_bitmap_free(rank->far_memory);
}

void observation_clear(struct observation *node)
{
    for (unsigned i = 0; i < node->rank_count; i++)
        clear_rank(&node->ranks[i]);
    free(node->ranks);
    free(node->node);
    hwloc_bitmap_free(node->cpus);
    hwloc_bitmap_free(node->gpus);
    hwloc_bitmap_free(node->taken_cpus);
}

void observations_clear(struct observations *observations)
{
    for (unsigned node = 0; node < observations->count; node++) {
        topology_destroy(observations->nodes[node].topology);
        observation_clear(&observations->nodes[node]);
    }
    free(observations->nodes);
    *observations = (struct observations){0};
}
