/* Sessions, and what works outside MPI_Init and MPI_Finalize. Each case is a process's whole life,
 * so the command line names one. */
#include "harness.h"

#include <ampi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char **arguments;

static MPI_Session open_session(void)
{
    MPI_Session session;

    CHECK(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session) == MPI_SUCCESS);
    return session;
}

static MPI_Comm from_set(MPI_Session session, const char *set)
{
    MPI_Group group;
    MPI_Comm comm;

    CHECK(MPI_Group_from_session_pset(session, set, &group) == MPI_SUCCESS);
    MPI_Comm_create_from_group(group, "test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);
    return comm;
}

static void check_sum(MPI_Comm comm)
{
    int own, count, sum;

    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &count);
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK(sum == count * (count - 1) / 2);
}

static void use_session(const char *set)
{
    MPI_Session session = open_session();
    MPI_Comm comm = from_set(session, set);

    check_sum(comm);
    if (strcmp(set, "mpi://WORLD") == 0) {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
    }
    MPI_Comm_disconnect(&comm);
    CHECK(MPI_Session_finalize(&session) == MPI_SUCCESS && session == MPI_SESSION_NULL);
}

static void check_world_stage(int initialized, int finalized)
{
    int flags[2];

    MPI_Initialized(&flags[0]);
    MPI_Finalized(&flags[1]);
    CHECK(flags[0] == initialized && flags[1] == finalized);
}

static bool has_value(MPI_Info info, const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL];
    int is_set;

    MPI_Info_get_string(info, key, &(int){sizeof value}, value, &is_set);
    return is_set && strcmp(value, expected) == 0;
}

/* The ranks open different numbers of sessions, so none can be waiting for the others. */
static void again_and_again(void)
{
    for (int round = 0; round < 3; round++) {
        use_session("mpi://WORLD");
        for (int own = 0; own < rank; own++)
            use_session("mpi://SELF");
        check_world_stage(false, false);
    }
}

static void before_and_beside_the_world(void)
{
    use_session("mpi://WORLD");

    MPI_Session outer = open_session();
    MPI_Comm comm = from_set(outer, "mpi://WORLD");
    int comparison;
    MPI_Init(NULL, NULL);
    use_session("mpi://WORLD");
    MPI_Comm_compare(comm, WORLD, &comparison);
    CHECK(comparison == MPI_CONGRUENT);
    MPI_Finalize();
    check_world_stage(true, true);
    check_sum(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&outer);
    use_session("mpi://WORLD");
}

static void after_the_world(void)
{
    MPI_Init(NULL, NULL);
    check_sum(WORLD);
    MPI_Finalize();
    use_session("mpi://WORLD");
    use_session("mpi://WORLD");
}

static void in_one_rank_only(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);

    MPI_Session session = rank == 0 ? open_session() : MPI_SESSION_NULL;
    MPI_Finalize();
    if (rank == 0) {
        use_session("mpi://SELF");
        MPI_Session_finalize(&session);
    }
}

static void process_sets(void)
{
    MPI_Session session;
    MPI_Info info;
    char name[MPI_MAX_PSET_NAME_LEN], number[16];
    int count, length = 0;

    use_session("mpi://WORLD");
    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "several");
    REFUSED(MPI_Session_init(info, MPI_ERRORS_RETURN, &session), MPI_ERR_INFO_VALUE);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_FUNNELED");
    MPI_Session_init(info, MPI_ERRORS_RETURN, &session);
    MPI_Info_free(&info);
    MPI_Session_get_info(session, &info);
    CHECK(has_value(info, "thread_level", "MPI_THREAD_FUNNELED"));
    MPI_Info_free(&info);

    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, NULL);
    CHECK(count == 2 && length == sizeof "mpi://WORLD");
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 1, &(int){8}, name);
    CHECK(strcmp(name, "mpi://S") == 0);
    MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, &length, name);
    MPI_Session_get_pset_info(session, name, &info);
    snprintf(number, sizeof number, "%d", size);
    CHECK(has_value(info, "mpi_size", number));
    MPI_Info_free(&info);
    REFUSED(MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 2, &length, name), MPI_ERR_ARG);
    REFUSED(MPI_Session_get_pset_info(session, "mpi://MOON", &info), MPI_ERR_ARG);
    MPI_Session_finalize(&session);
}

