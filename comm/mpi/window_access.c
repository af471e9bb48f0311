/* One-sided operations. Those that return a request are the others with one added. */
#include "comm/mpi/objects.h"
#include "comm/rma/access.h"
#include "comm/rma/epoch.h"

struct local {
    const void *buffer;
    int count;
    MPI_Datatype type;
};

/* What the program asks for. Only what the kind and the operation use is looked at. */
struct order {
    enum access_kind kind;
    MPI_Op operation;
    bool is_atomic;
    struct local origin;
    struct local result;
    const void *compare;

    MPI_Win window;
    int member;
    MPI_Aint displacement;
    int count;
    MPI_Datatype type;

    bool has_request;
    MPI_Request *request;
};

static bool find_local(struct call *call, const struct order *order, struct local local,
                       const struct data *remote, struct data *data)
{
    return call_find_data(call, local.buffer, local.count, local.type, data) &&
           call_check(call,
                      !order->is_atomic || data->size == 0 || remote->size == 0 ||
                          data->type->number == remote->type->number,
                      MPI_ERR_TYPE, "it is not made of the same numbers as the target's");
}

/* A longer buffer at the receiving end is allowed, as in a message. */
static bool find_plan(struct call *call, const struct order *order, struct access_plan *plan)
{
    *plan = (struct access_plan){.kind = order->kind,
                                 .operation = handle_operation_kind(order->operation),
                                 .is_atomic = order->is_atomic};

    bool sends = plan->operation != OPERATION_NONE;
    bool fetches = order->kind != ACCESS_UPDATE;
    if (!call_find_elements(call, order->count, order->type, &plan->remote.type,
                            &plan->remote.size) ||
        !call_check(call,
                    plan->operation == OPERATION_REPLACE || (fetches && !sends) ||
                        operation_is_defined(plan->operation, plan->remote.type),
                    MPI_ERR_OP, "it is not predefined for this datatype and this call") ||
        (sends && !find_local(call, order, order->origin, &plan->remote, &plan->origin)) ||
        (fetches && !find_local(call, order, order->result, &plan->remote, &plan->result)) ||
        (order->kind == ACCESS_SWAP &&
         !call_find_data(call, order->compare, 1, order->type, &plan->compare)))
        return false;

    size_t size = sends ? plan->origin.size : plan->remote.size;
    bool fits = size <= plan->remote.size && (!fetches || size <= plan->result.size);
    plan->remote.size = size;
    return call_check(call, fits, MPI_ERR_TRUNCATE, "the receiving end is too short") &&
           call_check(call, order->kind != ACCESS_SWAP || plan->remote.type->is_permanent,
                      MPI_ERR_TYPE, "it is not predefined");
}

/* Turns the displacement into an offset. A dynamic window's range is for its target to check. */
static bool place_remote(struct call *call, const struct window *window, const struct order *order,
                         struct data *remote)
{
    const struct window_segment *segment = window_segment(window, order->member);
    const struct datatype *type = remote->type;
    __extension__ __int128 offset = (__int128)order->displacement * segment->unit;
    __extension__ __int128 across = (__int128)(order->count - 1) * type->extent;
    bool is_inside =
        offset + type->true_lower_bound + (across < 0 ? across : 0) >= 0 &&
        offset + type->true_lower_bound + type->true_extent + (across > 0 ? across : 0) <=
            segment->size;

    remote->buffer = address_add(NULL, (ptrdiff_t)offset);
    return call_check(call, is_inside || remote->size == 0 || window->flavour == WINDOW_DYNAMIC,
                      MPI_ERR_RMA_RANGE, "the data does not lie within it");
}

static int start(struct call call, struct order order)
{
    struct request *request = NULL;
    struct access_plan plan;
    struct window *window;
    bool has_target = order.member != MPI_PROC_NULL;

    if (!call_find_window(&call, order.window, &window) || !find_plan(&call, &order, &plan) ||
        (order.has_request && !call_check_pointer(&call, order.request)))
        return call.result;
    if (has_target && (!call_check_member(&call, call.communicator->group, order.member) ||
                       !call_check(&call, epoch_reaches(window, order.member), MPI_ERR_RMA_SYNC,
                                   "no epoch is open for that rank") ||
                       !place_remote(&call, window, &order, &plan.remote)))
        return call.result;
    if (order.has_request) {
        request =
            request_create(call.rank, REQUEST_ONE_SIDED, call.communicator, &(struct data){0});
        request_begin(request);
        *order.request = handle_make(HANDLE_REQUEST, request->index);
    }
    if (has_target) {
        epoch_enter(window_target(window, order.member));
        access_start(window_target(window, order.member), &plan, request);
    } else if (request) {
        request_end_protocol(request);
    }
    /* A program may poll with nothing but these and their waits. */
    if (request && request->stage == STAGE_COMPLETE)
        epoch_synchronise(window);
    return MPI_SUCCESS;
}

