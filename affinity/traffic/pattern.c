#include "affinity/traffic/pattern.h"

#include "affinity/layout/by_hand.h"
#include "affinity/layout/engine.h"
#include "affinity/layout/order.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/arrange_switches.h"
#include "affinity/traffic/files.h"
#include "affinity/traffic/graph.h"
#include "common/text.h"

/* A byte to the next rank along each axis, and none round the edges. */
static void add_neighbours(struct traffic *traffic, const struct grid *grid)
{
    *traffic = (struct traffic){.rank_count = grid_size(grid), .states_rank_count = true};
    for (unsigned rank = 0; rank < traffic->rank_count; rank++)
        for (unsigned i = grid->dimension_count, stride = 1; i-- > 0; stride *= grid->extents[i])
            if (rank / stride % grid->extents[i] + 1 < grid->extents[i])
                traffic_add(traffic, (struct flow){rank, rank + stride, 1, 0});
    traffic_sort(traffic);
}

static bool load_file(struct traffic *traffic, const char *path, struct error *error)
{
    struct records records;
    bool is_loaded = records_load(&records, &path, 1, &(struct table_shape){0}, error);

    *traffic = records_join(&records, &records.exchanges);
    records_clear(&records);
    return is_loaded &&
           (traffic->bytes > 0 || traffic->collective_bytes == 0 ||
            error_unmet(
                error,
                "%s has bytes only in collectives, which do not order ranks unless they are "
                "forms of Alltoall or between neighbours",
                text_quote(path).text));
}

bool pattern_fit(struct traffic *traffic, const char *name, unsigned rank_count,
                 struct error *error)
{
    if (rank_count > traffic->rank_count && !traffic->states_rank_count)
        traffic->rank_count = rank_count;
    if (traffic->rank_count == 0)
        return error_unmet(error, "%s has no rank", text_quote(name).text);
    return rank_count == 0 || rank_count == traffic->rank_count ||
           error_unmet(error,
                       "%s has %u ranks, and the job %u. Give -n %u, or a pattern of this job",
                       text_quote(name).text, traffic->rank_count, rank_count, traffic->rank_count);
}

bool pattern_load(struct traffic *traffic, const struct request *request, unsigned rank_count,
                  struct error *error)
{
    *traffic = (struct traffic){0};
    if (!graph_check_metis(error))
        return false;
    if (request->traffic)
        return load_file(traffic, request->traffic, error) &&
               pattern_fit(traffic, request->traffic, rank_count, error);
    add_neighbours(traffic, &request->grid);
    return pattern_fit(traffic, grid_format(&request->grid).text, rank_count, error);
}

unsigned *pattern_arrange(const struct traffic *traffic, const struct request *request,
                          const struct location *locations, const struct switches *switches)
{
    return arrange_under_switches(traffic, request->traffic ? NULL : &request->grid, locations,
                                  switches);
}

struct layout *pattern_place(const struct request *request, const struct machine *machines,
                             unsigned node_count, const struct switches *switches,
                             unsigned rank_count, struct error *error)
{
    struct traffic traffic;

    if (!request_reorders(request))
        return layout_from_request(request, machines, node_count, rank_count, error);

    struct layout *layout =
        pattern_load(&traffic, request, rank_count, error)
            ? layout_create(request, machines, node_count, traffic.rank_count, error)
            : NULL;
    if (layout) {
        struct location *locations = allocated(locations_make(layout));
        unsigned *places = pattern_arrange(&traffic, request, locations, switches);

        if (!order_by_places(layout, places, error))
            allocated(NULL);
        free(places);
        free(locations);
    }
    traffic_clear(&traffic);
    return layout;
}
