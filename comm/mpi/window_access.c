#include "comm/mpi/window_access.h"

#include "comm/rma/epoch.h"

static bool find_local(struct call *call, const struct order *order, struct local local,
                       const struct data *remote, struct data *data)
{
    return call_find_data(call, local.buffer, local.count, local.type, data) &&
           call_check(call,
                      !order->is_atomic || data->size == 0 || remote->size == 0 ||
                          data->type->number == remote->type->number,
                      MPI_ERR_TYPE, "it is not made of the same numbers as the target's");
}

/* A longer buffer at the receiving end is allowed, as in a message. Where there is no data, any
 * predefined operation fits any type, as in MPICH. */
static bool find_plan(struct call *call, const struct order *order, struct access_plan *plan)
{
    *plan = (struct access_plan){.kind = order->kind,
                                 .operation = handle_operation_kind(order->operation),
                                 .is_atomic = order->is_atomic};

    bool combines = plan->operation != OPERATION_OF_PROGRAM && plan->operation < OPERATION_REPLACE;
    bool sends = plan->operation != OPERATION_NONE;
    bool fetches = order->kind != ACCESS_UPDATE;
    if (!call_find_elements(call, order->target.count, order->target.type, &plan->remote.type,
                            &plan->remote.size) ||
        !call_check(call,
                    plan->operation == OPERATION_REPLACE || (fetches && !sends) ||
                        (combines && plan->remote.size == 0) ||
                        operation_is_defined(plan->operation, plan->remote.type),
                    MPI_ERR_OP, "it is not predefined for this datatype and this call") ||
        (sends && !find_local(call, order, order->origin, &plan->remote, &plan->origin)) ||
        (fetches && !find_local(call, order, order->result, &plan->remote, &plan->result)) ||
        (order->kind == ACCESS_SWAP &&
         !call_find_data(call, order->compare, 1, order->target.type, &plan->compare)))
        return false;

    size_t size = sends ? plan->origin.size : plan->remote.size;
    bool fits = size <= plan->remote.size && (!fetches || size <= plan->result.size);
    plan->remote.size = size;
    return call_check(call, fits, MPI_ERR_TRUNCATE, "the receiving end is too short") &&
           call_check(call,
                      order->kind != ACCESS_SWAP || (plan->remote.type->is_permanent &&
                                                     number_is_discrete(plan->remote.type->number)),
                      MPI_ERR_TYPE, "it is no predefined integer, logical or byte");
}

/* Turns the displacement into an offset. A dynamic window's range is for its target to check. */
static bool place_remote(struct call *call, const struct window *window, const struct order *order,
                         struct data *remote)
{
    const struct window_segment *segment = window_segment(window, order->target.member);
    const struct datatype *type = remote->type;
    __extension__ __int128 offset = (__int128)order->target.displacement * segment->unit;
    __extension__ __int128 across = (__int128)(order->target.count - 1) * type->extent;
    bool is_inside =
        offset + type->true_lower_bound + (across < 0 ? across : 0) >= 0 &&
        offset + type->true_lower_bound + type->true_extent + (across > 0 ? across : 0) <=
            segment->size;

    remote->buffer = address_add(NULL, (ptrdiff_t)offset);
    return call_check(call, is_inside || remote->size == 0 || window->flavour == WINDOW_DYNAMIC,
                      MPI_ERR_RMA_RANGE, "the data does not lie within it");
}

static void count_access(struct peer *target, const struct access_plan *plan)
{
    size_t sent = plan->origin.size + plan->compare.size;

    if (sent > 0) {
        counter_add(&target->accessed[0], sent);
        rank_note_send(target->rank, target->world_rank, sent);
    }
    if (plan->kind != ACCESS_UPDATE && plan->remote.size > 0)
        counter_add(&target->accessed[1], plan->remote.size);
}

int order_start(struct call *call, struct window *window, const struct order *order,
                MPI_Request *handle)
{
    struct request *request = NULL;
    struct access_plan plan;

    bool has_target = order->target.member != MPI_PROC_NULL;

    if (!find_plan(call, order, &plan))
        return call->result;
    if (has_target && (!call_check_member(call, call->communicator->group, order->target.member) ||
                       !call_check(call, epoch_reaches(window, order->target.member),
                                   MPI_ERR_RMA_SYNC, "no epoch is open for that rank") ||
                       !place_remote(call, window, order, &plan.remote)))
        return call->result;
    if (handle) {
        request =
            request_create(call->rank, REQUEST_ONE_SIDED, call->communicator, &(struct data){0});
        request_begin(request);
        *handle = handle_make(HANDLE_REQUEST, request->index);
    }
    if (has_target) {
        if (call->rank->recording.is_on)
            count_access(window_target(window, order->target.member)->peer, &plan);
        epoch_enter(window_target(window, order->target.member));
        access_start(window_target(window, order->target.member), &plan, request);
    } else if (request) {
        request_end_protocol(request);
    }
    /* A program may poll with nothing but these and their waits. */
    if (request && request->stage == STAGE_COMPLETE)
        epoch_synchronise(window);
    return MPI_SUCCESS;
}
