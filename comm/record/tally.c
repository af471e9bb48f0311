/* A send must cost a few nanoseconds here, so the last communicator and type are remembered. */
#include "comm/record/tally.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

/* The world's ranks of those whom a communicator or a window sends to. It is an attribute of that.
 */
struct members {
    bool is_left_out; /* and they are all MPI_UNDEFINED */
    int count;
    int world_ranks[];
};

enum tally_kind {
    TALLY_SENT,
    TALLY_FETCHED, /* from a window, so the bytes go the other way */
    TALLY_EXCHANGED,
    TALLY_KIND_COUNT
};

struct message {
    int destination; /* in the world, or RECORDED_TO_ALL */
    enum tally_kind kind;
    uint64_t bytes;
};

/* What each start of a persistent request sends. */
struct persistent {
    MPI_Request request;
    size_t count;
    struct message *messages;
};

typedef int large_envelope(MPI_Datatype, MPI_Count *, MPI_Count *, MPI_Count *, MPI_Count *, int *);

static struct {
    bool is_threaded;
    pthread_mutex_t mutex;
    int world_size;
    int world_rank;
    struct counter *counters[TALLY_KIND_COUNT];
    struct counter to_all;
    struct timeline *timeline; /* or NULL */
    int members_key;
    int window_key;
    void *persistents;                  /* a tree for tsearch() */
    large_envelope *get_large_envelope; /* NULL before MPI 4 */

    MPI_Comm last_communicator;
    const struct members *last_members;
    MPI_Datatype last_type; /* a predefined one: no other handle keeps its meaning */
    uint64_t last_size;
} tally = {.mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static void *require(void *memory)
{
    if (!memory) {
        fputs("lama-record: out of memory\n", stderr);
        PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
    return memory;
}

static void *allocate(size_t size)
{
    return require(calloc(1, size));
}

static void lock(void)
{
    if (tally.is_threaded)
        pthread_mutex_lock(&tally.mutex);
}

static void unlock(void)
{
    if (tally.is_threaded)
        pthread_mutex_unlock(&tally.mutex);
}

/* MPI may hold a lock of its own here, so this must not take ours. Threads remember nothing. */
static int forget_members(MPI_Comm communicator, int key, void *members, void *state)
{
    (void)communicator;
    (void)key;
    (void)state;
    if (!tally.is_threaded)
        tally.last_communicator = MPI_COMM_NULL;
    free(members);
    return MPI_SUCCESS;
}

static int forget_targets(MPI_Win window, int key, void *members, void *state)
{
    (void)window, (void)key, (void)state;
    free(members);
    return MPI_SUCCESS;
}

void tally_start(bool is_threaded, struct timeline *timeline)
{
    tally.timeline = timeline;
    tally.is_threaded = is_threaded;
    tally.last_communicator = MPI_COMM_NULL;
    tally.last_type = MPI_DATATYPE_NULL;
    tally.get_large_envelope = dlsym(RTLD_DEFAULT, "PMPI_Type_get_envelope_c");
    PMPI_Comm_size(MPI_COMM_WORLD, &tally.world_size);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_members, &tally.members_key, NULL);
    PMPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, forget_targets, &tally.window_key, NULL);
    PMPI_Comm_rank(MPI_COMM_WORLD, &tally.world_rank);
    for (enum tally_kind kind = 0; kind < TALLY_KIND_COUNT; kind++)
        tally.counters[kind] = allocate((size_t)tally.world_size * sizeof(struct counter));
}

/* Frees the group. */
static struct members *list_members(MPI_Group group, bool is_world)
{
    MPI_Group world;
    int count;

    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &count);

    struct members *members = allocate(sizeof *members + (size_t)count * sizeof(int));
    int *own_ranks = allocate((size_t)count * sizeof(int));
    for (int member = 0; member < count; member++)
        own_ranks[member] = member;
    members->count = count;
    if (is_world)
        memcpy(members->world_ranks, own_ranks, (size_t)count * sizeof(int));
    else
        PMPI_Group_translate_ranks(group, count, own_ranks, world, members->world_ranks);
    free(own_ranks);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return members;
}

static struct members *find_members(MPI_Comm communicator)
{
    struct members *members;
    int is_known;

