#include "affinity/traffic/records.h"

#include "common/text.h"

#include <stdlib.h>

/* Runs add their times too, so their rates are averaged. */
bool records_add(struct records *records, struct records *part, const char *path,
                 struct error *error)
{
    struct traffic *own = &records->own;

    if ((own->states_rank_count && part->own.rank_count > own->rank_count) ||
        (part->own.states_rank_count && own->rank_count > part->own.rank_count))
        return error_malformed(
            error, "%s has %u ranks, and the files before it %u. Give only files of one job",
            text_quote(path).text, part->own.rank_count, own->rank_count);
    if (part->own.rank_count > own->rank_count)
        own->rank_count = part->own.rank_count;
    own->states_rank_count |= part->own.states_rank_count;
    own->seconds += part->own.seconds;
    own->collective_bytes += part->own.collective_bytes;
    traffic_add_all(own, &part->own);
    traffic_add_all(&records->collectives, &part->collectives);
    traffic_add_all(&records->exchanges, &part->exchanges);
    if (!records->nodes && records->timeline.span_count == 0) {
        timeline_clear(&records->timeline);
        records->nodes = part->nodes;
        records->named_ranks = part->named_ranks;
        records->timeline = part->timeline;
        part->nodes = NULL;
        part->named_ranks = 0;
        part->timeline = (struct timeline){0};
    }
    return true;
}

struct traffic records_join(const struct records *records, const struct traffic *more)
{
    struct traffic joined = records->own;

    joined.flows = NULL;
    joined.flow_count = joined.flow_room = 0;
    traffic_add_all(&joined, &records->own);
    traffic_add_all(&joined, more);
    traffic_sort(&joined);
    return joined;
}

void records_clear(struct records *records)
{
    traffic_clear(&records->own);
    traffic_clear(&records->collectives);
    traffic_clear(&records->exchanges);
    for (unsigned rank = 0; rank < records->named_ranks; rank++)
        free(records->nodes[rank]);
    free(records->nodes);
    timeline_clear(&records->timeline);
    *records = (struct records){0};
}
