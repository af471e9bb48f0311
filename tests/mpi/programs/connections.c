/* Jobs that connect to each other. The command line names a job's part. They find each other's
 * ports by the names in SERVICE and SECOND_SERVICE. */
#include "harness.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char port[MPI_MAX_PORT_NAME];

static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
}

/* The last rank is the root, here and below. */
static MPI_Comm accept_at(const char *variable)
{
    MPI_Comm comm;

    if (rank == size - 1) {
        CHECK(MPI_Open_port(MPI_INFO_NULL, port) == MPI_SUCCESS);
        CHECK(MPI_Publish_name(getenv(variable), MPI_INFO_NULL, port) == MPI_SUCCESS);
    }
    MPI_Comm_accept(rank == size - 1 ? port : NULL, MPI_INFO_NULL, size - 1, WORLD, &comm);
    if (rank == size - 1) {
        CHECK(MPI_Unpublish_name(getenv(variable), MPI_INFO_NULL, port) == MPI_SUCCESS);
        CHECK(MPI_Close_port(port) == MPI_SUCCESS);
    }
    return comm;
}

static MPI_Comm connect_to(const char *variable)
{
    MPI_Comm comm;

    while (rank == size - 1 && MPI_Lookup_name(getenv(variable), MPI_INFO_NULL, port))
        usleep(20000);
    MPI_Comm_connect(port, MPI_INFO_NULL, size - 1, WORLD, &comm);
    return comm;
}

/* Each pair exchanges a message of each size, while the world's wildcard must get none of them. */
static void exchange_with_all(MPI_Comm comm, int count)
{
    unsigned char *out = allocate(1 << 20), *in = allocate(1 << 20);
    MPI_Request stray, *sends = calloc((size_t)count, sizeof *sends);
    MPI_Status status;
    int own;

    MPI_Comm_rank(comm, &own);
    MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &stray);
    for (int length = 1; length <= 1 << 20; length *= 1024) {
        fill(out, (size_t)length, (unsigned)own);
        for (int other = 0; other < count; other++)
            MPI_Isend(out, length, MPI_BYTE, other, length, comm, &sends[other]);
        for (int other = 0; other < count; other++) {
            MPI_Recv(in, length, MPI_BYTE, MPI_ANY_SOURCE, length, comm, &status);
            CHECK(holds(in, (size_t)length, (unsigned)status.MPI_SOURCE));
        }
        MPI_Waitall(count, sends, MPI_STATUSES_IGNORE);
    }
    CHECK(cancel(&stray));
    free(sends);
    free(out);
    free(in);
}

static void use_window(MPI_Comm comm, int own, int count)
{
    MPI_Win window;
    int *memory;

    MPI_Win_allocate(2 * sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &memory, &window);
    memory[1] = 0;
    MPI_Win_fence(0, window);
    MPI_Put(&own, 1, MPI_INT, (own + 1) % count, 0, 1, MPI_INT, window);
    MPI_Accumulate(&(int){1}, 1, MPI_INT, 0, 1, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    CHECK((memory[0] + 1) % count == own && memory[1] == (own == 0 ? count : 0));
    MPI_Win_free(&window);
}

/* Each job makes its own world again, and finds its own node's ranks, among those of all. */
static void take_apart(MPI_Comm comm)
{
    MPI_Group all, world, common;
    MPI_Comm part, node;
    int comparison;

    MPI_Comm_group(comm, &all);
    MPI_Comm_group(WORLD, &world);
    MPI_Group_intersection(all, world, &common);
    MPI_Comm_create(comm, common, &part);
    MPI_Comm_compare(part, WORLD, &comparison);
    CHECK(comparison == MPI_CONGRUENT);
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &part);
    MPI_Comm_split_type(WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Comm_compare(part, node, &comparison);
    CHECK(comparison == MPI_CONGRUENT);
    MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &part);
    MPI_Barrier(part);
    MPI_Comm_free(&part);
}

