#include "comm/vrun/recovery/double_checkpoint.h"

#include "comm/vrun/host.h"
#include "comm/vrun/recovery/buddies.h"
#include "comm/vrun/recovery/membership.h"
#include "comm/vrun/recovery/stash.h"
#include "comm/vrun/store/store.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Until there is a ledger. */
static char early_folder[PATH_MAX];

void double_checkpoint_note_folder(const char *path)
{
    if (ledger)
        ledger->newest_on_file = 0;
    snprintf(ledger ? ledger->folder : early_folder, PATH_MAX, "%s", path);
    if (ledger)
        ledger->newest_on_file = ledger_number_checkpoint();
}

static bool save_own(struct stash *stash, struct error *error)
{
    bool is_saved = true;
    struct maps maps;

    maps_read(&maps);
    FOR_EACH_RESIDENT (resident)
        is_saved = is_saved && stash_save(stash, resident, &maps, error);
    maps_clear(&maps);
    return is_saved;
}

static unsigned *choose_buddies(void)
{
    unsigned count = ledger->member_count;
    unsigned *nodes = host_allocate(count, sizeof *nodes);
    unsigned *buddies = host_allocate(count, sizeof *buddies);

    for (unsigned process = 0; process < count; process++)
        nodes[process] = ledger->members[process].node;
    if (!buddies_choose(nodes, count, buddies))
        host_fail("out of memory in a checkpoint");
    free(nodes);
    return buddies;
}

static void exchange(struct stash *stash, const unsigned *buddies, const uint64_t *lengths)
{
    struct stash_contents *contents = stash->contents;
    unsigned own = this_host.process;
    MPI_Request sending;

    PMPI_Isend_c(contents->records, (MPI_Count)lengths[own], MPI_BYTE, (int)buddies[own], 0,
                 MPI_COMM_WORLD, &sending);
    for (unsigned process = 0; process < this_host.process_count; process++) {
        if (buddies[process] != own)
            continue;
        PMPI_Recv_c(contents->records + contents->length, (MPI_Count)lengths[process], MPI_BYTE,
                    (int)process, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        contents->length += lengths[process];
    }
    PMPI_Wait(&sending, MPI_STATUS_IGNORE);
}

/* `is_saved` is ours alone. */
static bool make_double(struct stash *stash, bool is_saved, size_t *bytes, struct error *error)
{
    uint64_t *lengths = host_allocate(this_host.process_count, sizeof *lengths);
    uint64_t own_length = stash->contents->length;
    unsigned *buddies = choose_buddies();
    size_t coming = 0;

    PMPI_Allgather(&own_length, 1, MPI_UINT64_T, lengths, 1, MPI_UINT64_T, MPI_COMM_WORLD);
    for (unsigned process = 0; process < this_host.process_count; process++) {
        coming += buddies[process] == this_host.process ? lengths[process] : 0;
        *bytes += lengths[process];
    }

    bool is_ready = host_agree(
        is_saved && (stash_make_room(stash, coming) ||
                     error_unmet(error, "task %u has no memory for its buddy's ranks: %s",
                                 ledger->task, strerror(errno))),
        error);
    if (is_ready && this_host.process_count > 1)
        exchange(stash, buddies, lengths);
    free(lengths);
    free(buddies);
    return is_ready;
}

bool double_checkpoint_take(size_t *bytes, struct error *error)
{
    *bytes = 0;
    if (!host_agree(store_prepare_all(error), error))
        return false;
    if (!membership_begin())
        return true;
    if (*early_folder)
        double_checkpoint_note_folder(early_folder);
    *early_folder = '\0';

    struct stash *stash = stash_find(!ledger->whole_stash);
    stash_begin(stash, ledger_number_checkpoint());
    if (!make_double(stash, save_own(stash, error), bytes, error)) {
        stash_begin(stash, 0);
        return false;
    }
    PMPI_Barrier(MPI_COMM_WORLD);
    ledger->whole_stash = !ledger->whole_stash;
    if (!ledger->start_over_time)
        ledger->vain_rollbacks = 0;
    return true;
}
