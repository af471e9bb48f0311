/* A send must cost a few nanoseconds here, so the last communicator and type are remembered. */
#include "comm/record/tally.h"

#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct amount {
    uint64_t bytes;
    uint64_t messages;
};

/* The world's ranks of those whom a communicator sends to. It is an attribute of that. */
struct members {
    bool is_left_out; /* and they are all MPI_UNDEFINED */
    int count;
    int world_ranks[];
};

struct message {
    int destination; /* in the world, or RECORDED_TO_ALL */
    bool is_collective;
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
    struct amount *sent[2]; /* point to point, and in collectives */
    struct amount to_all;
    int members_key;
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

void tally_start(bool is_threaded)
{
    tally.is_threaded = is_threaded;
    tally.last_communicator = MPI_COMM_NULL;
    tally.last_type = MPI_DATATYPE_NULL;
    tally.get_large_envelope = dlsym(RTLD_NEXT, "PMPI_Type_get_envelope_c");
    PMPI_Comm_size(MPI_COMM_WORLD, &tally.world_size);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget_members, &tally.members_key, NULL);
    for (int is_collective = 0; is_collective < 2; is_collective++)
        tally.sent[is_collective] = allocate((size_t)tally.world_size * sizeof(struct amount));
}

static struct members *list_members(MPI_Comm communicator)
{
    MPI_Group group;
    MPI_Group world;
    int is_inter;
    int count;

    PMPI_Comm_test_inter(communicator, &is_inter);
    (is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(communicator, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_size(group, &count);

    struct members *members = allocate(sizeof *members + (size_t)count * sizeof(int));
    int *own_ranks = allocate((size_t)count * sizeof(int));
    for (int member = 0; member < count; member++)
        own_ranks[member] = member;
    members->count = count;
    if (communicator == MPI_COMM_WORLD)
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
        members = list_members(communicator);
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
    struct amount *amount = message.destination == RECORDED_TO_ALL
                                ? &tally.to_all
                                : &tally.sent[message.is_collective][message.destination];

    amount->bytes += message.bytes;
    amount->messages++;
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
        add_or_keep(persistent, (struct message){destination, false, measure(count, type)});
    unlock();
}

void tally_send(const MPI_Request *persistent, long long count, MPI_Datatype type, int member,
                MPI_Comm communicator)
{
    int destination = communicator == tally.last_communicator && member >= 0
                          ? tally.last_members->world_ranks[member]
                          : -1;

    if (destination >= 0 && type == tally.last_type && !persistent)
        add((struct message){destination, false, (uint64_t)count * tally.last_size});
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
        add_or_keep(persistent, (struct message){RECORDED_TO_ALL, true, measure(count, type)});
    unlock();
}

void tally_exchange(const MPI_Request *persistent, struct counts counts, MPI_Datatype type,
                    const MPI_Datatype *types, MPI_Comm communicator)
{
    int own;

    PMPI_Comm_rank(MPI_COMM_WORLD, &own);
    lock();

    const struct members *members = find_members(communicator);
    for (int member = 0; member < members->count; member++) {
        int destination = members->world_ranks[member];
        uint64_t bytes = measure(counts_get(counts, member), types ? types[member] : type);

        if (bytes > 0 && destination >= 0 && destination != own)
            add_or_keep(persistent, (struct message){destination, true, bytes});
    }
    unlock();
}

struct recorded_row *tally_finish(int *row_count)
{
    struct recorded_row *rows = allocate((2 * (size_t)tally.world_size + 1) * sizeof *rows);

    *row_count = 0;
    for (int is_collective = 0; is_collective < 2; is_collective++) {
        for (int other = 0; other < tally.world_size; other++) {
            struct amount sent = tally.sent[is_collective][other];

            if (sent.messages > 0)
                rows[(*row_count)++] =
                    (struct recorded_row){other, is_collective, sent.bytes, sent.messages};
        }
        free(tally.sent[is_collective]);
    }
    if (tally.to_all.messages > 0)
        rows[(*row_count)++] =
            (struct recorded_row){RECORDED_TO_ALL, true, tally.to_all.bytes, tally.to_all.messages};
    tdestroy(tally.persistents, destroy_persistent);
    return rows;
}
