/* Adaptive MPI's calls, in a program that is written for it: it includes only mpi.h. */
#define AMPI
#include "harness.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void ampi_migrate_to_pe_(const MPI_Fint *process, MPI_Fint *error);
void ampi_yield_(MPI_Fint *error);
void ampi_register_about_to_migrate_(MPI_MigrateFn function, MPI_Fint *error);
void ampi_register_just_migrated_(MPI_MigrateFn function, MPI_Fint *error);

static int ask(int key)
{
    int *value = NULL;
    int is_set = 0;

    MPI_Comm_get_attr(WORLD, key, &value, &is_set);
    CHECK(is_set);
    return *value;
}

static int next_process(void)
{
    return (ask(AMPI_MY_PROCESS) + 1) % ask(AMPI_NUM_PROCESSES);
}

static void attributes_follow_the_rank(void)
{
    int expected = next_process();
    int home = ask(AMPI_MY_HOME_WTH);

    CHECK(ask(AMPI_NUM_PROCESSES) == number_from_launcher("SLURM_NTASKS"));
    CHECK(ask(AMPI_MY_PROCESS) == number_from_launcher("SLURM_PROCID"));
    AMPI_Migrate(AMPI_INFO_LB_SYNC);
    CHECK(ask(AMPI_MY_PROCESS) == expected && ask(AMPI_MY_WTH) == expected);
    CHECK(ask(AMPI_NUM_WTHS) == ask(AMPI_NUM_PROCESSES) && ask(AMPI_MY_HOME_WTH) == home);
}

static int ends[2];
static pid_t left_from;
static pid_t came_to;

static void close_pipe(void)
{
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
    left_from = getpid();
}

static void open_pipe(void)
{
    CHECK(pipe(ends) == 0);
    came_to = getpid();
}

static void callbacks_give_up_what_cannot_move(void)
{
    pid_t first = getpid();

    open_pipe();
    AMPI_Register_about_to_migrate(close_pipe);
    AMPI_Register_just_migrated(open_pipe);
    AMPI_Migrate(AMPI_INFO_LB_SYNC);
    CHECK(left_from == first && came_to == getpid() && came_to != first);
    first = getpid();
    AMPI_Migrate_to_pe(next_process());
    CHECK(left_from == first && came_to == getpid() && came_to != first);
    AMPI_Register_about_to_migrate(NULL);
    AMPI_Register_just_migrated(NULL);
    close_pipe();
}

static void fortran_has_the_same_calls(void)
{
    MPI_Fint errors[4] = {1, 1, 1, 1};
    MPI_Fint destination = next_process();
    pid_t first = getpid();

    open_pipe();
    ampi_register_about_to_migrate_(close_pipe, &errors[0]);
    ampi_register_just_migrated_(open_pipe, &errors[1]);
    ampi_migrate_to_pe_(&destination, &errors[2]);
    ampi_yield_(&errors[3]);
    CHECK(!errors[0] && !errors[1] && !errors[2] && !errors[3]);
    CHECK(ask(AMPI_MY_PROCESS) == destination && left_from == first && came_to == getpid());
    AMPI_Register_about_to_migrate(NULL);
    AMPI_Register_just_migrated(NULL);
    close_pipe();
}

struct grid {
    int count;
    double *cells;
};

static void pup_grid(pup_er pupper, void *data)
{
    struct grid *grid = data;

    pup_int(pupper, &grid->count);
    if (pup_isUnpacking(pupper))
        grid->cells = calloc((size_t)grid->count, sizeof *grid->cells);
    pup_doubles(pupper, grid->cells, (size_t)grid->count);
}

static size_t run_pup(pup_er pupper, struct grid *grid)
{
    pup_grid(pupper, grid);

    size_t length = pup_size(pupper);
    pup_destroy(pupper);
    return length;
}