/* The even and the odd ranks use the same tag at the same time. */
static void communicators_from_groups(void)
{
    use_session("mpi://WORLD");

    MPI_Session session = open_session();
    MPI_Group world, halves[2];
    MPI_Comm half, across;
    int side = rank % 2, own, sum;
    MPI_Group_from_session_pset(session, "mpi://world", &world);
    MPI_Group_range_incl(world, 1, (int[][3]){{0, size - 1, 2}}, &halves[0]);
    MPI_Group_difference(world, halves[0], &halves[1]);
    MPI_Comm_create_from_group(halves[side], "half", MPI_INFO_NULL, MPI_ERRORS_RETURN, &half);
    check_sum(half);
    REFUSED(
        MPI_Comm_create_from_group(halves[!side], "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &across),
        MPI_ERR_GROUP);
    MPI_Comm_create_from_group(MPI_GROUP_EMPTY, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &across);
    CHECK(across == MPI_COMM_NULL);
    MPI_Comm_rank(half, &own);
    MPI_Intercomm_create_from_groups(halves[side], 0, own == 0 ? halves[!side] : MPI_GROUP_NULL, 0,
                                     "half", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &across);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, across);
    for (int other = !side; other < size; other += 2)
        sum -= other;
    CHECK(sum == 0);
    MPI_Comm_free(&half);
    MPI_Comm_free(&across);
    MPI_Session_finalize(&session);
}

