#include "comm/core/detach.h"

/* A copy moves on only while we are in MPI. So a receiver that is merely busy gets time to answer.
 */
#define PATIENCE_NANOSECONDS 50000000LL

static void stop_starving(struct request *request)
{
    list_remove(&request->send.node);
    request->peer->starved.bytes -= request->data.size;
}

void detach_send(struct request *request)
{
    struct rank *rank = request->rank;
    size_t size = request->data.size;
    char *bytes = process_allocate(rank->process, size);
    struct data packed = data_bytes(bytes, size);
    struct request *copy = request_create(rank, REQUEST_SEND, request->communicator, &packed);

    data_read(&request->data, 0, size, bytes);
    if (request->send.is_starved)
        stop_starving(request);
    request_begin(copy);
    copy->stage = STAGE_RTS_SENT;
    copy->is_abandoned = true;
    copy->peer = request->peer;
    copy->send = (struct send_state){
        .original = request->index,
        .serial = request->send.serial,
        .unanswered = size,
        .must_not_wait = true,
        .is_starved = request->send.is_starved,
        .copy = bytes,
    };
    list_append(&copy->peer->starved.copies, &copy->send.node);
    request_end_protocol(request);
}

/* Whether the receiver may really have room for it, by what it has not told us yet. */
static bool may_have_room(const struct peer *peer, size_t size)
{
    const struct settings *settings = &peer->rank->process->settings;
    size_t ahead = peer->credit_in_use - peer->starved.bytes;
    size_t lump = settings_credit_lump(settings);

    return settings_have_room(settings, ahead > lump ? ahead - lump : 0, size);
}

static bool advance(struct progress_hook *hook)
{
    struct peer *peer = OWNER_OF(hook, struct peer, starved.hook);
    struct starved_sends *starved = &peer->starved;
    bool progressed = false;

    while (!list_is_empty(&starved->sends)) {
        struct request *first = OWNER_OF(starved->sends.next, struct request, send.node);

        if (!may_have_room(peer, first->data.size) || !detach_is_untouched(first) ||
            first->send.is_asking ||
            (list_is_empty(&starved->copies) &&
             process_now() - starved->since < PATIENCE_NANOSECONDS))
            return progressed;
        detach_send(first);
        progressed = true;
    }
    progress_remove_hook(hook);
    hook->advance = NULL;
    return progressed;
}

void detach_begin_starving(struct request *request)
{
    struct peer *peer = request->peer;
    struct starved_sends *starved = &peer->starved;

    if (list_is_empty(&starved->sends))
        starved->since = process_now();
    if (!starved->hook.advance) {
        starved->hook = (struct progress_hook){.advance = advance, .polls = true};
        progress_add_hook(peer->rank, &starved->hook);
    }
    request->send.is_starved = true;
    list_append(&starved->sends, &request->send.node);
    starved->bytes += request->data.size;
    peer->credit_in_use += request->data.size;
}

void detach_note_answer(struct request *request)
{
    struct peer *peer = request->peer;

    if (!request->send.is_starved)
        return;
    if (!request->send.copy)
        stop_starving(request);
    request->send.is_starved = false;
    peer->credit_in_use -= request->data.size;
    peer->starved.since = process_now();
}

struct request *detach_find_send(struct peer *peer, const struct range_packet *range)
{
    struct request *request = request_find(peer, range->send, STAGE_RTS_SENT);

    if (request && !request->send.copy && request->send.serial == range->serial)
        return request;
    LIST_FOR_EACH (node, &peer->starved.copies) {
        request = OWNER_OF(node, struct request, send.node);
        if (request->send.original == range->send && request->send.serial == range->serial &&
            request->stage == STAGE_RTS_SENT)
            return request;
    }
    return NULL;
}
