/* What a process has of its own, a virtual rank must have too, and keep through AMPI_Migrate. */
#include "migration.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>

int global = 7;
static _Thread_local int thread_local;
static volatile sig_atomic_t signals_seen;

static const char *own_name(const char *stem)
{
    static char name[64];

    snprintf(name, sizeof name, "%s.%d", stem, rank);
    return name;
}

static void variables_heap_and_stack(void)
{
    static int counter;
    unsigned char on_stack[100000];
    unsigned char *blocks[COUNT_OF(sizes)];

    global += rank;
    counter -= rank;
    thread_local = 3 * rank;
    fill(on_stack, sizeof on_stack, (unsigned)rank);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        fill(blocks[i] = allocate((size_t)sizes[i]), (size_t)sizes[i], (unsigned)rank);
    move_or_save();
    CHECK(global == 7 + rank && counter == -rank && thread_local == 3 * rank);
    CHECK(holds(on_stack, sizeof on_stack, (unsigned)rank));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        unsigned char *larger = realloc(blocks[i], 3 * (size_t)sizes[i] + 1);

        CHECK(larger && holds(larger, (size_t)sizes[i], (unsigned)rank));
        free(larger);
    }
}

static void state_of_libc(void)
{
    char *arguments[] = {"program", "-a", "-b", NULL};
    char words[] = "one two";
    jmp_buf back;

    srand48(rank);
    lrand48();
    setenv("OWN", own_name("value"), 1);
    CHECK(getopt(3, arguments, "ab") == 'a' && strtok(words, " "));
    if (setjmp(back) == 0) {
        move_or_save();
        longjmp(back, 1);
    }

    long second = lrand48();
    srand48(rank);
    lrand48();
    const char *value = getenv("OWN");
    CHECK(second == lrand48() && value && strcmp(value, own_name("value")) == 0);
    CHECK(getopt(3, arguments, "ab") == 'b' && strcmp(strtok(NULL, " "), "two") == 0);
    errno = 1000 + rank;
    MPI_Barrier(WORLD);
    CHECK(errno == 1000 + rank);
}

static void a_loaded_library_and_the_rounding(void)
{
    void *library = dlopen("libm.so.6", RTLD_NOW);
    int (*set_rounding)(int) = (int (*)(int))dlsym(library, "fesetround");
    double (*round_off)(double) = (double (*)(double))dlsym(library, "rint");

    set_rounding(rank % 2 ? FE_UPWARD : FE_DOWNWARD);
    move_or_save();
    CHECK(round_off(0.5) == rank % 2);
    set_rounding(FE_TONEAREST);
}

static void mappings(void)
{
    size_t page = 4096;
    size_t reserved = (size_t)1 << 33;
    unsigned char *sparse =
        mmap(NULL, reserved, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int file = open("/proc/self/exe", O_RDONLY);
    char *copy = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    const char *shared = mmap(NULL, 2 * page, PROT_READ, MAP_SHARED, file, 0);

    CHECK(sparse != MAP_FAILED && copy != MAP_FAILED && shared != MAP_FAILED && close(file) == 0);
    mprotect(sparse + reserved / 2, page, PROT_WRITE);
    fill(sparse + reserved / 2, page, (unsigned)rank);
    mprotect(sparse, reserved, PROT_NONE);
    memset(copy, 0, page);
    move_or_save();
    mprotect(sparse, reserved, PROT_READ);
    CHECK(holds(sparse + reserved / 2, page, (unsigned)rank) && sparse[0] == 0);
    CHECK(copy[1] == 0 && shared[1] == 'E' && memcmp(copy + page, shared + page, page) == 0);
    munmap(sparse, reserved);
}

static void check_contents(FILE *stream, const char *expected)
{
    char text[64] = "";

    rewind(stream);
    CHECK(fread(text, 1, sizeof text - 1, stream) > 0 && strcmp(text, expected) == 0);
    fclose(stream);
}

static void open_files(void)
{
    FILE *scratch = tmpfile();
    FILE *log = fopen(own_name("log"), "a+");
    int file = open(own_name("data"), O_RDWR | O_CREAT | O_TRUNC, 0600);
    int twin = dup(file);
    int zero = open("/dev/zero", O_RDONLY);
    DIR *listing = opendir("/");
    char byte = 1;

    CHECK(scratch && log && listing && ftruncate(fileno(log), 0) == 0 && write(file, "ab", 2) == 2);
    fputs("before ", scratch);
    fputs("before ", log);
    move_or_save();
    fputs("after", scratch);
    fputs("after", log);
    CHECK(write(twin, "c", 1) == 1 && write(file, "d", 1) == 1 && close(twin) == 0);
    CHECK(read(zero, &byte, 1) == 1 && byte == 0 && close(zero) == 0);
    CHECK(readdir(listing) && closedir(listing) == 0);
    check_contents(scratch, "before after");
    check_contents(log, "before after");
    check_contents(fdopen(file, "r"), "abcd");
}

/* Rank 0 stays, as the checkpoint's path starts from its folder. */
static void folder_and_umask(void)
{
    struct stat status;

    mkdir(own_name("folder"), 0700);
    CHECK(rank == 0 || chdir(own_name("folder")) == 0);
    umask(rank % 2 ? 077 : 027);
    move_or_save();
    unlink("made");
    CHECK(close(creat("made", 0666)) == 0 && (rank == 0 || chdir("..") == 0));

    char path[128];
    snprintf(path, sizeof path, "%s/made", rank == 0 ? "." : own_name("folder"));
    CHECK(stat(path, &status) == 0 && (status.st_mode & 0777) == (rank % 2 ? 0600 : 0640));
}

static void count_signal(int number)
{
    signals_seen += number;
}

static void signals_and_clocks(void)
{
    double before = MPI_Wtime();

    signal(SIGUSR1, count_signal);
    signal(SIGALRM, count_signal);
    alarm(1000);
    move_or_save();
    CHECK(MPI_Wtime() > before && MPI_Wtime() < before + 100 && time(NULL) > 0);
    CHECK(alarm(0) > 900 && raise(SIGUSR1) == 0 && signals_seen == SIGUSR1);
    ualarm(1000, 0);
    while (signals_seen == SIGUSR1)
        usleep(1000);
    MPI_Barrier(WORLD);
    CHECK(signals_seen == SIGUSR1 + SIGALRM);
}

static void child_processes(void)
{
    char line[16] = "";

    move_or_save();

    FILE *child = popen("echo child", "r"); /* NOLINT(cert-env33-c): a shell is what is tested */
    CHECK(child && fgets(line, sizeof line, child) && pclose(child) == 0 &&
          strcmp(line, "child\n") == 0);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(variables_heap_and_stack),
        CASE(state_of_libc),
        CASE(a_loaded_library_and_the_rounding),
        CASE(mappings),
        CASE(open_files),
        CASE(folder_and_umask),
        CASE(signals_and_clocks),
        CASE(child_processes),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
