#include "affinity/traffic/analysis.h"

#include <math.h>

static void write_number(FILE *stream, const char *opening, double number)
{
    if (isnan(number))
        fprintf(stream, "%snull", opening);
    else
        fprintf(stream, "%s%.15g", opening, number);
}

static void write_networks(FILE *stream, const struct analysis *analysis)
{
    static const char *const keys[NETWORK_COUNT] = {"torus", "fat_tree", "dragonfly"};

    fprintf(stream, " \"nodes\": %u,\n \"networks\": {", analysis->node_count);
    for (enum network_kind kind = 0; kind < NETWORK_COUNT; kind++) {
        const struct network_load *load = &analysis->networks[kind];

        fprintf(stream, "%s\n  \"%s\": {\"shape\": \"%s\"", kind ? "," : "", keys[kind],
                load->shape);
        write_number(stream, ", \"links\": ", load->links);
        write_number(stream, ", \"packet_hops\": ", load->packet_hops);
        write_number(stream, ", \"average_hops\": ", load->average_hops);
        write_number(stream, ", \"utilisation\": ", load->utilisation);
        fputc('}', stream);
    }
    fputc('}', stream);
}

void analysis_write_json(FILE *stream, const struct analysis *analysis)
{
    static const char *const folds[MOST_FOLDS] = {"1d", "2d", "3d", "own"};
    static const char *const boundaries[BOUNDARY_COUNT] = {"node",    "socket",  "numa",
                                                           "l3cache", "l2cache", "core"};
    const struct traffic *traffic = analysis->traffic;

    fprintf(stream, "{\"ranks\": %u, \"pairs\": %zu, \"bytes\": %.17g, \"collective_bytes\": %.17g",
            traffic->rank_count, traffic->flow_count, traffic->bytes, traffic->collective_bytes);
    write_number(stream, ", \"seconds\": ", traffic->seconds > 0 ? traffic->seconds : NAN);
    for (unsigned i = 0; i < analysis->fold_count; i++)
        fprintf(stream, "%s\"%s\": %.9g", i ? ", " : ",\n \"locality\": {", folds[i],
                analysis->folds[i].locality);
    fprintf(stream,
            "},\n \"selectivity\": {\"mean\": %.9g, \"max\": %u},\n \"peers\": {\"mean\": %.9g, "
            "\"max\": %u},\n",
            analysis->selectivity.mean, analysis->selectivity.most, analysis->peers.mean,
            analysis->peers.most);
    for (unsigned i = 0; i < analysis->node_size_count; i++)
        fprintf(stream, "%s\"%u\": %.9g", i ? ", " : " \"off_node\": {", 1U << i,
                analysis->leaving[i]);
    fputs("},\n", stream);
    write_networks(stream, analysis);
    for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
        if (analysis->has_boundary[boundary])
            fprintf(stream, "%s\"%s\": %.9g", boundary ? ", " : ",\n \"crossing\": {",
                    boundaries[boundary], analysis->crossing.shares[boundary]);
    fputs(analysis->has_boundary[0] ? "}}\n" : "}\n", stream);
}
