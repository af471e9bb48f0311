/* Single situations for lama-vrun, whose outcome the test reads. */
#include "migration.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

/* Prints each rank's task, as "0 0 1 1". The environment moves with a rank, so /proc must tell. */
static void where(void)
{
    int *tasks = (int *)(void *)allocate((size_t)size * sizeof(int));
    FILE *variables = fopen("/proc/self/environ", "r");
    char *variable = NULL;
    size_t room = 0;
    int task = 0;

    CHECK(variables != NULL);
    while (getdelim(&variable, &room, '\0', variables) > 0)
        if (strncmp(variable, "SLURM_PROCID=", 13) == 0)
            task = (int)strtol(variable + 13, NULL, 10);
    fclose(variables);
    MPI_Gather(&task, 1, MPI_INT, tasks, 1, MPI_INT, 0, WORLD);
    for (int other = 0; rank == 0 && other < size; other++)
        printf("%d%c", tasks[other], other + 1 < size ? ' ' : '\n');
    free(tasks);
    free(variable);
}

static void balance(void)
{
    CHECK(migrate_with("ampi_load_balance", "sync") == MPI_SUCCESS);
    where();
}

static void compute(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        continue;
}

static void given_load(void)
{
    AMPI_Load_set_value(rank < size / 2);
    balance();
}

static void measured_load(void)
{
    AMPI_Load_reset_measure();
    compute(rank < size / 2 ? 0.2 : 0);
    balance();
}

/* Only the second half counts, though the first runs longer. */
static void paused_load(void)
{
    AMPI_Load_reset_measure();
    AMPI_Load_stop_measure();
    compute(rank < size / 2 ? 0.3 : 0);
    AMPI_Load_start_measure();
    compute(rank < size / 2 ? 0 : 0.2);
    balance();
}

static void pairs_talk(void)
{
    static char bytes[100000];

    MPI_Sendrecv_replace(bytes, sizeof bytes, MPI_BYTE, (rank + size / 2) % size, 0,
                         (rank + size / 2) % size, 0, WORLD, MPI_STATUS_IGNORE);
    AMPI_Load_set_value(1);
    balance();
}

