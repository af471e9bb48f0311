#include "affinity/traffic/verdict.h"

#include "affinity/report/amount.h"
#include "affinity/traffic/arrange_switches.h"
#include "affinity/traffic/graph.h"
#include "common/text.h"

/* A gain counts if it is so much of the bytes that left, and of all bytes. */
#define LEAST_OF_LEAVING 0.05
#define LEAST_OF_ALL 0.01

static bool is_gain(const struct verdict *verdict, double before, double after)
{
    return before > after && before - after >= LEAST_OF_LEAVING * before &&
           before - after >= LEAST_OF_ALL * verdict->bytes;
}

void verdict_reach(struct verdict *verdict, const struct traffic *traffic,
                   const struct location *locations, const struct switches *switches)
{
    struct error ignored;

    verdict->bytes = traffic->bytes;
    verdict->has_switches = switches->level_count > 0 && switches_count(switches, 0) > 1;
    verdict->before = verdict->after = switches_measure(switches, traffic, locations, NULL);
    if (!graph_check_metis(&ignored))
        return;
    verdict->places = arrange_under_switches(traffic, NULL, locations, switches);
    verdict->after = switches_measure(switches, traffic, locations, verdict->places);
    verdict->helps = is_gain(verdict, verdict->before.node, verdict->after.node) ||
                     is_gain(verdict, verdict->before.leaf, verdict->after.leaf);
}

static void write_change(FILE *stream, const struct verdict *verdict, const char *between,
                         double before, double after)
{
    fprintf(stream, "Between %s go %s (%.0f%% of all), and in the best order found %s (%.0f%%).\n",
            between, amount_of_bytes(before).text, 100 * before / verdict->bytes,
            amount_of_bytes(after).text, 100 * after / verdict->bytes);
}

void verdict_write(FILE *stream, const struct verdict *verdict)
{
    static const char *const bases[] = {
        [BASIS_REQUEST] = "in the placement that was asked for",
        [BASIS_SPREAD] = "with the ranks spread evenly over them",
        [BASIS_RECORDING] = "on which the program ran",
        [BASIS_GUESS] = "with the ranks in blocks, which is a guess. --nodes and --node give yours",
    };

    if (verdict->before.node == 0)
        fputs("A new order would not help, as no byte that counts for it leaves a node.\n", stream);
    else if (!verdict->places)
        fputs("Without METIS, this lama cannot tell whether a new order would help.\n", stream);
    else if (!verdict->helps)
        fputs("A new order would not help.\n", stream);
    else if (is_gain(verdict, verdict->before.node, verdict->after.node))
        fprintf(stream, "A new order would help: %s less would go between nodes.\n",
                amount_of_bytes(verdict->before.node - verdict->after.node).text);
    else
        fprintf(stream, "A new order would help: %s less would go between switches.\n",
                amount_of_bytes(verdict->before.leaf - verdict->after.leaf).text);
    if (verdict->places && verdict->before.node > 0)
        write_change(stream, verdict, "nodes", verdict->before.node, verdict->after.node);
    if (verdict->places && verdict->before.node > 0 && verdict->has_switches)
        write_change(stream, verdict, "switches", verdict->before.leaf, verdict->after.leaf);
    fprintf(stream, "That is for %s%u node%s %s.\n",
            verdict->basis == BASIS_RECORDING ? "the " : "", verdict->node_count,
            text_plural(verdict->node_count), bases[verdict->basis]);
    if (verdict->helps && verdict->needs_conversion)
        fputs("First save this command's output with --format=csv as " CONVERTED_PATH ".\n",
              stream);
}