/* Returns the merged communicator. The world's duplicate has the first context of its job. */
static MPI_Comm use_fully(MPI_Comm across, bool is_high)
{
    MPI_Comm merged, copy;
    MPI_Request stray;
    int local, remote, own, count, sum;

    MPI_Comm_dup(WORLD, &copy);
    MPI_Irecv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, copy, &stray);
    MPI_Comm_rank(across, &local);
    MPI_Comm_remote_size(across, &remote);
    exchange_with_all(across, remote);
    MPI_Allreduce(&(int){1}, &sum, 1, MPI_INT, MPI_SUM, across);
    CHECK(sum == remote);
    MPI_Intercomm_merge(across, is_high, &merged);
    MPI_Comm_rank(merged, &own);
    MPI_Comm_size(merged, &count);
    CHECK(own == (is_high ? remote : 0) + local);
    exchange_with_all(merged, count);
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, merged);
    CHECK(sum == count * (count - 1) / 2);
    use_window(merged, own, count);
    take_apart(merged);
    CHECK(cancel(&stray));
    return merged;
}

static void use_and_disconnect(MPI_Comm across, bool is_high)
{
    MPI_Comm merged = use_fully(across, is_high);

    MPI_Comm_free(&merged);
    MPI_Comm_disconnect(&across);
    CHECK(across == MPI_COMM_NULL);
}

/* It outlives its first client, and is in MPI when that ends. */
static void serves_twice(void)
{
    start();
    use_and_disconnect(accept_at("SERVICE"), false);
    use_and_disconnect(accept_at("SECOND_SERVICE"), false);
    MPI_Finalize();
}

static void visits(void)
{
    start();
    use_and_disconnect(connect_to("SERVICE"), true);
    MPI_Finalize();
}

static void visits_twice(void)
{
    start();
    use_and_disconnect(connect_to("SERVICE"), true);
    use_and_disconnect(connect_to("SECOND_SERVICE"), true);
    MPI_Finalize();
}

/* In the next three, the second and the third job meet only through the first. None disconnects. */

static void join_the_third(MPI_Comm two, MPI_Comm peer)
{
    MPI_Comm across;

    MPI_Intercomm_create(two, 0, peer, 0, 7, &across);
    use_fully(across, false);
    MPI_Finalize();
}

static void is_first(void)
{
    MPI_Comm two;

    start();
    MPI_Intercomm_merge(accept_at("SERVICE"), false, &two);
    join_the_third(two, accept_at("SECOND_SERVICE"));
}

static void is_second(void)
{
    MPI_Comm two;

    start();
    MPI_Intercomm_merge(connect_to("SERVICE"), true, &two);
    join_the_third(two, MPI_COMM_NULL);
}

static void is_third(void)
{
    MPI_Comm across;

    start();
    MPI_Intercomm_create(WORLD, 0, connect_to("SECOND_SERVICE"), 0, 7, &across);
    use_fully(across, true);
    MPI_Finalize();
}

static void waits_in_vain(void)
{
    start();
    MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, accept_at("SERVICE"), MPI_STATUS_IGNORE);
}

static void dies(void)
{
    start();
    connect_to("SERVICE");
    usleep(200000);
    raise(SIGKILL);
}

static void publishes_and_dies(void)
{
    start();
    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK(MPI_Publish_name(getenv("SERVICE"), MPI_INFO_NULL, port) == MPI_SUCCESS);
    raise(SIGKILL);
}

static void finds_no_name(void)
{
    start();
    REFUSED(MPI_Lookup_name(getenv("SERVICE"), MPI_INFO_NULL, port), MPI_ERR_NAME);
    MPI_Finalize();
}

