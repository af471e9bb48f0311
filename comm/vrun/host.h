/* A process of lama-vrun. Its own thread of control is the service rank: a rank that the program
 * cannot see, whose MPI_COMM_WORLD is the service ranks of all processes. */
#ifndef COMM_VRUN_HOST_H
#define COMM_VRUN_HOST_H

#include "comm/include/mpi.h"
#include "comm/vrun/executable.h"
#include "comm/vrun/failure.h"
#include "comm/vrun/options.h"
#include "comm/vrun/resident.h"

struct host {
    struct hosting hosting;
    struct vrun_options options;
    struct executable executable;
    unsigned process;
    unsigned process_count;
    double *speeds; /* of each process; their mean is 1 */

    struct resident service;
    struct list residents; /* the program's ranks that are here */
    unsigned at_large;     /* those of them that have neither ended nor called AMPI_Migrate */
    int status;            /* the highest with which one has ended */
    unsigned long long packets_sent_by_gone; /* ranks that have moved away */
    unsigned long long packets_received_by_gone;
    bool is_child; /* of a rank's fork */
    bool may_roll_back;
    long long service_time; /* when the service rank is to be woken; 0 for never */
};

extern struct host this_host;

#define FOR_EACH_RESIDENT(resident)                                                                \
    for (struct resident * (resident) = OWNER_OF(this_host.residents.next, struct resident, node); \
         &(resident)->node != &this_host.residents;                                                \
         (resident) = OWNER_OF((resident)->node.next, struct resident, node))

static inline struct resident *host_running(void)
{
    return this_host.hosting.running->resident;
}

/* A collective of the service ranks. If it is not so for all, each gets the error of the first. */
bool host_agree(bool has_succeeded, struct error *error);

/* Another. Returns the items of all processes, for the caller to free, and sets their count. */
void *host_gather_all(const void *items, size_t *count, size_t size);

#endif
