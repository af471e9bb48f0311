#include "comm/vrun/store/store.h"

#include "comm/coll/schedule.h"
#include "comm/core/buffered.h"
#include "comm/rma/window.h"
#include "comm/vrun/host.h"
#include "comm/vrun/residence.h"
#include "comm/vrun/store/parts.h"
#include "comm/vrun/system/signals.h"
#include "comm/vrun/system/trap.h"

#include <time.h>

/* These have steps or data in the host's memory. */
static const char *find_request_obstacle(const struct rank *rank)
{
    for (uint32_t index = 0; index < rank->requests.size; index++) {
        const struct request *request = table_get(&rank->requests, index);

        if (!request)
            continue;
        if (request->kind == REQUEST_PARTITIONED ||
            (request->kind == REQUEST_COLLECTIVE && request->is_persistent))
            return "it has a partitioned request or a persistent collective";
        if (request->kind == REQUEST_COMPOUND && request->stage != STAGE_COMPLETE)
            return "it has an MPI_Isendrecv or a buffer's flush under way";
        if (request->kind == REQUEST_FILE)
            return "it has a request for a file";
        if (buffered_holds_data_of(request) && request->send.buffer->is_automatic)
            return "it has a message in an automatic buffer";
    }
    return NULL;
}

static bool has_shared_window(const struct rank *rank)
{
    for (uint32_t index = 0; index < rank->windows.size; index++) {
        const struct window *window = table_get(&rank->windows, index);

        if (window && window->flavour == WINDOW_SHARED)
            return true;
    }
    return false;
}

const char *store_find_own_obstacle(struct resident *resident)
{
    if (table_has_objects(&resident->rank->files))
        return "it has an MPI file open";
    if (table_has_objects(&resident->rank->representations))
        return "it has registered a data representation";
    if (has_shared_window(resident->rank))
        return "it has a window of shared memory";
    if (schedule_is_any_under_way(resident->rank))
        return "it is in a collective that not all have started";
    if (find_request_obstacle(resident->rank))
        return find_request_obstacle(resident->rank);
    return resident_is_in_callback(resident) ? "it is in a handler or a callback" : NULL;
}

const char *store_find_obstacle(struct resident *resident)
{
    const char *obstacle = store_find_own_obstacle(resident);

    if (obstacle)
        return obstacle;
    return children_are_left(resident) ? "it has a child process"
                                       : descriptors_find_obstacle(&resident->descriptors);
}

bool store_prepare_all(struct error *error)
{
    FOR_EACH_RESIDENT (resident) {
        const char *obstacle = store_find_obstacle(resident);

        if (obstacle)
            return error_unmet(error, "rank %d cannot be saved while %s",
                               resident->rank->world_rank, obstacle);

        const char *cause = descriptors_sync(&resident->descriptors);
        if (cause)
            return error_unmet(error, "rank %d cannot be saved: it has written to a file: %s",
                               resident->rank->world_rank, cause);
    }
    return true;
}

static void archive_context(struct archive *archive, struct resident *resident)
{
    struct shim_table *table = resident->shim;
    struct error error;

    ARCHIVE_FIELD(archive, resident->crossing.program_stack);
    ARCHIVE_FIELD(archive, resident->crossing.program_thread);
    ARCHIVE_FIELD(archive, resident->float_control.sse);
    ARCHIVE_FIELD(archive, resident->float_control.x87);
    ARCHIVE_FIELD(archive, table);
    if (archive->is_loading && !archive_has_failed(archive) &&
        !resident_adopt_shim(resident, table, &error))
        archive_fail(archive, "%s", error.text);
}

static void archive_signals(struct archive *archive, struct signals *signals)
{
    long long now = process_now();
    long long alarm_left =
        signals->alarm_time > now ? signals->alarm_time - now : signals->alarm_time != 0;
    /* One that came during the sync point is for this job, and could end every later one. */
    uint64_t pending =
        signals->pending & (archive->purpose == ARCHIVE_FOR_MOVE ? UINT64_MAX : signals->blocked);

    archive_bytes(archive, signals->actions, sizeof signals->actions);
    ARCHIVE_FIELD(archive, signals->blocked);
    ARCHIVE_FIELD(archive, pending);
    ARCHIVE_FIELD(archive, signals->alarm_period);
    ARCHIVE_FIELD(archive, alarm_left);
    if (archive->is_loading) {
        signals->pending = pending;
        signals->alarm_time = alarm_left ? now + alarm_left : 0;
        signals_take_up(signals);
    }
}

