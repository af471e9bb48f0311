/* The memory of a shared window. Its first member makes it, and invites the others. */
#include "comm/coll/collectives.h"
#include "comm/link/memory_file.h"
#include "comm/rma/window.h"

#include <unistd.h>

struct invitation {
    int pid;
    int descriptor;
    uint64_t inode;
};

bool window_map_shared(struct window *window)
{
    struct group *group = window->communicator->group;
    size_t size = window->mapping_size + 1; /* nothing cannot be mapped */
    int descriptor = group->own == 0 ? memory_file_create("lama-window", size) : -1;
    struct invitation invitation = {getpid(), descriptor, memory_file_identify(descriptor)};
    struct schedule *schedule = schedule_create(window->rank, window->communicator);

    broadcast_among(schedule, group, 0, data_bytes(&invitation, sizeof invitation));
    schedule_run(schedule);
    if (group->own != 0)
        descriptor =
            memory_file_open_known(invitation.pid, invitation.descriptor, invitation.inode);
    if ((window->mapping = memory_file_map(descriptor, size)))
        window->base = window->mapping + window_segment(window, group->own)->base;
    schedule = schedule_create(window->rank, window->communicator);
    barrier_among(schedule, group);
    schedule_run(schedule);
    if (descriptor >= 0)
        close(descriptor);
    return window->mapping != NULL;
}
