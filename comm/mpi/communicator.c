/* A communicator's handle and name, and the questions about it. */
#include "comm/mpi/objects.h"

#include <stdlib.h>

static void set_up(struct communicator *communicator, MPI_Comm handle, const char *name)
{
    communicator->handle = handle;
    communicator->error_handler.handle = MPI_ERRORS_ARE_FATAL;
    communicator->name = strdup(name);
}

void communicators_set_up(struct rank *rank)
{
    set_up(rank->world, MPI_COMM_WORLD, "MPI_COMM_WORLD");
    set_up(rank->self, MPI_COMM_SELF, "MPI_COMM_SELF");
}

static void drop(void *object)
{
    struct communicator *communicator = object;

    attributes_drop(&communicator->attributes);
    communicator_release(communicator);
}

void communicators_clear(struct rank *rank)
{
    table_clear(&rank->communicators, drop);
}

MPI_Comm communicator_give_handle(struct call *call, struct communicator *communicator)
{
    if (!communicator)
        return MPI_COMM_NULL;
    communicator->error_handler = call->communicator->error_handler;
    communicator->handle =
        call_add_handle(call, &call->rank->communicators, HANDLE_COMMUNICATOR, communicator);
    return communicator->handle;
}

int PMPI_Comm_free(MPI_Comm *comm)
{
    struct call call = CALL_BEGIN();

    if (!call_check_pointer(&call, comm) || !call_find_communicator(&call, *comm) ||
        !call_check(&call, *comm != MPI_COMM_WORLD && *comm != MPI_COMM_SELF, MPI_ERR_COMM,
                    "a predefined one cannot be freed") ||
        !attributes_delete_all(&call, &call.communicator->attributes, *comm))
        return call.result;
    table_remove(&call.rank->communicators,
                 handle_index(HANDLE_COMMUNICATOR, call.communicator->handle));
    communicator_release(call.communicator);
    *comm = MPI_COMM_NULL;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Comm_free);

int PMPI_Comm_rank(MPI_Comm comm, int *rank)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm)
               ? call_answer(&call, rank, call.communicator->group->own)
               : call.result;
}
PUBLIC_NAME(MPI_Comm_rank);

int PMPI_Comm_size(MPI_Comm comm, int *size)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm)
               ? call_answer(&call, size, call.communicator->group->size)
               : call.result;
}
PUBLIC_NAME(MPI_Comm_size);

int PMPI_Comm_remote_size(MPI_Comm comm, int *size)
{
    struct call call = CALL_BEGIN();

    return call_find_intercommunicator(&call, comm)
               ? call_answer(&call, size, call.communicator->partners->size)
               : call.result;
}
PUBLIC_NAME(MPI_Comm_remote_size);

int PMPI_Comm_test_inter(MPI_Comm comm, int *flag)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm)
               ? call_answer(&call, flag, communicator_is_inter(call.communicator))
               : call.result;
}
PUBLIC_NAME(MPI_Comm_test_inter);

int PMPI_Comm_group(MPI_Comm comm, MPI_Group *group)
{
    struct call call = CALL_BEGIN();

    if (call_find_communicator(&call, comm) && call_check_pointer(&call, group))
        *group = group_give_handle(&call, group_hold(call.communicator->group));
    return call.result;
}
PUBLIC_NAME(MPI_Comm_group);

int PMPI_Comm_remote_group(MPI_Comm comm, MPI_Group *group)
{
    struct call call = CALL_BEGIN();

    if (call_find_intercommunicator(&call, comm) && call_check_pointer(&call, group))
        *group = group_give_handle(&call, group_hold(call.communicator->partners));
    return call.result;
}
PUBLIC_NAME(MPI_Comm_remote_group);

/* No job of ours was spawned by another. */
int PMPI_Comm_get_parent(MPI_Comm *parent)
{
    struct call call = CALL_BEGIN();

    return call_answer(&call, parent, MPI_COMM_NULL);
}
PUBLIC_NAME(MPI_Comm_get_parent);

int PMPI_Comm_compare(MPI_Comm comm1, MPI_Comm comm2, int *result)
{
    struct call call = CALL_BEGIN();
    const struct communicator *second = handle_communicator(call.rank, comm2);

    if (!call_find_communicator(&call, comm2) || !call_find_communicator(&call, comm1))
        return call.result;

    int local = group_compare(call.rank, call.communicator->group, second->group);
    int remote = group_compare(call.rank, call.communicator->partners, second->partners);
    int worse = local > remote ? local : remote;
    return call_answer(&call, result, worse == MPI_IDENT && comm1 != comm2 ? MPI_CONGRUENT : worse);
}
PUBLIC_NAME(MPI_Comm_compare);

int name_set(struct call *call, char **name, const char *text)
{
    if (!call_check_pointer(call, text))
        return call->result;

    char *copy = strndup(text, MPI_MAX_OBJECT_NAME - 1);
    if (call_check(call, copy != NULL, MPI_ERR_NO_MEM, "the name must be copied")) {
        free(*name);
        *name = copy;
    }
    return call->result;
}

int name_get(struct call *call, const char *name, char *text, int *length)
{
    return call_check_pointer(call, text)
               ? call_answer(call, length,
                             snprintf(text, MPI_MAX_OBJECT_NAME, "%s", name ? name : ""))
               : call->result;
}

int PMPI_Comm_set_name(MPI_Comm comm, const char *comm_name)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm)
               ? name_set(&call, &call.communicator->name, comm_name)
               : call.result;
}
PUBLIC_NAME(MPI_Comm_set_name);

int PMPI_Comm_get_name(MPI_Comm comm, char *comm_name, int *resultlen)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm)
               ? name_get(&call, call.communicator->name, comm_name, resultlen)
               : call.result;
}
PUBLIC_NAME(MPI_Comm_get_name);

/* MPI 3.1 defines no hints for communicators, and we have none of our own. */
int PMPI_Comm_set_info(MPI_Comm comm, MPI_Info info)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm) && call_check_info(&call, info) ? MPI_SUCCESS
                                                                               : call.result;
}
PUBLIC_NAME(MPI_Comm_set_info);

int PMPI_Comm_get_info(MPI_Comm comm, MPI_Info *info_used)
{
    struct call call = CALL_BEGIN();

    return call_find_communicator(&call, comm) ? PMPI_Info_create(info_used) : call.result;
}
PUBLIC_NAME(MPI_Comm_get_info);
