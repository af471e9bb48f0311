#include "comm/vrun/sync_point.h"

#include "comm/core/progress.h"
#include "comm/vrun/checkpoint/checkpoint.h"
#include "comm/vrun/host.h"
#include "comm/vrun/residence.h"
#include "comm/vrun/scheduler.h"
#include "comm/vrun/system/signals.h"
#include "common/text.h"

/* What the ranks ask for. Each member is the highest over all of them. */
struct combined_hints {
    long has_ended;
    long has_entered;
    long balances;
    long checkpoints;
    long digest; /* of the hints; and the next is minus that, to tell whether all agree */
    long negative_digest;
};

static bool has_checkpoint_failed;

bool sync_point_enter(const struct migrate_hints *hints)
{
    struct resident *resident = host_running();

    /* Otherwise a line could come from two processes, or again after a restart. */
    this_host.hosting.flush();
    resident->hints = hints;
    resident->float_control = gate_read_float_control();
    this_host.at_large--;
    rank_wake(this_host.service.rank);
    while (resident->hints)
        progress_wait_for(resident->rank, WAIT_FOR_LINKS, AWAITS_COLLECTIVE);
    return !has_checkpoint_failed;
}

static long higher(long left, long right)
{
    return left > right ? left : right;
}

static struct combined_hints combine_hints(void)
{
    struct combined_hints combined = {.negative_digest = -(long)UINT32_MAX};

    while (this_host.at_large > 0)
        progress_wait(this_host.service.rank, WAIT_FOR_LINKS);
    FOR_EACH_RESIDENT (resident) {
        const struct migrate_hints *hints = resident->hints;

        combined.has_ended |= !hints;
        if (!hints)
            continue;

        long digest = text_digest(TEXT_DIGEST_START + hints->balances,
                                  hints->checkpoint ? hints->checkpoint : "");
        combined.has_entered = true;
        combined.balances = hints->balances;
        combined.checkpoints = hints->checkpoint != NULL;
        combined.digest = higher(combined.digest, digest);
        combined.negative_digest = higher(combined.negative_digest, -digest);
    }
    PMPI_Allreduce(MPI_IN_PLACE, &combined, sizeof combined / sizeof(long), MPI_LONG, MPI_MAX,
                   MPI_COMM_WORLD);
    return combined;
}

static bool write_checkpoint(void)
{
    double start = PMPI_Wtime();
    struct error error;
    bool is_written = checkpoint_write(&error);

    if (this_host.process == 0 && !is_written)
        host_say("no checkpoint: %s", error.text);
    else if (this_host.process == 0 && this_host.options.reports)
        host_say("a checkpoint is written in %.3f s", PMPI_Wtime() - start);
    PMPI_Barrier(MPI_COMM_WORLD); /* before any rank ends the job for it */
    return is_written;
}

static void release_all(void)
{
    if (list_is_empty(&this_host.residents))
        signals_catch_usual();
    FOR_EACH_RESIDENT (resident)
        resident_release(resident);
}

/* The balancing comes second, as a checkpoint needs rank 0's hints, which do not move with it. */
void sync_point_serve_all(void)
{
    release_all();
    for (struct combined_hints combined; (combined = combine_hints()).has_entered;) {
        if (combined.has_ended || combined.digest != -combined.negative_digest)
            host_fail("all ranks must call AMPI_Migrate, with the same keys");
        sync_point_drain();
        has_checkpoint_failed = combined.checkpoints && !write_checkpoint();
        if (combined.balances && !has_checkpoint_failed)
            sync_point_balance();
        FOR_EACH_RESIDENT (resident)
            resident_find_peers(resident);
        PMPI_Barrier(MPI_COMM_WORLD);
        release_all();
    }
}
