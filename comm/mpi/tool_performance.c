#include "comm/mpi/tool_performance.h"

#include "comm/mpi/markers.h"

#include <stdlib.h>

struct MPIR_T_pvar_handle_s *const MPI_T_PVAR_ALL_HANDLES = MARKER_ALL_HANDLES;

void measurement_update(struct measurement *measurement, const struct rank *rank)
{
    const struct tool_counter *counter = measurement->counter;
    unsigned long long reading = rank ? counter->read(rank, counter->which) : 0;

    if (counter->variable_class == MPI_T_PVAR_CLASS_LEVEL)
        measurement->value = reading;
    else if (counter->variable_class == MPI_T_PVAR_CLASS_HIGHWATERMARK)
        measurement->value = reading > measurement->value ? reading : measurement->value;
    else if (measurement->is_started && rank)
        measurement->value += reading - measurement->reading;
    measurement->reading = reading;
}

static void clear(struct tools *tools)
{
    table_clear(&tools->measurements, free);
    table_clear(&tools->sessions, free);
}

void performance_attach(struct rank *rank)
{
    tools_of_rank(rank)->rank = rank;
}

void performance_detach(struct rank *rank)
{
    struct tools *tools = tools_of_rank(rank);

    for (uint32_t index = 0; index < tools->measurements.size; index++) {
        struct measurement *measurement = table_get(&tools->measurements, index);

        if (measurement) {
            measurement_update(measurement, rank);
            measurement->reading = 0;
        }
    }
    tools->rank = NULL;
    clear(&rank->tools);
}

void performance_finish(void)
{
    struct tools *tools = tools_of_program();

    if (tools->starts > 0 && --tools->starts == 0)
        clear(tools);
}

/* Takes over the object, which is NULL without memory. Returns its handle, or NULL. */
static void *add_object(struct table *table, void *object)
{
    uint32_t index;

    if (object && table_add(table, object, &index))
        return tool_make_handle(index);
    free(object);
    return NULL;
}

static void remove_object(struct table *table, uint32_t index)
{
    free(table_get(table, index));
    table_remove(table, index);
}

static bool has_session(const struct tools *tools, MPI_T_pvar_session session)
{
    return table_get(&tools->sessions, tool_handle_index(session)) != NULL;
}

static struct measurement *find_measurement(const struct tools *tools, MPI_T_pvar_session session,
                                            uint32_t index)
{
    struct measurement *measurement = table_get(&tools->measurements, index);

    return measurement && measurement->session == tool_handle_index(session) ? measurement : NULL;
}

int performance_create_session(MPI_T_pvar_session *session)
{
    *session = add_object(&tools_of_program()->sessions, malloc(1));
    return *session ? MPI_SUCCESS : MPI_T_ERR_OUT_OF_SESSIONS;
}

int performance_free_session(MPI_T_pvar_session *session)
{
    struct tools *tools = tools_of_program();

    if (!has_session(tools, *session))
        return MPI_T_ERR_INVALID_SESSION;
    for (uint32_t index = 0; index < tools->measurements.size; index++)
        if (find_measurement(tools, *session, index))
            remove_object(&tools->measurements, index);
    remove_object(&tools->sessions, tool_handle_index(*session));
    *session = MPI_T_PVAR_SESSION_NULL;
    return MPI_SUCCESS;
}

int performance_create_handle(MPI_T_pvar_session session, const struct tool_counter *counter,
                              MPI_T_pvar_handle *handle, int *count)
{
    struct tools *tools = tools_of_program();

    if (!has_session(tools, session))
        return MPI_T_ERR_INVALID_SESSION;

    struct measurement *measurement = malloc(sizeof *measurement);
    if (measurement)
        *measurement =
            (struct measurement){.counter = counter, .session = tool_handle_index(session)};
    *handle = add_object(&tools->measurements, measurement);
    *count = 1;
    return *handle ? MPI_SUCCESS : MPI_T_ERR_OUT_OF_HANDLES;
}

int performance_free_handle(MPI_T_pvar_session session, MPI_T_pvar_handle *handle)
{
    struct tools *tools = tools_of_program();

    if (!has_session(tools, session))
        return MPI_T_ERR_INVALID_SESSION;
    if (!find_measurement(tools, session, tool_handle_index(*handle)))
        return MPI_T_ERR_INVALID_HANDLE;
    remove_object(&tools->measurements, tool_handle_index(*handle));
    *handle = MPI_T_PVAR_HANDLE_NULL;
    return MPI_SUCCESS;
}

static int use(struct measurement *measurement, const struct rank *rank, enum measure_change change,
               unsigned long long *old_value, const unsigned long long *new_value)
{
    if (!measurement)
        return MPI_T_ERR_INVALID_HANDLE;
    if (change != MEASURE_GO_ON && !counter_adds_up(measurement->counter))
        return change == MEASURE_SET ? MPI_T_ERR_PVAR_NO_WRITE : MPI_T_ERR_PVAR_NO_STARTSTOP;
    measurement_update(measurement, rank);
    if (old_value)
        *old_value = measurement->value;
    if (change == MEASURE_SET)
        measurement->value = new_value ? *new_value : 0;
    else if (change != MEASURE_GO_ON)
        measurement->is_started = change == MEASURE_START;
    return MPI_SUCCESS;
}

int performance_use(MPI_T_pvar_session session, MPI_T_pvar_handle handle,
                    enum measure_change change, unsigned long long *old_value,
                    const unsigned long long *new_value)
{
    struct tools *tools = tools_of_program();

    if (!has_session(tools, session))
        return MPI_T_ERR_INVALID_SESSION;
    if (handle != MARKER_ALL_HANDLES || old_value || new_value)
        return use(find_measurement(tools, session, tool_handle_index(handle)), tools->rank, change,
                   old_value, new_value);

    /* Those that refuse the change are passed over. */
    for (uint32_t index = 0; index < tools->measurements.size; index++)
        use(find_measurement(tools, session, index), tools->rank, change, NULL, NULL);
    return MPI_SUCCESS;
}
