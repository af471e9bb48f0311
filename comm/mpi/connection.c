#include "comm/mpi/connection.h"

#include "comm/coll/collectives.h"
#include "comm/mpi/channel.h"
#include "comm/mpi/intercommunicator.h"
#include "comm/mpi/port.h"
#include "common/text.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

bool call_check_unhosted(struct call *call)
{
    return call_check(call, !call->rank->process->hosting, MPI_ERR_UNSUPPORTED_OPERATION,
                      UNHOSTED_ADVICE);
}

void connection_open_port(struct call *call, const struct info *info, char *name)
{
    struct error error;

    if (!port_open(call->rank, info, name, &error))
        call_check(call, false, error.kind == ERROR_MALFORMED ? MPI_ERR_INFO_VALUE : MPI_ERR_PORT,
                   error.text);
}

bool connection_read_deadline(const struct info *info, long long *deadline, struct error *error)
{
    const char *text = info_find(info, "timeout");
    unsigned seconds;

    if (!text)
        return true;
    if (!text_to_number(text, INT_MAX, &seconds))
        return error_malformed(error, "timeout=%s is no number of seconds", text_quote(text).text);
    *deadline = seconds > 0 ? channel_deadline(seconds) : NO_DEADLINE;
    return true;
}

static MPI_Comm connect_over(struct call *call, int root, int channel)
{
    struct bridge bridge = {.local = call->communicator, .leader = root, .channel = channel};

    return communicator_give_handle(call, intercommunicator_connect(call, &bridge));
}

MPI_Comm connection_complete(struct call *call, int root, struct attempt *attempt)
{
    struct schedule *schedule = schedule_create(call->rank, call->communicator);

    broadcast_among(schedule, call->communicator->group, root,
                    data_bytes(attempt, sizeof *attempt));
    schedule_run(schedule);
    if (!call_check(call, attempt->code == MPI_SUCCESS, attempt->code, attempt->error.text))
        return MPI_COMM_NULL;

    MPI_Comm handle = connect_over(call, root, attempt->channel);
    if (call->communicator->group->own == root)
        close(attempt->channel);
    return handle;
}

/* port_answer() or port_call(). */
typedef int port_function(struct rank *rank, const char *name, long long deadline,
                          struct error *error);

static int try_port(struct rank *rank, port_function *use, const char *name, MPI_Info info,
                    long long deadline, struct attempt *attempt)
{
    struct error *error = &attempt->error;

    if (!name || (info != MPI_INFO_NULL && !handle_info(rank, info))) {
        error_malformed(error, "%s", name ? "the handle names none" : "it is null");
        return name ? MPI_ERR_INFO : MPI_ERR_PORT;
    }
    if (!connection_read_deadline(handle_info(rank, info), &deadline, error))
        return MPI_ERR_INFO_VALUE;
    attempt->channel = use(rank, name, deadline, error);
    return attempt->channel >= 0 ? MPI_SUCCESS : MPI_ERR_PORT;
}

static MPI_Comm meet_at_port(struct call *call, port_function *use, const char *name, MPI_Info info,
                             int root, long long deadline)
{
    struct attempt attempt = {0};

    if (call->communicator->group->own == root)
        attempt.code = try_port(call->rank, use, name, info, deadline, &attempt);
    return connection_complete(call, root, &attempt);
}

MPI_Comm connection_accept(struct call *call, const char *name, MPI_Info info, int root)
{
    return meet_at_port(call, port_answer, name, info, root, NO_DEADLINE);
}

MPI_Comm connection_connect(struct call *call, const char *name, MPI_Info info, int root)
{
    return meet_at_port(call, port_call, name, info, root,
                        channel_deadline(call->rank->process->settings.connect_timeout));
}

MPI_Comm connection_join(struct call *call, int socket)
{
    int type = 0;
    struct error error;

    getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (!call_check(call, type == SOCK_STREAM, MPI_ERR_ARG, "the descriptor is no stream socket"))
        return MPI_COMM_NULL;
    if (channel_greet(call->rank, socket, NO_DEADLINE)) {
        call->communicator = call->rank->self;
        return connect_over(call, 0, socket);
    }
    error_unmet(&error, "the socket's other end does not join with this release of the library: %s",
                strerror(errno));
    call_check(call, false, MPI_ERR_OTHER, error.text);
    return MPI_COMM_NULL;
}
