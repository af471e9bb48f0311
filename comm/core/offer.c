#include "comm/core/offer.h"

#include "comm/core/remote_data.h"
#include "comm/core/ticket.h"

#include <stdlib.h>

#define PATIENCE_NANOSECONDS 100000LL

struct offer {
    struct list node; /* among the peer's */
    struct slice *slice;
    struct remote_data source;
    size_t read;
};

static _Atomic uint32_t *tickets_of(const struct request *request)
{
    return request->peer->endpoint->tickets->offers;
}

bool offer_issue(const struct request *request, const struct rts_packet *rts)
{
    const struct endpoint *endpoint = request->peer->endpoint;

    return (rts->flags & RTS_MAY_LEAVE) && (rts->flags & (RTS_CAN_GET | RTS_CAN_GATHER)) &&
           endpoint && endpoint->tickets && endpoint->can_transfer &&
           ticket_issue(tickets_of(request), rts->serial);
}

bool offer_take_back(const struct request *request)
{
    return ticket_take(tickets_of(request), request->receive.serial);
}

/* False if we must leave the rest to the fragments: the sender may have sent the last meanwhile. */
static bool read_on(struct offer *offer)
{
    struct slice *slice = offer->slice;
    size_t offset = offer->read > slice->arrived ? offer->read : slice->arrived;
    size_t length =
        remote_data_read(&offer->source, offset, slice->length - offset, &slice->request->data);

    offer->read = offset + length;
    if (length == 0 || offer->read < slice->length)
        return length > 0;
    if (!offer_take_back(slice->request))
        return false;
    slice->get.finish(&slice->get);
    return true;
}

static bool advance(struct progress_hook *hook)
{
    struct offers *offers = OWNER_OF(hook, struct offers, hook);
    long long now = process_now();

    /* Another hook's poll may have just removed this one. */
    if (list_is_empty(&offers->list))
        return false;
    if (!offers->quiet_since)
        offers->quiet_since = now;
    if (now - offers->quiet_since < PATIENCE_NANOSECONDS)
        return false;

    struct offer *first = OWNER_OF(offers->list.next, struct offer, node);
    if (!read_on(first))
        offer_forget(first->slice);
    return true;
}

void offer_watch(struct slice *slice, const struct rts_packet *rts, const void *key,
                 size_t key_length)
{
    const struct request *request = slice->request;
    struct offers *offers = &request->peer->offers;
    struct offer *offer = process_allocate(request->rank->process, sizeof *offer);

    *offer = (struct offer){.slice = slice,
                            .source = {.endpoint = request->peer->endpoint,
                                       .address = rts->address,
                                       .tickets = tickets_of(request),
                                       .serial = rts->serial}};
    if ((rts->flags & RTS_CAN_GATHER) && key_length == sizeof offer->source.type_address)
        memcpy(&offer->source.type_address, key, key_length);
    if (list_is_empty(&offers->list)) {
        offers->quiet_since = 0;
        offers->hook = (struct progress_hook){.advance = advance, .polls = true};
        progress_add_hook(request->rank, &offers->hook);
    }
    list_append(&offers->list, &offer->node);
    slice->offer = offer;
}

void offer_forget(struct slice *slice)
{
    struct offers *offers = &slice->request->peer->offers;

    list_remove(&slice->offer->node);
    if (list_is_empty(&offers->list))
        progress_remove_hook(&offers->hook);
    remote_data_clear(&slice->offer->source);
    free(slice->offer);
    slice->offer = NULL;
}
