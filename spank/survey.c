#include "spank/survey.h"

#include "affinity/bounds.h"
#include "affinity/machine/encoding.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define AS_BEFORE "="
#define LAST_PIECE "."

enum {
    PIECE_LENGTH = 800
};

struct surveyed_shape {
    char *text;
    struct topology *topology;
};

static bool write_node(FILE *stream, const struct machine *machine, bool is_as_before)
{
    char *cpus = cpulist_format(machine->allowed_cpus);
    char *shape = is_as_before ? strdup(AS_BEFORE) : topology_encode(machine->topology);
    bool written = cpus && shape && fprintf(stream, "%s %s %s", machine->name, cpus, shape) > 0 &&
                   (!machine->most_ranks || fprintf(stream, " %u", machine->most_ranks) > 0);

    free(cpus);
    free(shape);
    return written;
}

static char *end_if_complete(struct text_builder *builder, bool complete)
{
    char *text = text_end(builder);

    if (complete)
        return text;
    free(text);
    return NULL;
}

char *survey_format_answer(const struct machine *machine, unsigned node_number)
{
    struct text_builder builder;

    if (!text_begin(&builder))
        return NULL;

    char *line = end_if_complete(&builder, write_node(builder.stream, machine, false));
    if (!line || !text_begin(&builder)) {
        free(line);
        return NULL;
    }
    for (size_t start = 0, length = strlen(line); start < length; start += PIECE_LENGTH)
        fprintf(builder.stream, PROBE_MARK "%u %.*s\n", node_number, PIECE_LENGTH, line + start);
    fprintf(builder.stream, PROBE_MARK "%u " LAST_PIECE "\n", node_number);
    free(line);
    return text_end(&builder);
}

char *survey_encode(const struct survey *survey)
{
    const struct machine *machines = survey->machines;
    struct text_builder builder;
    bool complete = true;

    if (!text_begin(&builder))
        return NULL;
    for (unsigned i = 0; i < survey->count; i++) {
        complete &= write_node(builder.stream, &machines[i],
                               i > 0 && machines[i].topology == machines[i - 1].topology);
        fputc('\n', builder.stream);
    }
    return end_if_complete(&builder, complete);
}

static const struct topology *find_or_add_shape(struct survey *survey, const char *text)
{
    for (unsigned i = survey->shape_count; i-- > 0;)
        if (strcmp(survey->shapes[i].text, text) == 0)
            return survey->shapes[i].topology;

    struct surveyed_shape shape = {strdup(text), topology_decode(text)};
    struct surveyed_shape *shapes =
        reallocarray(survey->shapes, survey->shape_count + 1, sizeof shape);
    if (shapes)
        survey->shapes = shapes;
    if (!shapes || !shape.text || !shape.topology) {
        free(shape.text);
        topology_destroy(shape.topology);
        return NULL;
    }
    shapes[survey->shape_count++] = shape;
    return shape.topology;
}

/* `*topology` is that of the line before, if any, and becomes this line's. */
static bool add_node(struct survey *survey, char *line, const struct topology **topology)
{
    const char *name = strsep(&line, " ");
    const char *cpus = strsep(&line, " ");
    const char *shape = strsep(&line, " ");
    unsigned task_count = 0;
    struct error ignored;

    if (!shape || (line && !text_to_number(line, MOST_RANKS, &task_count)))
        return false;
    if (strcmp(shape, AS_BEFORE) != 0)
        *topology = find_or_add_shape(survey, shape);

    char *name_copy = strdup(name);
    hwloc_bitmap_t allowed_cpus = cpulist_parse(cpus, &ignored);
    struct machine *machines = reallocarray(survey->machines, survey->count + 1, sizeof *machines);
    if (machines)
        survey->machines = machines;
    if (!machines || !name_copy || !allowed_cpus || !*topology) {
        free(name_copy);
        hwloc_bitmap_free(allowed_cpus);
        return false;
    }
    machines[survey->count++] =
        (struct machine){name_copy, *topology, allowed_cpus, NULL, task_count};
    return true;
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct machine *)left)->name, ((const struct machine *)right)->name);
}

static void sort_by_name(struct survey *survey)
{
    if (survey->count > 0)
        qsort(survey->machines, survey->count, sizeof *survey->machines, compare_names);
}

bool survey_decode(struct survey *survey, char *text)
{
    const struct topology *topology = NULL;
    bool decoded = true;

    while (decoded && text && *text)
        decoded = add_node(survey, strsep(&text, "\n"), &topology);
    sort_by_name(survey);
    return decoded;
}

/* `*line` is what the node has said so far. */
static void take_piece(struct survey *survey, char **line, const char *piece)
{
    const struct topology *topology = NULL;
    char *longer = NULL;

    if (strcmp(piece, LAST_PIECE) != 0)
        longer = text_format("%s%s", *line ? *line : "", piece);
    else if (*line)
        add_node(survey, *line, &topology);
    free(*line);
    *line = longer;
}

const char *survey_read_answers(struct survey *survey, char *output, unsigned node_count)
{
    char **lines = calloc(node_count, sizeof *lines);
    const char *message = NULL;

    if (!lines)
        return "out of memory";
    while (output) {
        const char *line = strsep(&output, "\n");
        const char *rest = text_after(line, PROBE_MARK);
        unsigned node;

        if (rest && text_scan_number(&rest, node_count - 1, &node) && *rest == ' ')
            take_piece(survey, &lines[node], rest + 1);
        else if (text_after(line, "lama:") || (!message && strstr(line, "error:")))
            message = line;
    }
    for (unsigned node = 0; node < node_count; node++)
        free(lines[node]);
    free(lines);
    sort_by_name(survey);
    return message;
}

const struct machine *survey_find(const struct survey *survey, const char *name)
{
    const struct machine key = {.name = name};

    if (survey->count == 0)
        return NULL;
    return bsearch(&key, survey->machines, survey->count, sizeof key, compare_names);
}

void survey_clear(struct survey *survey)
{
    for (unsigned i = 0; i < survey->count; i++) {
        free((void *)survey->machines[i].name);
        hwloc_bitmap_free((hwloc_bitmap_t)survey->machines[i].allowed_cpus);
    }
    for (unsigned i = 0; i < survey->shape_count; i++) {
        free(survey->shapes[i].text);
        topology_destroy(survey->shapes[i].topology);
    }
    free(survey->machines);
    free(survey->shapes);
    *survey = (struct survey){.has_devices = survey->has_devices};
}
