/* The test programs are plain MPI programs. Each holds named cases, and runs those on its command
 * line, or all. Rank 0 prints "passed NAME" for each; a failed check aborts the job. A name that
 * is no case ends the program with status 2 before any case runs. */
#ifndef TESTS_MPI_HARNESS_H
#define TESTS_MPI_HARNESS_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

#define WORLD MPI_COMM_WORLD
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define REFUSED(call, error_class) CHECK(class_of(call) == (error_class))
#define CASE(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }

struct test_case {
    const char *name;
    void (*run)(void);
};

extern int rank;
extern int size;
extern int next; /* in the ring */
extern int previous;

/* From nothing to several fragments, on both sides of each limit. */
extern const int sizes[13];

int run_cases(int argc, char **argv, const struct test_case *cases, size_t count);

/* The same for one case, which starts and ends MPI by itself, and sets `rank`. */
int run_life(int argc, char **argv, const struct test_case *cases, size_t count);

_Noreturn void fail(const char *file, int line, const char *condition);

/* Zeroed, with one byte more. */
unsigned char *allocate(size_t length);

/* Bytes that differ with the seed and with their place. */
void fill(unsigned char *bytes, size_t length, unsigned seed);
bool holds(const unsigned char *bytes, size_t length, unsigned seed);

int count_of(const MPI_Status *status, MPI_Datatype type);
int class_of(int code);

int count_descriptors(void);

/* The variable must be set. */
long number_from_launcher(const char *name);

/* Cancels and waits. True if it was cancelled. */
bool cancel(MPI_Request *request);

#endif
