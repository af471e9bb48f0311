#include "comm/vrun/start.h"

#include "comm/core/lifecycle.h"
#include "comm/mpi/objects.h"
#include "comm/vrun/host.h"
#include "comm/vrun/scheduler.h"
#include "comm/vrun/sync_point.h"

static void *allocate_in_rank(size_t size)
{
    return ((void *(*)(size_t))gate_bridge((program_function *)host_running()->shim->allocate))(
        size);
}

static bool deallocate_in_rank(void *address)
{
    const struct resident *resident = host_running();

    return slot_holds(&resident->slot, (uintptr_t)address, 0) &&
           ((bool (*)(void *))gate_bridge((program_function *)resident->shim->deallocate))(address);
}

static int flush_rank(void)
{
    const struct resident *resident = host_running();

    if (resident->shim)
        gate_bridge(resident->shim->flush)();
    return resident == &this_host.service ? -1 : resident->rank->world_rank;
}

static void enter_folder(void)
{
    descriptors_apply(&host_running()->descriptors);
}

void host_start(void)
{
    struct host *host = &this_host;

    process_start(&this_process);
    if (this_process.settings.progress_thread)
        process_abort(&this_process, 1,
                      "virtual ranks have no threads. Unset LAMA_MPI_PROGRESS_THREAD");
    host->process = this_process.host.process;
    host->process_count = this_process.host.process_count;
    if (host->options.rank_count == 0)
        host->options.rank_count = host->process_count;

    unsigned rank_count = host->options.rank_count;
    unsigned place_count = rank_count + host->process_count;
    host->hosting = (struct hosting){
        .rank_count = (int)rank_count,
        .place_count = (int)place_count,
        .homes = host_allocate(place_count, sizeof(unsigned)),
        .ranks = host_allocate(place_count, sizeof(struct rank *)),
        .ranks_move_alone = host->executable.moves_alone,
        .wait = scheduler_wait,
        .wake = scheduler_wake,
        .bridge = gate_bridge,
        .allocate = allocate_in_rank,
        .deallocate = deallocate_in_rank,
        .enter_folder = enter_folder,
        .flush = flush_rank,
        .charge = scheduler_charge,
        .migrate = sync_point_enter,
        .travel = sync_point_travel,
        .yield = scheduler_pass,
    };
    for (unsigned process = 0; process < host->process_count; process++)
        host->hosting.homes[rank_count + process] = process;
    list_init(&host->residents);

    struct rank *service = environment_create_rank(&this_process, (int)(rank_count + host->process),
                                                   (int)rank_count, (int)host->process_count);
    descriptors_init(&host->service.descriptors);
    service->resident = &host->service;
    service->stage = PROCESS_RUNNING;
    host->service.rank = host->hosting.ranks[service->world_rank] = service;
    this_process.hosting = &host->hosting;
    scheduler_start(&host->service);
}
