#include "comm/core/compound.h"

#include "comm/core/protocol.h"

#include <stdlib.h>

struct request *compound_create(struct rank *rank, struct communicator *communicator, void *scratch)
{
    struct request *compound =
        request_create(rank, REQUEST_COMPOUND, communicator, &(struct data){0});

    compound->whole.steps_under_way = 0;
    compound->whole.sequel = NULL;
    compound->whole.receive = NULL;
    compound->whole.scratch = scratch;
    request_begin(compound);
    return compound;
}

void compound_send(struct request *compound, struct request *send)
{
    compound_adopt(compound, send);
    send->is_abandoned = true;
    send_start(send);
}

void compound_receive(struct request *compound, struct request *receive)
{
    compound_adopt(compound, receive);
    compound->whole.receive = receive;
    receive_start(receive);
}

static void end(struct request *compound)
{
    struct request *receive = compound->whole.receive;

    if (receive) {
        compound->outcome = receive->outcome;
        compound->has_no_peer = receive->has_no_peer;
        request_destroy(receive);
    }
    free(compound->whole.scratch);
    request_end_protocol(compound);
}

static bool advance(struct progress_hook *hook)
{
    progress_remove_hook(hook);
    end(OWNER_OF(hook, struct request, whole.hook));
    return true;
}

void compound_close(struct request *compound)
{
    compound->whole.hook = (struct progress_hook){.advance = advance};
    if (compound->whole.steps_under_way > 0)
        request_await_steps(compound, &compound->whole.hook);
    else
        end(compound);
}

void compound_cancel(struct request *compound)
{
    if (compound->stage == STAGE_QUEUED && compound->whole.receive)
        receive_cancel(compound->whole.receive);
}