/* The last message is still in the buffer when its session ends, and is overwritten afterwards. */
static void buffers(void)
{
    enum {
        LENGTH = 300000,
        ROOM = LENGTH + MPI_BSEND_OVERHEAD
    };
    use_session("mpi://WORLD");

    MPI_Session session = open_session(), other = open_session();
    MPI_Comm first = from_set(session, "mpi://WORLD"), outside = from_set(other, "mpi://SELF"),
             comm;
    unsigned char *buffer = allocate(ROOM), *data = allocate(LENGTH);
    MPI_Request request;
    MPI_Count large;
    void *address;
    int room;
    MPI_Comm_split(first, 0, 0, &comm);
    MPI_Comm_set_errhandler(outside, MPI_ERRORS_RETURN);
    MPI_Session_attach_buffer_c(session, MPI_BUFFER_AUTOMATIC, 0);
    REFUSED(MPI_Bsend(data, 1, MPI_BYTE, 0, 0, outside), MPI_ERR_BUFFER);
    MPI_Bsend(data, LENGTH, MPI_BYTE, rank, 0, comm);
    MPI_Session_iflush_buffer(session, &request);
    MPI_Test(&request, &room, MPI_STATUS_IGNORE);
    CHECK(!room);
    MPI_Recv(data, LENGTH, MPI_BYTE, rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Session_flush_buffer(session);
    MPI_Session_detach_buffer_c(session, &address, &large);
    CHECK(address == MPI_BUFFER_AUTOMATIC);
    MPI_Session_attach_buffer(session, buffer, ROOM);
    MPI_Session_detach_buffer(session, &address, &room);
    CHECK(address == buffer && room == ROOM);
    MPI_Session_finalize(&other);

    MPI_Session_attach_buffer(session, buffer, ROOM);
    fill(data, LENGTH, (unsigned)rank);
    MPI_Bsend(data, LENGTH, MPI_BYTE, (rank + 1) % size, 0, comm);
    usleep(rank == 1 ? 100000 : 0);
    MPI_Recv(data, LENGTH, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
    CHECK(holds(data, LENGTH, (unsigned)((rank + size - 1) % size)));
    MPI_Session_finalize(&session);
    memset(buffer, 0, ROOM);
}

static int handled_object;
static int handled_code;

static void note_error(int *object, int *code, ...)
{
    handled_object = *object;
    handled_code = *code;
}

static void error_handlers(void)
{
    MPI_Errhandler for_sessions, for_communicators, got;
    MPI_Session session;

    MPI_Session_create_errhandler(note_error, &for_sessions);
    REFUSED(MPI_Session_init(MPI_INFO_NULL, for_sessions, NULL), MPI_ERR_ARG);
    CHECK(handled_object == MPI_SESSION_NULL);
    MPI_Session_init(MPI_INFO_NULL, for_sessions, &session);
    MPI_Session_call_errhandler(session, MPI_ERR_OTHER);
    CHECK(handled_object == session && handled_code == MPI_ERR_OTHER);
    MPI_Comm_create_errhandler(note_error, &for_communicators);
    REFUSED(MPI_Session_set_errhandler(session, for_communicators), MPI_ERR_ERRHANDLER);
    MPI_Session_get_errhandler(session, &got);
    CHECK(got == for_sessions);
    MPI_Errhandler_free(&got);

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_set_errhandler(WORLD, for_communicators);
    REFUSED(MPI_Comm_set_errhandler(WORLD, for_sessions), MPI_ERR_ERRHANDLER);
    REFUSED(MPI_Comm_set_errhandler(WORLD, MPI_ERRHANDLER_NULL), MPI_ERR_ERRHANDLER);
    REFUSED(MPI_Session_get_num_psets(MPI_SESSION_NULL, MPI_INFO_NULL, &size), MPI_ERR_SESSION);
    CHECK(handled_object == WORLD);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, for_communicators);
    REFUSED(MPI_Type_size(MPI_DATATYPE_NULL, &size), MPI_ERR_TYPE);
    CHECK(handled_object == MPI_COMM_SELF);
    MPI_Session_finalize(&session);
    MPI_Finalize();
    MPI_Errhandler_free(&for_sessions);
    CHECK(for_sessions == MPI_ERRHANDLER_NULL);
}

static void objects_outlast_mpi(void)
{
    char text[MPI_MAX_ERROR_STRING], folder[MPI_MAX_INFO_VAL];
    MPI_Info info, given, own;
    int added_class, code, *last;

    MPI_Info_create(&info);
    MPI_Info_set(info, "before", "1");
    MPI_Info_create_env(3, (char *[]){"solver", "-n", "5"}, &given);
    MPI_Add_error_class(&added_class);
    MPI_Add_error_code(added_class, &code);
    MPI_Add_error_string(code, "out of cheese");
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Info_set(info, "during", "2");
    MPI_Comm_get_attr(WORLD, MPI_LASTUSEDCODE, &last, &(int){0});
    CHECK(*last >= added_class);
    MPI_Finalize();

    CHECK(has_value(info, "before", "1") && has_value(info, "during", "2"));
    CHECK(has_value(given, "command", "solver") && has_value(given, "argv", "-n 5"));
    MPI_Error_string(code, text, &(int){0});
    CHECK(class_of(code) == added_class && strcmp(text, "out of cheese") == 0);
    MPI_Info_create_env(0, NULL, &own);
    snprintf(text, sizeof text, "%d", size);
    CHECK(has_value(own, "maxprocs", text) && has_value(MPI_INFO_ENV, "maxprocs", text));
    CHECK(has_value(MPI_INFO_ENV, "thread_level", "MPI_THREAD_FUNNELED"));
    CHECK(has_value(own, "wdir", getcwd(folder, sizeof folder)));
    CHECK(getenv("IS_VIRTUAL") || has_value(MPI_INFO_ENV, "argv", arguments[1]));
}

/* A child's exit must not take its parent out of the job. */
static void forks(void)
{
    use_session("mpi://WORLD");
    if (fork() == 0)
        exit(0);
    wait(NULL);
    use_session("mpi://WORLD");
}

static void moves(void)
{
    use_session("mpi://WORLD");

    MPI_Session session = open_session();
    MPI_Comm comm = from_set(session, "mpi://WORLD");
    int value = rank;
    MPI_Session_attach_buffer(session, allocate(1000), 1000);
    for (int round = 1; round <= 3; round++) {
        MPI_Bsend(&value, 1, MPI_INT, (rank + 1) % size, 0, comm);
        AMPI_Migrate(AMPI_INFO_LB_SYNC);
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 0, comm, MPI_STATUS_IGNORE);
        CHECK((value + round) % size == rank);
    }
    check_world_stage(false, false);
    REFUSED(MPI_Session_get_pset_info(session, "", &(MPI_Info){0}), MPI_ERR_ARG);
    MPI_Session_finalize(&session);
}

