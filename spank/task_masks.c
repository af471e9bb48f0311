#include "spank/task_masks.h"

#include "affinity/layout/by_hand.h"
#include "affinity/layout/engine.h"
#include "affinity/layout/order.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"
#include "spank/ticket.h"

#include <stdlib.h>
#include <string.h>

#define CHUNK_FORMAT VARIABLE_PREFIX "SEATS_%u"

enum {
    CHUNK_BYTES = 64 * 1024
};

/* Ends the text with the numbers, and cuts it up. */
static bool send_text(struct words *variables, struct text_builder *builder,
                      const unsigned *numbers, unsigned rank_count, struct error *error)
{
    for (unsigned rank = 0; rank < rank_count; rank++)
        fprintf(builder->stream, "%s%u", rank ? "," : "", numbers[rank]);

    char *text = text_end(builder);
    size_t length = text ? strlen(text) : 0;
    bool fits = rank_count <= MOST_MASKED_RANKS && length <= MOST_MASK_BYTES;
    for (unsigned chunk = 0; fits && (size_t)chunk * CHUNK_BYTES < length; chunk++)
        words_add_format(variables, CHUNK_FORMAT "=%.*s", chunk, CHUNK_BYTES,
                         text + (size_t)chunk * CHUNK_BYTES);
    free(text);
    if (length == 0)
        return error_no_memory(error);
    return fits ||
           error_unmet(
               error,
               "such a step is limited to %d ranks, and to %d KiB for their places. Use a map",
               MOST_MASKED_RANKS, MOST_MASK_BYTES / 1024);
}

static int compare_cpus(const void *left, const void *right, void *layout)
{
    return hwloc_bitmap_compare(layout_binding(layout, *(const unsigned *)left)->cpus,
                                layout_binding(layout, *(const unsigned *)right)->cpus);
}

/* Writes each list once, however many ranks have it. */
static bool write_lists(FILE *stream, const struct layout *layout, unsigned *sorted,
                        unsigned *numbers)
{
    unsigned count = 0;

    for (unsigned rank = 0; rank < layout->rank_count; rank++)
        sorted[rank] = rank;
    qsort_r(sorted, layout->rank_count, sizeof *sorted, compare_cpus, (void *)layout);
    for (unsigned i = 0; i < layout->rank_count; i++) {
        if (i == 0 || compare_cpus(&sorted[i - 1], &sorted[i], (void *)layout) != 0) {
            char *list = cpulist_format(layout_binding(layout, sorted[i])->cpus);

            if (!list)
                return false;
            fprintf(stream, "%s;", list);
            free(list);
            count++;
        }
        numbers[sorted[i]] = count - 1;
    }
    return true;
}

bool task_masks_send_lists(struct words *variables, const struct layout *layout,
                           struct error *error)
{
    unsigned *numbers = calloc(2 * (size_t)layout->rank_count, sizeof *numbers);
    struct text_builder builder;
    bool sent = (numbers && text_begin(&builder)) || error_no_memory(error);

    if (sent) {
        bool has_lists = write_lists(builder.stream, layout, numbers + layout->rank_count, numbers);

        sent = send_text(variables, &builder, numbers, layout->rank_count, error) &&
               (has_lists || error_no_memory(error));
    }
    free(numbers);
    return sent;
}

bool task_masks_send_order(struct words *variables, const struct layout *layout,
                           const unsigned *places, struct error *error)
{
    unsigned count = layout->rank_count;
    unsigned *numbers = calloc(2 * (size_t)count + layout->node_count, sizeof *numbers);
    struct text_builder builder;
    bool sent = (numbers && text_begin(&builder)) || error_no_memory(error);

    if (sent) {
        unsigned *number_of_place = numbers + count;
        unsigned *next_on_node = number_of_place + count;

        for (unsigned place = 0; place < count; place++)
            number_of_place[place] = next_on_node[layout->ranks[place].node]++;
        for (unsigned rank = 0; rank < count; rank++)
            numbers[rank] = number_of_place[places[rank]];
        sent = send_text(variables, &builder, numbers, count, error);
    }
    free(numbers);
    return sent;
}

