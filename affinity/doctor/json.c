#include "affinity/doctor/diagnosis.h"

#include "affinity/report/markup.h"
#include "affinity/request/cpulist.h"
#include "affinity/traffic/allocate.h"

/* Each starts with the comma or the brace that goes before its key. */
static void write_text(FILE *stream, const char *start, const char *key, const char *text)
{
    fprintf(stream, "%s\"%s\": ", start, key);
    markup_write_json(stream, text);
}

static void write_set(FILE *stream, const char *key, hwloc_const_bitmap_t set)
{
    char *list = allocated(cpulist_format(set));

    write_text(stream, ", ", key, list);
    free(list);
}

static void write_texts(FILE *stream, const char *key, const struct words *texts)
{
    fprintf(stream, ",\n\"%s\": [", key);
    for (size_t i = 0; i < texts->count; i++) {
        fputs(i ? ", " : "", stream);
        markup_write_json(stream, texts->items[i]);
    }
    fputc(']', stream);
}

static void write_node_and_ranks(FILE *stream, const char *start, const struct diagnosis *diagnosis,
                                 unsigned node, enum finding_kind kind)
{
    const struct observation *observed = &diagnosis->observed->nodes[node];
    hwloc_const_bitmap_t ranks = diagnosis->findings[node].of_kind[kind].ranks;

    write_text(stream, start, "node", observed->node);
    fputs(", \"ranks\": [", stream);
    for (int index = -1, count = 0; (index = hwloc_bitmap_next(ranks, index)) >= 0; count++)
        fprintf(stream, "%s%u", count ? ", " : "", observed->ranks[index].number);
    fputc(']', stream);
}

static void write_finding(FILE *stream, const struct diagnosis *diagnosis, unsigned model,
                          enum finding_kind kind)
{
    write_text(stream, "\n {", "kind", finding_names[kind]);
    write_node_and_ranks(stream, ", ", diagnosis, model, kind);
    write_text(stream, ", ", "evidence", diagnosis->findings[model].of_kind[kind].evidence);
    write_text(stream, ", ", "advice", diagnosis_cure(diagnosis, kind));
    fputs(", \"alike\": [", stream);
    for (unsigned node = model + 1, count = 0; node < diagnosis->observed->count; node++) {
        if (diagnosis->models[node] != model)
            continue;
        write_node_and_ranks(stream, count++ ? ", {" : "{", diagnosis, node, kind);
        fputc('}', stream);
    }
    fputs("]}", stream);
}

static void write_threads(FILE *stream, const struct observed_rank *rank)
{
    fputs(", \"threads\": [", stream);
    for (const struct observed_thread *thread = rank->threads;
         thread < rank->threads + rank->thread_count; thread++) {
        fprintf(stream, "%s\n   {\"id\": %u", thread > rank->threads ? "," : "", thread->id);
        write_text(stream, ", ", "name", thread->name);
        write_set(stream, "cpus", thread->cpus);
        fprintf(stream, ", \"cpu\": %u, \"running\": %.2f, \"runnable\": %.2f, \"busy\": %s}",
                thread->last_cpu, thread->running, thread->runnable,
                thread->is_busy ? "true" : "false");
    }
    fputc(']', stream);
}

static void write_nics(FILE *stream, const struct observed_rank *rank,
                       const struct devices *devices)
{
    struct words names = {0};

    for (unsigned index = 0; index < devices->count; index++)
        if (hwloc_bitmap_isset(rank->nics, index))
            words_add(&names, devices->list[index].name);

    char *list = allocated(words_join(&names, ","));
    write_text(stream, ", ", "nics", list);
    free(list);
    words_clear(&names);
}

static void write_node(FILE *stream, const struct observation *node)
{
    write_text(stream, "\n {", "node", node->node);
    write_set(stream, "cpus", node->cpus);
    fputs(", \"ranks\": [", stream);
    for (const struct observed_rank *rank = node->ranks; rank < node->ranks + node->rank_count;
         rank++) {
        fprintf(stream, "%s\n  {\"rank\": %u", rank > node->ranks ? "," : "", rank->number);
        write_text(stream, ", ", "step", rank->step);
        write_text(stream, ", ", "program", rank->program);
        write_set(stream, "cpus", rank->cpus);
        write_set(stream, "gpus", rank->gpus);
        write_nics(stream, rank, &node->topology->devices);
        write_threads(stream, rank);
        fputc('}', stream);
    }
    fputs("]}", stream);
}

void diagnosis_write_json(const struct diagnosis *diagnosis, const struct report *report)
{
    FILE *stream = report->stream;
    unsigned count = 0;

    fputs("{\"findings\": [", stream);
    for (unsigned node = 0; node < diagnosis->observed->count; node++) {
        for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
            if (diagnosis->models[node] != node ||
                !diagnosis->findings[node].of_kind[kind].evidence)
                continue;
            fputs(count++ ? "," : "", stream);
            write_finding(stream, diagnosis, node, kind);
        }
    }
    fputc(']', stream);
    write_texts(stream, "remarks", &diagnosis->advice.remarks);
    write_texts(stream, "notes", &diagnosis->notes);
    fputs(",\n\"nodes\": [", stream);
    for (unsigned node = 0; node < diagnosis->observed->count; node++) {
        fputs(node ? "," : "", stream);
        write_node(stream, &diagnosis->observed->nodes[node]);
    }
    fputs("]}\n", stream);
}
