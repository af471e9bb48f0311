#include "comm/mpi/info_environment.h"

#include "comm/mpi/environment.h"
#include "common/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

const char *thread_level_name(int level)
{
    static const char *const names[] = {"MPI_THREAD_SINGLE", "MPI_THREAD_FUNNELED",
                                        "MPI_THREAD_SERIALIZED", "MPI_THREAD_MULTIPLE"};

    return names[level];
}

/* A value that a program could not read whole is left out. */
static void offer(struct rank *rank, struct info *info, const char *key, const char *value)
{
    if (value && *value && strlen(value) < MPI_MAX_INFO_VAL)
        info_set(rank, info, key, value);
}

/* A virtual rank's process has lama-vrun's arguments. */
static void offer_command(struct rank *rank, struct info *info, int count, char *const *arguments)
{
    struct words words = {0};
    struct error error;

    for (int i = 0; arguments && i < count && arguments[i]; i++)
        words_add(&words, arguments[i]);
    if (words.count == 0 && !rank->process->hosting)
        file_read_own_arguments(&words, &error);
    offer(rank, info, "command", words.count > 0 ? words.items[0] : program_invocation_name);
    if (words.count > 1) {
        words_remove(&words, 0);

        char *joined = words_join(&words, " ");
        offer(rank, info, "argv", joined);
        free(joined);
    }
    words_clear(&words);
}

struct info *info_describe_start(struct rank *rank, int argument_count, char *const *arguments)
{
    static const char *const handlers[] = {INITIAL_HANDLER_WORDS};
    struct info *info = info_copy(rank, NULL);
    char text[MPI_MAX_INFO_VAL];
    struct utsname system;

    offer_command(rank, info, argument_count, arguments);
    if (rank->process->hosting)
        info_set_number(rank, info, "maxprocs", rank->world_size);
    else if (!getenv("PMI_PORT"))
        info_set_number(rank, info, "maxprocs", (int)boot_count_tasks());
    offer(rank, info, "mpi_initial_errhandler", handlers[rank->process->settings.initial_handler]);
    offer(rank, info, "mpi_memory_alloc_kinds", MEMORY_KINDS);
    environment_name_host(text);
    offer(rank, info, "host", text);
    offer(rank, info, "arch", uname(&system) == 0 ? system.machine : NULL);
    offer(rank, info, "wdir", getcwd(text, sizeof text));
    return info;
}

void infos_set_up(struct rank *rank)
{
    if (!rank->environment)
        rank->environment = info_describe_start(rank, 0, NULL);
    if (rank->world)
        info_set_number(rank, rank->environment, "maxprocs", rank->world_size);
}
