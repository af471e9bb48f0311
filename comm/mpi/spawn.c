#include "comm/mpi/spawn.h"

#include "comm/mpi/channel.h"
#include "comm/mpi/connection.h"
#include "comm/mpi/port.h"
#include "comm/mpi/spawn_command.h"

#include <stdlib.h>

static int check_order(struct rank *rank, const struct spawn_order *order, struct attempt *attempt)
{
    struct error *error = &attempt->error;
    int total = 0;

    if (order->count < 1 || !order->commands || !order->process_counts) {
        error_malformed(error, "there is no command");
        return MPI_ERR_ARG;
    }
    for (int i = 0; i < order->count; i++) {
        if (!order->commands[i] || order->process_counts[i] < 1 ||
            __builtin_add_overflow(total, order->process_counts[i], &total)) {
            error_malformed(error, "each command needs a name, and at least one process");
            return MPI_ERR_ARG;
        }
        if (order->infos && order->infos[i] != MPI_INFO_NULL &&
            !handle_info(rank, order->infos[i])) {
            error_malformed(error, "the handle names none");
            return MPI_ERR_INFO;
        }
    }
    attempt->started = total;
    return MPI_SUCCESS;
}

static const struct info *find_info(struct rank *rank, const struct spawn_order *order, int number)
{
    return order->infos ? handle_info(rank, order->infos[number]) : NULL;
}

static bool launch(struct rank *rank, const struct spawn_order *order, const char *port,
                   struct error *error)
{
    struct boot *boot = rank->process->boot;
    struct boot_program *programs = calloc((size_t)order->count, sizeof *programs);
    bool is_ready = programs || error_no_memory(error);

    for (int i = 0; is_ready && i < order->count; i++) {
        programs[i].process_count = order->process_counts[i];
        is_ready = spawn_command_prepare(&programs[i], order->commands[i],
                                         order->arguments ? order->arguments[i] : NULL,
                                         find_info(rank, order, i), error);
    }

    bool is_launched = is_ready && boot->spawn(boot, programs, order->count, port, error);
    for (int i = 0; programs && i < order->count; i++) {
        words_clear(&programs[i].command);
        words_clear(&programs[i].hints);
    }
    free(programs);
    return is_launched;
}

static bool start_and_await(struct rank *rank, const struct spawn_order *order,
                            struct attempt *attempt)
{
    struct error *error = &attempt->error;
    long long deadline = channel_deadline(rank->process->settings.connect_timeout);
    char port[MPI_MAX_PORT_NAME];

    if (rank->process->hosting)
        return error_unmet(error, UNHOSTED_ADVICE);
    if (!boot_check_spawning(rank->process->boot, error) ||
        !connection_read_deadline(find_info(rank, order, 0), &deadline, error) ||
        !port_open(rank, NULL, port, error))
        return false;
    attempt->channel = -1;
    if (launch(rank, order, port, error) &&
        (attempt->channel = port_answer(rank, port, deadline, error)) < 0)
        error_append(error, ". The command must start MPI on this library within "
                            "LAMA_MPI_CONNECT_TIMEOUT");
    port_close(rank, port);
    return attempt->channel >= 0;
}

MPI_Comm spawn_children(struct call *call, const struct spawn_order *order, int root, int *codes)
{
    struct attempt attempt = {0};

    if (call->communicator->group->own == root &&
        !(attempt.code = check_order(call->rank, order, &attempt)) &&
        !start_and_await(call->rank, order, &attempt))
        attempt.code = MPI_ERR_SPAWN;

    MPI_Comm handle = connection_complete(call, root, &attempt);
    bool has_codes = codes && (!attempt.code || call->communicator->group->own == root);
    for (int i = 0; has_codes && i < attempt.started; i++)
        codes[i] = attempt.code;
    return handle;
}

void spawn_find_parent(struct rank *rank)
{
    struct boot *boot = rank->process->boot;
    struct call call = {.rank = rank, .communicator = rank->world, .function = "PMPI_Init"};
    char port[BOOT_MOST_VALUE] = "";

    if (!boot->is_spawned)
        return;
    if (rank->world_rank == 0 && !boot->find_parent(boot, port))
        process_abort(rank->process, 1, "the job that has spawned this one uses another library");
    rank->parent = handle_communicator(rank, connection_connect(&call, port, MPI_INFO_NULL, 0));
    if (!rank->parent)
        process_abort(rank->process, 1, "the job that has spawned this one does not answer");
    name_set(&call, &rank->parent->name, "MPI_COMM_PARENT");
}
