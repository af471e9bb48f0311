#include "comm/coll/schedule.h"

#include "comm/coll/sparse.h"
#include "comm/core/eager.h"
#include "comm/core/protocol.h"
#include "common/text.h"

#include <stdalign.h>
#include <stdlib.h>

enum {
    LEAST_SPARSE_SPAN = 1 << 30,
    LEAST_SPARSENESS = 1 << 12
};

enum step_kind {
    STEP_START, /* holds back all steps of a persistent schedule */
    STEP_SEND,
    STEP_RECEIVE,
    STEP_COPY,
    STEP_COMBINE,
    STEP_COUNT,
};

struct step {
    enum step_kind kind;
    bool must_wait;
    int world_rank;
    int data_count;
    struct data data[3];
};

struct scratch {
    struct list node;
    struct sparse_room *sparse;
    max_align_t bytes[];
};

static struct schedule *create(struct rank *rank, struct communicator *communicator,
                               enum context_offset offset, int tag)
{
    struct schedule *schedule =
        list_is_empty(&rank->spare_schedules)
            ? memset(process_allocate(rank->process, sizeof *schedule), 0, sizeof *schedule)
            : OWNER_OF(list_take_first(&rank->spare_schedules), struct schedule, hook.node);

    schedule->rank = rank;
    schedule->communicator = communicator;
    schedule->context = communicator->context + offset;
    schedule->tag = tag;
    schedule->at_end = NULL;
    schedule->hook.may_call_program = false;
    schedule->step_count = schedule->next_step = schedule->small_scratch_used = 0;
    schedule->must_wait = schedule->is_blocking = false;
    list_init(&schedule->scratch);
    schedule->request = request_create(rank, REQUEST_COLLECTIVE, communicator, &(struct data){0});
    schedule->request->whole.steps_under_way = 0;
    schedule->request->whole.sequel = NULL;
    request_begin(schedule->request);
    return schedule;
}

struct schedule *schedule_create(struct rank *rank, struct communicator *communicator)
{
    return create(rank, communicator, CONTEXT_COLLECTIVES, schedule_take_tag(communicator));
}

struct schedule *schedule_create_aside(struct rank *rank, struct communicator *communicator,
                                       int tag)
{
    return create(rank, communicator, CONTEXT_CREATION, tag);
}

/* Messages name their sender by its world rank, so one schedule can span several groups. */
static void start_message(struct schedule *schedule, bool receives, int world_rank,
                          const struct data *data)
{
    struct rank *rank = schedule->rank;
    struct peer *peer = rank_peer(rank, world_rank);
    struct match_key key = {schedule->context, receives ? world_rank : peer->own_number,
                            schedule->tag};

    if (!receives && eager_send_at_once(peer, &key, data))
        return;

    struct request *request = request_create(rank, receives ? REQUEST_RECEIVE : REQUEST_SEND,
                                             schedule->communicator, data);
    request->key = key;
    request->peer = peer;
    request->parent = schedule->request;
    request->is_abandoned = true;
    schedule->request->whole.steps_under_way++;
    if (receives)
        receive_start(request);
    else
        send_start_from(request, NULL, schedule->is_blocking ? SENDER_WAITS : SENDER_LEAVES);
}

static bool is_waiting(const struct schedule *schedule)
{
    return schedule->request->whole.steps_under_way > 0;
}

HOT void take_step(struct schedule *schedule, enum step_kind kind, int world_rank,
                   const struct data *data)
{
    switch (kind) {
    case STEP_START:
        break;
    case STEP_SEND:
    case STEP_RECEIVE:
        start_message(schedule, kind == STEP_RECEIVE, world_rank, data);
        break;
    case STEP_COPY:
        schedule->request->outcome.is_truncated |= data[0].size > data[1].size;
        data_copy(&data[0], &data[1]);
        break;
    case STEP_COMBINE:
        operation_apply(&schedule->operation, &data[0], &data[1], &data[2]);
        break;
    case STEP_COUNT:
        counter_add(&rank_peer(schedule->rank, world_rank)->exchanged, data->size);
        break;
    }
}