    PMPI_Comm_get_attr(communicator, tally.members_key, &members, &is_known);
    if (!is_known) {
        MPI_Group group;

        (is_inter(communicator) ? PMPI_Comm_remote_group : PMPI_Comm_group)(communicator, &group);
        members = list_members(group, communicator == MPI_COMM_WORLD);
        PMPI_Comm_set_attr(communicator, tally.members_key, members);
    }
    tally.last_communicator = tally.is_threaded ? MPI_COMM_NULL : communicator;
    tally.last_members = members;
    return members;
}

void tally_leave_out(MPI_Comm communicator)
{
    lock();

    struct members *members = find_members(communicator);
    members->is_left_out = true;
    for (int member = 0; member < members->count; member++)
        members->world_ranks[member] = MPI_UNDEFINED;
    unlock();
}

/* Negative for MPI_PROC_NULL, and for a process of another world. */
static inline int find_destination(MPI_Comm communicator, int member)
{
    if (member < 0)
        return -1;
    return (communicator == tally.last_communicator ? tally.last_members
                                                    : find_members(communicator))
        ->world_ranks[member];
}

static uint64_t find_size(MPI_Datatype type)
{
    MPI_Count size;
    MPI_Count unused;
    int ignored;
    int combiner;

    PMPI_Type_size_x(type, &size);
    /* The older function refuses a type that was made with large counts. */
    if (tally.get_large_envelope)
        tally.get_large_envelope(type, &unused, &unused, &unused, &unused, &combiner);
    else
        PMPI_Type_get_envelope(type, &ignored, &ignored, &ignored, &combiner);
    if (combiner == MPI_COMBINER_NAMED) {
        tally.last_type = type;
        tally.last_size = (uint64_t)size;
    }
    return (uint64_t)size;
}

/* With nothing to send, the type need not be one. */
static inline uint64_t measure(long long count, MPI_Datatype type)
{
    return count <= 0
               ? 0
               : (uint64_t)count * (type == tally.last_type ? tally.last_size : find_size(type));
}

static inline void add(struct message message)
{
    counter_add(message.destination == RECORDED_TO_ALL
                    ? &tally.to_all
                    : &tally.counters[message.kind][message.destination],
                message.bytes);
    if (tally.timeline && message.kind != TALLY_FETCHED)
        timeline_note_send(tally.timeline, message.destination, message.bytes);
}

static int compare_requests(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(MPI_Request));
}

/* NULL if the request sends nothing. */
static struct persistent *find_persistent(MPI_Request request)
{
    struct persistent **found = tfind(&request, &tally.persistents, compare_requests);

    return found ? *found : NULL;
}

static void destroy_persistent(void *persistent)
{
    free(((struct persistent *)persistent)->messages);
    free(persistent);
}

static void add_or_keep(const MPI_Request *request, struct message message)
{
    if (!request) {
        add(message);
        return;
    }

    struct persistent *persistent = find_persistent(*request);
    if (!persistent) {
        persistent = allocate(sizeof *persistent);
        persistent->request = *request;
        require(tsearch(persistent, &tally.persistents, compare_requests));
    }
    persistent->messages =
        require(reallocarray(persistent->messages, persistent->count + 1, sizeof message));
    persistent->messages[persistent->count++] = message;
}

__attribute__((noinline)) static void add_any_send(const MPI_Request *persistent, long long count,
                                                   MPI_Datatype type, int member,
                                                   MPI_Comm communicator)
{
    lock();

    int destination = find_destination(communicator, member);
    if (destination >= 0)
        add_or_keep(persistent, (struct message){destination, TALLY_SENT, measure(count, type)});
    unlock();
}

void tally_send(const MPI_Request *persistent, long long count, MPI_Datatype type, int member,
                MPI_Comm communicator)
{
    int destination = communicator == tally.last_communicator && member >= 0
                          ? tally.last_members->world_ranks[member]
                          : -1;

    if (destination >= 0 && type == tally.last_type && !persistent)
        add((struct message){destination, TALLY_SENT, (uint64_t)count * tally.last_size});
    else
        add_any_send(persistent, count, type, member, communicator);
}

void tally_start_requests(int count, const MPI_Request *requests)
{
    lock();
    for (int i = 0; i < count; i++) {
        const struct persistent *persistent = find_persistent(requests[i]);

        for (size_t j = 0; persistent && j < persistent->count; j++)
            add(persistent->messages[j]);
    }
    unlock();
}

void tally_forget(MPI_Request request)
{
    lock();

    struct persistent *persistent = find_persistent(request);
    if (persistent) {
        tdelete(&request, &tally.persistents, compare_requests);
        destroy_persistent(persistent);
    }
    unlock();
}

