#include "spank/decide/ordering.h"

#include "affinity/layout/order.h"
#include "affinity/layout/srun_pipe.h"
#include "common/text.h"
#include "spank/task_masks.h"

static void ask_lama(struct decision *decision, const struct request *request, unsigned rank_count)
{
    struct words *arguments = &decision->invocation.arguments;

    words_add(arguments, "lama");
    words_add(arguments, ORDER_COMMAND);
    if (rank_count)
        words_add_format(arguments, "-n%u", rank_count);
    if (request->traffic)
        words_add_format(arguments, "--traffic=%s", request->traffic);
    else
        words_add_format(arguments, "--grid=%s", grid_format(&request->grid).text);
    decision_set_text(decision,
                      text_format("%s%s", request->prefix, request->traffic ? "traffic" : "grid"));
}

bool ordering_check(struct decision *decision, const struct facts *facts,
                    const struct request *request, unsigned rank_count)
{
    if (decision_knows(decision, facts, FACT_ORDER_CHECK))
        return true;
    ask_lama(decision, request, rank_count);
    return false;
}

static void add_locations(struct invocation *invocation, const struct layout *layout)
{
    struct location *locations = locations_make(layout);
    struct text_builder builder;
    char *text = NULL;

    if (locations && text_begin(&builder)) {
        srun_pipe_write_numbers(builder.stream, &locations->row,
                                layout->rank_count * LOCATION_NUMBERS);
        text = text_end(&builder);
    }
    invocation_add_file(invocation, text);
    words_add(&invocation->arguments, "");
    free(locations);
}

static void add_node_names(struct invocation *invocation, const struct layout *layout)
{
    struct words names = {0};

    for (unsigned node = 0; node < layout->node_count; node++)
        words_add(&names, layout->machines[node].name);
    invocation_add_file(invocation, words_join(&names, "\n"));
    words_add(&invocation->arguments, "");
    words_clear(&names);
}

static bool names_only_places(const unsigned *places, unsigned count)
{
    for (unsigned rank = 0; places && rank < count; rank++)
        if (places[rank] >= count)
            return false;
    return places != NULL;
}

bool ordering_apply(struct inner_step *step, struct layout *layout, const struct request *request,
                    struct error *error)
{
    if (!decision_knows(step->decision, step->facts, FACT_ORDER)) {
        ask_lama(step->decision, request, layout->rank_count);
        add_locations(&step->decision->invocation, layout);
        add_node_names(&step->decision->invocation, layout);
        return false;
    }

    unsigned *places = srun_pipe_read_numbers(step->facts->order, layout->rank_count);
    bool applied = (names_only_places(places, layout->rank_count) ||
                    error_unmet(error, "the lama command is of another release than the plugin")) &&
                   task_masks_send_order(&step->relaunch.variables, layout, places, error) &&
                   order_by_places(layout, places, error);
    free(places);
    return applied;
}
