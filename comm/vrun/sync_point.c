#include "comm/vrun/sync_point.h"

#include "comm/core/progress.h"
#include "comm/vrun/agenda.h"
#include "comm/vrun/checkpoint/checkpoint.h"
#include "comm/vrun/host.h"
#include "comm/vrun/recovery/double_checkpoint.h"
#include "comm/vrun/residence.h"
#include "comm/vrun/reunion.h"
#include "comm/vrun/steps.h"
#include "comm/vrun/system/signals.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <sysexits.h>

#define CENSUS_NANOSECONDS 20000000LL

/* What the ranks are doing. Each member is the highest over all of them. */
struct census {
    long is_any_at_large;
    long is_any_travelling;
    long has_ended;
    long has_entered;
    long status;
    struct agenda_items due;

    /* The hints. The last is minus their digest, to tell whether all agree. */
    long balances;
    long writes_files;
    long keeps_in_memory;
    long stops;
    long is_unasked;
    long digest;
    long negative_digest;
};

/* Those of a rank that moves alone. */
static const struct migrate_hints travelling;

static bool has_checkpoint_failed;
static bool is_any_travelling;

bool sync_point_enter(const struct migrate_hints *hints)
{
    struct resident *resident = host_running();

    /* Otherwise a line could come from two processes, or again after a restart. */
    this_host.hosting.flush();
    resident->hints = hints;
    resident->float_control = gate_read_float_control();
    this_host.at_large--;
    rank_wake(this_host.service.rank);
    while (resident->hints) {
        progress_wait_for(resident->rank, WAIT_FOR_LINKS, AWAITS_COLLECTIVE);
        resident_take_leave(resident);
    }
    resident_note_arrival(resident);
    return !has_checkpoint_failed;
}

void sync_point_travel(unsigned process)
{
    host_running()->destination = process;
    is_any_travelling = true;
    sync_point_enter(&travelling);
}

static long higher(long left, long right)
{
    return left > right ? left : right;
}

static void count_in(struct census *census, const struct migrate_hints *hints)
{
    long digest = text_digest(TEXT_DIGEST_START + hints->balances + 2U * hints->keeps_in_memory +
                                  4U * hints->is_unasked,
                              hints->checkpoint ? hints->checkpoint : "");

    census->has_entered = true;
    census->balances = hints->balances;
    census->writes_files = hints->checkpoint != NULL;
    census->keeps_in_memory = hints->keeps_in_memory;
    census->stops = hints->stops;
    census->is_unasked = hints->is_unasked;
    census->digest = higher(census->digest, digest);
    census->negative_digest = higher(census->negative_digest, -digest);
}

/* It waits until none of ours is at large, unless the processes must meet more often. */
static struct census take_census(bool is_periodic)
{
    this_host.service_time = is_periodic ? process_now() + CENSUS_NANOSECONDS : 0;
    while (this_host.at_large > 0 && !is_any_travelling &&
           !(is_periodic && process_now() >= this_host.service_time))
        progress_wait(this_host.service.rank, WAIT_FOR_LINKS);
    this_host.service_time = 0;

    struct census census = {.is_any_at_large = this_host.at_large > 0,
                            .is_any_travelling = is_any_travelling,
                            .status = this_host.status,
                            .due = agenda_find_due(),
                            .negative_digest = -(long)UINT32_MAX};
    FOR_EACH_RESIDENT (resident) {
        census.has_ended |= resident->has_ended;
        if (resident->hints && resident->hints != &travelling)
            count_in(&census, resident->hints);
    }
    PMPI_Allreduce(MPI_IN_PLACE, &census, sizeof census / sizeof(long), MPI_LONG, MPI_MAX,
                   MPI_COMM_WORLD);
    return census;
}

/* One that the program has not asked for is tried again and again. */
static void report_failure(const struct error *error, bool is_unasked)
{
    static struct error last;

    if (this_host.process == 0 && (!is_unasked || strcmp(last.text, error->text) != 0))
        host_say("no checkpoint: %s", error->text);
    last = *error;
}

