/* Info objects: keys with values, in the order in which they were first set. */
#include "comm/mpi/objects.h"

#include <errno.h>
#include <stdlib.h>

struct info {
    struct list entries;
    int count;
};

struct entry {
    struct list node;
    const char *value; /* behind the key */
    char key[];
};

static struct entry *find_entry(const struct info *info, const char *key)
{
    LIST_FOR_EACH (node, &info->entries)
        if (strcmp(OWNER_OF(node, struct entry, node)->key, key) == 0)
            return OWNER_OF(node, struct entry, node);
    return NULL;
}

static void remove_entry(struct info *info, struct entry *entry)
{
    list_remove(&entry->node);
    free(entry);
    info->count--;
}

const char *info_find(const struct info *info, const char *key)
{
    const struct entry *entry = info ? find_entry(info, key) : NULL;

    return entry ? entry->value : NULL;
}

const char *info_key(const struct info *info, int number)
{
    LIST_FOR_EACH (node, &info->entries)
        if (number-- == 0)
            return OWNER_OF(node, struct entry, node)->key;
    return NULL;
}

void info_set(struct rank *rank, struct info *info, const char *key, const char *value)
{
    struct entry *old = find_entry(info, key);
    struct entry *entry =
        process_allocate(rank->process, sizeof *entry + strlen(key) + strlen(value) + 2);

    entry->value = memcpy(stpcpy(entry->key, key) + 1, value, strlen(value) + 1);
    list_append(old ? &old->node : &info->entries, &entry->node);
    info->count++;
    if (old)
        remove_entry(info, old);
}

struct info *info_copy(struct rank *rank, const struct info *model)
{
    struct info *info = process_allocate(rank->process, sizeof *info);

    list_init(&info->entries);
    info->count = 0;
    if (model)
        LIST_FOR_EACH (node, &model->entries)
            info_set(rank, info, OWNER_OF(node, struct entry, node)->key,
                     OWNER_OF(node, struct entry, node)->value);
    return info;
}

void info_destroy(void *info)
{
    struct list *entries = &((struct info *)info)->entries;

    while (!list_is_empty(entries))
        free(list_take_first(entries));
    free(info);
}

void infos_set_up(struct rank *rank)
{
    char size[sizeof "2147483647"];

    snprintf(size, sizeof size, "%u", (unsigned)rank->world_size);
    rank->environment = info_copy(rank, NULL);
    info_set(rank, rank->environment, "command", program_invocation_name);
    info_set(rank, rank->environment, "maxprocs", size);
}

void infos_clear(struct rank *rank)
{
    table_clear(&rank->infos, info_destroy);
    info_destroy(rank->environment);
}

static bool find_info(struct call *call, MPI_Info handle, struct info **info)
{
    *info = handle_info(call->rank, handle);
    return call_check(call, *info != NULL, MPI_ERR_INFO, "the handle names none");
}

static bool check_key(struct call *call, const char *key)
{
    return call_check(call, key && *key && strlen(key) <= MPI_MAX_INFO_KEY, MPI_ERR_INFO_KEY,
                      "it is empty or too long");
}

static int give_copy(struct call *call, const struct info *model, MPI_Info *handle)
{
    if (call_check_pointer(call, handle))
        *handle =
            call_add_handle(call, &call->rank->infos, HANDLE_INFO, info_copy(call->rank, model));
    return call->result;
}

int PMPI_Info_create(MPI_Info *info)
{
    struct call call = CALL_BEGIN();

    return give_copy(&call, NULL, info);
}
PUBLIC_NAME(MPI_Info_create);

int PMPI_Info_dup(MPI_Info info, MPI_Info *newinfo)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    return find_info(&call, info, &found) ? give_copy(&call, found, newinfo) : call.result;
}
PUBLIC_NAME(MPI_Info_dup);

int PMPI_Info_free(MPI_Info *info)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    if (call_check_pointer(&call, info) && find_info(&call, *info, &found) &&
        call_check(&call, *info != MPI_INFO_ENV, MPI_ERR_INFO,
                   "a predefined one cannot be freed")) {
        table_remove(&call.rank->infos, handle_index(HANDLE_INFO, *info));
        info_destroy(found);
        *info = MPI_INFO_NULL;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Info_free);

int PMPI_Info_set(MPI_Info info, const char *key, const char *value)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    if (find_info(&call, info, &found) && check_key(&call, key) &&
        call_check(&call, value && strlen(value) <= MPI_MAX_INFO_VAL, MPI_ERR_INFO_VALUE,
                   "it is null or too long"))
        info_set(call.rank, found, key, value);
    return call.result;
}
PUBLIC_NAME(MPI_Info_set);

int PMPI_Info_delete(MPI_Info info, const char *key)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    if (!find_info(&call, info, &found) || !check_key(&call, key))
        return call.result;

    struct entry *entry = find_entry(found, key);
    if (call_check(&call, entry != NULL, MPI_ERR_INFO_NOKEY, "it is not set"))
        remove_entry(found, entry);
    return call.result;
}
PUBLIC_NAME(MPI_Info_delete);

int PMPI_Info_get(MPI_Info info, const char *key, int valuelen, char *value, int *flag)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    if (!find_info(&call, info, &found) || !check_key(&call, key) ||
        !call_check_pointer(&call, value) || !call_check_array(&call, value, valuelen))
        return call.result;

    const char *text = info_find(found, key);
    if (text)
        snprintf(value, (size_t)valuelen + 1, "%s", text);
    return call_answer(&call, flag, text != NULL);
}
PUBLIC_NAME(MPI_Info_get);

int PMPI_Info_get_valuelen(MPI_Info info, const char *key, int *valuelen, int *flag)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    if (!find_info(&call, info, &found) || !check_key(&call, key) ||
        !call_check_pointer(&call, valuelen))
        return call.result;

    const char *text = info_find(found, key);
    if (text)
        *valuelen = (int)strlen(text);
    return call_answer(&call, flag, text != NULL);
}
PUBLIC_NAME(MPI_Info_get_valuelen);

int PMPI_Info_get_nkeys(MPI_Info info, int *nkeys)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    return find_info(&call, info, &found) ? call_answer(&call, nkeys, found->count) : call.result;
}
PUBLIC_NAME(MPI_Info_get_nkeys);

int PMPI_Info_get_nthkey(MPI_Info info, int n, char *key)
{
    struct call call = CALL_BEGIN();
    struct info *found;

    if (!find_info(&call, info, &found) || !call_check_pointer(&call, key) ||
        !call_check(&call, n >= 0 && n < found->count, MPI_ERR_ARG, "there are not so many keys"))
        return call.result;
    snprintf(key, MPI_MAX_INFO_KEY + 1, "%s", info_key(found, n));
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Info_get_nthkey);