/* Parts of an order, for entry points whose parameters have the standard's names. */
#define TARGET(target_count, target_type)                                                          \
    .window = win, .member = target_rank, .displacement = target_disp, .count = (target_count),    \
    .type = (target_type)
#define ORIGIN                                                                                     \
    {                                                                                              \
        origin_addr, origin_count, origin_datatype                                                 \
    }
#define PUT ACCESS_UPDATE, MPI_REPLACE, .origin = ORIGIN
#define GET ACCESS_FETCH, MPI_NO_OP, .result = ORIGIN
#define ACCUMULATE ACCESS_UPDATE, op, true, .origin = ORIGIN
#define GET_ACCUMULATE                                                                             \
    ACCESS_FETCH, op, true, ORIGIN,                                                                \
    {                                                                                              \
        result_addr, result_count, result_datatype                                                 \
    }
#define WITH_REQUEST .has_request = true, .request = request

int PMPI_Put(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
             int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
             MPI_Win win)
{
    return start(CALL_BEGIN(), (struct order){PUT, TARGET(target_count, target_datatype)});
}
PUBLIC_NAME(MPI_Put);

int PMPI_Rput(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
              int target_rank, MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype,
              MPI_Win win, MPI_Request *request)
{
    return start(CALL_BEGIN(),
                 (struct order){PUT, TARGET(target_count, target_datatype), WITH_REQUEST});
}
PUBLIC_NAME(MPI_Rput);

int PMPI_Get(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
             MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win)
{
    return start(CALL_BEGIN(), (struct order){GET, TARGET(target_count, target_datatype)});
}
PUBLIC_NAME(MPI_Get);

int PMPI_Rget(void *origin_addr, int origin_count, MPI_Datatype origin_datatype, int target_rank,
              MPI_Aint target_disp, int target_count, MPI_Datatype target_datatype, MPI_Win win,
              MPI_Request *request)
{
    return start(CALL_BEGIN(),
                 (struct order){GET, TARGET(target_count, target_datatype), WITH_REQUEST});
}
PUBLIC_NAME(MPI_Rget);

int PMPI_Accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                    int target_rank, MPI_Aint target_disp, int target_count,
                    MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return start(CALL_BEGIN(), (struct order){ACCUMULATE, TARGET(target_count, target_datatype)});
}
PUBLIC_NAME(MPI_Accumulate);

int PMPI_Raccumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                     int target_rank, MPI_Aint target_disp, int target_count,
                     MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return start(CALL_BEGIN(),
                 (struct order){ACCUMULATE, TARGET(target_count, target_datatype), WITH_REQUEST});
}
PUBLIC_NAME(MPI_Raccumulate);

int PMPI_Get_accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                        void *result_addr, int result_count, MPI_Datatype result_datatype,
                        int target_rank, MPI_Aint target_disp, int target_count,
                        MPI_Datatype target_datatype, MPI_Op op, MPI_Win win)
{
    return start(CALL_BEGIN(),
                 (struct order){GET_ACCUMULATE, TARGET(target_count, target_datatype)});
}
PUBLIC_NAME(MPI_Get_accumulate);

int PMPI_Rget_accumulate(const void *origin_addr, int origin_count, MPI_Datatype origin_datatype,
                         void *result_addr, int result_count, MPI_Datatype result_datatype,
                         int target_rank, MPI_Aint target_disp, int target_count,
                         MPI_Datatype target_datatype, MPI_Op op, MPI_Win win, MPI_Request *request)
{
    return start(CALL_BEGIN(), (struct order){GET_ACCUMULATE, TARGET(target_count, target_datatype),
                                              WITH_REQUEST});
}
PUBLIC_NAME(MPI_Rget_accumulate);

int PMPI_Fetch_and_op(const void *origin_addr, void *result_addr, MPI_Datatype datatype,
                      int target_rank, MPI_Aint target_disp, MPI_Op op, MPI_Win win)
{
    return start(CALL_BEGIN(), (struct order){ACCESS_FETCH,
                                              op,
                                              true,
                                              {origin_addr, 1, datatype},
                                              {result_addr, 1, datatype},
                                              TARGET(1, datatype)});
}
PUBLIC_NAME(MPI_Fetch_and_op);

int PMPI_Compare_and_swap(const void *origin_addr, const void *compare_addr, void *result_addr,
                          MPI_Datatype datatype, int target_rank, MPI_Aint target_disp, MPI_Win win)
{
    return start(CALL_BEGIN(), (struct order){ACCESS_SWAP,
                                              MPI_REPLACE,
                                              true,
                                              {origin_addr, 1, datatype},
                                              {result_addr, 1, datatype},
                                              compare_addr,
                                              TARGET(1, datatype)});
}
PUBLIC_NAME(MPI_Compare_and_swap);
