/* A collective is a schedule: steps that progress takes in order. A send or a receive only starts,
 * and a wait holds back all that follows until those before it are complete. The blocking form of a
 * collective waits for the request of its non-blocking form.
 *
 * A step that nothing holds back is taken as soon as it is added. Two members must add their
 * messages to each other in the same order. */
#ifndef COMM_COLL_SCHEDULE_H
#define COMM_COLL_SCHEDULE_H

#include "comm/coll/operation.h"
#include "comm/core/request.h"

struct schedule {
    struct progress_hook hook; /* or in the list of spares */
    struct rank *rank;
    struct communicator *communicator;
    struct request *request;
    uint64_t context;
    int tag;          /* tells this collective from others that are under way in the communicator */
    bool is_blocking; /* for all members, so adding its steps may wait */

    /* A reduction's caller sets the operation, and may set the other two. */
    struct operation operation;
    struct datatype *type;
    void (*at_end)(struct schedule *schedule);

    struct step *steps; /* that were held back */
    size_t step_room;
    size_t step_count;
    size_t next_step;
    bool must_wait; /* before the next step that is added */

    struct list scratch;
    size_t small_scratch_used;
    max_align_t small_scratch[16];
};

enum {
    SCHEDULE_PERSISTENT_TAG = 1 << 30 /* a bit that no other has, however many follow */
};

/* Each collective takes one. */
static inline int schedule_take_tag(struct communicator *communicator)
{
    int tag = communicator->collective_count & (SCHEDULE_PERSISTENT_TAG - 1);

    communicator->collective_count = tag + 1;
    return tag;
}

struct schedule *schedule_create(struct rank *rank, struct communicator *communicator);

/* One that takes no step before schedule_start(), and keeps them all for the next start. Destroying
 * it leaves its request, and lets a run that is under way end first. */
struct schedule *schedule_create_persistent(struct rank *rank, struct communicator *communicator);
void schedule_start(struct schedule *schedule);
void schedule_destroy(struct schedule *schedule);

/* For some of a communicator's members, without the others. */
struct schedule *schedule_create_aside(struct rank *rank, struct communicator *communicator,
                                       int tag);

void schedule_send(struct schedule *schedule, const struct group *group, int member,
                   struct data data);
void schedule_receive(struct schedule *schedule, const struct group *group, int member,
                      struct data data);
void schedule_copy(struct schedule *schedule, struct data from, struct data to);

/* For a recording, in each run: a block of an exchange, whichever way that takes. */
void schedule_count_block(struct schedule *schedule, int world_rank, size_t size);

static inline void schedule_wait(struct schedule *schedule)
{
    schedule->must_wait = true;
}

/* As operation_apply(). */
void schedule_combine(struct schedule *schedule, struct data left, struct data right,
                      struct data result);

/* Memory that lasts as long as the schedule: plain bytes, or elements like the model's. */
struct data schedule_bytes(struct schedule *schedule, size_t size);
struct data schedule_room_for(struct schedule *schedule, const struct data *model);

/* For the next. */
void schedule_run_steps(struct schedule *schedule);

/* For a blocking one: waits until all its steps so far are complete. */
static inline void schedule_settle(struct schedule *schedule)
{
    if (schedule->step_count > 0 || schedule->request->whole.steps_under_way > 0)
        schedule_run_steps(schedule);
}

/* Ends the adding, and returns the request. The schedule ends when that completes. */
struct request *schedule_close(struct schedule *schedule);

/* The same, and waits; for the library's own collectives. */
void schedule_run(struct schedule *schedule);

bool schedule_is_any_under_way(const struct rank *rank);

/* A rank keeps its schedules for the next collectives, until this. */
void schedule_free_spares(struct rank *rank);

#endif
