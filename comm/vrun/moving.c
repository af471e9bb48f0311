/* A rank's record goes from service rank to service rank, in chunks, of which an empty one is the
 * last. The old process keeps the rank until the new one has answered that it has it. All take the
 * moves in the order of the ranks, so none waits for another in a circle. */
#include "comm/vrun/steps.h"

#include "comm/core/progress.h"
#include "comm/vrun/host.h"
#include "comm/vrun/residence.h"
#include "comm/vrun/reunion.h"
#include "comm/vrun/store/store.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

struct passage {
    struct archive archive;
    int other; /* process */
    bool has_ended;
};

/* Ranks tend to have the same obstacle, so each is named once. */
static void report_obstacle(const struct resident *resident, const char *obstacle)
{
    static const char *reported[16];
    size_t i = 0;

    while (i < ARRAY_LENGTH(reported) - 1 && reported[i] && reported[i] != obstacle)
        i++;
    if (reported[i] != obstacle)
        host_say("rank %d cannot move while %s. Other such ranks are not named",
                 resident->rank->world_rank, obstacle);
    reported[i] = obstacle;
}

/* The program may close its files before it moves. */
static const char *find_obstacle(struct resident *resident)
{
    return resident->rank->registrations.about_to_migrate ? store_find_own_obstacle(resident)
                                                          : store_find_obstacle(resident);
}

/* A terminal's input never ends, so that obstacle is too common to be named unasked. */
bool sync_point_may_move(struct resident *resident)
{
    if (resident->was_turned_away)
        return false;

    const char *obstacle = find_obstacle(resident);
    bool has_input = descriptors_await_input(&resident->descriptors);
    if (obstacle || (has_input && (this_host.options.reports || gate.is_paused)))
        report_obstacle(resident, obstacle ? obstacle : "it has input to come");
    return !obstacle && !has_input;
}

static size_t send_chunk(struct archive *archive, char *bytes, size_t length)
{
    PMPI_Send(bytes, (int)length, MPI_BYTE, OWNER_OF(archive, struct passage, archive)->other, 0,
              MPI_COMM_WORLD);
    return length;
}

static size_t receive_chunk(struct archive *archive, char *bytes, size_t room)
{
    struct passage *passage = OWNER_OF(archive, struct passage, archive);
    MPI_Status status;
    int length;

    PMPI_Recv(bytes, (int)room, MPI_BYTE, passage->other, 0, MPI_COMM_WORLD, &status);
    PMPI_Get_count(&status, MPI_BYTE, &length);
    passage->has_ended = length == 0;
    return (size_t)length;
}

static bool send_rank(struct resident *resident, unsigned process, const struct maps *maps)
{
    struct passage passage = {{.purpose = ARCHIVE_FOR_MOVE, .pass_chunk = send_chunk},
                              .other = (int)process};
    const char *obstacle = store_find_obstacle(resident);
    bool is_saved = obstacle ? error_unmet(&passage.archive.error, "%s", obstacle)
                             : store_save(&passage.archive, resident, maps);
    struct error answer;

    send_chunk(&passage.archive, NULL, 0);
    PMPI_Recv(&answer, sizeof answer, MPI_BYTE, passage.other, 0, MPI_COMM_WORLD,
              MPI_STATUS_IGNORE);
    if (is_saved && answer.kind == ERROR_NONE) {
        resident_destroy(resident);
        return true;
    }
    host_say("rank %d cannot move to process %u, and stays in %u from now on: %s",
             resident->rank->world_rank, process, this_host.process,
             is_saved ? answer.text : passage.archive.error.text);
    resident->was_turned_away = true;
    return false;
}

static void receive_rank(int rank, unsigned process)
{
    struct passage passage = {{.purpose = ARCHIVE_FOR_MOVE, .pass_chunk = receive_chunk},
                              .other = (int)process};
    char *rest = process_allocate(&this_process, ARCHIVE_CHUNK);

    if (store_load(&passage.archive, rank))
        this_host.hosting.ranks[rank]->resident->has_left = true;
    while (!passage.has_ended)
        receive_chunk(&passage.archive, rest, ARCHIVE_CHUNK);
    free(rest);
    PMPI_Send(&passage.archive.error, sizeof(struct error), MPI_BYTE, passage.other, 0,
              MPI_COMM_WORLD);
}

static void let_take_leave(const unsigned *wanted_homes)
{
    FOR_EACH_RESIDENT (resident) {
        resident->has_left = wanted_homes[resident->rank->world_rank] != this_host.process;
        resident->is_leaving = resident->has_left && resident->rank->registrations.about_to_migrate;
        if (resident->is_leaving)
            rank_wake(resident->rank);
        while (resident->is_leaving)
            progress_wait(this_host.service.rank, WAIT_FOR_LINKS);
    }
}

unsigned sync_point_move(const unsigned *wanted_homes)
{
    struct hosting *hosting = &this_host.hosting;
    size_t count = this_host.options.rank_count;
    unsigned moved_count = 0;
    struct maps maps;

    if (memcmp(wanted_homes, hosting->homes, count * sizeof *wanted_homes) == 0)
        return 0;
    let_take_leave(wanted_homes);

    /* Otherwise a rank's next line could overtake its last. */
    descriptors_await_output();

    bool *has_moved = host_allocate(count, sizeof *has_moved);
    maps_read(&maps);
    for (int rank = 0; rank < hosting->rank_count; rank++) {
        if (wanted_homes[rank] == hosting->homes[rank])
            continue;
        if (hosting->homes[rank] == this_host.process)
            has_moved[rank] = send_rank(hosting->ranks[rank]->resident, wanted_homes[rank], &maps);
        else if (wanted_homes[rank] == this_host.process)
            receive_rank(rank, hosting->homes[rank]);
    }
    maps_clear(&maps);
    PMPI_Allreduce(MPI_IN_PLACE, has_moved, hosting->rank_count, MPI_C_BOOL, MPI_LOR,
                   MPI_COMM_WORLD);
    for (size_t rank = 0; rank < count; rank++) {
        hosting->homes[rank] = has_moved[rank] ? wanted_homes[rank] : hosting->homes[rank];
        moved_count += has_moved[rank];
    }
    this_process.placement += moved_count > 0;
    reunite_peers();
    free(has_moved);
    return moved_count;
}
