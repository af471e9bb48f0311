/* One page that needs no other file, and has no script. */
#include "affinity/doctor/diagnosis.h"

#include "affinity/report/markup.h"
#include "affinity/request/cpulist.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <string.h>

#define STYLE                                                                                      \
    "article{border-left:4px solid #c2410c;background:#fff7ed;margin:1em 0;padding:.1em 1em}"      \
    "section{margin-top:2em}"

static void write_element(FILE *stream, const char *element, const char *text)
{
    fprintf(stream, "<%s>", element);
    markup_write_xml(stream, text);
    fprintf(stream, "</%s>\n", element);
}

static struct text_builder *begin(struct text_builder *builder)
{
    return allocated(text_begin(builder) ? builder : NULL);
}

/* Only the ends of lines are let through, which no name in them has. */
static void write_threads(FILE *stream, const struct observation *node)
{
    struct text_builder builder;

    diagnosis_write_threads(begin(&builder)->stream, node);

    char *text = allocated(text_end(&builder));
    char *rest = text;
    fputs("<pre>", stream);
    for (const char *line; (line = strsep(&rest, "\n")); fputs(rest ? "\n" : "</pre>\n", stream))
        markup_write_xml(stream, line);
    free(text);
}

static void write_finding(FILE *stream, const struct diagnosis *diagnosis, unsigned node,
                          enum finding_kind kind)
{
    hwloc_bitmap_t ranks = diagnosis_list_ranks(diagnosis, node, kind);
    const char *cure = diagnosis_cure(diagnosis, kind);

    fprintf(stream, "<article><h2>%s on ", finding_names[kind]);
    markup_write_xml(stream, diagnosis_name_nodes(diagnosis, node).text);
    fputs("</h2>\n", stream);
    write_element(stream, "p", diagnosis->findings[node].of_kind[kind].evidence);
    fprintf(stream, "<p>Ranks: %s<br>Cure: ", cpulist_quote(ranks).text);
    write_element(stream, *cure ? "code" : "span", *cure ? cure : NO_CURE);
    fputs("</p></article>\n", stream);
    hwloc_bitmap_free(ranks);
}

static void write_node(FILE *stream, const struct diagnosis *diagnosis, unsigned node)
{
    struct scene scene = diagnosis_make_scene(diagnosis, node);

    fputs("<section>\n", stream);
    scene_write_svg(&scene, stream);
    scene_clear(&scene);
    write_threads(stream, &diagnosis->observed->nodes[node]);
    fputs("</section>\n", stream);
}

void diagnosis_write_html(const struct diagnosis *diagnosis, const struct report *report)
{
    FILE *stream = report->stream;
    struct text_builder summary;

    diagnosis_write_summary(begin(&summary)->stream, diagnosis);

    char *title = allocated(text_end(&summary));
    markup_begin_page(stream, title, STYLE);
    free(title);
    for (unsigned node = 0; node < diagnosis->observed->count; node++)
        for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
            if (diagnosis->models[node] == node && diagnosis->findings[node].of_kind[kind].evidence)
                write_finding(stream, diagnosis, node, kind);
    for (size_t i = 0; i < diagnosis->advice.remarks.count; i++)
        write_element(stream, "p", diagnosis->advice.remarks.items[i]);
    for (size_t i = 0; i < diagnosis->notes.count; i++)
        write_element(stream, "p", diagnosis->notes.items[i]);
    for (unsigned node = 0; node < diagnosis->observed->count; node++)
        if (diagnosis->models[node] == node)
            write_node(stream, diagnosis, node);
    write_element(stream, "p", THREADS_LEGEND);
    fputs("</html>\n", stream);
}
