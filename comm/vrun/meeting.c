#include "comm/vrun/meeting.h"

#include "comm/vrun/checkpoint/checkpoint.h"
#include "comm/vrun/host.h"
#include "comm/vrun/scheduler.h"
#include "common/text.h"

/* What the ranks have come for. Each member is the highest over all of them. */
struct agenda {
    long has_ended;
    long attends;
    long balances;
    long checkpoints;
    long digest; /* of the wish; and the next is minus that, to tell whether all agree */
    long negative_digest;
};

static bool has_checkpoint_failed;

bool meeting_attend(const struct wish *wish)
{
    struct resident *resident = host_running();

    /* Otherwise a line could come from two processes, or again after a restart. */
    this_host.hosting.flush();
    resident->wish = wish;
    resident->float_control = gate_read_float_control();
    this_host.at_large--;
    rank_wake(this_host.steward.rank);
    while (resident->wish)
        progress_wait(resident->rank, WAIT_FOR_LINKS);
    return !has_checkpoint_failed;
}

static long higher(long left, long right)
{
    return left > right ? left : right;
}

static struct agenda gather_agenda(void)
{
    struct agenda agenda = {.negative_digest = -(long)UINT32_MAX};

    while (this_host.at_large > 0)
        progress_wait(this_host.steward.rank, WAIT_FOR_LINKS);
    FOR_EACH_RESIDENT (resident) {
        const struct wish *wish = resident->wish;

        agenda.has_ended |= !wish;
        if (!wish)
            continue;

        long digest = text_digest(TEXT_DIGEST_START + wish->balances,
                                  wish->checkpoint ? wish->checkpoint : "");
        agenda.attends = true;
        agenda.balances = wish->balances;
        agenda.checkpoints = wish->checkpoint != NULL;
        agenda.digest = higher(agenda.digest, digest);
        agenda.negative_digest = higher(agenda.negative_digest, -digest);
    }
    PMPI_Allreduce(MPI_IN_PLACE, &agenda, sizeof agenda / sizeof(long), MPI_LONG, MPI_MAX,
                   MPI_COMM_WORLD);
    return agenda;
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

/* The balancing comes second, as a checkpoint needs rank 0's wish, which does not move with it. */
void meeting_hold_all(void)
{
    release_all();
    for (struct agenda agenda; (agenda = gather_agenda()).attends;) {
        if (agenda.has_ended || agenda.digest != -agenda.negative_digest)
            host_fail("all ranks must call AMPI_Migrate, with the same keys");
        meeting_drain();
        has_checkpoint_failed = agenda.checkpoints && !write_checkpoint();
        if (agenda.balances && !has_checkpoint_failed)
            meeting_balance();
        FOR_EACH_RESIDENT (resident)
            resident_find_peers(resident);
        PMPI_Barrier(MPI_COMM_WORLD);
        release_all();
    }
}
