#include "comm/core/request.h"

#include <stdlib.h>

void request_finish(struct completion *completion)
{
    struct request *request = OWNER_OF(completion, struct request, completion);

    if (request->kind == REQUEST_SEND || request->kind == REQUEST_SYNCHRONOUS_SEND) {
        memory_return(&request->send.lease);
        if (request->send.segment) {
            if (request->send.buffer->newest == request->send.segment)
                request->send.buffer->newest = request->send.segment->previous;
            list_remove(request->send.segment);
            if (request->send.buffer->is_automatic)
                free(request->send.segment);
        }
        if (request->send.copy) {
            list_remove(&request->send.node);
            free(request->send.copy);
        }
    }
    rank_wake(request->rank);
    request_complete(request);
}

struct request *request_allocate(struct rank *rank)
{
    struct request *request = process_allocate(rank->process, sizeof *request);

    *request = (struct request){.completion.finish = request_finish, .rank = rank};
    if (!table_add(&rank->requests, request, &request->index))
        process_abort(rank->process, 1, "there is no room for more than %u requests",
                      rank->requests.size);
    return request;
}

void request_abandon(struct request *request)
{
    if (request->stage == STAGE_INACTIVE || request->stage == STAGE_COMPLETE)
        request_destroy(request);
    else
        request->is_abandoned = true;
}

struct request *request_find(struct peer *peer, uint64_t index, enum request_stage stage)
{
    struct request *request =
        index < NO_REQUEST ? table_get(&peer->rank->requests, (uint32_t)index) : NULL;

    return request && request->stage == stage && request->peer == peer ? request : NULL;
}
