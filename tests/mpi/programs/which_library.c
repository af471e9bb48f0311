/* For any MPI. Rank 0 prints the first word of the library's version, a sum over a long message,
 * and the folders from which the process has UCX. Arguments: libraries to open before MPI_Init, and
 * after a "--" those to open after it. */
#include <dlfcn.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 100000
};

static char **open_libraries(char **names)
{
    for (; *names && strcmp(*names, "--") != 0; names++) {
        if (!dlopen(*names, RTLD_NOW)) {
            fprintf(stderr, "%s\n", dlerror());
            exit(EXIT_FAILURE);
        }
    }
    return *names ? names + 1 : names;
}

static void print_folders_of_ucx(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    char line[4096];
    char last[4096] = "";

    while (maps && fgets(line, sizeof line, maps)) {
        char *name = strstr(line, "/libuc");

        if (!name || !strstr(name, ".so") || !strchr("mstp", name[strlen("/libuc")]))
            continue;
        *name = '\0';
        if (strcmp(name - strlen("/ucx"), "/ucx") == 0)
            name[-(int)strlen("/ucx")] = '\0';
        if (strcmp(last, strchr(line, '/')) != 0) {
            snprintf(last, sizeof last, "%s", strchr(line, '/'));
            printf(" %s", last);
        }
    }
    if (maps)
        fclose(maps);
}

static void own_handler(int number)
{
    (void)number;
}

int main(int argc, char **argv)
{
    static int numbers[COUNT];
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    char **later = open_libraries(argv + 1);
    int length;
    int rank;

    signal(SIGHUP, own_handler);
    signal(SIGFPE, own_handler);
    MPI_Init(&argc, &argv);
    if (signal(SIGHUP, SIG_DFL) != own_handler || signal(SIGFPE, SIG_DFL) != own_handler)
        puts("MPI_Init has taken the program's signals");
    open_libraries(later);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    numbers[COUNT - 1] = rank + 1;
    MPI_Allreduce(MPI_IN_PLACE, numbers, COUNT, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Get_library_version(version, &length);
    if (rank == 0) {
        printf("%.*s %d", (int)strcspn(version, " "), version, numbers[COUNT - 1]);
        print_folders_of_ucx();
        puts("");
    }
    return MPI_Finalize();
}