static void names_within_a_job(void)
{
    const char *service = "a name; with=odd/../characters", *value = "any text; a=b %20";
    char found[MPI_MAX_PORT_NAME];

    start();
    REFUSED(MPI_Unpublish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    if (rank == 0)
        MPI_Publish_name(service, MPI_INFO_NULL, value);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Barrier(WORLD);
    CHECK(MPI_Lookup_name(service, MPI_INFO_NULL, found) == MPI_SUCCESS && !strcmp(found, value));
    MPI_Barrier(WORLD);
    if (rank == 0) {
        REFUSED(MPI_Publish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE);
        CHECK(MPI_Unpublish_name(service, MPI_INFO_NULL, value) == MPI_SUCCESS);
        MPI_Publish_name("left behind", MPI_INFO_NULL, value);
    }
    MPI_Barrier(WORLD);
    REFUSED(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME);
    MPI_Finalize();
}

static MPI_Info make_info(const char *key, const char *value)
{
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

static void has_bad_ports(void)
{
    char changed[MPI_MAX_PORT_NAME];
    MPI_Comm comm;

    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Open_port(MPI_INFO_NULL, port);
    memcpy(changed, port, sizeof port);
    changed[strlen(changed) - 12] ^= 1;

    const char *const names[] = {"", "n1:27", "lama:", changed, NULL};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        REFUSED(MPI_Comm_connect(names[i], MPI_INFO_NULL, 0, WORLD, &comm), MPI_ERR_PORT);
        REFUSED(MPI_Comm_accept(names[i], MPI_INFO_NULL, 0, WORLD, &comm), MPI_ERR_PORT);
        CHECK(comm == MPI_COMM_NULL);
    }
    REFUSED(MPI_Comm_connect(port, make_info("timeout", "1"), 0, WORLD, &comm), MPI_ERR_PORT);
    REFUSED(MPI_Comm_accept(port, make_info("timeout", "soon"), 0, WORLD, &comm),
            MPI_ERR_INFO_VALUE);
    REFUSED(MPI_Comm_accept(port, MPI_INFO_NULL, size, WORLD, &comm), MPI_ERR_ROOT);
    MPI_Close_port(port);
    REFUSED(MPI_Close_port(port), MPI_ERR_PORT);
    REFUSED(MPI_Comm_connect(port, MPI_INFO_NULL, 0, WORLD, &comm), MPI_ERR_PORT);
    REFUSED(MPI_Open_port(make_info("ip_address", "here"), port), MPI_ERR_INFO_VALUE);
    REFUSED(MPI_Comm_join(-1, &comm), MPI_ERR_ARG);
    REFUSED(MPI_Comm_disconnect(&(MPI_Comm){WORLD}), MPI_ERR_COMM);
    MPI_Finalize();
}

static struct sockaddr_in on_loopback(int number)
{
    return (struct sockaddr_in){AF_INET, htons((uint16_t)number), {htonl(INADDR_LOOPBACK)}, {0}};
}

/* Rank 1 first has the name of an earlier port on the same number, and so the wrong secret. */
static void needs_the_secret(void)
{
    char earlier[MPI_MAX_PORT_NAME];
    MPI_Comm comm;

    start();
    if (rank == 0) {
        MPI_Info info = make_info("ip_port", "20123");

        MPI_Info_set(info, "ip_address", "127.0.0.1");
        MPI_Open_port(info, earlier);
        MPI_Close_port(earlier);
        CHECK(MPI_Open_port(info, port) == MPI_SUCCESS && strstr(port, ":127.0.0.1:20123:"));
    }
    MPI_Bcast(earlier, sizeof earlier, MPI_CHAR, 0, WORLD);
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, WORLD);
    if (rank == 1)
        REFUSED(MPI_Comm_connect(earlier, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT);
    CHECK((rank == 0 ? MPI_Comm_accept : MPI_Comm_connect)(port, MPI_INFO_NULL, 0, MPI_COMM_SELF,
                                                           &comm) == MPI_SUCCESS);
    exchange_with_all(comm, 1);
    MPI_Comm_disconnect(&comm);
    MPI_Finalize();
}

/* The socket has nothing left over afterwards. */
static void join_over(int descriptor, bool is_high)
{
    MPI_Comm comm;
    char byte = 0;

    CHECK(MPI_Comm_join(descriptor, &comm) == MPI_SUCCESS);
    CHECK(write(descriptor, "!", 1) == 1 && read(descriptor, &byte, 1) == 1 && byte == '!');
    use_and_disconnect(comm, is_high);
    MPI_Finalize();
}

static void joins_as_listener(void)
{
    struct sockaddr_in address = on_loopback(20124);
    int listener = socket(AF_INET, SOCK_STREAM, 0);

    start();
    CHECK(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 && !listen(listener, 1));
    join_over(accept(listener, NULL, NULL), false);
}

static void joins_as_caller(void)
{
    struct sockaddr_in address = on_loopback(20124);
    int caller = socket(AF_INET, SOCK_STREAM, 0);

    start();
    while (connect(caller, (struct sockaddr *)&address, sizeof address) != 0)
        usleep(20000);
    join_over(caller, true);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(serves_twice),       CASE(visits),
        CASE(visits_twice),       CASE(is_first),
        CASE(is_second),          CASE(is_third),
        CASE(waits_in_vain),      CASE(dies),
        CASE(publishes_and_dies), CASE(finds_no_name),
        CASE(names_within_a_job), CASE(has_bad_ports),
        CASE(needs_the_secret),   CASE(joins_as_listener),
        CASE(joins_as_caller),
    };

    return run_life(argc, argv, cases, COUNT_OF(cases));
}
