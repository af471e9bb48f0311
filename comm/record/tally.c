/* A send must cost a few nanoseconds here, so the last communicator and type are remembered. */
#include "comm/record/tally.h"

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
    int count;
    int world_ranks[];
};

struct persistent_send {
    MPI_Request request;
    int destination;
    uint64_t bytes;
};

static struct {
    bool is_threaded;
    pthread_mutex_t mutex;
    int world_size;
    struct amount *sent[2]; /* point to point, and in collectives */
    struct amount to_all;
    int members_key;
    void *persistent_sends; /* a tree for tsearch() */

    MPI_Comm last_communicator;
    const struct members *last_members;
    MPI_Datatype last_type; /* a predefined one: no other handle keeps its meaning */
    uint64_t last_size;
} tally = {.mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP};

static void *allocate(size_t size)
{
    void *memory = calloc(1, size);

    if (!memory) {
        fputs("lama-record: out of memory\n", stderr);
        PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
    return memory;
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

static const struct members *find_members(MPI_Comm communicator)
{
    struct members *members;
    int is_known;

    PMPI_Comm_get_attr(communicator, tally.members_key, &members, &is_known);
    if (!is_known) {
        members = list_members(communicator);
        PMPI_Comm_set_attr(communicator, tally.members_key, members);
    }
    tally.last_communicator = tally.is_threaded ? MPI_COMM_NULL : communicator;
    return tally.last_members = members;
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
    int ignored;
    int combiner;

    PMPI_Type_size_x(type, &size);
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

static inline void add(bool is_collective, int destination, uint64_t bytes)
{
    if (destination >= 0) {
        tally.sent[is_collective][destination].bytes += bytes;
        tally.sent[is_collective][destination].messages++;
    }
}

__attribute__((noinline)) static void add_any_send(int count, MPI_Datatype type, int member,
                                                   MPI_Comm communicator)
{
    lock();
    add(false, find_destination(communicator, member), measure(count, type));
    unlock();
}

void tally_send(int count, MPI_Datatype type, int member, MPI_Comm communicator)
{
    if (communicator == tally.last_communicator && type == tally.last_type && member >= 0)
        add(false, tally.last_members->world_ranks[member], (uint64_t)count * tally.last_size);
    else
        add_any_send(count, type, member, communicator);
}

static int compare_requests(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(MPI_Request));
}

void tally_keep_send(MPI_Request request, int count, MPI_Datatype type, int member,
                     MPI_Comm communicator)
{
    struct persistent_send *send = allocate(sizeof *send);

    lock();
    *send = (struct persistent_send){request, find_destination(communicator, member),
                                     measure(count, type)};

    struct persistent_send **kept = tsearch(send, &tally.persistent_sends, compare_requests);
    if (!kept || *kept != send)
        free(send);
    unlock();
}

void tally_start_requests(int count, const MPI_Request *requests)
{
    lock();
    for (int i = 0; i < count; i++) {
        struct persistent_send **send =
            tfind(&requests[i], &tally.persistent_sends, compare_requests);

        if (send)
            add(false, (*send)->destination, (*send)->bytes);
    }
    unlock();
}

void tally_forget(MPI_Request request)
{
    lock();

    struct persistent_send **kept = tfind(&request, &tally.persistent_sends, compare_requests);
    struct persistent_send *send = kept ? *kept : NULL;
    tdelete(&request, &tally.persistent_sends, compare_requests);
    free(send);
    unlock();
}

void tally_collective(long long count, MPI_Datatype type)
{
    lock();
    tally.to_all.bytes += measure(count, type);
    tally.to_all.messages++;
    unlock();
}

void tally_exchange(int count, const int *counts, MPI_Datatype type, const MPI_Datatype *types,
                    MPI_Comm communicator)
{
    int own;

    PMPI_Comm_rank(MPI_COMM_WORLD, &own);
    lock();

    const struct members *members = find_members(communicator);
    for (int member = 0; member < members->count; member++) {
        uint64_t bytes = measure(counts ? counts[member] : count, types ? types[member] : type);

        if (bytes > 0 && members->world_ranks[member] != own)
            add(true, members->world_ranks[member], bytes);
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
    tdestroy(tally.persistent_sends, free);
    return rows;
}
