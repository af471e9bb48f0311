#include "comm/mpi/collective_reduce.h"

#include "comm/mpi/objects.h"

#include <stdlib.h>

/* Either data may be NULL, where this rank has none. */
HOT bool find_operands(struct call *call, const struct reduction *arguments, struct data *input,
                       struct data *output, struct operation *operation)
{
    bool is_in_place = output && call_is_in_place(call, arguments->sent);
    struct datatype *type;

    return call_find_type(call, arguments->type, &type) &&
           call_find_operation(call, arguments->operation, type, operation) &&
           (!output ||
            call_find_data(call, arguments->received, arguments->count, arguments->type, output)) &&
           (!input || call_find_data(call, is_in_place ? arguments->received : arguments->sent,
                                     arguments->count, arguments->type, input)) &&
           call_check_apart(call, output && output->size > 0 && arguments->sent &&
                                      arguments->sent == arguments->received);
}

static struct schedule *make_schedule(struct call *call, const struct reduction *arguments,
                                      struct operation operation)
{
    struct schedule *schedule = call_schedule(call);

    schedule->operation = operation;
    if (operation.function)
        type_lend_handle(handle_type(call->rank, arguments->type), schedule);
    return schedule;
}

static struct schedule *prepare(struct call *call, const struct reduction *arguments,
                                struct data *input, struct data *output)
{
    struct operation operation;

    return find_operands(call, arguments, input, output, &operation)
               ? make_schedule(call, arguments, operation)
               : NULL;
}

/* The root may be BOARD_TO_ALL, and is never MPI_PROC_NULL. */
HOT struct schedule *reduce(struct call *call, const struct reduction *arguments, int root,
                            bool has_input, bool has_output)
{
    struct data input = {0};
    struct data output = {0};
    struct operation operation;

    if (!find_operands(call, arguments, has_input ? &input : NULL, has_output ? &output : NULL,
                       &operation))
        return NULL;

    struct board *board =
        !operation.function && input.size > 0 ? call_take_board(call, input.size) : NULL;
    struct schedule *schedule = board ? NULL : make_schedule(call, arguments, operation);
    data_hold(&input);
    if (board)
        board_reduce(board, operation.kind, root, &input, &output);
    else if (root == BOARD_TO_ALL)
        collective_allreduce(schedule, input, output);
    else
        collective_reduce(schedule, root, input, output);
    data_release(&input);
    return schedule;
}

struct schedule *start_reduce(struct call *call, const struct reduction *arguments,
                              struct role role)
{
    return role.root == MPI_PROC_NULL
               ? call_schedule(call)
               : reduce(call, arguments, role.root, role.takes_part, role.is_root);
}

struct schedule *start_allreduce(struct call *call, const struct reduction *arguments)
{
    return reduce(call, arguments, BOARD_TO_ALL, true, true);
}

struct schedule *start_scan(struct call *call, bool is_inclusive, const struct reduction *arguments)
{
    struct data input;
    struct data output = {0};
    bool has_output = is_inclusive || call->communicator->group->own > 0 ||
                      arguments->sent == MPI_IN_PLACE || arguments->sent == arguments->received;
    struct schedule *schedule = prepare(call, arguments, &input, has_output ? &output : NULL);

    if (schedule)
        collective_scan(schedule, is_inclusive, input, output);
    return schedule;
}

/* Where each member's share starts, in bytes, and where the last ends; or NULL. */
static size_t *find_starts(struct call *call, const struct numbers *counts, MPI_Count count,
                           const struct datatype *type)
{
    int size = call->communicator->group->size;
    size_t *starts = process_allocate(call->rank->process, ((size_t)size + 1) * sizeof *starts);

    starts[0] = 0;
    for (int member = 0; member < size; member++) {
        MPI_Count share = counts ? numbers_at(*counts, member) : count;

        if (!call_check_count(call, share)) {
            free(starts);
            return NULL;
        }
        starts[member + 1] = starts[member] + (size_t)share * type->size;
    }
    return starts;
}

struct schedule *start_reduce_scatter(struct call *call, struct reduction *arguments,
                                      const struct numbers *counts)
{
    struct datatype *type;
    struct data output;

    if (!call_find_type(call, arguments->type, &type) ||
        !call_check(call, !counts || counts->values, MPI_ERR_COUNT, "the counts are null"))
        return NULL;

    const struct group *group = call->communicator->group;
    const void *sent =
        call_is_in_place(call, arguments->sent) ? arguments->received : arguments->sent;
    size_t *starts = find_starts(call, counts, arguments->count, type);
    struct schedule *schedule = NULL;
    struct data first;
    arguments->count = counts ? numbers_at(*counts, group->own) : arguments->count;
    if (starts && call_find_data(call, sent, starts[group->size] > 0, arguments->type, &first))
        schedule = prepare(call, arguments, NULL, &output);
    if (schedule) {
        data_hold(&output);
        collective_reduce_scatter(schedule, data_part(&first, 0, starts[group->size]), starts,
                                  output);
        data_release(&output);
    }
    free(starts);
    return schedule;
}
