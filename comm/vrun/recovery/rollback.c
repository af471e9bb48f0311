#include "comm/vrun/recovery/rollback.h"

#include "comm/vrun/checkpoint/checkpoint.h"
#include "comm/vrun/host.h"
#include "comm/vrun/recovery/double_checkpoint.h"
#include "comm/vrun/recovery/heartbeat.h"
#include "comm/vrun/recovery/stash.h"
#include "comm/vrun/scheduler.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_VAIN_ROLLBACKS = 3,
    MOST_NAMED_RANKS = 12
};

/* Where a rank's record is. Taking the highest of each member over all processes prefers the one
 * that had the rank. A double holds any of them exactly. */
struct holding {
    double holder; /* 1 + the process, plus their count if it had the rank; 0 for none */
    double length;
    double work;
    double is_pinned;
};

struct survey {
    checkpoint_number number;
    struct stash *stash; /* NULL if we have nothing of it */
    struct holding *holdings;
    unsigned missing_count;
};

static unsigned find_holder(const struct survey *survey, int rank)
{
    return ((unsigned)survey->holdings[rank].holder - 1) % this_host.process_count;
}

static checkpoint_number find_highest(checkpoint_number own)
{
    PMPI_Allreduce(MPI_IN_PLACE, &own, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    return own;
}

/* Of the newest checkpoint before the one that the survey is of. */
static void survey_older(struct survey *survey)
{
    int rank_count = this_host.hosting.rank_count;
    checkpoint_number own = 0;

    for (unsigned index = 0; index < 2; index++) {
        checkpoint_number number = stash_find(index)->contents->number;

        own = number < survey->number && number > own ? number : own;
    }
    survey->number = find_highest(own);
    survey->stash =
        own && own == survey->number ? stash_find(stash_find(1)->contents->number == own) : NULL;
    memset(survey->holdings, 0, (size_t)rank_count * sizeof *survey->holdings);
    for (const struct stashed_record *record = NULL;
         survey->stash && (record = stash_next(survey->stash, record));)
        survey->holdings[record->rank] = (struct holding){
            1 + this_host.process + (record->task == ledger->task ? this_host.process_count : 0),
            (double)record->length, record->work, record->is_pinned};
    PMPI_Allreduce(MPI_IN_PLACE, survey->holdings, 4 * rank_count, MPI_DOUBLE, MPI_MAX,
                   MPI_COMM_WORLD);
    survey->missing_count = 0;
    for (int rank = 0; rank < rank_count; rank++)
        survey->missing_count += survey->holdings[rank].holder == 0;
}

static void name_missing(const struct survey *survey, struct error *error)
{
    unsigned named = 0;

    error_unmet(error, "both copies of rank%s", text_plural(survey->missing_count));
    for (int rank = 0; rank < this_host.hosting.rank_count && named < MOST_NAMED_RANKS; rank++)
        if (survey->holdings[rank].holder == 0)
            error_append(error, "%s %d", named++ ? "," : "", rank);
    if (named < survey->missing_count)
        error_append(error, " and %u more", survey->missing_count - named);
    error_append(error, " are lost, and the job has written no checkpoint to files");
}

/* The oldest one was whole if any was, so it tells what is lost. */
static bool find_whole(struct survey *survey, struct error *error)
{
    error_unmet(error, "the loss came before the first checkpoint was whole");
    for (survey_older(survey); survey->number && survey->missing_count; survey_older(survey))
        name_missing(survey, error);
    return survey->number != 0;
}

/* Ranks whose work is not known count as equal. Rank 0 stays, as only its process may have the
 * input. */
static void choose_homes(const struct survey *survey)
{
    unsigned count = this_host.options.rank_count;
    struct balance balance = {host_allocate(count, sizeof *balance.ranks),
                              count,
                              this_host.speeds,
                              this_host.process_count,
                              NULL,
                              0};
    unsigned *homes = this_host.hosting.homes;
    bool is_work_known = false;

    for (unsigned rank = 0; rank < count; rank++)
        is_work_known |= survey->holdings[rank].work > 0;
    for (unsigned rank = 0; rank < count; rank++)
        balance.ranks[rank] = (struct balance_rank){
            is_work_known ? survey->holdings[rank].work : 1, find_holder(survey, (int)rank),
            rank == 0 || survey->holdings[rank].is_pinned > 0};
    if (this_host.process == 0 &&
        !balance_choose(
            &balance, this_host.options.balancer == BALANCER_NONE ? BALANCER_NONE : BALANCER_REFINE,
            homes))
        host_fail("out of memory for the balancer");
    PMPI_Bcast(homes, (int)count, MPI_UNSIGNED, 0, MPI_COMM_WORLD);
    free(balance.ranks);
}

/* After a failure it still takes what is sent. */
static bool load_own(const struct survey *survey, const struct stashed_record **records,
                     struct error *error)
{
    bool is_loaded = true;

    for (int rank = 0; rank < this_host.hosting.rank_count; rank++) {
        size_t length = (size_t)survey->holdings[rank].length;
        char *fetched = NULL;

        if (this_host.hosting.homes[rank] != this_host.process)
            continue;
        if (!records[rank])
            PMPI_Recv_c(fetched = process_allocate(&this_process, length), (MPI_Count)length,
                        MPI_BYTE, (int)find_holder(survey, rank), rank, MPI_COMM_WORLD,
                        MPI_STATUS_IGNORE);
        is_loaded =
            is_loaded && stash_load(rank, fetched ? fetched : records[rank]->bytes, length, error);
        if (is_loaded)
            scheduler_presume_work(this_host.hosting.ranks[rank]->resident,
                                   survey->holdings[rank].work);
        free(fetched);
    }
    return is_loaded;
}

static bool load_from_memory(const struct survey *survey, struct error *error)
{
    size_t count = this_host.options.rank_count;
    const struct stashed_record **records = host_allocate(count, sizeof(struct stashed_record *));
    MPI_Request *sends = host_allocate(count, sizeof *sends);
    int send_count = 0;

    choose_homes(survey);
    for (const struct stashed_record *record = NULL;
         survey->stash && (record = stash_next(survey->stash, record));) {
        unsigned home = this_host.hosting.homes[record->rank];

        if (find_holder(survey, record->rank) != this_host.process)
            continue;
        if (home == this_host.process)
            records[record->rank] = record;
        else
            PMPI_Isend_c(record->bytes, (MPI_Count)record->length, MPI_BYTE, (int)home,
                         record->rank, MPI_COMM_WORLD, &sends[send_count++]);
    }

    bool is_loaded = load_own(survey, records, error);
    PMPI_Waitall(send_count, sends, MPI_STATUSES_IGNORE);
    free(sends);
    free(records);
    return is_loaded;
}

/* A loss may have come before all knew of it. */
static bool load_from_files(checkpoint_number number, struct error *error)
{
    static char folder[PATH_MAX];
    unsigned teller =
        (unsigned)find_highest(ledger->newest_on_file == number ? this_host.process : 0);
    struct restart restart = {0};

    memcpy(folder, ledger->folder, sizeof folder);
    PMPI_Bcast(folder, sizeof folder, MPI_CHAR, (int)teller, MPI_COMM_WORLD);
    this_host.options.restart = folder;

    bool is_loaded = restart_open(&restart, error) && restart_load(&restart, error);
    double_checkpoint_note_folder(folder);
    restart_close(&restart);
    return is_loaded;
}

/* Other checkpoints would not fit the files once those are cut back. */
static void keep_only(const struct stash *kept)
{
    for (unsigned index = 0; index < 2; index++) {
        if (stash_find(index) == kept)
            ledger->whole_stash = index;
        else
            stash_begin(stash_find(index), 0);
    }
}

/* Some ranks are loaded already, and starting over is the way to be rid of them. */
_Noreturn static void turn_to_files(const struct error *error)
{
    if (this_host.process == 0)
        host_say("the checkpoint in memory is of no use: %s", error->text);
    keep_only(NULL);
    PMPI_Barrier(MPI_COMM_WORLD);
    heartbeat_start_over();
}

static bool go_back(bool *is_from_files, struct error *error)
{
    struct survey survey = {
        .number = UINT64_MAX,
        .holdings = host_allocate(this_host.options.rank_count, sizeof *survey.holdings)};
    checkpoint_number on_file = find_highest(ledger->newest_on_file);
    bool is_found = find_whole(&survey, error) || on_file;

    *is_from_files = on_file > survey.number;
    keep_only(*is_from_files ? NULL : survey.stash);
    is_found = is_found && host_agree(*is_from_files ? load_from_files(on_file, error)
                                                     : load_from_memory(&survey, error),
                                      error);
    free(survey.holdings);
    if (!is_found && on_file && !*is_from_files)
        turn_to_files(error);
    return is_found && restart_finish(error);
}

bool rollback_run(struct error *error)
{
    bool is_from_files = false;
    size_t bytes;

    if (find_highest(ledger->vain_rollbacks) > MOST_VAIN_ROLLBACKS)
        return error_unmet(error, "the job cannot go on: its links fail again and again, although "
                                  "its processes live");
    if (!go_back(&is_from_files, error) || !double_checkpoint_take(&bytes, error))
        return error_unmet(error, "the job cannot go on: %s", error->text);
    if (this_host.process == 0)
        host_say("the job goes on from its checkpoint in %s, in %u process%s, after %.2f s",
                 is_from_files ? text_quote(ledger->folder).text : "memory",
                 this_host.process_count, this_host.process_count == 1 ? "" : "es",
                 (double)(process_now() - ledger->start_over_time) / 1e9);
    ledger->start_over_time = 0;
    return true;
}
