#include "spank/srun/ordering.h"

#include "affinity/layout/order.h"
#include "affinity/layout/srun_pipe.h"
#include "common/text.h"
#include "spank/seats.h"
#include "spank/srun/child.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ORDER_SECONDS = 3600
};

/* The one that was installed with the plugin; or, if that was moved, the first on the PATH. */
static char *find_lama(void)
{
    const char *search = getenv("PATH");
    char *folders = text_format(BINDIR ":%s", search ? search : "");
    char *path = NULL;

    for (char *rest = folders; rest && !path;) {
        path = text_format("%s/lama", strsep(&rest, ":"));
        if (path && (*path != '/' || access(path, X_OK) != 0)) {
            free(path);
            path = NULL;
        }
    }
    free(folders);
    return path;
}

static bool read_result(const struct child_result *result, const struct request *request,
                        struct error *error)
{
    const char *option = request->traffic ? "traffic" : "grid";
    const char *complaint = result->output ? strstr(result->output, "lama: ") : NULL;

    if (result->output && result->wait_status == 0)
        return true;
    if (!complaint || result->interruption)
        return error_unmet(error, "%s%s: 'lama order' has failed, or was stopped", request->prefix,
                           option);
    /* Its notes come before its error. */
    while (strstr(complaint, "\nlama: "))
        complaint = strstr(complaint, "\nlama: ") + 1;
    complaint += strlen("lama: ");
    return error_unmet(error, "%s%s: %.*s", request->prefix, option, (int)strcspn(complaint, "\n"),
                       complaint);
}

/* Returns the output, which the caller frees. */
static char *run_lama(const struct request *request, unsigned rank_count,
                      const char *locations_path, struct error *error)
{
    char *path = find_lama();
    struct invocation invocation = {.path = path};
    struct child_result result = {0};

    words_add(&invocation.arguments, "lama");
    words_add(&invocation.arguments, ORDER_COMMAND);
    if (rank_count)
        words_add_format(&invocation.arguments, "-n%u", rank_count);
    if (request->traffic)
        words_add_format(&invocation.arguments, "--traffic=%s", request->traffic);
    else
        words_add_format(&invocation.arguments, "--grid=%s", grid_format(&request->grid).text);
    if (locations_path)
        words_add(&invocation.arguments, locations_path);
    for (char **variable = environ; *variable; variable++)
        words_add(&invocation.variables, *variable);

    bool ran =
        (path || error_unmet(error, "this order needs the lama command, which is neither in " BINDIR
                                    " nor on the PATH")) &&
        child_run(&invocation, ORDER_SECONDS, &result, error) &&
        read_result(&result, request, error);
    invocation_clear(&invocation);
    free(path);
    if (ran)
        return result.output;
    free(result.output);
    return NULL;
}

bool ordering_check(const struct request *request, unsigned rank_count, struct error *error)
{
    char *output = run_lama(request, rank_count, NULL, error);
    bool is_sound = output != NULL;

    free(output);
    return is_sound;
}

static char *write_locations(const struct layout *layout, struct error *error)
{
    struct location *locations = locations_make(layout);
    struct text_builder builder;
    char *text = NULL;

    if (locations && text_begin(&builder)) {
        srun_pipe_write_numbers(builder.stream, &locations->row,
                                layout->rank_count * LOCATION_NUMBERS);
        text = text_end(&builder);
    }

    char *path = child_write_file(text, error);
    free(text);
    free(locations);
    return path;
}

static bool names_only_places(const unsigned *places, unsigned count)
{
    for (unsigned rank = 0; places && rank < count; rank++)
        if (places[rank] >= count)
            return false;
    return places != NULL;
}

bool ordering_apply(struct layout *layout, const struct request *request, struct words *variables,
                    struct error *error)
{
    char *path = write_locations(layout, error);
    char *output = path ? run_lama(request, layout->rank_count, path, error) : NULL;
    unsigned *places = output ? srun_pipe_read_numbers(output, layout->rank_count) : NULL;
    bool applied = output &&
                   (names_only_places(places, layout->rank_count) ||
                    error_unmet(error, "the lama command is of another release than the plugin")) &&
                   seats_send_order(variables, layout, places, error) &&
                   order_by_places(layout, places, error);

    free(places);
    free(output);
    free(path);
    return applied;
}