static void registered_data_moves_and_can_be_packed(void)
{
    struct grid grid = {2, (double[]){1.5, rank}};
    struct grid copy = {0};
    struct grid *found = NULL;
    char bytes[20];
    int indexes[2];

    AMPI_Register_pup(pup_grid, &copy, &indexes[0]);
    AMPI_Register_pup(pup_grid, &grid, &indexes[1]);
    AMPI_Migrate(AMPI_INFO_LB_SYNC);
    AMPI_Get_pup_data(indexes[1], &found);
    CHECK(found == &grid && run_pup(pup_new_sizer(), found) == sizeof bytes);
    run_pup(pup_new_toMem(bytes), found);
    run_pup(pup_new_fromMem(bytes), &copy);
    CHECK(copy.count == 2 && copy.cells[0] == 1.5 && copy.cells[1] == rank);
    free(copy.cells);
}

/* The others are in a collective, in a long send to it, in a sleep, or testing. */
static void one_rank_moves_while_the_others_go_on(void)
{
    enum {
        LENGTH = 300000
    };
    unsigned char *bytes = allocate(LENGTH);

    for (int mover = 0; mover < size; mover++) {
        int role = (rank + size - mover) % size;
        int destination = next_process();
        double sum = 0.1 * rank;
        MPI_Request request;
        int is_done = 0;

        fill(bytes, LENGTH, (unsigned)rank);
        if (role == 0) {
            AMPI_Migrate_to_pe(destination);
            CHECK(ask(AMPI_MY_PROCESS) == destination);
            MPI_Recv(bytes, LENGTH, MPI_BYTE, next, 0, WORLD, MPI_STATUS_IGNORE);
            CHECK(holds(bytes, LENGTH, (unsigned)next));
            MPI_Send(NULL, 0, MPI_BYTE, (rank + 2) % size, 0, WORLD);
        } else if (role == 1) {
            MPI_Send(bytes, LENGTH, MPI_BYTE, mover, 0, WORLD);
        } else if (role == 2) {
            MPI_Irecv(NULL, 0, MPI_BYTE, mover, 0, WORLD, &request);
            while (!is_done)
                MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        } else if (role == 3) {
            usleep(50000);
        }
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_MAX, WORLD);
        CHECK(sum == 0.1 * (size - 1));
    }
    free(bytes);
}

static void ranks_move_in_the_middle_of_traffic(void)
{
    int token = rank;

    for (int round = 0; round < 20 * size; round++) {
        if ((round + rank * rank) % 17 == 0)
            AMPI_Migrate_to_pe(next_process());
        MPI_Sendrecv_replace(&token, 1, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
    }
    CHECK(token == rank);
}

/* Without turns for the others, rank 0 would spin for ever. */
static void yielding_lets_the_others_run(void)
{
    if (rank == 0)
        rmdir("yielded");
    AMPI_Migrate_to_pe(0);
    MPI_Barrier(WORLD);
    if (rank == 0)
        MPI_Send(NULL, 0, MPI_BYTE, 1, 0, WORLD);
    while (rank == 0 && access("yielded", F_OK) != 0)
        AMPI_Yield();
    if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(mkdir("yielded", 0700) == 0);
    }
}

static void wrong_arguments_are_errors(void)
{
    void *data;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(class_of(AMPI_Migrate_to_pe(-1)) == MPI_ERR_ARG);
    CHECK(class_of(AMPI_Migrate_to_pe(ask(AMPI_NUM_PROCESSES))) == MPI_ERR_ARG);
    CHECK(class_of(AMPI_Get_pup_data(2, &data)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Comm_set_attr(WORLD, AMPI_MY_WTH, NULL)) == MPI_ERR_KEYVAL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(attributes_follow_the_rank),
        CASE(callbacks_give_up_what_cannot_move),
        CASE(fortran_has_the_same_calls),
        CASE(registered_data_moves_and_can_be_packed),
        CASE(one_rank_moves_while_the_others_go_on),
        CASE(ranks_move_in_the_middle_of_traffic),
        CASE(yielding_lets_the_others_run),
        CASE(wrong_arguments_are_errors),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
