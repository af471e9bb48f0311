#include "harness.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int rank;
int size;
int next;
int previous;
const int sizes[] = {0, 1, 24, 25, 1000, 8192, 8193, 32767, 32768, 32769, 100001, 1048577, 5000003};

void fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: rank %d: %s\n", file, line, rank, condition);
    MPI_Abort(WORLD, 1);
    abort();
}

static bool has_case(const struct test_case *cases, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(cases[i].name, name) == 0)
            return true;
    return false;
}

/* Otherwise a test with a misspelt name would run nothing, and pass. */
static void refuse_unknown_cases(int argc, char **argv, const struct test_case *cases, size_t count)
{
    for (int argument = 1; argument < argc; argument++) {
        if (has_case(cases, count, argv[argument]))
            continue;
        fprintf(stderr, "%s: there is no case '%s'. The cases are:", argv[0], argv[argument]);
        for (size_t i = 0; i < count; i++)
            fprintf(stderr, " %s", cases[i].name);
        fputc('\n', stderr);
        exit(2);
    }
}

int run_cases(int argc, char **argv, const struct test_case *cases, size_t count)
{
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int is_started;
    int length;

    refuse_unknown_cases(argc, argv, cases, count);
    MPI_Initialized(&is_started);
    if (!is_started)
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    MPI_Get_library_version(version, &length);
    CHECK(strncmp(version, "LAMA", 4) == 0 || getenv("ANY_MPI"));

    for (size_t i = 0; i < count; i++) {
        bool is_chosen = argc == 1;

        for (int argument = 1; argument < argc; argument++)
            is_chosen |= strcmp(argv[argument], cases[i].name) == 0;
        if (!is_chosen)
            continue;
        cases[i].run();
        MPI_Barrier(WORLD);
        if (rank == 0)
            printf("passed %s\n", cases[i].name);
    }
    MPI_Finalize();
    return 0;
}

int run_life(int argc, char **argv, const struct test_case *cases, size_t count)
{
    CHECK(argc >= 2);
    refuse_unknown_cases(2, argv, cases, count);
    while (strcmp(cases->name, argv[1]) != 0)
        cases++;
    cases->run();
    if (rank == 0)
        printf("passed %s\n", cases->name);
    return 0;
}

unsigned char *allocate(size_t length)
{
    unsigned char *bytes = calloc(length + 1, 1);

    CHECK(bytes != NULL);
    return bytes;
}

static unsigned char byte_at(size_t place, unsigned seed)
{
    return (unsigned char)((place + (place >> 8) + (place >> 16) + (place >> 24) + seed) % 251 + 1);
}

void fill(unsigned char *bytes, size_t length, unsigned seed)
{
    for (size_t place = 0; place < length; place++)
        bytes[place] = byte_at(place, seed);
}

bool holds(const unsigned char *bytes, size_t length, unsigned seed)
{
    for (size_t place = 0; place < length; place++)
        if (bytes[place] != byte_at(place, seed))
            return false;
    return true;
}

int count_of(const MPI_Status *status, MPI_Datatype type)
{
    int count;

    MPI_Get_count(status, type, &count);
    return count;
}

int class_of(int code)
{
    int error_class;

    MPI_Error_class(code, &error_class);
    return error_class;
}

bool cancel(MPI_Request *request)
{
    MPI_Status status;
    int is_cancelled;

    MPI_Cancel(request);
    MPI_Wait(request, &status);
    MPI_Test_cancelled(&status, &is_cancelled);
    return is_cancelled;
}

long number_from_launcher(const char *name)
{
    const char *text = getenv(name);

    CHECK(text);
    return strtol(text, NULL, 10);
}

int count_descriptors(void)
{
    int count = 0;

    for (int descriptor = 0; descriptor < 1024; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}