/* Each of the first four ranks has its own reason. */
static void hold_on(void)
{
    int ends[2];

    AMPI_Set_migratable(rank != 0);
    CHECK(rank != 1 || pipe(ends) == 0);
    CHECK(rank != 2 || mmap(NULL, 1, PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    CHECK(rank != 3 || lockf(open("locked", O_RDWR | O_CREAT, 0600), F_LOCK, 0) == 0);
    balance();
}

static void share_a_deleted_file(void)
{
    CHECK(rank > 1 || open("scratch", O_RDWR | O_CREAT, 0600) >= 0);
    MPI_Barrier(WORLD);
    CHECK(rank != 0 || unlink("scratch") == 0);
    balance();
}

static void ignore_and_await_a_signal(void)
{
    FILE *mark;

    signal(SIGUSR1, SIG_IGN);
    MPI_Barrier(WORLD);
    CHECK(rank != 0 || ((mark = fopen("ready", "w")) && fclose(mark) == 0));
    while (access("ready", F_OK) == 0)
        usleep(10000);
}

static void shared_window(void)
{
    MPI_Win window;
    int *own;

    MPI_Win_allocate_shared(sizeof *own, 1, MPI_INFO_NULL, WORLD, &own, &window);
    *own = rank;
    balance();
    CHECK(rank == 0 || own[-1] == previous);
    MPI_Win_free(&window);
    balance();
}

static void mpi_file(void)
{
    MPI_File file;

    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    balance();
    CHECK(
        !MPI_File_write_ordered(file, &(char){(char)('a' + rank)}, 1, MPI_CHAR, MPI_STATUS_IGNORE));
    MPI_File_close(&file);
    balance();
}

/* Ranks 0 to 2 each hold one kind of request in the host's memory. */
static void requests(void)
{
    unsigned char *bytes = allocate(500000);
    MPI_Request request = MPI_REQUEST_NULL;

    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (rank == 0)
        MPI_Barrier_init(MPI_COMM_SELF, MPI_INFO_NULL, &request);
    if (rank == 1)
        MPI_Isendrecv_replace(bytes, 1, MPI_INT, MPI_PROC_NULL, 0, rank, 0, WORLD, &request);
    if (rank == 2)
        MPI_Bsend(bytes, 500000, MPI_BYTE, rank, 0, WORLD);
    balance();
    if (rank == 0)
        MPI_Request_free(&request);
    if (rank == 1)
        CHECK(cancel(&request));
    if (rank == 2)
        MPI_Recv(bytes, 500000, MPI_BYTE, rank, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Buffer_flush();
    balance();
    free(bytes);
}

static void save(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);

    int result = migrate_with("ampi_checkpoint", getenv("TO") ? getenv("TO") : "to_file=saved");
    if (rank == 0)
        puts(result == MPI_SUCCESS            ? "saved"
             : class_of(result) == MPI_ERR_IO ? "not saved"
                                              : "refused");
}

static void save_with_a_pipe(void)
{
    int ends[2];

    CHECK(rank != 1 || pipe(ends) == 0);
    save();
}

/* Rank 1 comes late, and has sent rank 0, of the same process, what ends it. */
static void save_under_a_signal(void)
{
    if (rank == 1) {
        signal(SIGHUP, SIG_IGN);
        usleep(10000);
        if (fork() == 0)
            _exit(kill(getppid(), SIGHUP));
        CHECK(wait(NULL) > 0);
    }
    save();
}

/* As Fortran opens it. */
static void save_with_input(void)
{
    int file = open("parameters", O_RDWR);
    char first = 0;

    while (rank == 0 && getchar() != EOF)
        continue;
    save();
    CHECK(read(file, &first, 1) == 1 && close(file) == 0);
    if (rank == 0 && lseek(STDIN_FILENO, 0, SEEK_SET) == 0)
        CHECK(read(STDIN_FILENO, &first, 1) == 1);
}

/* After a restart, the input takes a moment to come again. */
static void read_save_and_move(void)
{
    int has_moved = 0;

    save_with_input();

    pid_t process = getpid();
    for (int round = 0; round < 300 && !has_moved; round++) {
        usleep(10000);
        AMPI_Migrate(AMPI_INFO_LB_SYNC);
        has_moved = getpid() != process;
        MPI_Bcast(&has_moved, 1, MPI_INT, 0, WORLD);
    }
    CHECK(has_moved);
}

/* Each round has a megabyte more than the last, and a line of input. */
static void rounds(void)
{
    FILE *log = rank == 0 ? fopen("rounds.log", "w") : NULL;
    unsigned char *blocks[12];
    char line[16];

    for (unsigned round = 0; round < COUNT_OF(blocks); round++) {
        fill(blocks[round] = allocate(1 << 20), 1 << 20, round + (unsigned)rank);
        if (log)
            fprintf(log, "%u:%s ", round, scanf("%15s", line) == 1 ? line : "");
        save();
    }
    for (unsigned round = 0; round < COUNT_OF(blocks); round++) {
        CHECK(holds(blocks[round], 1 << 20, round + (unsigned)rank));
        free(blocks[round]);
    }
    CHECK(!log || fclose(log) == 0);
}

static void disagree(void)
{
    migrate_with("ampi_load_balance", rank == 1 ? "false" : "sync");
}

/* Rank 4 takes its process along, the first time that it comes here. */
static void given_loss(void)
{
    AMPI_Load_set_value(1);
    migrate_with("ampi_checkpoint", "in_memory");
    if (rank == 4 && getpid() == number_from_launcher("SLURM_TASK_PID"))
        raise(SIGKILL);
    where();
}

/* The log has a line before the checkpoint, and one after. So has the status, in one place. */
static void save_with_files(void)
{
    FILE *log = fopen("log", "w");
    FILE *status = fopen("status", "w");
    FILE *late = fopen("late", "a");
    FILE *report = fopen("report", "w");

    CHECK(log && status && late && fputs("before\n", log) >= 0 && fputs("1\n", status) >= 0);
    CHECK(report && fprintf(report, "%9000s\n", "first run") > 0);
    rewind(status);
    save();
    CHECK(fputs("after\n", log) >= 0 && fputs("2\n", status) >= 0 && fputs("late\n", late) >= 0);
    CHECK(fclose(log) == 0 && fclose(status) == 0 && fclose(late) == 0 && fclose(report) == 0);
}

static int descend(int depth) /* NOLINT(misc-no-recursion): it is to fill the stack */
{
    volatile char frame[1024] = {1};

    return depth == 0 ? 0 : descend(depth - 1) + frame[0];
}

static void two_megabytes_of_stack(void)
{
    CHECK(rank != 2 || descend(2048) == 2048);
}

static void *do_nothing(void *argument)
{
    return argument;
}

static void thread(void)
{
    pthread_t other;

    CHECK(rank != 1 || pthread_create(&other, NULL, do_nothing, NULL) == 0);
}

static void crash(void)
{
    char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (rank == 2)
        *(volatile char *)page = 1;
}

static void leave(void)
{
    if (rank == 2)
        exit(7);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(where),
        CASE(balance),
        CASE(given_load),
        CASE(measured_load),
        CASE(paused_load),
        CASE(pairs_talk),
        CASE(hold_on),
        CASE(shared_window),
        CASE(mpi_file),
        CASE(requests),
        CASE(share_a_deleted_file),
        CASE(ignore_and_await_a_signal),
        CASE(save_under_a_signal),
        CASE(save_with_input),
        CASE(read_save_and_move),
        CASE(save),
        CASE(save_with_a_pipe),
        CASE(rounds),
        CASE(disagree),
        CASE(given_loss),
        CASE(save_with_files),
        CASE(two_megabytes_of_stack),
        CASE(thread),
        CASE(crash),
        CASE(leave),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
