/* A stencil whose result has every bit of all its steps in it, for lama-vrun to save.
 *
 * Usage: survivor STEPS [WORD]...
 *   every=N          ask for a checkpoint in every Nth step; without it there is no AMPI_Migrate
 *   file=STEP        write one to the folder "saved" in that step
 *   pause=MS         rank 0 sleeps so long in each step
 *   input            rank 0 reads a number in each step
 *   command=STEP     rank 0 runs the variable COMMAND in that step
 *   scratch=STEP     rank 0 has a file open over that step's checkpoint, and then renames it
 *   pipe=STEP        rank 0 has a pipe open until that step
 *   die=TASK@STEP    that task's process kills itself in that step, if it still lives
 *   crash=STEP       rank 1 has a fault in that step
 */
#include <ampi.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

enum {
    CELLS = 20000,
    HALO = 9000 /* too long to be sent at once */
};

static char **words;

static int find_number(const char *name)
{
    for (char **word = words; *word; word++)
        if (strncmp(*word, name, strlen(name)) == 0)
            return (*word)[strlen(name)] ? (int)strtol(*word + strlen(name), NULL, 10) : 1;
    return 0;
}

/* The environment moves with a rank, so /proc must tell. */
static int find_task(void)
{
    FILE *variables = fopen("/proc/self/environ", "r");
    char *variable = NULL;
    size_t room = 0;
    int task = -1;

    while (getdelim(&variable, &room, '\0', variables) > 0)
        if (strncmp(variable, "SLURM_PROCID=", 13) == 0)
            task = (int)strtol(variable + 13, NULL, 10);
    fclose(variables);
    free(variable);
    return task;
}

static void meet_fate(int rank, int step)
{
    char fate[64];

    for (char **word = words; *word; word++) {
        if (strncmp(*word, "die=", 4) != 0)
            continue;
        snprintf(fate, sizeof fate, "die=%d@%d", find_task(), step);
        if (strcmp(*word, fate) == 0)
            raise(SIGKILL);
    }
    if (rank == 1 && step == find_number("crash="))
        raise(SIGSEGV);
    if (rank == 0 && step == find_number("command="))
        system(getenv("COMMAND")); /* NOLINT(cert-env33-c): a child is what is wanted */
    if (rank == 0)
        usleep(1000 * (unsigned)find_number("pause="));
}

/* Each line has four bytes. */
static double read_number(void)
{
    char line[5] = "";

    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 20000) != 1 ||
        read(STDIN_FILENO, line, 4) != 4)
        MPI_Abort(WORLD, 3);
    return strtod(line, NULL);
}

static void save(int step)
{
    MPI_Info info;

    if (find_number("every=") && (step - 1) % find_number("every=") == 0)
        AMPI_Migrate(AMPI_INFO_CHKPT_IN_MEMORY);
    if (step != find_number("file="))
        return;
    MPI_Info_create(&info);
    MPI_Info_set(info, "ampi_checkpoint", "to_file=saved");
    AMPI_Migrate(info);
    MPI_Info_free(&info);
}

static void save_with_obstacles(int step)
{
    static int ends[2];
    FILE *scratch = step == find_number("scratch=") ? fopen("scratch.new", "w") : NULL;

    if (step == 1 && find_number("pipe=") && pipe(ends) != 0)
        MPI_Abort(WORLD, 4);
    if (step == find_number("pipe=") && (close(ends[0]) != 0 || close(ends[1]) != 0))
        MPI_Abort(WORLD, 4);
    save(step);
    if (scratch && (fclose(scratch) != 0 || rename("scratch.new", "scratch") != 0))
        MPI_Abort(WORLD, 4);
}

int main(int argc, char **argv)
{
    static double halo[HALO];
    double *cells = malloc(CELLS * sizeof *cells);
    double total = 0;
    double *given;
    MPI_Win window;
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    words = argv + 2;
    for (int cell = 0; cell < CELLS; cell++)
        cells[cell] = 1.0 / (1 + cell + rank);
    MPI_Win_allocate(sizeof *given, sizeof *given, MPI_INFO_NULL, WORLD, &given, &window);

    FILE *log = rank == 0 ? fopen("steps.log", "w") : NULL;
    for (int step = 1; step <= strtol(argv[1], NULL, 10); step++) {
        MPI_Request requests[2];
        double sum = 0;

        MPI_Isend(cells, HALO, MPI_DOUBLE, (rank + 1) % size, 0, WORLD, &requests[0]);
        (rank == 0 ? save_with_obstacles : save)(step);
        MPI_Irecv(halo, HALO, MPI_DOUBLE, MPI_ANY_SOURCE, 0, WORLD, &requests[1]);
        meet_fate(rank, step);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Win_fence(0, window);
        MPI_Put(&cells[step], 1, MPI_DOUBLE, (rank + 2) % size, 0, 1, MPI_DOUBLE, window);
        MPI_Win_fence(0, window);
        for (int cell = 0; cell < CELLS; cell++)
            sum += cells[cell] = cells[cell] * 0.7 + halo[cell % HALO] * 0.3 + *given / 9973;
        sum += log && find_number("input") ? read_number() : 0;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, WORLD);
        cells[0] += (total += sum) / 1e9;
        if (log) {
            fprintf(log, "%d %a\n", step, total);
            fflush(log);
        }
    }
    if (log) {
        printf("result %a\n", total);
        fclose(log);
    }
    MPI_Win_free(&window);
    free(cells);
    return MPI_Finalize();
}
