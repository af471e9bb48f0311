#include "affinity/traffic/analysis.h"

#include "affinity/report/amount.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_AWAITED_SHOWN = 3,
    MOST_RANKS_SHOWN = 5
};

static void write_networks(FILE *stream, const struct analysis *analysis)
{
    fprintf(stream, "\nNetworks of %u node%s\n  %-32s%13s%14s%13s\n", analysis->node_count,
            text_plural(analysis->node_count), "", "packet hops", "average hops", "utilisation");
    for (enum network_kind kind = 0; kind < analysis->network_count; kind++) {
        const struct network_load *load = &analysis->networks[kind];

        fprintf(stream, "  %-11s%-21s%13.4g%14.2f", network_names[kind], load->shape,
                load->packet_hops, load->average_hops);
        if (isnan(load->utilisation))
            fprintf(stream, "%13s\n", "no --seconds");
        else
            fprintf(stream, "%12.3g%%\n", 100 * load->utilisation);
    }
}

void analysis_write_awaited(FILE *stream, const struct waiting *waiting)
{
    for (unsigned i = 0; i < waiting->wait_count && i < MOST_AWAITED_SHOWN && waiting->seconds > 0;
         i++) {
        double percent = 100 * waiting->waits[i].seconds / waiting->seconds;

        if (i == 0 || percent >= 0.5)
            fprintf(stream, "%s%s %.0f%%", i ? ", " : "",
                    party_name(waiting->waits[i].awaited).text, percent);
    }
}

/* In a collective, the others wait for whoever comes last, and that rank waits least. */
void analysis_write_waiting(FILE *stream, const struct analysis *analysis)
{
    const struct waiting *waiting = analysis->waiting;
    unsigned count = analysis->traffic->rank_count;
    struct waiting all = {0};
    unsigned last = 0;

    for (unsigned rank = 0; rank < count; rank++) {
        all.seconds += waiting[rank].seconds;
        all.waited += waiting[rank].waited;
        all.in_collectives += waiting[rank].in_collectives;
        last = waiting[rank].in_collectives < waiting[last].in_collectives ? rank : last;
    }
    fprintf(stream, "The ranks wait for %.0f%% of their time.", 100 * waiting_share(&all));
    if (all.in_collectives > all.seconds / 100 &&
        waiting[last].in_collectives < all.in_collectives / count / 2)
        fprintf(stream, " Rank %u waits least in collectives, so it tends to come last.", last);
    fputc('\n', stream);
}

void analysis_write_measures(FILE *stream, const struct analysis *analysis)
{
    const struct traffic *traffic = analysis->traffic;

    fprintf(stream, "%u ranks, %zu pairs, %s", traffic->rank_count, traffic->flow_count,
            amount_of_bytes(traffic->bytes).text);
    if (traffic->seconds > 0)
        fprintf(stream, " in %.3g s", traffic->seconds);
    if (traffic->collective_bytes > 0)
        fprintf(stream, "; collectives have %s", amount_of_bytes(traffic->collective_bytes).text);

    fputc('\n', stream);
    if (analysis->fold_count == 0)
        return;

    fputs("\nRank locality\n", stream);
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
    if (analysis->has_boundary[0] && analysis->verdict.has_switches)
        fprintf(stream, "  %-12s %6.1f%%\n", "switch", 100 * analysis->crossing_switches);
    for (unsigned boundary = 0; boundary < BOUNDARY_COUNT; boundary++)
        if (analysis->has_boundary[boundary])
            fprintf(stream, "  %-12s %6.1f%%\n", level_noun(boundary_levels[boundary]),
                    100 * analysis->crossing.shares[boundary]);
}

static void write_waiting_ranks(FILE *stream, const struct analysis *analysis)
{
    unsigned *ranks = analysis_list_by_waiting(analysis);

    analysis_write_waiting(stream, analysis);
    for (unsigned i = 0; i < analysis->traffic->rank_count && i < MOST_RANKS_SHOWN; i++) {
        fprintf(stream, "  rank %-6u waits %3.0f%%  ", ranks[i],
                100 * waiting_share(&analysis->waiting[ranks[i]]));
        analysis_write_awaited(stream, &analysis->waiting[ranks[i]]);
        fputc('\n', stream);
    }
    fputc('\n', stream);
    free(ranks);
}

void analysis_write_text(FILE *stream, const struct analysis *analysis)
{
    verdict_write(stream, &analysis->verdict);
    if (analysis->verdict.helps)
        fprintf(stream, "\n    %s\n", analysis->verdict.command);
    fputc('\n', stream);
    if (analysis->waiting)
        write_waiting_ranks(stream, analysis);
    analysis_write_measures(stream, analysis);
}
