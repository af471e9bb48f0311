#include "affinity/doctor/simulation.h"

#include "affinity/layout/engine.h"
#include "affinity/traffic/allocate.h"

/* Ranks that are placed together, on some consecutive nodes. */
struct launch {
    struct observation *nodes; /* simulated */
    unsigned node_count;
    const struct observed_rank **ranks; /* observed, and ascending */
    unsigned observed_count;
    unsigned rank_count;
    unsigned part;
    unsigned part_count;
};

static int compare_numbers(const void *left, const void *right)
{
    return (int)(*(const struct observed_rank *const *)left)->number -
           (int)(*(const struct observed_rank *const *)right)->number;
}

/* The caller frees the list. */
static const struct observed_rank **list_ranks(const struct observations *observed)
{
    const struct observed_rank **ranks =
        allocate(observations_count_ranks(observed), sizeof(const struct observed_rank *));
    unsigned count = 0;

    for (unsigned node = 0; node < observed->count; node++)
        for (unsigned i = 0; i < observed->nodes[node].rank_count; i++)
            ranks[count++] = &observed->nodes[node].ranks[i];
    qsort(ranks, count, sizeof(const struct observed_rank *), compare_numbers);
    return ranks;
}

bool simulation_has_one_launch(const struct observations *observed)
{
    const struct observed_rank **ranks = list_ranks(observed);
    bool is_one = true;

    for (unsigned i = 0; ranks[i]; i++)
        is_one &= ranks[i]->launch == 0 && (i == 0 || ranks[i]->number != ranks[i - 1]->number);
    free(ranks);
    return is_one;
}

static struct machine make_machine(const struct observation *node)
{
    const struct device **gpus =
        allocate((size_t)hwloc_bitmap_weight(node->gpus), sizeof(const struct device *));
    unsigned count = 0;

    for (int gpu = -1; (gpu = hwloc_bitmap_next(node->gpus, gpu)) >= 0;)
        count += (gpus[count] = topology_find_gpu(node->topology, (unsigned)gpu)) != NULL;
    return (struct machine){
        .name = "", .topology = node->topology, .allowed_cpus = node->cpus, .gpus = gpus};
}

static unsigned count_openmp_threads(const struct layout *layout, unsigned rank)
{
    unsigned sharers = 1;

    for (unsigned other = 0; other < layout->rank_count; other++)
        sharers += other != rank && layout->ranks[other].node == layout->ranks[rank].node &&
                   layout->ranks[other].binding == layout->ranks[rank].binding;

    unsigned count = (unsigned)hwloc_bitmap_weight(layout_binding(layout, rank)->cpus) / sharers;
    return count > 0 ? count : 1;
}

static void add_busy_thread(struct observed_rank *rank, double runnable)
{
    struct observed_thread *thread = observed_rank_add_thread(rank);

    hwloc_bitmap_copy(thread->cpus, rank->cpus);
    thread->runnable = runnable;
    thread->is_busy = true;
}

/* A rank that had no device opens none. Pages come to lie where they are first touched. */
static void add_rank(struct observation *node, const struct observed_rank *model,
                     const struct layout *layout, unsigned number, bool has_openmp)
{
    const struct rank *place = &layout->ranks[number];
    struct observed_rank *rank = observation_add_rank(node);

    rank->number = number;
    rank->load = model->load;
    hwloc_bitmap_copy(rank->cpus, layout_binding(layout, number)->cpus);
    hwloc_bitmap_copy(rank->nics,
                      place->nics && !hwloc_bitmap_iszero(model->nics) ? place->nics : model->nics);
    if (!place->gpus || hwloc_bitmap_iszero(model->gpus))
        hwloc_bitmap_copy(rank->gpus, model->gpus);
    else
        for (int gpu = -1, usable = 0; (gpu = hwloc_bitmap_next(node->gpus, gpu)) >= 0; usable++)
            if (hwloc_bitmap_isset(place->gpus, (unsigned)usable))
                hwloc_bitmap_set(rank->gpus, (unsigned)gpu);

    if (has_openmp && observed_rank_count_busy(model) > 0)
        for (unsigned count = count_openmp_threads(layout, number); count > 0; count--)
            add_busy_thread(rank, 1);
    else
        for (unsigned i = 0; i < model->thread_count; i++)
            if (model->threads[i].is_busy)
                add_busy_thread(rank, model->threads[i].runnable);
}