static struct step *append_step(struct schedule *schedule)
{
    if (schedule->step_count == schedule->step_room) {
        schedule->step_room = 2 * schedule->step_room + 1;
        schedule->steps =
            reallocarray(schedule->steps, schedule->step_room, sizeof *schedule->steps);
        if (!schedule->steps)
            process_abort(schedule->rank->process, 1, "out of memory in a collective");
    }
    return &schedule->steps[schedule->step_count++];
}

struct schedule *schedule_create_persistent(struct rank *rank, struct communicator *communicator)
{
    struct schedule *schedule = schedule_create(rank, communicator);

    schedule->tag |= SCHEDULE_PERSISTENT_TAG;
    schedule->request->is_persistent = true;
    schedule->request->stage = STAGE_INACTIVE;
    schedule->request->whole.schedule = schedule;
    *append_step(schedule) = (struct step){.kind = STEP_START};
    return schedule;
}

/* A step that is held back holds its types, as the program may free them meanwhile. */
HOT void add_step(struct schedule *schedule, enum step_kind kind, int world_rank,
                  const struct data *data, int data_count)
{
    bool must_wait = schedule->must_wait;

    schedule->must_wait = false;
    if (schedule->step_count == 0 && !(must_wait && is_waiting(schedule))) {
        take_step(schedule, kind, world_rank, data);
        return;
    }

    struct step *step = append_step(schedule);
    step->kind = kind;
    step->must_wait = must_wait;
    step->world_rank = world_rank;
    step->data_count = data_count;
    for (int i = 0; i < data_count; i++) {
        step->data[i] = data[i];
        if (data[i].type)
            datatype_hold(data[i].type);
    }
}

void schedule_send(struct schedule *schedule, const struct group *group, int member,
                   struct data data)
{
    add_step(schedule, STEP_SEND, group_world_rank(group, member), &data, 1);
}

void schedule_receive(struct schedule *schedule, const struct group *group, int member,
                      struct data data)
{
    add_step(schedule, STEP_RECEIVE, group_world_rank(group, member), &data, 1);
}

void schedule_count_block(struct schedule *schedule, int world_rank, size_t size)
{
    add_step(schedule, STEP_COUNT, world_rank, &(struct data){.size = size}, 1);
}

void schedule_copy(struct schedule *schedule, struct data from, struct data to)
{
    if (from.size > 0)
        add_step(schedule, STEP_COPY, 0, (struct data[]){from, to}, 2);
}

void schedule_combine(struct schedule *schedule, struct data left, struct data right,
                      struct data result)
{
    schedule->hook.may_call_program = schedule->operation.function != NULL;
    add_step(schedule, STEP_COMBINE, 0, (struct data[]){left, right, result}, 3);
}

struct data schedule_bytes(struct schedule *schedule, size_t size)
{
    size_t units = size / sizeof(max_align_t) + 1;

    if (units <= ARRAY_LENGTH(schedule->small_scratch) - schedule->small_scratch_used) {
        schedule->small_scratch_used += units;
        return data_bytes(&schedule->small_scratch[schedule->small_scratch_used - units], size);
    }

    struct scratch *scratch = process_allocate(schedule->rank->process, sizeof *scratch + size);
    scratch->sparse = NULL;
    list_append(&schedule->scratch, &scratch->node);
    return data_bytes(scratch->bytes, size);
}

static void *add_sparse_room(struct schedule *schedule, const struct data *model)
{
    struct scratch *scratch = process_allocate(schedule->rank->process, sizeof *scratch);

    if (!(scratch->sparse = sparse_room_create(model)))
        process_abort(schedule->rank->process, 1,
                      "a reduction finds no room for a copy of its data, whose elements lie too "
                      "far apart. Pack them into one buffer");
    list_append(&schedule->scratch, &scratch->node);
    return scratch->sparse->buffer;
}

/* The elements keep their alignment, and the last has its padding, which the program's operation
 * may write. */
struct data schedule_room_for(struct schedule *schedule, const struct data *model)
{
    struct datatype *type = model->type;

    if (model->size == 0)
        return *model;

