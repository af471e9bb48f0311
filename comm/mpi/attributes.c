#include "comm/mpi/attributes.h"

#include "comm/include/ampi.h"

#include <limits.h>
#include <stdlib.h>

/* The predefined keys are every other number. Fortran's are those between them. */
int *attribute_of_world(struct rank *rank, int key)
{
    return key >= MPI_TAG_UB && key <= AMPI_MY_HOME_WTH + 1
               ? &rank->world_attributes[(key - MPI_TAG_UB) / 2]
               : NULL;
}

void attributes_note_home(struct rank *rank)
{
    const struct link_host *host = &rank->process->host;

    *attribute_of_world(rank, AMPI_MY_WTH) = (int)host->process;
    *attribute_of_world(rank, AMPI_MY_PROCESS) = (int)host->process;
    *attribute_of_world(rank, AMPI_NUM_WTHS) = (int)host->process_count;
    *attribute_of_world(rank, AMPI_NUM_PROCESSES) = (int)host->process_count;
    *attribute_of_world(rank, AMPI_MY_HOME_WTH) =
        (int)((long long)rank->world_rank * host->process_count / rank->world_size);
}

void attributes_set_up(struct rank *rank)
{
    const struct boot *boot = rank->process->boot;

    *attribute_of_world(rank, MPI_TAG_UB) = INT_MAX;
    *attribute_of_world(rank, MPI_HOST) = MPI_PROC_NULL;
    *attribute_of_world(rank, MPI_IO) = MPI_ANY_SOURCE;
    *attribute_of_world(rank, MPI_WTIME_IS_GLOBAL) = false;
    *attribute_of_world(rank, MPI_UNIVERSE_SIZE) =
        (int)boot->universe_size > rank->world_size ? (int)boot->universe_size : rank->world_size;
    *attribute_of_world(rank, MPI_LASTUSEDCODE) = MPI_ERR_LASTCODE;
    *attribute_of_world(rank, MPI_APPNUM) =
        boot->has_application ? (int)boot->application : MPI_UNDEFINED;
    attributes_note_home(rank);
}

void key_release(struct rank *rank, struct key *key)
{
    if (--key->references > 0)
        return;
    table_remove(&rank->keys, handle_index(HANDLE_KEY, key->handle));
    free(key);
}

struct attribute *attribute_find(struct attribute *attributes, const struct key *key)
{
    while (attributes && attributes->key != key)
        attributes = attributes->older;
    return attributes;
}

static void insert(struct call *call, struct attribute **place, struct attribute model)
{
    struct attribute *attribute = process_allocate(call->rank->process, sizeof *attribute);

    *attribute = model;
    attribute->older = *place;
    attribute->deleter = NULL;
    attribute->key->references++;
    *place = attribute;
}

static bool call_delete(struct call *call, int handle, struct attribute *attribute)
{
    const struct key *key = attribute->key;
    struct program_arguments arguments = {.integers = {handle, key->handle, (int)attribute->kind},
                                          .pointers = {attribute->value, key->state},
                                          .function = key->delete};

    attribute->deleter = __builtin_thread_pointer();

    int error = !key->delete ? MPI_SUCCESS
                : key->delete_proxy
                    ? program_call(key->delete_proxy, SIGNATURE_DELETE_PROXY, arguments)
                    : program_call(key->delete, SIGNATURE_DELETE_ATTRIBUTE, arguments);
    attribute->deleter = NULL;
    return call_check(call, !error, error, "an attribute's function for deleting fails");
}

/* Two threads must not delete one value. */
static struct attribute *await_attribute(struct call *call, struct attribute *const *attributes,
                                         const struct key *key)
{
    struct attribute *found;

    while ((found = attribute_find(*attributes, key)) && found->deleter &&
           found->deleter != __builtin_thread_pointer())
        progress_wait(call->rank, WAIT_BRIEFLY);
    return found;
}

/* The program's function may itself change the list. */
bool attribute_delete(struct call *call, struct attribute **attributes, int handle, struct key *key)
{
    struct attribute *attribute = await_attribute(call, attributes, key);

    if (attribute && !call_delete(call, handle, attribute))
        return false;
    while (*attributes && *attributes != attribute)
        attributes = &(*attributes)->older;
    if (*attributes) {
        *attributes = attribute->older;
        free(attribute);
        key_release(call->rank, key);
    }
    return true;
}

bool attribute_set(struct call *call, struct attribute **attributes, int handle,
                   struct attribute attribute)
{
    struct attribute *old = await_attribute(call, attributes, attribute.key);

    if (!old) {
        insert(call, attributes, attribute);
    } else if (call_delete(call, handle, old)) {
        old->kind = attribute.kind;
        old->value = attribute.value;
    }
    return !call->result;
}

/* Returns the place of the next copy. */
static struct attribute **call_copy(struct call *call, int handle, const struct attribute *from,
                                    struct attribute **to)
{
    const struct key *key = from->key;
    struct attribute copy = *from;
    int is_wanted = false;
    struct program_arguments arguments = {
        .integers = {handle, key->handle, (int)from->kind},
        .pointers = {key->state, from->value, &copy.value, &is_wanted},
        .function = key->copy};
    int error = !key->copy        ? MPI_SUCCESS
                : key->copy_proxy ? program_call(key->copy_proxy, SIGNATURE_COPY_PROXY, arguments)
                                  : program_call(key->copy, SIGNATURE_COPY_ATTRIBUTE, arguments);

    if (!call_check(call, !error, error, "an attribute's function for copying fails") || !is_wanted)
        return to;
    insert(call, to, copy);
    return &(*to)->older;
}

/* It goes through a snapshot, since other threads may change the list during a callback. */
bool attributes_copy(struct call *call, const struct attribute *from, int handle,
                     struct attribute **to)
{
    struct attribute *snapshot = NULL;

    for (struct attribute **end = &snapshot; from; from = from->older, end = &(*end)->older)
        insert(call, end, *from);
    for (const struct attribute *each = snapshot; each && !call->result; each = each->older)
        to = call_copy(call, handle, each, to);
    for (const struct attribute *each = snapshot; each; each = each->older)
        key_release(call->rank, each->key);
    attributes_drop(&snapshot);
    return !call->result;
}

/* The newest first, as MPI_Finalize must. */
bool attributes_delete_all(struct call *call, struct attribute **attributes, int handle)
{
    while (*attributes)
        if (!attribute_delete(call, attributes, handle, (*attributes)->key))
            return false;
    return true;
}

void attributes_drop(struct attribute **attributes)
{
    while (*attributes) {
        struct attribute *newest = *attributes;

        *attributes = newest->older;
        free(newest);
    }
}
