/* A job that starts more of itself. The command line names a job's part. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char **arguments;

/* What a child tells its parent about itself. */
struct report {
    int application;
    int has_returning_handler;
    char argument[64];
    char folder[256];
};

static MPI_Comm start(void)
{
    MPI_Comm parent;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Comm_get_parent(&parent);
    return parent;
}

static int read_attribute(int key)
{
    int *value, is_set;

    MPI_Comm_get_attr(WORLD, key, &value, &is_set);
    return is_set ? *value : -1;
}

static void reports(void)
{
    MPI_Comm parent = start();
    struct report report = {.application = read_attribute(MPI_APPNUM)};
    char name[MPI_MAX_OBJECT_NAME];
    MPI_Errhandler handler;

    MPI_Comm_get_name(parent, name, &(int){0});
    CHECK(strcmp(name, "MPI_COMM_PARENT") == 0);
    MPI_Comm_get_errhandler(parent, &handler);
    report.has_returning_handler = handler == MPI_ERRORS_RETURN;
    snprintf(report.argument, sizeof report.argument, "%s", arguments[2] ? arguments[2] : "");
    CHECK(getcwd(report.folder, sizeof report.folder) != NULL);
    MPI_Allgather(&report, sizeof report, MPI_BYTE, NULL, 0, MPI_BYTE, parent);
    MPI_Comm_disconnect(&parent);
    MPI_Comm_get_parent(&parent);
    CHECK(parent == MPI_COMM_NULL);
    MPI_Finalize();
    exit(0);
}

static void spawns_several(void)
{
    struct report got[3];
    char folder[sizeof got[0].folder];
    int codes[] = {-1, -1, -1};
    MPI_Comm children;
    MPI_Info info;

    CHECK(start() == MPI_COMM_NULL && read_attribute(MPI_UNIVERSE_SIZE) == 9);
    MPI_Info_create(&info);
    MPI_Info_set(info, "wdir", "/usr");
    MPI_Info_set(info, "mpi_initial_errhandler", "mpi_errors_return");
    MPI_Comm_spawn_multiple(
        2, (char *[]){arguments[0], arguments[0]},
        (char **[]){(char *[]){"reports", "two words; a=b", NULL}, (char *[]){"reports", NULL}},
        (int[]){2, 1}, (MPI_Info[]){MPI_INFO_NULL, info}, size - 1, WORLD, &children, codes);
    MPI_Allgather(NULL, 0, MPI_BYTE, got, sizeof *got, MPI_BYTE, children);
    for (int i = 0; i < 3; i++) {
        CHECK(codes[i] == MPI_SUCCESS && got[i].application == i / 2);
        CHECK(got[i].has_returning_handler == i / 2);
        CHECK(strcmp(got[i].argument, i < 2 ? "two words; a=b" : "") == 0);
        CHECK(strcmp(got[i].folder, i < 2 ? getcwd(folder, sizeof folder) : "/usr") == 0);
    }
    MPI_Comm_disconnect(&children);
    MPI_Finalize();
}

/* Each generation adds a process to all before it, and none disconnects. */
static void grows(void)
{
    MPI_Comm parent = start(), all = WORLD, child;
    int count, sum;

    if (parent != MPI_COMM_NULL)
        MPI_Intercomm_merge(parent, true, &all);
    for (MPI_Comm_size(all, &count); count < 4; count++) {
        MPI_Comm_spawn(arguments[0], &arguments[1], 1, MPI_INFO_NULL, count - 1, all, &child,
                       MPI_ERRCODES_IGNORE);
        MPI_Intercomm_merge(child, false, &all);
    }
    MPI_Comm_rank(all, &rank);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, all);
    CHECK(sum == 6);
    MPI_Finalize();
}

/* It spawns its further arguments, and prints why that fails. */
static void fails_to_spawn(void)
{
    char text[MPI_MAX_ERROR_STRING];
    int codes[2] = {0};
    MPI_Comm children;

    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);

    int code =
        MPI_Comm_spawn(arguments[2], &arguments[3], 2, MPI_INFO_NULL, 0, WORLD, &children, codes);
    REFUSED(code, MPI_ERR_SPAWN);
    MPI_Error_string(code, text, &(int){0});
    puts(text);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Finalize();
}

static void prints_its_application(void)
{
    start();
    printf("%d is in application %d\n", rank, read_attribute(MPI_APPNUM));
    MPI_Finalize();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(reports),        CASE(spawns_several),         CASE(grows),
        CASE(fails_to_spawn), CASE(prints_its_application),
    };

    arguments = argv;
    return run_life(argc, argv, cases, COUNT_OF(cases));
}