static bool write_checkpoint(bool is_unasked)
{
    double start = PMPI_Wtime();
    char path[PATH_MAX];
    struct error error;

    if (!checkpoint_write(path, &error)) {
        report_failure(&error, is_unasked);
        return false;
    }
    double_checkpoint_note_folder(path);
    if (this_host.process == 0 && this_host.options.reports)
        host_say("a checkpoint is written in %.3f s", PMPI_Wtime() - start);
    return true;
}

static bool keep_checkpoint(bool is_unasked)
{
    double start = PMPI_Wtime();
    struct error error;
    size_t bytes;

    if (!double_checkpoint_take(&bytes, &error)) {
        report_failure(&error, is_unasked);
        return false;
    }
    if (this_host.process == 0 && this_host.options.reports && bytes > 0)
        host_say("a checkpoint of %zu bytes is in memory after %.6f s", bytes,
                 PMPI_Wtime() - start);
    return true;
}

static void release_all(void)
{
    if (list_is_empty(&this_host.residents))
        signals_catch_usual();
    FOR_EACH_RESIDENT (resident)
        resident_release(resident);
}

/* The balancing comes last, as a checkpoint needs rank 0's hints, which do not move with it. False
 * if the job is to stop. */
static bool hold_sync_point(const struct census *census)
{
    if (census->has_ended || census->digest != -census->negative_digest)
        host_fail("all ranks must call AMPI_Migrate, with the same keys");
    sync_point_drain();

    bool is_written = !census->writes_files || write_checkpoint(census->is_unasked);
    if (census->stops && is_written)
        return false;

    bool is_kept = !census->keeps_in_memory || keep_checkpoint(census->is_unasked);
    has_checkpoint_failed = !is_written || !is_kept;
    if (census->balances && (!has_checkpoint_failed || census->is_unasked))
        sync_point_balance();
    agenda_note_sync_point(&(struct migrate_hints){.balances = census->balances,
                                                   .checkpoint = census->writes_files ? "" : NULL,
                                                   .keeps_in_memory = census->keeps_in_memory,
                                                   .is_unasked = census->is_unasked});
    PMPI_Barrier(MPI_COMM_WORLD);
    release_all();
    return true;
}

/* The other ranks need not be in a sync point. They only must not return to their programs. */
static void move_travellers(void)
{
    int count = this_host.hosting.rank_count;
    unsigned *wishes = host_allocate((size_t)count, sizeof *wishes); /* 1 + the process */
    unsigned *homes = host_allocate((size_t)count, sizeof *homes);

    residents_pause(true);
    sync_point_drain();
    is_any_travelling = false;
    FOR_EACH_RESIDENT (resident)
        if (resident->hints == &travelling)
            wishes[resident->rank->world_rank] =
                1 + (sync_point_may_move(resident) ? resident->destination : this_host.process);
    PMPI_Allreduce(MPI_IN_PLACE, wishes, count, MPI_UNSIGNED, MPI_MAX, MPI_COMM_WORLD);
    for (int rank = 0; rank < count; rank++)
        homes[rank] = wishes[rank] ? wishes[rank] - 1 : this_host.hosting.homes[rank];
    sync_point_move(homes);
    PMPI_Barrier(MPI_COMM_WORLD);
    residents_pause(false);
    if (list_is_empty(&this_host.residents))
        signals_catch_usual();
    FOR_EACH_RESIDENT (resident)
        if (wishes[resident->rank->world_rank])
            resident_release(resident);
    free(wishes);
    free(homes);
}

int sync_point_serve_all(bool has_agenda)
{
    release_all();
    signals_admit();
    for (;;) {
        struct census census = take_census(has_agenda || this_host.hosting.ranks_move_alone);

        if (census.is_any_travelling)
            move_travellers();
        else if (census.is_any_at_large)
            agenda_fix(&census.due);
        else if (!census.has_entered)
            return (int)census.status;
        else if (!hold_sync_point(&census))
            break;
    }
    if (this_host.process == 0)
        host_say("the job is saved in %s, and stops", text_quote(this_host.options.save_to).text);
    return this_host.status = EX_TEMPFAIL;
}
