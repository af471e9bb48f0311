/* Where two processes share memory, a send that may be cancelled has a ticket: a word there with
 * its serial number. The receiver takes it to match the message, and the sender to cancel it. So
 * neither has to ask the other. An offer (offer.h) has one too. */
#ifndef COMM_CORE_TICKET_H
#define COMM_CORE_TICKET_H

#include "comm/link/link.h"

#include <stdatomic.h>

/* False while an earlier ticket has its place. */
static inline bool ticket_issue(_Atomic uint32_t *tickets, uint32_t serial)
{
    return serial != 0 && atomic_compare_exchange_strong(&tickets[serial % LINK_TICKET_COUNT],
                                                         &(uint32_t){0}, serial);
}

static inline bool ticket_is_there(_Atomic uint32_t *tickets, uint32_t serial)
{
    return atomic_load(&tickets[serial % LINK_TICKET_COUNT]) == serial;
}

/* False if the other side has taken it. */
static inline bool ticket_take(_Atomic uint32_t *tickets, uint32_t serial)
{
    return atomic_compare_exchange_strong(&tickets[serial % LINK_TICKET_COUNT], &serial, 0);
}

#endif
