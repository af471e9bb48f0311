#include "comm/io/exchange.h"

#include "comm/core/protocol.h"

static struct request *create(const struct exchange *exchange, enum request_kind kind, int source,
                              enum exchange_tag tag, const struct data *data)
{
    struct communicator *communicator = exchange->file->communicator;
    struct request *request = request_create(exchange->file->rank, kind, communicator, data);

    request->key =
        (struct match_key){communicator->context, source, exchange->first_tag + (int)tag};
    return request;
}

struct request *exchange_send(const struct exchange *exchange, int member, enum exchange_tag tag,
                              struct data data)
{
    const struct group *group = exchange->file->communicator->group;
    struct request *request = create(exchange, REQUEST_SEND, group->own, tag, &data);

    request->peer = group_peer(request->rank, group, member);
    send_start(request);
    return request;
}

struct request *exchange_receive(const struct exchange *exchange, int member, enum exchange_tag tag,
                                 struct data data)
{
    struct request *request = create(exchange, REQUEST_RECEIVE, member, tag, &data);

    receive_start(request);
    return request;
}