static long long read_calendar(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* MPI_Wtime counts the time of a move or a rollback, by the nodes' calendars, but not that between
 * two jobs. */
static void archive_clock(struct archive *archive, struct rank *rank)
{
    long long time = process_now() + rank->clock_offset;

    ARCHIVE_FIELD(archive, time);
    archive->date = (long long)archive_number(archive, (uint64_t)read_calendar());
    if (archive->is_loading) {
        long long on_the_way =
            archive->purpose != ARCHIVE_FOR_FILE ? read_calendar() - archive->date : 0;

        rank->clock_offset = time + (on_the_way > 0 ? on_the_way : 0) - process_now();
    }
}

/* The job that ends decides whether there is a recording. It has the traffic from the first on. */
static void archive_recording(struct archive *archive, struct rank *rank)
{
    double start = rank->recording.is_on ? rank->recording.start
                                         : (double)(process_now() + rank->clock_offset) / 1e9;
    struct error error;

    archive_bytes(archive, &start, sizeof start);
    if (!archive->is_loading)
        return;
    descriptors_apply(&this_host.service.descriptors);
    this_process.current_rank = rank;
    if (!recording_start(&rank->recording, (int)this_process.host.process, &error))
        archive_fail(archive, "%s", error.text);
    this_process.current_rank = this_host.service.rank;
    rank->recording.start = start;
}

/* A restart or a rollback begins a new one. */
static void archive_timeline(struct archive *archive, struct timeline *timeline)
{
    size_t size = timeline ? timeline_size(timeline) : 0;

    if (archive->purpose != ARCHIVE_FOR_MOVE)
        return;
    if (archive_number(archive, size) != size)
        archive_fail(archive, TIMELINE_VARIABLE " is set for only some of the processes");
    if (!timeline || archive_has_failed(archive))
        return;
    archive_bytes(archive, timeline, size);
    if (archive->is_loading && !archive_has_failed(archive)) {
        timeline_note_move(timeline, (int)this_process.host.process);
        archive->rank->resident->waits_since_move = true;
    }
}

static void archive_load(struct archive *archive, struct load *load)
{
    archive_bytes(archive, &load->given, sizeof load->given);
    ARCHIVE_FIELD(archive, load->is_given);
    ARCHIVE_FIELD(archive, load->is_paused);
    ARCHIVE_FIELD(archive, load->is_pinned);
}

static void archive_registrations(struct archive *archive, struct registrations *registrations)
{
    ARCHIVE_FIELD(archive, registrations->about_to_migrate);
    ARCHIVE_FIELD(archive, registrations->just_migrated);
    ARCHIVE_FIELD(archive, registrations->pup_count);
    registrations->pup_data =
        archive_array(archive, registrations->pup_data, registrations->pup_count, sizeof(void *));
}

/* First comes all that a machine may turn away. MPI's objects could not be freed half loaded. */
static bool archive_resident(struct archive *archive, struct resident *resident,
                             const struct maps *maps)
{
    struct rank *rank = archive->rank = resident->rank;

    archive_begin(archive);
    archive_clock(archive, rank);
    archive_cpu(archive);
    archive_memory(archive, &resident->slot, maps);
    archive_descriptors(archive, &resident->descriptors);
    archive_context(archive, resident);
    archive_recording(archive, rank);
    archive_timeline(archive, rank->recording.timeline);
    if (!archive_has_failed(archive)) {
        archive->must_not_fail = archive->is_loading;
        archive_signals(archive, &resident->signals);
        archive_load(archive, &rank->load);
        ARCHIVE_FIELD(archive, rank->thread_level);
        archive_objects(archive);
        archive_types(archive);
        archive_messages(archive);
        if (archive_is_since(archive, 2))
            archive_tools(archive);
        if (archive_is_since(archive, 3)) {
            archive_windows(archive);
            archive_registrations(archive, &rank->registrations);
        }
        if (archive->purpose == ARCHIVE_FOR_MOVE)
            ARCHIVE_FIELD(archive, resident->collective_count);
    }
    return archive_end(archive);
}

bool store_save(struct archive *archive, struct resident *resident, const struct maps *maps)
{
    return archive_resident(archive, resident, maps);
}

bool store_load(struct archive *archive, int world_rank)
{
    struct resident *resident = resident_create(world_rank);

    resident->rank->stage = resident->rank->world_stage = PROCESS_RUNNING;
    archive->is_loading = true;
    if (archive_resident(archive, resident, NULL))
        return true;
    resident_destroy(resident);
    return false;
}
