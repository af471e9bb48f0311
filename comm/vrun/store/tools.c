/* The sessions and handles of the tool interface. A variable is known by its name, as a later
 * release may give it another index. */
#include "comm/vrun/store/parts.h"

#include "comm/mpi/tool_performance.h"
#include "common/text.h"

#include <stdlib.h>

static void *describe_session(struct archive *archive, void *object)
{
    (void)archive;
    return archive_provide(object, 1);
}

static void *describe_measurement(struct archive *archive, void *object)
{
    struct measurement *measurement = archive_provide(object, sizeof *measurement);
    char *name = object ? (char *)measurement->counter->name : NULL;
    int variable_class = object ? measurement->counter->variable_class : 0;
    int index = 0;

    archive_text(archive, &name);
    ARCHIVE_FIELD(archive, variable_class);
    ARCHIVE_FIELD(archive, measurement->session);
    ARCHIVE_FIELD(archive, measurement->is_started);
    ARCHIVE_FIELD(archive, measurement->value);
    ARCHIVE_FIELD(archive, measurement->reading);
    if (archive->is_loading) {
        if (name && counters_look_up(name, variable_class, &index) != MPI_SUCCESS)
            archive_fail(archive, "there is no performance variable %s", text_quote(name).text);
        measurement->counter = counters_get(index);
        free(name);
    }
    return measurement;
}

void archive_tools(struct archive *archive)
{
    struct tools *tools = &archive->rank->tools;

    tools->starts = (int)archive_number(archive, (uint64_t)tools->starts);
    archive_table(archive, &tools->sessions, describe_session);
    archive_table(archive, &tools->measurements, describe_measurement);
}