void tally_collective(const MPI_Request *persistent, MPI_Comm communicator, long long count,
                      MPI_Datatype type)
{
    lock();
    if (!find_members(communicator)->is_left_out)
        add_or_keep(persistent,
                    (struct message){RECORDED_TO_ALL, TALLY_EXCHANGED, measure(count, type)});
    unlock();
}

/* Block i goes to member i, unless `receivers` says otherwise. */
static void add_blocks(const MPI_Request *persistent, struct blocks blocks, const int *receivers,
                       int count, MPI_Comm communicator)
{
    for (int i = 0; i < count; i++) {
        int destination = find_destination(communicator, receivers ? receivers[i] : i);
        uint64_t bytes = destination < 0 || destination == tally.world_rank
                             ? 0
                             : measure(counts_get(blocks.counts, i),
                                       blocks.types ? blocks.types[i] : blocks.type);

        if (bytes > 0)
            add_or_keep(persistent, (struct message){destination, TALLY_EXCHANGED, bytes});
    }
}

void tally_exchange(const MPI_Request *persistent, struct blocks blocks, MPI_Comm communicator)
{
    lock();
    add_blocks(persistent, blocks, NULL, find_members(communicator)->count, communicator);
    unlock();
}

void tally_neighbours(const MPI_Request *persistent, struct blocks blocks, MPI_Comm communicator)
{
    int count;
    int *neighbours = require(list_neighbours(communicator, &count));

    lock();
    add_blocks(persistent, blocks, neighbours, count, communicator);
    unlock();
    free(neighbours);
}

static const struct members *find_targets(MPI_Win window)
{
    struct members *members;
    MPI_Group group;
    int is_known;

    PMPI_Win_get_attr(window, tally.window_key, &members, &is_known);
    if (is_known)
        return members;
    PMPI_Win_get_group(window, &group);
    members = list_members(group, false);
    PMPI_Win_set_attr(window, tally.window_key, members);
    return members;
}

void tally_access(long long sent_count, MPI_Datatype sent_type, long long fetched_count,
                  MPI_Datatype fetched_type, int member, MPI_Win window)
{
    lock();

    int target = member >= 0 ? find_targets(window)->world_ranks[member] : -1;
    uint64_t sent = measure(sent_count, sent_type);
    uint64_t fetched = measure(fetched_count, fetched_type);
    if (target >= 0 && sent > 0)
        add((struct message){target, TALLY_SENT, sent});
    if (target >= 0 && fetched > 0)
        add((struct message){target, TALLY_FETCHED, fetched});
    unlock();
}

/* The call has not checked its arguments yet. */
int tally_find_awaited(int member, MPI_Comm communicator)
{
    int awaited = AWAITS_OTHER;

    if (member == MPI_ANY_SOURCE && communicator == MPI_COMM_WORLD)
        return AWAITS_BLAME;
    if (member < 0 || communicator == MPI_COMM_NULL)
        return awaited;
    lock();

    const struct members *members =
        communicator == tally.last_communicator ? tally.last_members : find_members(communicator);
    if (member < members->count && members->world_ranks[member] >= 0)
        awaited = members->world_ranks[member];
    unlock();
    return awaited;
}

void tally_begin_wait(void)
{
    lock();
    timeline_begin_wait(tally.timeline);
    unlock();
}

void tally_end_wait(int awaited)
{
    lock();
    timeline_end_wait(tally.timeline, AWAITS_BLAME);
    timeline_blame(tally.timeline, awaited == AWAITS_BLAME ? AWAITS_OTHER : awaited);
    unlock();
}

void tally_finish(struct recording *recording)
{
    int own = tally.world_rank;

    for (int other = 0; other < tally.world_size; other++) {
        recording_add_row(recording, ROW_PROGRAM, own, other, tally.counters[TALLY_SENT][other]);
        recording_add_row(recording, ROW_PROGRAM, other, own, tally.counters[TALLY_FETCHED][other]);
    }
    for (enum row_kind kind = ROW_COLLECTIVE; kind <= ROW_EXCHANGE; kind++)
        for (int other = 0; other < tally.world_size; other++)
            recording_add_row(recording, kind, own, other, tally.counters[TALLY_EXCHANGED][other]);
    recording_add_row(recording, ROW_COLLECTIVE, own, RECORDED_TO_ALL, tally.to_all);
    for (enum tally_kind kind = 0; kind < TALLY_KIND_COUNT; kind++)
        free(tally.counters[kind]);
    tdestroy(tally.persistents, destroy_persistent);
}
