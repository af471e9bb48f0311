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
    long is_due[AGENDA_ITEM_COUNT];

    /* The hints. The last is minus their digest, to tell whether all agree. */
    long balances;
    long writes_files;
    long keeps_in_memory;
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
    long digest = text_digest(TEXT_DIGEST_START + hints->balances + 2U * hints->keeps_in_memory,
                              hints->checkpoint ? hints->checkpoint : "");

    census->has_entered = true;
    census->balances = hints->balances;
    census->writes_files = hints->checkpoint != NULL;
    census->keeps_in_memory = hints->keeps_in_memory;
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
                            .negative_digest = -(long)UINT32_MAX};
    for (enum agenda_item item = 0; item < AGENDA_ITEM_COUNT; item++)
        census.is_due[item] = agenda_is_due(item);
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
static bool report(bool has_succeeded, const struct error *error, bool is_asked_for)
{
    static struct error last;

    if (has_succeeded)
        return true;
    if (this_host.process == 0 && (is_asked_for || strcmp(last.text, error->text) != 0))
        host_say("no checkpoint: %s", error->text);
    last = *error;
    return false;
}

static bool write_checkpoint(const char *folder, bool is_asked_for)
{
    double start = PMPI_Wtime();
    char path[PATH_MAX];
    struct error error;

    if (!report(checkpoint_write(folder, path, &error), &error, is_asked_for))
        return false;
    double_checkpoint_note_folder(path);
    if (this_host.process == 0 && this_host.options.reports)
        host_say("a checkpoint is written in %.3f s", PMPI_Wtime() - start);
    return true;
}

static bool keep_checkpoint(bool is_asked_for)
{
    double start = PMPI_Wtime();
    struct error error;
    size_t bytes;

    if (!report(double_checkpoint_take(&bytes, &error), &error, is_asked_for))
        return false;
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

/* It does what the program asks for, and what is due. The balancing comes last, as a checkpoint
 * needs rank 0's hints, which do not move with it. False if the job is to stop. */
static bool hold_sync_point(const struct census *census)
{
    const struct rank *first = this_host.hosting.ranks[0];
    const long *is_due = census->is_due;

    if (census->has_ended || census->digest != -census->negative_digest)
        host_fail("all ranks must call AMPI_Migrate, with the same keys");
    sync_point_drain();
    agenda_begin_sync_point();
    has_checkpoint_failed =
        census->writes_files &&
        !write_checkpoint(first ? first->resident->hints->checkpoint : NULL, true);
    if (is_due[AGENDA_SAVING] || is_due[AGENDA_STOP]) {
        bool is_saved = write_checkpoint(this_host.options.save_to, false);

        if (is_saved && is_due[AGENDA_STOP])
            return false;
        agenda_note(is_due[AGENDA_STOP] ? AGENDA_STOP : AGENDA_SAVING, is_saved);
    }
    if (census->keeps_in_memory || is_due[AGENDA_CHECKPOINT]) {
        bool is_kept = keep_checkpoint(census->keeps_in_memory);

        has_checkpoint_failed |= census->keeps_in_memory && !is_kept;
        agenda_note(AGENDA_CHECKPOINT, is_kept);
    }
    if ((census->balances && !has_checkpoint_failed) || is_due[AGENDA_BALANCING]) {
        sync_point_balance();
        agenda_note(AGENDA_BALANCING, true);
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    release_all();
    return true;
}

/* A rank that is paused could hold a lock for which another waits, so traffic would never end. */
static bool are_windows_in_the_way(void)
{
    static bool has_said_so;
    bool has_any = false;

    FOR_EACH_RESIDENT (resident)
        has_any |= table_has_objects(&resident->rank->windows);
    PMPI_Allreduce(MPI_IN_PLACE, &has_any, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    if (has_any && !has_said_so && this_host.process == 0)
        host_say("AMPI_Migrate_to_pe moves no rank while the job has an MPI window");
    has_said_so |= has_any;
    return has_any;
}

/* The other ranks need not be in a sync point. They only must not return to their programs. */
static void move_travellers(void)
{
    int count = this_host.hosting.rank_count;
    unsigned *wishes = host_allocate((size_t)count, sizeof *wishes); /* 1 + the process */
    unsigned *homes = host_allocate((size_t)count, sizeof *homes);

    residents_pause(true);

    bool may_move = !are_windows_in_the_way();
    if (may_move)
        sync_point_drain();
    is_any_travelling = false;
    FOR_EACH_RESIDENT (resident)
        if (resident->hints == &travelling)
            wishes[resident->rank->world_rank] =
                1 + (may_move && sync_point_may_move(resident) ? resident->destination
                                                               : this_host.process);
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
            agenda_fix(census.is_due);
        else if (!census.has_entered)
            return (int)census.status;
        else if (!hold_sync_point(&census))
            break;
    }
    if (this_host.process == 0)
        host_say("the job is saved in %s, and stops", text_quote(this_host.options.save_to).text);
    return this_host.status = EX_TEMPFAIL;
}