static bool place(const struct launch *launch, const struct options *options)
{
    struct machine *machines = allocate(launch->node_count, sizeof *machines);
    struct layout *layout = NULL;
    struct request request;
    struct error ignored;

    for (unsigned node = 0; node < launch->node_count; node++)
        machines[node] = make_machine(&launch->nodes[node]);
    if (options_parse(options, "", &request, &ignored)) {
        request_add_terms(
            &request, (struct launcher_terms){.cpus_per_task = launch->ranks[0]->cpus_per_task});
        request.part = launch->part;
        request.part_count = launch->part_count > 1 ? launch->part_count : 0;
        layout =
            layout_create(&request, machines, launch->node_count, launch->rank_count, &ignored);
        for (unsigned rank = 0; layout && rank < launch->rank_count; rank++)
            add_rank(&launch->nodes[layout->ranks[rank].node],
                     launch->ranks[rank % launch->observed_count], layout, rank, request.openmp);
        request_clear(&request);
    }
    for (unsigned node = 0; node < launch->node_count; node++)
        free((void *)machines[node].gpus);
    free(machines);

    bool is_placed = layout != NULL;
    layout_destroy(layout);
    return is_placed;
}

static bool place_side_by_side(struct observation *simulated, const struct observation *observed,
                               const struct options *options)
{
    const struct observed_rank **ranks =
        allocate(observed->rank_count, sizeof(const struct observed_rank *));
    bool is_placed = true;

    for (unsigned i = 0; i < observed->rank_count; i++)
        ranks[i] = &observed->ranks[i];
    for (unsigned first = 0, end = 0; is_placed && first < observed->rank_count; first = end) {
        while (end < observed->rank_count && ranks[end]->launch == ranks[first]->launch)
            end++;
        is_placed = place(&(struct launch){simulated, 1, &ranks[first], end - first, end - first,
                                           ranks[first]->launch,
                                           ranks[observed->rank_count - 1]->launch + 1},
                          options);
    }
    free(ranks);
    return is_placed;
}

bool simulation_run(struct observations *simulated, const struct observations *observed,
                    const struct options *options, unsigned rank_count)
{
    unsigned observed_count = observations_count_ranks(observed);
    bool is_placed = observed_count > 0;

    *simulated = (struct observations){0};
    for (const struct observation *model = observed->nodes;
         model < observed->nodes + observed->count; model++) {
        struct observation *node = observations_add(simulated);

        node->topology = model->topology;
        node->owned_cores = model->owned_cores;
        hwloc_bitmap_copy(node->cpus, model->cpus);
        hwloc_bitmap_copy(node->gpus, model->gpus);
        hwloc_bitmap_copy(node->taken_cpus, model->taken_cpus);
    }
    if (!is_placed || !simulation_has_one_launch(observed)) {
        for (unsigned node = 0; is_placed && node < observed->count; node++)
            is_placed =
                place_side_by_side(&simulated->nodes[node], &observed->nodes[node], options);
        return is_placed;
    }

    const struct observed_rank **ranks = list_ranks(observed);
    is_placed = place(&(struct launch){simulated->nodes, simulated->count, ranks, observed_count,
                                       rank_count ? rank_count : observed_count, 0, 0},
                      options);
    free(ranks);
    return is_placed;
}

void simulation_clear(struct observations *simulated)
{
    for (unsigned node = 0; node < simulated->count; node++)
        simulated->nodes[node].topology = NULL;
    observations_clear(simulated);
}
