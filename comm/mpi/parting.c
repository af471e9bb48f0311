#include "comm/mpi/parting.h"

#include "comm/core/foreign.h"
#include "comm/core/outbox.h"
#include "comm/mpi/communicator.h"
#include "comm/rma/window.h"

#include <stdlib.h>

/* How long it may take to learn that all are disconnecting, once one has ended. */
#define GRACE_NANOSECONDS 10000000000LL

enum parting_tag {
    TAG_ARRIVAL = INT_MAX - 1,
    TAG_RECEIPT = INT_MAX
};

/* NULL for a rank of our own job. */
static struct foreigner *find_foreigner(struct rank *rank, int world_rank)
{
    return foreign_is(rank, world_rank) ? process_foreigner(rank->process, (unsigned)world_rank)
                                        : NULL;
}

static bool is_lost(struct rank *rank, int world_rank)
{
    return foreign_is(rank, world_rank) && find_foreigner(rank, world_rank)->is_lost;
}

bool parting_is_send(const struct request *request)
{
    return request->kind == REQUEST_SEND || request->kind == REQUEST_SYNCHRONOUS_SEND;
}

static bool is_under_way(const struct request *request)
{
    return request && request->stage != STAGE_INACTIVE && request->stage != STAGE_COMPLETE &&
           !(parting_is_send(request) && is_lost(request->rank, request->peer->world_rank));
}

/* A request may hand its work to another while we wait, so a whole pass must find none. */
void parting_settle(struct rank *rank, request_filter *matters, const void *context)
{
    for (bool has_waited = true; has_waited;) {
        has_waited = false;
        for (uint32_t index = 0; index < rank->requests.size; index++) {
            const struct request *request = rank->requests.objects[index];

            for (; is_under_way(request) && matters(request, context); has_waited = true)
                progress_wait(rank, WAIT_FOR_LINKS);
        }
    }
}

static void keep_members(int *parting, const struct group *group)
{
    for (int member = 0; member < group->size; member++)
        parting[group_world_rank(group, member)] = GROUP_ABSENT;
}

/* Those of its foreigners with whom we share no other communicator and no window. */
static void untie(struct rank *rank, const struct communicator *communicator)
{
    int *parting = group_index(rank, communicator->everyone);

    for (uint32_t index = 0; index < rank->communicators.size; index++) {
        const struct communicator *other = rank->communicators.objects[index];

        if (other && other != communicator)
            keep_members(parting, other->everyone);
    }
    for (uint32_t index = 0; index < rank->windows.size; index++) {
        const struct window *window = rank->windows.objects[index];

        if (window)
            keep_members(parting, window->communicator->everyone);
    }
    for (int other = rank->world_size; other < rank->peer_count; other++)
        if (parting[other] != GROUP_ABSENT)
            find_foreigner(rank, other)->is_tied = false;
    free(parting);
}

/* An empty message to or from the member that is so far ahead of us, round the circle. Nothing is
 * sent to one that is lost, and this is NULL then. */
static struct request *start_signal(struct call *call, enum request_kind kind, long long distance,
                                    enum parting_tag tag)
{
    const struct group *everyone = call->communicator->everyone;
    int member = (int)((everyone->own + everyone->size + distance) % everyone->size);
    struct address address = {
        .key = {call->communicator->context + CONTEXT_CREATION,
                kind == REQUEST_SEND ? everyone->own : member, (int)tag},
        .peer = group_peer(call->rank, everyone, member),
    };

    if (kind == REQUEST_SEND && is_lost(call->rank, address.peer->world_rank))
        return NULL;

    struct request *request = call_make_request(call, kind, &(struct data){0}, &address);
    call_start(call, request, SENDER_LEAVES);
    return request;
}

static bool has_lost_member(struct rank *rank, const struct group *group)
{
    for (int member = 0; member < group->size; member++)
        if (is_lost(rank, group_world_rank(group, member)))
            return true;
    return false;
}

static void wait_for_arrival(struct call *call, struct request *request)
{
    long long deadline = 0;

    while (request && request->stage != STAGE_COMPLETE) {
        progress_wait(call->rank, WAIT_FOR_LINKS);
        if (!deadline && has_lost_member(call->rank, call->communicator->everyone))
            deadline = process_now() + GRACE_NANOSECONDS;
        if (deadline && process_now() > deadline)
            process_abort(call->rank->process, 1, "a connected job is lost before it disconnects");
    }
    if (request)
        request_destroy(request);
}

