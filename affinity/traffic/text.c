#include "affinity/traffic/analysis.h"

#include <math.h>

struct amount amount_of_bytes(double bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB"};
    struct amount amount;
    size_t unit = 0;

    for (; bytes >= 999.5 && unit + 1 < ARRAY_LENGTH(units); unit++)
        bytes /= 1000;
    snprintf(amount.text, sizeof amount.text, "%.3g %s", bytes, units[unit]);
    return amount;
}

static void write_networks(FILE *stream, const struct analysis *analysis)
{
    fprintf(stream, "\nNetworks of %u node%s\n  %-32s%13s%14s%13s\n", analysis->node_count,
            text_plural(analysis->node_count), "", "packet hops", "average hops", "utilisation");
    for (enum network_kind kind = 0; kind < NETWORK_COUNT; kind++) {
        const struct network_load *load = &analysis->networks[kind];

        fprintf(stream, "  %-11s%-21s%13.4g%14.2f", network_names[kind], load->shape,
                load->packet_hops, load->average_hops);
        if (isnan(load->utilisation))
            fprintf(stream, "%13s\n", "no --seconds");
        else
            fprintf(stream, "%12.3g%%\n", 100 * load->utilisation);
    }
}

void analysis_write_text(FILE *stream, const struct analysis *analysis)
{
    const struct traffic *traffic = analysis->traffic;

    fprintf(stream, "%u ranks, %zu pairs, %s", traffic->rank_count, traffic->flow_count,
            amount_of_bytes(traffic->bytes).text);
    if (traffic->seconds > 0)
        fprintf(stream, " in %.3g s", traffic->seconds);
    if (traffic->collective_bytes > 0)
        fprintf(stream, "; collectives have %s", amount_of_bytes(traffic->collective_bytes).text);

    fputs("\n\nRank locality\n", stream);
    for (const struct fold *fold = analysis->folds; fold < analysis->folds + analysis->fold_count;
         fold++)
        fprintf(stream, "  %uD %6.1f%%  on %s\n", fold->grid.dimension_count, 100 * fold->locality,
                grid_format(&fold->grid).text);
    fprintf(stream,
            "\nSelectivity: %.2f on average, at most %u\nPeers: %.2f on average, at most %u\n",
            analysis->selectivity.mean, analysis->selectivity.most, analysis->peers.mean,
            analysis->peers.most);

    fputs("\nBytes that leave the node, with ranks in blocks\n", stream);
    for (unsigned i = 0; i < analysis->node_size_count; i++)
        fprintf(stream, "  %6u a node %6.1f%%\n", 1U << i, 100 * analysis->leaving[i]);
    write_networks(stream, analysis);

    if (analysis->has_boundary[0])
        fputs("\nBytes that cross a boundary, in this placement\n", stream);
    for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
        if (analysis->has_boundary[boundary])
            fprintf(stream, "  %-12s %6.1f%%\n", level_noun(boundary_levels[boundary]),
                    100 * analysis->crossing.shares[boundary]);
}
