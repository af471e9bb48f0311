/* The tool interface before MPI_Init, after MPI_Finalize, and in a thread of its own meanwhile. It
 * tries to make every message go as fragments, and prints what came of that. */
#include "harness.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    MESSAGE_COUNT = 1000,
    FRAGMENTS = 3
};

static MPI_T_pvar_session session;
static atomic_bool is_over;

static MPI_T_cvar_handle find_setting(const char *name)
{
    MPI_T_cvar_handle handle;
    int index;
    int count;

    CHECK(MPI_T_cvar_get_index(name, &index) == MPI_SUCCESS);
    CHECK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count) == MPI_SUCCESS);
    return handle;
}

static int read_setting(const char *name)
{
    int value;

    CHECK(MPI_T_cvar_read(find_setting(name), &value) == MPI_SUCCESS);
    return value;
}

static int write_setting(const char *name, int value)
{
    return MPI_T_cvar_write(find_setting(name), &value);
}

static MPI_T_pvar_handle start_counting(MPI_T_pvar_session own, const char *name)
{
    MPI_T_pvar_handle handle;
    int index;
    int count;

    CHECK(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_AGGREGATE, &index) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_handle_alloc(own, index, NULL, &handle, &count) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_start(own, handle) == MPI_SUCCESS);
    return handle;
}

static unsigned long long read_counter(MPI_T_pvar_session own, MPI_T_pvar_handle handle)
{
    unsigned long long value;

    CHECK(MPI_T_pvar_read(own, handle, &value) == MPI_SUCCESS);
    return value;
}

static void *sample(void *nothing)
{
    while (!is_over) {
        MPI_T_pvar_session own;

        CHECK(MPI_T_pvar_session_create(&own) == MPI_SUCCESS);
        CHECK(read_counter(own, start_counting(own, "bytes_sent")) <= MESSAGE_COUNT * sizeof(int));
        CHECK(MPI_T_pvar_session_free(&own) == MPI_SUCCESS);
        sched_yield();
    }
    return nothing;
}

static void choose_fragments(void)
{
    MPI_Count cache;

    printf("limit %d", read_setting("LAMA_MPI_EAGER_LIMIT"));
    MPI_T_cvar_read(find_setting("LAMA_MPI_REGISTRATION_CACHE"), &cache);
    CHECK(cache == -1);
    if (write_setting("LAMA_MPI_RENDEZVOUS", FRAGMENTS) == MPI_T_ERR_CVAR_SET_NEVER) {
        printf(", refused");
        return;
    }
    CHECK(write_setting("LAMA_MPI_RENDEZVOUS", FRAGMENTS + 1) == MPI_T_ERR_INVALID);
    CHECK(write_setting("LAMA_MPI_EAGER_LIMIT", 1 << 20) == MPI_T_ERR_INVALID);
    CHECK(write_setting("LAMA_MPI_CREDITS", -1) == MPI_T_ERR_INVALID);
    CHECK(write_setting("LAMA_MPI_EAGER_LIMIT", -1) == MPI_SUCCESS);
    CHECK(write_setting("LAMA_MPI_EAGER_LIMIT", 2) == MPI_SUCCESS);
}

static void exchange(void)
{
    MPI_Comm_rank(WORLD, &rank);
    for (int sent = 0, received; sent < MESSAGE_COUNT; sent++)
        MPI_Sendrecv(&sent, 1, MPI_INT, !rank, 0, &received, 1, MPI_INT, !rank, 0, WORLD,
                     MPI_STATUS_IGNORE);
}

int main(void)
{
    pthread_t sampler;
    int level;

    CHECK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &level) == MPI_SUCCESS);
    choose_fragments();
    MPI_T_pvar_session_create(&session);

    MPI_T_pvar_handle sent = start_counting(session, "bytes_sent");
    MPI_T_pvar_handle fragments = start_counting(session, "fragments_bytes_received");
    CHECK(read_counter(session, sent) == 0);
    CHECK(level != MPI_THREAD_MULTIPLE || pthread_create(&sampler, NULL, sample, NULL) == 0);

    MPI_Init(NULL, NULL);
    write_setting("LAMA_MPI_SPIN_MICROSECONDS", 7);
    exchange();
    MPI_Finalize();

    int is_finalized;
    CHECK(MPI_Finalized(&is_finalized) == MPI_SUCCESS && is_finalized);
    is_over = true;
    CHECK(level != MPI_THREAD_MULTIPLE || pthread_join(sampler, NULL) == 0);
    printf(", then %d; spin %d; level %d; sent %llu, fragments %llu\n",
           read_setting("LAMA_MPI_EAGER_LIMIT"), read_setting("LAMA_MPI_SPIN_MICROSECONDS"), level,
           read_counter(session, sent), read_counter(session, fragments));
    return MPI_T_finalize();
}
