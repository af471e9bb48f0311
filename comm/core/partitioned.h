/* Partitioned sends and receives. When a send is made, it founds a context, and tells its receiver
 * that and the size of its partitions. These terms are matched like a message, so sends and
 * receives pair in the order in which they were made. Each of the sender's partitions is then a
 * message in that context, with its number as the tag. */
#ifndef COMM_CORE_PARTITIONED_H
#define COMM_CORE_PARTITIONED_H

#include "comm/core/request.h"

/* Makes it from a persistent request of the kind REQUEST_PARTITIONED, whose data, key and peer are
 * set. */
void partitioned_prepare(struct request *request, bool sends, int partition_count);

/* For one that is not under way. It leaves the request. */
void partitioned_destroy(struct request *request);

bool partitioned_is_send(const struct request *request);
int partitioned_count(const struct request *request);
void partitioned_start(struct request *request);

/* For a send that is started. False if the partition was ready before. */
bool partitioned_release(struct request *request, int partition);

/* For a receive that is started. It does not poll. */
bool partitioned_has_arrived(struct request *request, int partition);

#endif
