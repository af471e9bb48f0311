/* Takes packets from the links to the protocols. */
#ifndef COMM_CORE_DELIVERY_H
#define COMM_CORE_DELIVERY_H

#include "comm/link/link.h"

/* The handler of every link. A packet that breaks the protocol ends the job. */
void delivery_take_packet(struct link_host *host, struct link *link, unsigned source,
                          const void *packet, size_t length);

#endif
