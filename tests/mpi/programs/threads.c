/* MPI_THREAD_MULTIPLE: in each case, several threads of every rank are in MPI at once. */
#include "harness.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    THREADS = 4,
    ROUNDS = 40,
    LONG_ENOUGH_TO_SLEEP = 30000 /* microseconds */
};

static MPI_Comm communicators[THREADS];
static MPI_Win window;
static MPI_Request shared_request;
static pthread_mutex_t interpreter = PTHREAD_MUTEX_INITIALIZER;

struct job {
    void (*work)(int number);
    int number;
};

static void *run_job(void *argument)
{
    const struct job *job = argument;
    int is_main;

    MPI_Is_thread_main(&is_main);
    CHECK(!is_main);
    job->work(job->number);
    return NULL;
}

static void in_threads(void (*work)(int number))
{
    pthread_t threads[THREADS];
    struct job jobs[THREADS];

    for (int i = 0; i < THREADS; i++)
        MPI_Comm_dup(WORLD, &communicators[i]);
    for (int i = 0; i < THREADS; i++) {
        jobs[i] = (struct job){work, i};
        CHECK(pthread_create(&threads[i], NULL, run_job, &jobs[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        MPI_Comm_free(&communicators[i]);
}

static void the_level_is_granted(void)
{
    int level;

    MPI_Query_thread(&level);
    CHECK(level == MPI_THREAD_MULTIPLE);
}

/* Half of the threads only send, and the others only receive, with a probe. */
static void pass_messages(int number)
{
    for (size_t i = 0; i < COUNT_OF(sizes) - 1; i++) {
        unsigned char *bytes = allocate((size_t)sizes[i]);
        MPI_Message message;
        MPI_Status status;

        if (number % 2) {
            fill(bytes, (size_t)sizes[i], (unsigned)(rank + number / 2));
            MPI_Ssend(bytes, sizes[i], MPI_BYTE, next, number / 2, WORLD);
        } else {
            MPI_Mprobe(previous, number / 2, WORLD, &message, &status);
            MPI_Mrecv(bytes, count_of(&status, MPI_BYTE), MPI_BYTE, &message, &status);
            CHECK(holds(bytes, (size_t)sizes[i], (unsigned)(previous + number / 2)));
        }
        free(bytes);
    }
}

static void blocking_sends_and_receives_do_not_hold_each_other_up(void)
{
    in_threads(pass_messages);
}

static void make_and_reduce(int number)
{
    for (int round = 0; round < ROUNDS / 4; round++) {
        MPI_Datatype pair;
        MPI_Comm copy;
        int values[2] = {rank, number};

        MPI_Comm_split(communicators[number], 0, rank, &copy);
        MPI_Type_contiguous(2, MPI_INT, &pair);
        MPI_Type_commit(&pair);
        MPI_Allreduce(MPI_IN_PLACE, values, 2, MPI_INT, MPI_SUM, copy);
        MPI_Bcast(values, 1, pair, round % size, copy);
        CHECK(values[0] == size * (size - 1) / 2 && values[1] == size * number);
        MPI_Type_free(&pair);
        MPI_Comm_free(&copy);
    }
}

static void communicators_are_made_and_used_at_once(void)
{
    in_threads(make_and_reduce);
}

/* As Python's operations do, while its other threads call MPI with the interpreter's lock. */
/* NOLINTNEXTLINE(readability-non-const-parameter): MPI's type */
static void add_under_lock(void *in, void *in_and_out, int *count, MPI_Datatype *type)
{
    pthread_mutex_lock(&interpreter);
    CHECK(*count == 1 && *type == MPI_INT);
    *(int *)in_and_out += *(int *)in;
    pthread_mutex_unlock(&interpreter);
}

static void reduce_with_own_operation(int number)
{
    MPI_Op operation;

    MPI_Op_create(add_under_lock, true, &operation);
    for (int round = 0; round < ROUNDS; round++) {
        int value = round;
        int own;

        pthread_mutex_lock(&interpreter);
        usleep(20);
        MPI_Comm_rank(WORLD, &own);
        pthread_mutex_unlock(&interpreter);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, operation, communicators[number]);
        CHECK(own == rank && value == round * size);
    }
    MPI_Op_free(&operation);
}

static void an_operation_may_wait_for_a_thread_that_calls_mpi(void)
{
    in_threads(reduce_with_own_operation);
}

/* The last thread comes late, and ends the waits of the others in three ways. */
static void wait_or_wake(int number)
{
    int value = number;

    if (number == 0)
        MPI_Wait(&(MPI_Request){shared_request}, MPI_STATUS_IGNORE);
    else if (number < THREADS - 1)
        MPI_Recv(&value, 1, MPI_INT, number == 1 ? rank : previous, number, WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(number == 0 || value == THREADS - 1);
    for (int other = 0; number == THREADS - 1 && other < number; other++) {
        usleep(LONG_ENOUGH_TO_SLEEP);
        if (other == 0)
            MPI_Grequest_complete(shared_request);
        else
            MPI_Send(&value, 1, MPI_INT, other == 1 ? rank : next, other, WORLD);
    }
}

static void threads_that_sleep_are_woken(void)
{
    MPI_Grequest_start(NULL, NULL, NULL, NULL, &shared_request);
    in_threads(wait_or_wake);
}

static MPI_Datatype doomed;
static int spaced[200];

/* Rank 0 broadcasts only when the others' types are freed, and their memory is in use again. */
static void broadcast_or_free(int number)
{
    if (number == 0 && rank > 0) {
        MPI_Bcast(spaced, 1, doomed, 0, WORLD);
    } else if (number == 1 && rank > 0) {
        MPI_Datatype type = doomed;

        usleep(100000);
        MPI_Type_free(&type);
        MPI_Type_vector(3, 1, 7, MPI_INT, &type);
        MPI_Send(NULL, 0, MPI_BYTE, 0, 0, WORLD);
    } else if (number == 0) {
        for (int other = 1; other < size; other++)
            MPI_Recv(NULL, 0, MPI_BYTE, other, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Bcast(spaced, 1, doomed, 0, WORLD);
    }
}

static void a_type_may_be_freed_while_a_collective_waits(void)
{
    for (int i = 0; i < 200; i++)
        spaced[i] = rank == 0 ? i : -1;
    for (int i = 0; i < 10; i++)
        MPI_Barrier(WORLD);
    MPI_Type_vector(100, 1, 2, MPI_INT, &doomed);
    MPI_Type_commit(&doomed);
    MPI_Barrier(WORLD);
    in_threads(broadcast_or_free);
    for (int i = 0; i < 200; i++)
        CHECK(spaced[i] == (rank == 0 || i % 2 == 0 ? i : -1));
}

static void count_up(int number)
{
    for (int round = 0; round < ROUNDS; round++) {
        int before;

        MPI_Fetch_and_op(&(int){number + 1}, &before, MPI_INT, next, 0, MPI_SUM, window);
        MPI_Win_flush(next, window);
    }
}

static void atomics_share_an_epoch(void)
{
    int counter = 0;

    MPI_Win_create(&counter, sizeof counter, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_lock_all(0, window);
    in_threads(count_up);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    CHECK(counter == ROUNDS * THREADS * (THREADS + 1) / 2);
}

static void release_partition(int number)
{
    MPI_Pready(number, shared_request);
}

static void each_thread_releases_a_partition(void)
{
    unsigned char sent[THREADS * 10000];
    unsigned char received[sizeof sent];
    MPI_Request receive;

    fill(sent, sizeof sent, (unsigned)rank);
    MPI_Psend_init(sent, THREADS, sizeof sent / THREADS, MPI_BYTE, next, 0, WORLD, MPI_INFO_NULL,
                   &shared_request);
    MPI_Precv_init(received, 1, sizeof sent, MPI_BYTE, previous, 0, WORLD, MPI_INFO_NULL, &receive);
    MPI_Start(&shared_request);
    MPI_Start(&receive);
    in_threads(release_partition);
    MPI_Wait(&receive, MPI_STATUS_IGNORE);
    MPI_Wait(&shared_request, MPI_STATUS_IGNORE);
    CHECK(holds(received, sizeof sent, (unsigned)previous));
    MPI_Request_free(&shared_request);
    MPI_Request_free(&receive);
}

static int key;
static int older_key;
static _Atomic int deletions[THREADS + 1];

static int copy_slowly(MPI_Comm comm, int keyval, void *state, void *value, void *copy, int *flag)
{
    (void)comm, (void)keyval, (void)state, (void)value, (void)copy;
    usleep(LONG_ENOUGH_TO_SLEEP);
    *flag = 0;
    return MPI_SUCCESS;
}

static int delete_slowly(MPI_Comm comm, int keyval, void *count, void *state)
{
    (void)comm, (void)keyval, (void)state;
    ++*(_Atomic int *)count;
    usleep(1000);
    return MPI_SUCCESS;
}

static void change_attribute(int number)
{
    MPI_Comm copy;
    int is_found;

    if (number == 0) {
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        MPI_Comm_get_attr(copy, older_key, &(void *){NULL}, &is_found);
        CHECK(is_found);
        MPI_Comm_free(&copy);
    }
    MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)&deletions[number]);
    MPI_Comm_delete_attr(MPI_COMM_SELF, key);
}

static void attributes_change_during_each_others_callbacks(void)
{
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, &older_key, NULL);
    MPI_Comm_create_keyval(copy_slowly, delete_slowly, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, older_key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, (void *)&deletions[THREADS]);
    in_threads(change_attribute);
    for (int i = 0; i <= THREADS; i++)
        CHECK(deletions[i] == 1);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(the_level_is_granted),
        CASE(blocking_sends_and_receives_do_not_hold_each_other_up),
        CASE(communicators_are_made_and_used_at_once),
        CASE(an_operation_may_wait_for_a_thread_that_calls_mpi),
        CASE(threads_that_sleep_are_woken),
        CASE(a_type_may_be_freed_while_a_collective_waits),
        CASE(atomics_share_an_epoch),
        CASE(each_thread_releases_a_partition),
        CASE(attributes_change_during_each_others_callbacks),
    };
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
