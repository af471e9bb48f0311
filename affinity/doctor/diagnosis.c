#include "affinity/doctor/diagnosis.h"

#include "affinity/doctor/rules.h"
#include "affinity/machine/encoding.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <string.h>

static void write_set(FILE *stream, hwloc_const_bitmap_t set)
{
    for (int bit = -1; set && (bit = hwloc_bitmap_next(set, bit)) >= 0;)
        fprintf(stream, "%d,", bit);
    fputc(set ? ';' : '-', stream);
}

/* Equal for nodes that are alike in all that is reported, but for the ranks' numbers and what
 * changes from moment to moment. */
static char *describe_node(const struct observation *node, const struct findings *findings)
{
    char *encoding = allocated(topology_encode(node->topology));
    struct text_builder builder;

    if (!text_begin(&builder))
        allocated(NULL);
    fprintf(builder.stream, "%u ", node->owned_cores);
    write_set(builder.stream, node->cpus);
    write_set(builder.stream, node->gpus);
    for (const struct observed_rank *rank = node->ranks; rank < node->ranks + node->rank_count;
         rank++) {
        fprintf(builder.stream, "%s %u ", rank->program, observed_rank_count_busy(rank));
        write_set(builder.stream, rank->cpus);
        write_set(builder.stream, rank->gpus);
        write_set(builder.stream, rank->nics);
    }
    for (enum finding_kind kind = 0; kind < FINDING_KIND_COUNT; kind++)
        write_set(builder.stream, findings->of_kind[kind].ranks);
    fputs(encoding, builder.stream);
    free(encoding);
    return allocated(text_end(&builder));
}

static void find_models(struct diagnosis *diagnosis)
{
    unsigned count = diagnosis->observed->count;
    char **descriptions = allocate(count, sizeof *descriptions);

    diagnosis->models = allocate(count, sizeof *diagnosis->models);
    for (unsigned node = 0; node < count; node++) {
        unsigned *model = &diagnosis->models[node];

        descriptions[node] =
            describe_node(&diagnosis->observed->nodes[node], &diagnosis->findings[node]);
        while (strcmp(descriptions[*model], descriptions[node]) != 0)
            ++*model;
        if (*model == node)
            diagnosis->finding_count +=
                (unsigned)__builtin_popcount(findings_list_kinds(&diagnosis->findings[node], 1));
    }
    for (unsigned node = 0; node < count; node++)
        free(descriptions[node]);
    free(descriptions);
}

struct diagnosis diagnosis_make(const char *title, const struct observations *observed)
{
    struct diagnosis diagnosis = {
        .title = title, .observed = observed, .findings = rules_apply(observed)};
    unsigned unread = 0;

    diagnosis.advice =
        advice_find(observed, findings_list_kinds(diagnosis.findings, observed->count));
    diagnosis.options = allocated(words_join(&diagnosis.advice.options, " "));
    for (unsigned node = 0; node < observed->count; node++) {
        /* Each rank may fit in a domain, and yet not all of them at once. */
        if (!*diagnosis_cure(&diagnosis, FINDING_CROSSES_NUMA))
            finding_clear(&diagnosis.findings[node].of_kind[FINDING_CROSSES_NUMA]);
        unread += observed->nodes[node].ranks_with_unread_pages;
    }
    if (unread > 0)
        words_add_format(&diagnosis.notes,
                         "The time was too short to find the pages of %u rank%s. --seconds gives "
                         "more.",
                         unread, text_plural(unread));
    find_models(&diagnosis);
    return diagnosis;
}

void diagnosis_clear(struct diagnosis *diagnosis)
{
    findings_free(diagnosis->findings, diagnosis->observed->count);
    advice_clear(&diagnosis->advice);
    words_clear(&diagnosis->notes);
    free(diagnosis->options);
    free(diagnosis->models);
}

const char *diagnosis_cure(const struct diagnosis *diagnosis, enum finding_kind kind)
{
    return diagnosis->advice.cured >> kind & 1 ? diagnosis->options : "";
}

hwloc_bitmap_t diagnosis_list_ranks(const struct diagnosis *diagnosis, unsigned node,
                                    enum finding_kind kind)
{
    hwloc_const_bitmap_t indexes = diagnosis->findings[node].of_kind[kind].ranks;
    hwloc_bitmap_t numbers = allocate_set();

    for (int index = -1; (index = hwloc_bitmap_next(indexes, index)) >= 0;)
        hwloc_bitmap_set(numbers, diagnosis->observed->nodes[node].ranks[index].number);
    return numbers;
}

struct quoted diagnosis_name_nodes(const struct diagnosis *diagnosis, unsigned model)
{
    const struct observations *observed = diagnosis->observed;
    struct quoted name = text_quote(observed->nodes[model].node);
    size_t length = strnlen(name.text, 64);
    unsigned count = 0;
    unsigned last = model;

    for (unsigned node = model + 1; node < observed->count; node++) {
        count += diagnosis->models[node] == model;
        last = diagnosis->models[node] == model ? node : last;
    }
    if (count == 1)
        snprintf(name.text + length, sizeof name.text - length, ", and likewise %.64s",
                 text_quote(observed->nodes[last].node).text);
    else if (count > 1)
        snprintf(name.text + length, sizeof name.text - length,
                 ", and likewise %u more nodes up to %.64s", count,
                 text_quote(observed->nodes[last].node).text);
    return name;
}

/* In the picture's layout, each thread is a rank. A rank that sleeps is shown by one thread. */
static void add_to_layout(struct layout *layout, unsigned *numbers,
                          const struct observed_rank *rank)
{
    struct rank *first = &layout->ranks[layout->rank_count];
    bool sleeps = observed_rank_count_busy(rank) == 0;

    for (unsigned i = 0; i < rank->thread_count; i++) {
        if (sleeps ? i + 1 < rank->thread_count : !rank->threads[i].is_busy)
            continue;
        numbers[layout->rank_count] = rank->number;
        hwloc_bitmap_set(allocated(layout_add_rank(layout, 0)), rank->threads[i].last_cpu);
    }
    first->gpus = rank->gpus;
    first->nics = rank->nics;
}

struct scene diagnosis_make_scene(const struct diagnosis *diagnosis, unsigned node_index)
{
    const struct observation *node = &diagnosis->observed->nodes[node_index];
    struct machine machine = {.name = "", .topology = node->topology, .allowed_cpus = node->cpus};
    struct layout *layout = allocated(layout_create_empty(&machine, 1));
    unsigned thread_count = 0;
    struct scene scene;

    for (unsigned i = 0; i < node->rank_count; i++)
        thread_count += node->ranks[i].thread_count;

    unsigned *numbers = allocate(thread_count, sizeof *numbers);
    if (!layout_make_room(layout, thread_count))
        allocated(NULL);
    for (unsigned i = 0; i < node->rank_count; i++)
        add_to_layout(layout, numbers, &node->ranks[i]);
    if (!scene_make(&scene, layout, numbers))
        allocated(NULL);
    snprintf(scene.panels->title, sizeof scene.panels->title, "%s: %u rank%s",
             diagnosis_name_nodes(diagnosis, node_index).text, node->rank_count,
             text_plural(node->rank_count));
    scene.legend = NULL;
    layout_destroy(layout);
    free(numbers);
    return scene;
}
