#include "comm/rma/access.h"

#include "comm/core/outbox.h"
#include "comm/core/progress.h"
#include "comm/rma/control.h"
#include "comm/rma/piece.h"

#include <stdlib.h>

/* For one target. They bound our memory, and that of its answers. */
enum {
    MOST_UNDER_WAY = 256,
    MOST_UNANSWERED = 32
};

struct access {
    struct completion completion;
    struct list node;
    struct target *target;
    struct request *request;
    uint32_t index;
    struct access_plan plan;
    size_t sent;
    unsigned unanswered;
    struct lease lease;
};

static void finish(struct completion *completion)
{
    struct access *access = OWNER_OF(completion, struct access, completion);
    struct window *window = access->target->window;

    memory_return(&access->lease);
    datatype_release(access->plan.origin.type);
    datatype_release(access->plan.result.type);
    datatype_release(access->plan.remote.type);
    access->target->under_way--;
    window->under_way--;
    rank_wake(window->rank);
    if (access->request)
        request_end_protocol(access->request);
    table_remove(&window->rank->accesses, access->index);
    free(access);
}

static struct access *create(struct target *target, const struct access_plan *plan,
                             struct request *request)
{
    struct rank *rank = target->window->rank;
    struct access *access = process_allocate(rank->process, sizeof *access);
    struct datatype *types[] = {plan->origin.type, plan->result.type, plan->remote.type};

    *access = (struct access){
        .completion = {1, finish}, .target = target, .request = request, .plan = *plan};
    if (!table_add(&rank->accesses, access, &access->index))
        process_abort(rank->process, 1, "there is no room for another one-sided operation");
    for (size_t i = 0; i < sizeof types / sizeof(struct datatype *); i++)
        if (types[i])
            datatype_hold(types[i]);
    target->under_way++;
    target->window->under_way++;
    return access;
}

/* What is sent may end inside an element. */
static size_t count_of(const struct data *remote)
{
    return (remote->size - 1) / remote->type->size + 1;
}

static bool try_copy(const struct target *target, const struct access_plan *plan)
{
    if (!target->is_mapped || target->window->flavour == WINDOW_DYNAMIC)
        return false;

    struct data remote = data_describe(address_add(target->base, (ptrdiff_t)plan->remote.buffer),
                                       count_of(&plan->remote), plan->remote.type);
    if (plan->kind == ACCESS_UPDATE)
        data_copy(&plan->origin, &remote);
    else
        data_copy(&remote, &plan->result);
    return true;
}

static bool try_transfer(struct access *access)
{
    const struct access_plan *plan = &access->plan;
    const struct datatype *type = plan->remote.type;
    struct target *target = access->target;
    const struct window_segment *segment = window_segment(target->window, target->member);
    struct endpoint *endpoint = peer_endpoint(target->peer);
    struct transfer transfer = {
        .is_put = plan->kind == ACCESS_UPDATE,
        .local = plan->kind == ACCESS_UPDATE ? plan->origin.contiguous : plan->result.contiguous,
        .local_region = &access->lease.region,
        .length = plan->remote.size,
        .remote_address =
            segment->base + (uintptr_t)plan->remote.buffer + (uintptr_t)type->true_lower_bound,
        .remote_key = segment->key,
        .remote_key_length = segment->key_length,
    };

    return target->window->flavour != WINDOW_DYNAMIC && transfer.local &&
           datatype_is_contiguous(type, count_of(&plan->remote)) && endpoint &&
           endpoint->can_transfer && !endpoint->prefers_packets &&
           memory_lease(target->window->rank->process, endpoint->link, transfer.local,
                        transfer.length, &access->lease) &&
           endpoint->link->transfer(endpoint, &transfer, &access->completion);
}

/* The piece from `offset` on, which ends with a whole number. */
static void plan_piece(const struct target *target, const struct access_plan *plan, size_t offset,
                       struct piece *piece)
{
    size_t left = plan->remote.size - offset;
    size_t run_count = left > 0 ? ACCESS_MOST_RUNS : 0;
    enum number number = left > 0 ? plan->remote.type->number : NUMBER_NONE;
    size_t length =
        left > 0 ? datatype_list_runs(plan->remote.type, (ptrdiff_t)plan->remote.buffer, offset,
                                      left < ACCESS_MOST_BYTES ? left : ACCESS_MOST_BYTES,
                                      piece->runs, &run_count)
                 : 0;

    piece->head = (struct access_packet){
        .header = outbox_header(target->peer, PACKET_ACCESS),
        .window = window_segment(target->window, target->member)->index,
        .member = target->window->communicator->group->own,
        .kind = (uint8_t)plan->kind,
        .operation = (uint8_t)plan->operation,
        .number = (uint8_t)number,
        .run_count = (uint32_t)run_count,
        .offset = offset,
        .length = length == left ? length
                                 : length - length % arithmetic_packed_size(&arithmetics[number]),
    };
}

static size_t count_carried(const struct access_plan *plan, const struct piece *piece)
{
    return plan->origin.size > 0 ? piece->head.length : 0;
}