/* The next three end badly, unless the initial handler returns errors. */

static void errs_early_and_late(void)
{
    REFUSED(MPI_Info_set(MPI_INFO_NULL, "key", "value"), MPI_ERR_INFO);
    CHECK(has_value(MPI_INFO_ENV, "mpi_initial_errhandler", "mpi_errors_return"));
    MPI_Init(NULL, NULL);
    REFUSED(MPI_Send(NULL, 0, MPI_INT, -9, 0, WORLD), MPI_ERR_RANK);
    MPI_Finalize();
    REFUSED(MPI_Info_free(NULL), MPI_ERR_ARG);
}

static void aborts_through_self(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ABORT);
    MPI_Type_size(MPI_DATATYPE_NULL, &size);
    MPI_Finalize();
}

static void calls_after_its_session(void)
{
    use_session("mpi://WORLD");
    MPI_Type_size(MPI_INT, &size);
}

static void *use_serialized_session(void *tag)
{
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, "thread_level", "MPI_THREAD_SERIALIZED");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, tag, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    for (int i = 0; i < 200; i++)
        check_sum(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    return NULL;
}

static void in_two_threads(void)
{
    pthread_t other;

    CHECK(pthread_create(&other, NULL, use_serialized_session, "first") == 0);
    use_serialized_session("second");
    pthread_join(other, NULL);
    use_session("mpi://WORLD");
}

static void *try_session(void *code)
{
    MPI_Session session;

    if ((*(int *)code = MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session)) ==
        MPI_SUCCESS)
        MPI_Session_finalize(&session);
    return NULL;
}

static int try_session_in_thread(void)
{
    pthread_t other;
    int code;

    CHECK(pthread_create(&other, NULL, try_session, &code) == 0);
    pthread_join(other, NULL);
    return code;
}

static void beside_a_funneled_world(void)
{
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &(int){0});
    CHECK(try_session_in_thread() == MPI_ERR_OTHER);
    use_session("mpi://WORLD");
    CHECK(try_session_in_thread() == MPI_SUCCESS);
    MPI_Finalize();
}

static void fails_between_sessions(void)
{
    MPI_Session session = open_session();
    MPI_Comm comm = from_set(session, "mpi://WORLD");

    MPI_Comm_rank(comm, &rank);
    if (rank > 0)
        MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    exit(3);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(again_and_again),
        CASE(before_and_beside_the_world),
        CASE(after_the_world),
        CASE(in_one_rank_only),
        CASE(process_sets),
        CASE(communicators_from_groups),
        CASE(buffers),
        CASE(error_handlers),
        CASE(objects_outlast_mpi),
        CASE(forks),
        CASE(in_two_threads),
        CASE(beside_a_funneled_world),
        CASE(fails_between_sessions),
        CASE(moves),
        CASE(errs_early_and_late),
        CASE(aborts_through_self),
        CASE(calls_after_its_session),
    };

    arguments = argv;
    return run_life(argc, argv, cases, COUNT_OF(cases));
}
