#include "comm/mpi/communicator.h"

#include "comm/mpi/buffers.h"
#include "comm/mpi/info_environment.h"
#include "common/text.h"

#include <stdlib.h>

/* Each is a promise of the program's, so a communicator keeps to it without doing anything. Their
 * places are bits in checkpoints. */
static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

void communicator_take_hints(struct communicator *communicator, const struct info *info)
{
    for (unsigned bit = 0; bit < ARRAY_LENGTH(assertions); bit++) {
        const char *value = info_find(info, assertions[bit]);

        if (value && strcmp(value, "true") == 0)
            communicator->assertions |= 1U << bit;
        else if (value && strcmp(value, "false") == 0)
            communicator->assertions &= ~(1U << bit);
    }
}

struct info *communicator_list_hints(struct rank *rank, const struct communicator *communicator)
{
    struct info *info = info_copy(rank, NULL);

    for (unsigned bit = 0; bit < ARRAY_LENGTH(assertions); bit++)
        info_set(rank, info, assertions[bit],
                 communicator->assertions >> bit & 1 ? "true" : "false");
    info_set(rank, info, "mpi_memory_alloc_kinds", MEMORY_KINDS);
    return info;
}

static void set_up(struct rank *rank, struct communicator *communicator, MPI_Comm handle,
                   const char *name)
{
    communicator->handle = handle;
    communicator->error_handler.handle = error_handler_initial(rank->process);
    communicator->name = strdup(name);
}

void communicators_set_up(struct rank *rank)
{
    set_up(rank, rank->world, MPI_COMM_WORLD, "MPI_COMM_WORLD");
    set_up(rank, rank->self, MPI_COMM_SELF, "MPI_COMM_SELF");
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

void communicator_free(struct call *call, struct communicator *communicator)
{
    MPI_Comm handle = communicator->handle;

    if (call_check(call, handle != MPI_COMM_WORLD && handle != MPI_COMM_SELF, MPI_ERR_COMM,
                   "a predefined one cannot be freed") &&
        attributes_delete_all(call, &communicator->attributes, handle)) {
        buffer_detach_from(call, communicator, &(void *){NULL});
        table_remove(&call->rank->communicators, handle_index(HANDLE_COMMUNICATOR, handle));
        if (call->rank->parent == communicator)
            call->rank->parent = NULL;
        communicator_release(communicator);
    }
}

int communicator_compare(struct rank *rank, const struct communicator *first,
                         const struct communicator *second)
{
    int local = group_compare(rank, first->group, second->group);
    int remote = group_compare(rank, first->partners, second->partners);
    int worse = local > remote ? local : remote;

    return worse == MPI_IDENT && first != second ? MPI_CONGRUENT : worse;
}

void name_set(struct call *call, char **name, const char *text)
{
    char *copy = strndup(text, MPI_MAX_OBJECT_NAME - 1);

    if (call_check(call, copy != NULL, MPI_ERR_NO_MEM, "the name must be copied")) {
        free(*name);
        *name = copy;
    }
}

int name_get(const char *name, char *text)
{
    return snprintf(text, MPI_MAX_OBJECT_NAME, "%s", name ? name : "");
}