static void read_carried(const struct access_plan *plan, const struct piece *piece, char *bytes)
{
    data_read(&plan->origin, piece->head.offset, count_carried(plan, piece), bytes);
    data_read(&plan->compare, 0, plan->compare.size, bytes + count_carried(plan, piece));
}

/* The kernel and the network are slower than a target's own serving, so they are only for epochs in
 * which it may be computing. Nothing may pass an accumulate that is under way. */
static bool needs_no_help(const struct target *target, const struct access_plan *plan)
{
    bool is_passive = !target->window->is_fenced && !target->is_started;

    if (target->window->uses_network)
        return is_passive && plan->is_atomic;
    return target->control && target->under_way == 0 && (is_passive || target->is_mapped);
}

/* Returns how many of the bytes are dealt with. */
static size_t carry_out(struct target *target, const struct access_plan *plan)
{
    char bytes[ACCESS_MOST_BYTES];
    char old[ACCESS_MOST_BYTES];
    struct piece piece;
    size_t done = 0;

    for (; done < plan->remote.size; done += piece.head.length) {
        plan_piece(target, plan, done, &piece);
        read_carried(plan, &piece, bytes);

        enum piece_outcome outcome = piece_carry_out(target, &piece, bytes, old);
        if (outcome == PIECE_OUT_OF_REACH)
            break;
        if (outcome == PIECE_REFUSED)
            target->window->was_refused = true;
        else if (plan->kind != ACCESS_UPDATE)
            data_write(&plan->result, done, piece.head.length, old);
    }
    return done;
}

static bool try_send_piece(struct access *access)
{
    const struct access_plan *plan = &access->plan;
    struct peer *peer = access->target->peer;
    struct piece piece;

    plan_piece(access->target, plan, access->sent, &piece);
    piece.head.access = access->index;

    size_t head_size = sizeof piece.head + piece.head.run_count * sizeof *piece.runs;
    char *packet =
        outbox_reserve(peer, head_size + count_carried(plan, &piece) + plan->compare.size);
    if (!packet)
        return false;
    memcpy(packet, &piece, head_size);
    read_carried(plan, &piece, packet + head_size);
    outbox_commit(peer, NULL);
    access->sent += piece.head.length;
    access->unanswered++;
    access->target->unanswered++;
    completion_hold(&access->completion);
    return true;
}

static bool advance(struct progress_hook *hook)
{
    struct target *target = OWNER_OF(hook, struct target, hook);
    bool progressed = false;

    while (target->unanswered < MOST_UNANSWERED) {
        struct access *access = OWNER_OF(target->queue.next, struct access, node);

        if (!try_send_piece(access))
            break;
        progressed = true;
        if (access->sent < access->plan.remote.size)
            continue;
        list_remove(&access->node);
        completion_release(&access->completion);
        if (list_is_empty(&target->queue)) {
            progress_remove_hook(hook);
            break;
        }
    }
    return progressed;
}

static void enqueue(struct access *access)
{
    struct target *target = access->target;

    if (list_is_empty(&target->queue)) {
        target->hook = (struct progress_hook){.advance = advance, .polls = true};
        progress_add_hook(target->window->rank, &target->hook);
    }
    list_append(&target->queue, &access->node);
    process_note_work(target->window->rank->process);
    advance(&target->hook);
}

static void carry_out_or_send(struct access *access, bool is_alone)
{
    if (is_alone)
        access->sent = carry_out(access->target, &access->plan);
    if (access->sent == access->plan.remote.size)
        completion_release(&access->completion);
    else
        enqueue(access);
}

void access_start(struct target *target, const struct access_plan *plan, struct request *request)
{
    if (plan->remote.size == 0 || (!plan->is_atomic && try_copy(window_reach(target), plan))) {
        if (request)
            request_end_protocol(request);
        return;
    }
    while (target->under_way >= MOST_UNDER_WAY)
        progress_wait(target->window->rank, WAIT_FOR_LINKS);

    bool is_alone = needs_no_help(window_reach(target), plan);
    struct access *access = create(target, plan, request);
    if (!plan->is_atomic && try_transfer(access))
        completion_release(&access->completion);
    else
        carry_out_or_send(access, is_alone);
}

void access_signal(struct target *target, enum access_kind kind)
{
    enqueue(create(target, &(struct access_plan){.kind = kind}, NULL));
}

static bool take_answer(struct peer *peer, const char *bytes, size_t length)
{
    struct answer_packet answer;

    if (length < sizeof answer)
        return false;
    memcpy(&answer, bytes, sizeof answer);
    length -= sizeof answer;

    struct access *access = table_get(&peer->rank->accesses, answer.access);
    if (!access || access->target->peer != peer || access->unanswered == 0 ||
        (length > 0 &&
         (length > access->plan.result.size || answer.offset > access->plan.result.size - length)))
        return false;
    if (length > 0)
        data_write(&access->plan.result, answer.offset, length, bytes + sizeof answer);
    access->target->window->was_refused |= answer.is_refused != 0;
    access->target->unanswered--;
    access->unanswered--;
    completion_release(&access->completion);
    return true;
}

void access_register_handlers(struct process *process)
{
    process->handlers[PACKET_ACCESS] = window_take_access;
    process->handlers[PACKET_ANSWER] = take_answer;
}
