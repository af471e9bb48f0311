#include "affinity/traffic/traffic.h"

#include "affinity/traffic/allocate.h"

#include <math.h>

void traffic_add(struct traffic *traffic, struct flow flow)
{
    unsigned highest = flow.source > flow.destination ? flow.source : flow.destination;

    if (highest >= traffic->rank_count)
        traffic->rank_count = highest + 1;
    if (flow.bytes == 0 || flow.source == flow.destination)
        return;
    if (traffic->flow_count == traffic->flow_room) {
        traffic->flow_room = 2 * traffic->flow_room + 64;
        traffic->flows = allocated(reallocarray(traffic->flows, traffic->flow_room, sizeof flow));
    }
    traffic->flows[traffic->flow_count++] = flow;
}

void traffic_add_all(struct traffic *traffic, const struct traffic *more)
{
    for (size_t i = 0; i < more->flow_count; i++)
        traffic_add(traffic, more->flows[i]);
}

static int compare_flows(const void *left_pointer, const void *right_pointer)
{
    const struct flow *left = left_pointer;
    const struct flow *right = right_pointer;

    return left->source != right->source ? (int)left->source - (int)right->source
                                         : (int)left->destination - (int)right->destination;
}

void traffic_sort(struct traffic *traffic)
{
    struct flow *flows = traffic->flows;
    size_t kept = 0;

    if (traffic->flow_count > 0)
        qsort(flows, traffic->flow_count, sizeof *flows, compare_flows);
    traffic->bytes = 0;
    for (size_t i = 0; i < traffic->flow_count; i++) {
        traffic->bytes += flows[i].bytes;
        if (kept > 0 && compare_flows(&flows[kept - 1], &flows[i]) == 0) {
            flows[kept - 1].bytes += flows[i].bytes;
            flows[kept - 1].messages += flows[i].messages;
        } else if (flows[i].bytes > 0) {
            flows[kept++] = flows[i];
        }
    }
    traffic->flow_count = kept;
}

size_t traffic_end_of_source(const struct traffic *traffic, size_t first)
{
    size_t end = first;

    while (end < traffic->flow_count && traffic->flows[end].source == traffic->flows[first].source)
        end++;
    return end;
}

void traffic_subtract_floor(struct traffic *traffic)
{
    for (size_t first = 0, end; first < traffic->flow_count; first = end) {
        double least = INFINITY;

        end = traffic_end_of_source(traffic, first);
        for (size_t i = first; i < end; i++)
            least = fmin(least, traffic->flows[i].bytes);
        for (size_t i = first; end - first == traffic->rank_count - 1 && i < end; i++)
            traffic->flows[i].bytes -= least;
    }
    traffic_sort(traffic);
}

struct crossing traffic_cross(const struct traffic *traffic, const struct location *locations,
                              const unsigned *places)
{
    struct crossing crossing = {0};

    for (size_t i = 0; i < traffic->flow_count; i++) {
        const struct flow *flow = &traffic->flows[i];
        const struct location *from = &locations[places ? places[flow->source] : flow->source];
        const struct location *to =
            &locations[places ? places[flow->destination] : flow->destination];

        for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
            crossing.shares[boundary] += locations_cross(from, to, boundary) ? flow->bytes : 0;
    }
    for (unsigned boundary = 0; boundary < BOUNDARY_COUNT && traffic->bytes > 0; boundary++)
        crossing.shares[boundary] /= traffic->bytes;
    return crossing;
}

void traffic_clear(struct traffic *traffic)
{
    free(traffic->flows);
    *traffic = (struct traffic){0};
}
