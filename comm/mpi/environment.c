#include "comm/mpi/environment.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* Smaller blocks travel as packets anyway. */
enum {
    LEAST_TO_SHARE = 16384
};

int environment_name_host(char *name)
{
    if (gethostname(name, MPI_MAX_PROCESSOR_NAME) != 0)
        name[0] = '\0';
    return (int)strlen(name);
}

double environment_read_clock(void)
{
    const struct hosting *hosting = this_process.hosting;

    return (double)(process_now() + (hosting ? hosting->running->clock_offset : 0)) / 1e9;
}

double environment_measure_tick(void)
{
    struct timespec resolution;

    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_sec + (double)resolution.tv_nsec / 1e9;
}

void environment_allocate(struct call *call, size_t size, void *place)
{
    struct process *process = call->rank->process;
    void *address = process->hosting ? process->hosting->allocate(size)
                                     : memory_allocate(process, size, size >= LEAST_TO_SHARE);

    if (call_check(call, address != NULL, MPI_ERR_NO_MEM, "the size is too large"))
        memcpy(place, &address, sizeof address);
}

int environment_free(struct call *call, void *base)
{
    struct process *process = call->rank->process;

    call_check(call,
               !base || (process->hosting ? process->hosting->deallocate(base)
                                          : memory_free(process, base)),
               MPI_ERR_BASE, "it is not from MPI_Alloc_mem");
    return call->result;
}
