#include "comm/record/awaited.h"

#include "comm/record/tally.h"

#include <stdatomic.h>

enum {
    SLOT_BITS = 14
};

/* The latest request with each hash, in the upper half, and whom it waits for. So memory is
 * bounded, and nobody need say when a request is gone. */
static _Atomic uint64_t slots[1 << SLOT_BITS];

static uint32_t hash(MPI_Request request)
{
    return (uint32_t)((uint64_t)(uintptr_t)request * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static _Atomic uint64_t *find_slot(MPI_Request request)
{
    return &slots[hash(request) >> (32 - SLOT_BITS)];
}

void awaited_remember(MPI_Request request, int awaited)
{
    atomic_store_explicit(find_slot(request), (uint64_t)hash(request) << 32 | (uint32_t)awaited,
                          memory_order_relaxed);
}

static int recall(MPI_Request request)
{
    uint64_t slot = atomic_load_explicit(find_slot(request), memory_order_relaxed);

    return slot >> 32 == hash(request) ? (int)(uint32_t)slot : AWAITS_OTHER;
}

/* A receive from any source in the world is remembered as AWAITS_BLAME. */
static int recall_with_status(MPI_Request request, const MPI_Status *status)
{
    int awaited = recall(request);

    return awaited != AWAITS_BLAME   ? awaited
           : status->MPI_SOURCE >= 0 ? status->MPI_SOURCE
                                     : AWAITS_OTHER;
}

int awaited_by_first(int count, const MPI_Request *requests)
{
    for (int i = 0; requests && i < count; i++)
        if (requests[i] != MPI_REQUEST_NULL)
            return recall_with_status(requests[i], &(MPI_Status){.MPI_SOURCE = -1});
    return AWAITS_OTHER;
}

/* An error is for the call that follows to report. */
static bool is_complete(MPI_Request request, MPI_Status *status)
{
    int flag = false;

    return PMPI_Request_get_status(request, &flag, status) != MPI_SUCCESS || flag;
}

int awaited_after_all(int count, const MPI_Request *requests)
{
    int awaited = AWAITS_OTHER;

    for (int i = 0; requests && i < count; i++) {
        MPI_Status status = {.MPI_SOURCE = -1};

        if (requests[i] == MPI_REQUEST_NULL)
            continue;
        tally_begin_wait();
        while (!is_complete(requests[i], &status))
            continue;
        awaited = recall_with_status(requests[i], &status);
        tally_end_wait(awaited);
    }
    return awaited;
}

int awaited_after_any(int count, const MPI_Request *requests)
{
    int awaited = AWAITS_OTHER;
    bool is_over = false;

    tally_begin_wait();
    for (bool any_is_there = true; requests && any_is_there && !is_over;) {
        any_is_there = false;
        for (int i = 0; i < count && !is_over; i++) {
            MPI_Status status = {.MPI_SOURCE = -1};

            any_is_there |= requests[i] != MPI_REQUEST_NULL;
            is_over = requests[i] != MPI_REQUEST_NULL && is_complete(requests[i], &status);
            awaited = is_over ? recall_with_status(requests[i], &status) : awaited;
        }
    }
    tally_end_wait(awaited);
    return awaited;
}

int awaited_after_probe(int source, int tag, MPI_Comm communicator)
{
    MPI_Status status = {.MPI_SOURCE = source};

    if (source != MPI_ANY_SOURCE)
        return tally_find_awaited(source, communicator);
    tally_begin_wait();
    PMPI_Probe(source, tag, communicator, &status);

    int awaited = tally_find_awaited(status.MPI_SOURCE, communicator);
    tally_end_wait(awaited);
    return awaited;
}
