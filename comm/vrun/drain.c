/* The ranks go on serving their messages in AMPI_Migrate. Traffic has ended when all of them rest,
 * and two counts in a row find the same number of packets sent and received (Mattern's four
 * counters). Short messages that lack credit are fetched, so that no sender is left with a copy. */
#include "comm/vrun/steps.h"

#include "comm/core/outbox.h"
#include "comm/core/protocol.h"
#include "comm/core/ticket.h"
#include "comm/rma/window.h"
#include "comm/vrun/host.h"
#include "comm/vrun/scheduler.h"

struct count {
    unsigned long long sent;
    unsigned long long received;
    unsigned long long busy_ranks;
};

static bool is_half_way(const struct request *request)
{
    return request->stage == STAGE_MOVING || request->stage == STAGE_DRAINING ||
           (request->stage == STAGE_RTS_SENT && request->completion.holds > 1);
}

static bool has_accesses(const struct rank *rank)
{
    for (uint32_t index = 0; index < rank->windows.size; index++) {
        const struct window *window = table_get(&rank->windows, index);

        if (window && window->under_way > 0)
            return true;
    }
    return false;
}

/* A rank that is only paused may poll for what it waits for, as in a sleep. */
static bool is_busy(const struct rank *rank)
{
    bool is_found = progress_has_hook(rank, outbox_flush) || has_accesses(rank) ||
                    (!rank->is_parked && !(gate.is_paused && rank->resident->is_polling));

    for (uint32_t index = 0; !is_found && table_get(&rank->requests, index); index++)
        is_found = is_half_way(table_get(&rank->requests, index));
    return is_found;
}

static void fetch_all(struct rank *rank)
{
    for (int other = 0; other < rank->world_size; other++)
        if (rank->peers[other])
            receive_fetch_all(rank->peers[other]);
}

static struct count count_packets(void)
{
    struct count count = {this_host.packets_sent_by_gone, this_host.packets_received_by_gone, 0};

    scheduler_yield(WAIT_NOT_AT_ALL);
    FOR_EACH_RESIDENT (resident) {
        if (matcher_has_messages(&resident->rank->matcher) || resident->rank->messages.size > 0)
            fetch_all(resident->rank);
        count.sent += resident->rank->packets_sent;
        count.received += resident->rank->packets_received;
        count.busy_ranks += is_busy(resident->rank);
    }
    PMPI_Allreduce(MPI_IN_PLACE, &count, sizeof count / sizeof count.sent, MPI_UNSIGNED_LONG_LONG,
                   MPI_SUM, MPI_COMM_WORLD);
    return count;
}

/* Its receiver will ask for fragments. */
static void forget_place(struct message *message)
{
    message->rts.serial = 0;
    message->rts.flags &= RTS_HAS_PAYLOAD;
    if (!message->rts.flags)
        message->length = 0;
}

static void forget_rts(struct request *request)
{
    if (request->send.flags & RTS_HAS_TICKET)
        ticket_take(request->peer->endpoint->link->tickets->sends, request->send.serial);
    memory_return(&request->send.lease);
    request->send.serial = request->send.flags = 0;
}

static void forget_places(struct rank *rank)
{
    LIST_FOR_EACH (node, &rank->matcher.messages_in_order)
        forget_place(OWNER_OF(node, struct message, waiting.in_order));
    for (uint32_t index = 0; index < rank->messages.size; index++)
        if (table_get(&rank->messages, index))
            forget_place(table_get(&rank->messages, index));

    struct request *request;
    for (uint32_t index = 0; (request = table_get(&rank->requests, index)); index++)
        if (request->stage == STAGE_RTS_SENT)
            forget_rts(request);
}

void sync_point_drain(void)
{
    struct count last = count_packets();

    for (;;) {
        struct count now = count_packets();

        if (last.received == now.sent && last.busy_ranks + now.busy_ranks == 0)
            break;
        last = now;
    }
    FOR_EACH_RESIDENT (resident)
        forget_places(resident->rank);
}