/* A partner that has ended needs no receipt, and has taken our signal or will never miss it. */
static void wait_for_receipt(struct rank *rank, struct request *request)
{
    if (!request)
        return;

    int partner = request->peer->world_rank;
    while (request->stage != STAGE_COMPLETE && !is_lost(rank, partner))
        progress_wait(rank, WAIT_FOR_LINKS);
    if (request->kind == REQUEST_RECEIVE)
        receive_cancel(request);
    request_abandon(request);
}

/* A barrier by dissemination shows that all have settled. A member that then ended at once could
 * take its last signals with it, so each is answered with a receipt. */
static void meet_for_the_last_time(struct call *call)
{
    int size = call->communicator->everyone->size;

    for (long long distance = 1; distance < size; distance *= 2) {
        wait_for_arrival(call, start_signal(call, REQUEST_SEND, distance, TAG_ARRIVAL));
        wait_for_arrival(call, start_signal(call, REQUEST_RECEIVE, -distance, TAG_ARRIVAL));
    }
    for (long long distance = 1; distance < size; distance *= 2)
        wait_for_receipt(call->rank, start_signal(call, REQUEST_SEND, -distance, TAG_RECEIPT));
    for (long long distance = 1; distance < size; distance *= 2)
        wait_for_receipt(call->rank, start_signal(call, REQUEST_RECEIVE, distance, TAG_RECEIPT));
}

static bool is_in_communicator(const struct request *request, const void *communicator)
{
    return request->communicator == communicator;
}

void parting_disconnect(struct call *call)
{
    struct communicator *communicator = call->communicator;

    if (!call_check(call, communicator != call->rank->world && communicator != call->rank->self,
                    MPI_ERR_COMM, "a predefined one cannot be disconnected") ||
        !attributes_delete_all(call, &communicator->attributes, communicator->handle))
        return;
    parting_settle(call->rank, is_in_communicator, communicator);
    if (foreign_is_among(call->rank, communicator->everyone))
        untie(call->rank, communicator);
    meet_for_the_last_time(call);
    communicator_free(call, communicator);
}

/* A foreigner that says goodbye itself has received all that it wants. */
static bool take_goodbye(struct peer *peer, const char *bytes, size_t length)
{
    struct foreigner *foreigner = find_foreigner(peer->rank, peer->world_rank);
    struct header header;

    if (!foreigner || length != sizeof(struct range_packet))
        return false;
    memcpy(&header, bytes, sizeof header);
    foreigner->is_tied = foreigner->owes_answer = false;
    if (header.kind == PACKET_GOODBYE)
        outbox_press_range(peer, PACKET_GOODBYE_HEARD, (struct range_packet){0});
    return true;
}

void parting_register_handlers(struct process *process)
{
    process->handlers[PACKET_GOODBYE] = process->handlers[PACKET_GOODBYE_HEARD] = take_goodbye;
}

static bool is_send_to_tied(const struct request *request, const void *context)
{
    const struct foreigner *foreigner =
        parting_is_send(request) ? find_foreigner(request->rank, request->peer->world_rank) : NULL;

    (void)context;
    return foreigner && foreigner->is_tied;
}

void parting_leave_all(struct rank *rank)
{
    if (rank->peer_count == rank->world_size)
        return;
    parting_settle(rank, is_send_to_tied, NULL);
    for (int other = rank->world_size; other < rank->peer_count; other++) {
        struct foreigner *foreigner = find_foreigner(rank, other);

        foreigner->owes_answer = rank->peers[other] && foreigner->is_tied && !foreigner->is_lost;
        foreigner->is_tied = false;
        if (foreigner->owes_answer)
            outbox_press_range(rank->peers[other], PACKET_GOODBYE, (struct range_packet){0});
    }
    for (int other = rank->world_size; other < rank->peer_count; other++)
        while (find_foreigner(rank, other)->owes_answer && !is_lost(rank, other))
            progress_wait(rank, WAIT_FOR_LINKS);
}
