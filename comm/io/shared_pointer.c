#include "comm/io/shared_pointer.h"

#include "comm/coll/collectives.h"
#include "comm/rma/access.h"

uint64_t shared_pointer_add(struct file *file, uint64_t amount)
{
    struct request *request =
        request_create(file->rank, REQUEST_ONE_SIDED, file->communicator, &(struct data){0});
    uint64_t before = 0;

    request_begin(request);
    access_start(window_target(file->window, 0),
                 &(struct access_plan){.kind = ACCESS_FETCH,
                                       .operation = OPERATION_SUM,
                                       .is_atomic = true,
                                       .origin = data_describe(&amount, 1, file->number),
                                       .result = data_describe(&before, 1, file->number),
                                       .remote = data_describe(NULL, 1, file->number)},
                 request);
    request_wait(request);
    request_destroy(request);
    return before;
}

/* The last member's sum is the total, and shows that all have come. */
uint64_t shared_pointer_add_in_order(struct file *file, uint64_t amount)
{
    struct group *group = file->communicator->group;
    struct schedule *schedule = schedule_create(file->rank, file->communicator);
    uint64_t sum = 0;

    schedule->operation = (struct operation){.kind = OPERATION_SUM, .commutes = true};
    collective_scan(schedule, true, data_describe(&amount, 1, file->number),
                    data_describe(&sum, 1, file->number));
    schedule_run(schedule);

    uint64_t before = group->own == group->size - 1 ? shared_pointer_add(file, sum) : 0;
    schedule = schedule_create(file->rank, file->communicator);
    broadcast_among(schedule, group, group->size - 1, data_bytes(&before, sizeof before));
    schedule_run(schedule);
    return before + sum - amount;
}
