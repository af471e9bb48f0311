#include "comm/mpi/session.h"

#include "comm/core/digest.h"
#include "comm/core/foreign.h"
#include "comm/mpi/buffers.h"
#include "comm/mpi/communicator.h"
#include "comm/mpi/info_environment.h"
#include "comm/mpi/initialization.h"
#include "comm/mpi/intercommunicator.h"
#include "comm/mpi/parting.h"

#include <stdlib.h>

#define WORLD_SET "mpi://WORLD"
#define SELF_SET "mpi://SELF"

bool call_find_session(struct call *call, MPI_Session handle, struct session **session)
{
    *session = table_get(&call->rank->sessions, handle_index(HANDLE_SESSION, handle));
    if (*session)
        call->communicator = (*session)->communicator;
    call_check(call, *session != NULL, MPI_ERR_SESSION, "the handle names none");
    return *session != NULL;
}

static bool read_thread_level(struct call *call, const struct info *info, int *level)
{
    const char *name = info_find(info, "thread_level");

    *level = MPI_THREAD_MULTIPLE;
    while (name && *level >= MPI_THREAD_SINGLE && strcmp(name, thread_level_name(*level)) != 0)
        --*level;
    return call_check(call, *level >= MPI_THREAD_SINGLE, MPI_ERR_INFO_VALUE,
                      "thread_level must be the name of a level, such as MPI_THREAD_FUNNELED");
}

/* The main thread may be in a call that has not taken the lock. */
static bool check_thread(struct call *call)
{
    const struct process *process = &this_process;

    return call_check(call,
                      process->hosting || process->world_stage != PROCESS_RUNNING ||
                          threads_are_many(&process->threads) ||
                          process->current_rank->thread_level >= MPI_THREAD_SERIALIZED ||
                          pthread_equal(pthread_self(), process->main_thread),
                      MPI_ERR_OTHER,
                      "MPI_Init has allowed calls only from the main thread. Open a session there "
                      "first, or ask for MPI_THREAD_MULTIPLE");
}

/* Whatever a session's own level is, another thread may use another session. */
void session_start(struct call *call, const struct info *info, MPI_Session *handle)
{
    int level;

    if (!read_thread_level(call, info, &level) || !check_thread(call))
        return;

    struct rank *rank = environment_enter(call, &level);
    struct session *session = process_allocate(rank->process, sizeof *session);
    struct communicator *own = communicator_create(rank, rank->self->group, rank->self->group,
                                                   communicator_found_context(rank));
    *session = (struct session){own, level};
    own->error_handler = call->communicator->error_handler;
    *handle = own->handle = call_add_handle(call, &rank->sessions, HANDLE_SESSION, session);
    rank->has_used_sessions = true;
    environment_admit_threads(rank->process);
}

static bool is_send_in_session(const struct request *request, const void *number)
{
    return parting_is_send(request) &&
           request->communicator->group->session == *(const uint64_t *)number;
}

/* The program may free its buffers afterwards, and need not call MPI again. */
void session_finish(struct call *call, struct session *session)
{
    struct communicator *own = session->communicator;

    parting_settle(call->rank, is_send_in_session, &own->context);
    buffer_detach_from(call, own, &(void *){NULL});
    table_remove(&call->rank->sessions, handle_index(HANDLE_SESSION, own->handle));
    communicator_release(own);
    free(session);
    environment_leave(call->rank);
}

struct info *session_describe(struct call *call, const struct session *session)
{
    struct info *info = info_copy(call->rank, NULL);

    info_set(call->rank, info, "thread_level", thread_level_name(session->thread_level));
    info_set(call->rank, info, "mpi_memory_alloc_kinds", MEMORY_KINDS);
    return info;
}

void session_name_set(struct call *call, int number, int *length, char *name)
{
    static const char *const names[PROCESS_SET_COUNT] = {WORLD_SET, SELF_SET};

    if (call_check(call, number >= 0 && number < PROCESS_SET_COUNT, MPI_ERR_ARG,
                   "there are not so many process sets") &&
        call_check_array(call, name, *length))
        *length = snprintf(name, (size_t)*length, "%s", names[number]) + 1;
}

/* MPICH takes these names in any case, and programs rely on that. */
struct group *session_find_set(struct call *call, const struct session *session, const char *name)
{
    struct rank *rank = call->rank;
    bool is_world = strcasecmp(name, WORLD_SET) == 0;

    if (!call_check(call, is_world || strcasecmp(name, SELF_SET) == 0, MPI_ERR_ARG,
                    "the process sets are " WORLD_SET " and " SELF_SET))
        return NULL;

    struct group *group = is_world ? group_create_range(rank, 0, 1, rank->world_size)
                                   : group_create_range(rank, rank->world_rank, 1, 1);
    group->session = session->communicator->context;
    return group;
}

struct info *session_describe_set(struct call *call, const struct session *session,
                                  const char *name)
{
    struct group *group = session_find_set(call, session, name);

    if (!group)
        return NULL;

    struct info *info = info_copy(call->rank, NULL);
    info_set_number(call->rank, info, "mpi_size", group->size);
    group_release(group);
    return info;
}

static bool check_founders(struct call *call, const struct group *group)
{
    return group->size > 0 &&
           call_check(call, group->own != GROUP_ABSENT, MPI_ERR_GROUP, "this rank is not in it");
}

/* It serves only until the real one has a context of its own. */
static struct communicator *improvise(struct rank *rank, struct group *group, const char *tag)
{
    foreign_tie(rank, group);
    return communicator_create(rank, group, group,
                               context_from_digest(digest_bytes(tag, strlen(tag))));
}

struct communicator *session_found_communicator(struct call *call, struct group *group,
                                                const char *tag, const struct info *hints)
{
    if (!check_founders(call, group))
        return NULL;

    struct call within = *call;
    within.communicator = improvise(call->rank, group, tag);

    struct communicator *created = communicator_clone(&within);
    communicator_release(within.communicator);
    communicator_take_hints(created, hints);
    return created;
}

struct communicator *session_connect_groups(struct call *call, struct group *group, int leader,
                                            MPI_Group remote_group, int remote_leader,
                                            const char *tag, const struct info *hints)
{
    struct group *remote = NULL;

    if (!check_founders(call, group) || remote_group == MPI_GROUP_EMPTY ||
        !call_check_member(call, group, leader) ||
        (group->own == leader && !call_find_group(call, remote_group, &remote)))
        return NULL;

    struct bridge bridge = {
        .local = improvise(call->rank, group, tag),
        .leader = leader,
        .communicator = remote ? improvise(call->rank, remote, tag) : NULL,
        .remote_leader = remote_leader,
    };
    struct communicator *created = intercommunicator_create(call, bridge);
    communicator_release(bridge.local);
    if (remote)
        communicator_release(bridge.communicator);
    if (created)
        communicator_take_hints(created, hints);
    return created;
}