    ptrdiff_t count = (ptrdiff_t)(model->size / type->size);
    ptrdiff_t across = count * type->extent;
    ptrdiff_t lowest = type->true_lower_bound + (across < 0 ? across : 0);
    ptrdiff_t start = lowest & -(ptrdiff_t)alignof(max_align_t);
    size_t span = (size_t)(lowest - start + labs(across)) +
                  (size_t)(type->true_extent != type->extent ? type->true_extent : 0);
    if (span > LEAST_SPARSE_SPAN && span / LEAST_SPARSENESS > model->size)
        return data_describe(add_sparse_room(schedule, model), (size_t)count, type);
    return data_describe(address_add(schedule_bytes(schedule, span).buffer, -start), (size_t)count,
                         type);
}

static void drop_steps(struct schedule *schedule)
{
    for (size_t number = 0; number < schedule->step_count; number++)
        for (int i = 0; i < schedule->steps[number].data_count; i++)
            datatype_release(schedule->steps[number].data[i].type);
    schedule->step_count = schedule->next_step = 0;
}

static void release(struct schedule *schedule)
{
    drop_steps(schedule);
    while (!list_is_empty(&schedule->scratch)) {
        struct scratch *scratch =
            OWNER_OF(list_take_first(&schedule->scratch), struct scratch, node);

        sparse_room_destroy(scratch->sparse);
        free(scratch);
    }
    if (schedule->at_end)
        schedule->at_end(schedule);
    list_append(schedule->rank->spare_schedules.next, &schedule->hook.node);
}

static void end(struct schedule *schedule)
{
    struct request *request = schedule->request;

    if (!request->is_persistent)
        release(schedule);
    request_end_protocol(request);
}

/* Takes steps until one has to wait. */
static void take_held_steps(struct schedule *schedule)
{
    for (; schedule->next_step < schedule->step_count; schedule->next_step++) {
        const struct step *step = &schedule->steps[schedule->next_step];

        if (step->must_wait && is_waiting(schedule))
            break;
        take_step(schedule, step->kind, step->world_rank, step->data);
    }
}

void schedule_run_steps(struct schedule *schedule)
{
    for (take_held_steps(schedule); is_waiting(schedule); take_held_steps(schedule))
        progress_wait_for(schedule->rank, WAIT_FOR_LINKS, AWAITS_COLLECTIVE);
    drop_steps(schedule);
}

static bool advance(struct progress_hook *hook);

static void go_on(struct schedule *schedule)
{
    take_held_steps(schedule);
    schedule->hook.advance = advance;
    if (is_waiting(schedule))
        request_await_steps(schedule->request, &schedule->hook);
    else
        end(schedule);
}

static bool advance(struct progress_hook *hook)
{
    progress_remove_hook(hook);
    go_on(OWNER_OF(hook, struct schedule, hook));
    return true;
}

bool schedule_is_any_under_way(const struct rank *rank)
{
    for (uint32_t index = 0; index < rank->requests.size; index++) {
        const struct request *request = table_get(&rank->requests, index);

        if (request && request->kind == REQUEST_COLLECTIVE && request->stage == STAGE_QUEUED)
            return true;
    }
    return false;
}

struct request *schedule_close(struct schedule *schedule)
{
    struct request *request = schedule->request;

    if (!request->is_persistent)
        go_on(schedule);
    return request;
}

void schedule_start(struct schedule *schedule)
{
    request_begin(schedule->request);
    schedule->next_step = 0;
    go_on(schedule);
}

void schedule_destroy(struct schedule *schedule)
{
    schedule->request->is_persistent = false;
    if (schedule->request->stage != STAGE_QUEUED)
        release(schedule);
}

void schedule_run(struct schedule *schedule)
{
    struct request *request = schedule_close(schedule);

    request_wait(request);
    request_destroy(request);
}

void schedule_free_spares(struct rank *rank)
{
    while (!list_is_empty(&rank->spare_schedules)) {
        struct schedule *schedule =
            OWNER_OF(list_take_first(&rank->spare_schedules), struct schedule, hook.node);

        free(schedule->steps);
        free(schedule);
    }
}