static char *join_chunks(char *const *variables)
{
    struct text_builder builder;

    if (!text_begin(&builder))
        return NULL;
    for (unsigned chunk = 0; chunk < MOST_MASK_BYTES / CHUNK_BYTES; chunk++) {
        char name[sizeof CHUNK_FORMAT];

        snprintf(name, sizeof name, CHUNK_FORMAT, chunk % 100);

        const char *value = variables_get(variables, name);
        fprintf(builder.stream, "%.*s", CHUNK_BYTES, value ? value : "");
    }
    return text_end(&builder);
}

static bool refuse_damaged(struct error *error)
{
    return error_malformed(error,
                           "the ranks' places from srun are damaged. Do not set " VARIABLE_PREFIX
                           " variables yourself");
}

static bool read_numbers(struct task_masks *masks, const char *text)
{
    do {
        if (!text_scan_number(&text, MOST_MASKED_RANKS, &masks->numbers[masks->rank_count++]))
            return false;
    } while (*text++ == ',');
    return text[-1] == '\0';
}

bool task_masks_receive(struct task_masks *masks, char *const *variables, struct error *error)
{
    char *text = join_chunks(variables);
    char *rest = text;

    *masks = (struct task_masks){.numbers = text ? calloc(strlen(text) + 1, sizeof *masks->numbers)
                                                 : NULL};
    while (rest && strchr(rest, ';'))
        words_add(&masks->lists, strsep(&rest, ";"));

    bool received = !rest || !masks->numbers || masks->lists.incomplete
                        ? error_no_memory(error)
                        : read_numbers(masks, rest) || refuse_damaged(error);
    free(text);
    return received;
}

static struct layout *place_on_lists(const struct task_masks *masks, const struct request *request,
                                     const struct machine *machine, const unsigned *numbers,
                                     unsigned count, struct error *error)
{
    const char **lists = calloc(count + 1, sizeof *lists);
    bool is_sound = lists || error_no_memory(error);

    for (unsigned task = 0; is_sound && task < count; task++) {
        is_sound = numbers[task] < masks->lists.count || refuse_damaged(error);
        lists[task] = is_sound ? masks->lists.items[numbers[task]] : NULL;
    }

    struct layout *layout =
        is_sound ? layout_from_lists(request, machine, lists, count, error) : NULL;
    free(lists);
    return layout;
}

static struct layout *place_in_order(const struct request *request, const struct machine *machine,
                                     const unsigned *numbers, unsigned count, struct error *error)
{
    struct layout *layout = layout_create(request, machine, 1, count, error);

    if (layout && order_by_places(layout, numbers, error))
        return layout;
    layout_destroy(layout);
    return NULL;
}

struct layout *task_masks_place(const struct task_masks *masks, const struct request *request,
                                const struct machine *machine, const unsigned *ranks,
                                unsigned count, struct error *error)
{
    unsigned *numbers = calloc(count + 1, sizeof *numbers);
    bool is_sound = numbers || error_no_memory(error);
    struct layout *layout = NULL;

    for (unsigned task = 0; is_sound && task < count; task++) {
        is_sound = ranks[task] < masks->rank_count || refuse_damaged(error);
        numbers[task] = is_sound ? masks->numbers[ranks[task]] : 0;
    }
    if (is_sound)
        layout = request_reorders(request)
                     ? place_in_order(request, machine, numbers, count, error)
                     : place_on_lists(masks, request, machine, numbers, count, error);
    free(numbers);
    return layout;
}

void task_masks_clear(struct task_masks *masks)
{
    words_clear(&masks->lists);
    free(masks->numbers);
    *masks = (struct task_masks){0};
}
