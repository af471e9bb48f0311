#include "affinity/doctor/diagnosis.h"

#include "affinity/request/cpulist.h"
#include "common/text.h"

enum {
    MOST_THREADS_SHOWN = 8 /* of a rank */
};

void diagnosis_write_summary(FILE *stream, const struct diagnosis *diagnosis)
{
    unsigned rank_count = observations_count_ranks(diagnosis->observed);
    unsigned node_count = diagnosis->observed->count;

    fprintf(stream, "%s has %u rank%s on %u node%s, and ", diagnosis->title, rank_count,
            text_plural(rank_count), node_count, text_plural(node_count));
    if (diagnosis->finding_count == 0)
        fputs("nothing was found wrong.", stream);
    else
        fprintf(stream, "%u finding%s.", diagnosis->finding_count,
                text_plural(diagnosis->finding_count));
}

static void write_thread(FILE *stream, const struct observed_thread *thread)
{
    fprintf(stream,
            "    thread %-8u %-16s on CPU %-4u of %-12s runs %3.0f%%, waits for it %3.0f%%\n",
            thread->id, text_quote(thread->name).text, thread->last_cpu,
            cpulist_quote(thread->cpus).text, 100 * thread->running,
            thread->runnable > thread->running ? 100 * (thread->runnable - thread->running) : 0);
}

void diagnosis_write_threads(FILE *stream, const struct observation *node)
{
    for (const struct observed_rank *rank = node->ranks; rank < node->ranks + node->rank_count;
         rank++) {
        unsigned busy = observed_rank_count_busy(rank);

        fprintf(stream, "  rank %u%s%s, %s: CPUs %s, %u of %u thread%s busy\n", rank->number,
                *rank->step ? " of step " : "", text_quote(rank->step).text,
                text_quote(rank->program).text, cpulist_quote(rank->cpus).text, busy,
                rank->thread_count, text_plural(rank->thread_count));
        for (unsigned i = 0, shown = 0; i < rank->thread_count; i++)
            if (rank->threads[i].is_busy && shown++ < MOST_THREADS_SHOWN)
                write_thread(stream, &rank->threads[i]);
        if (busy > MOST_THREADS_SHOWN)
            fprintf(stream, "    and %u more\n", busy - MOST_THREADS_SHOWN);
    }
}

static void write_findings(FILE *stream, const struct diagnosis *diagnosis, unsigned node)
{
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++) {
        const char *evidence = diagnosis->findings[node].of_kind[kind].evidence;
        const char *cure = diagnosis_cure(diagnosis, kind);

        if (!evidence)
            continue;

        hwloc_bitmap_t ranks = diagnosis_list_ranks(diagnosis, node, kind);
        fprintf(stream, "\n%s on %s\n  %s\n  Ranks: %s\n  Cure:  %s\n", finding_names[kind],
                diagnosis_name_nodes(diagnosis, node).text, evidence, cpulist_quote(ranks).text,
                *cure ? cure : NO_CURE);
        hwloc_bitmap_free(ranks);
    }
}

static void write_lines(FILE *stream, const struct words *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        fprintf(stream, "%s%s\n", i == 0 ? "\n" : "", lines->items[i]);
}

/* The findings come last, where a terminal still shows them. */
void diagnosis_write_text(const struct diagnosis *diagnosis, const struct report *report)
{
    FILE *stream = report->stream;

    for (unsigned node = 0; node < diagnosis->observed->count; node++) {
        if (diagnosis->models[node] != node)
            continue;

        struct scene scene = diagnosis_make_scene(diagnosis, node);
        scene_write_drawing(&scene, report);
        scene_clear(&scene);
        diagnosis_write_threads(stream, &diagnosis->observed->nodes[node]);
        fputc('\n', stream);
    }
    fputs(THREADS_LEGEND "\n\n", stream);
    diagnosis_write_summary(stream, diagnosis);
    fputc('\n', stream);
    for (unsigned node = 0; node < diagnosis->observed->count; node++)
        if (diagnosis->models[node] == node)
            write_findings(stream, diagnosis, node);
    write_lines(stream, &diagnosis->advice.remarks);
    write_lines(stream, &diagnosis->notes);
}
