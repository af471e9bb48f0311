#include "comm/coll/schedule.h"

#include "comm/core/protocol.h"

#include <limits.h>
#include <stdlib.h>

struct step {
    struct list node;
    struct request *request;
    bool ends_round;
};

struct schedule {
    struct list node;
    struct request *request;
    int tag; /* tells this collective from others that are under way in the communicator */
    struct list running;
    struct list waiting;
};

struct schedule *schedule_create(struct rank *rank, struct communicator *communicator)
{
    struct schedule *schedule = process_allocate(rank->process, sizeof *schedule);

    schedule->request = request_create(rank, REQUEST_COLLECTIVE, communicator, &(struct data){0});
    schedule->tag = communicator->collective_count;
    communicator->collective_count = schedule->tag < INT_MAX ? schedule->tag + 1 : 0;
    list_init(&schedule->running);
    list_init(&schedule->waiting);
    return schedule;
}

void schedule_add(struct schedule *schedule, enum request_kind kind, int member,
                  const struct data *data)
{
    struct rank *rank = schedule->request->rank;
    struct communicator *communicator = schedule->request->communicator;
    struct step *step = process_allocate(rank->process, sizeof *step);

    *step = (struct step){.request = request_create(rank, kind, communicator, data)};
    step->request->peer = communicator_peer(rank, communicator, member);
    step->request->key = (struct match_key){
        .context = communicator->context + 1,
        .source = kind == REQUEST_RECEIVE ? member : communicator->rank,
        .tag = schedule->tag,
    };
    list_append(&schedule->waiting, &step->node);
}

void schedule_end_round(struct schedule *schedule)
{
    if (!list_is_empty(&schedule->waiting))
        OWNER_OF(schedule->waiting.previous, struct step, node)->ends_round = true;
}

static void start_round(struct schedule *schedule)
{
    for (bool is_over = false; !is_over && !list_is_empty(&schedule->waiting);) {
        struct step *step = OWNER_OF(list_take_first(&schedule->waiting), struct step, node);

        list_append(&schedule->running, &step->node);
        if (step->request->kind == REQUEST_RECEIVE)
            receive_start(step->request);
        else
            send_start(step->request);
        is_over = step->ends_round;
    }
}

/* Drops the steps that are complete. True if the round is. */
static bool reap_round(struct schedule *schedule)
{
    while (!list_is_empty(&schedule->running)) {
        struct step *step = OWNER_OF(schedule->running.next, struct step, node);

        if (step->request->stage != STAGE_COMPLETE)
            return false;
        list_take_first(&schedule->running);
        request_destroy(step->request);
        free(step);
    }
    return true;
}

static bool advance(struct schedule *schedule)
{
    bool progressed = false;

    for (; reap_round(schedule); progressed = true) {
        if (list_is_empty(&schedule->waiting)) {
            list_remove(&schedule->node);
            request_end_protocol(schedule->request);
            free(schedule);
            return true;
        }
        start_round(schedule);
    }
    return progressed;
}

struct request *schedule_start(struct schedule *schedule)
{
    struct request *request = schedule->request;

    request_begin(request);
    list_append(&request->rank->schedules, &schedule->node);
    advance(schedule);
    return request;
}

bool schedule_advance_all(struct rank *rank)
{
    bool progressed = false;

    for (struct list *node = rank->schedules.next, *next; node != &rank->schedules; node = next) {
        next = node->next;
        progressed |= advance(OWNER_OF(node, struct schedule, node));
    }
    return progressed;
}
