#include "comm/mpi/info.h"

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

void info_set_number(struct rank *rank, struct info *info, const char *key, int number)
{
    char text[sizeof "-2147483648"];

    snprintf(text, sizeof text, "%d", number);
    info_set(rank, info, key, text);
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

void infos_clear(struct rank *rank)
{
    table_clear(&rank->infos, info_destroy);
    if (rank->environment)
        info_destroy(rank->environment);
}

bool call_find_info(struct call *call, MPI_Info handle, struct info **info)
{
    *info = handle_info(call->rank, handle);
    return call_check(call, *info != NULL, MPI_ERR_INFO, "the handle names none");
}

void info_free(struct call *call, MPI_Info handle)
{
    if (!call_check(call, handle != MPI_INFO_ENV, MPI_ERR_INFO, "a predefined one cannot be freed"))
        return;
    info_destroy(handle_info(call->rank, handle));
    table_remove(&call->rank->infos, handle_index(HANDLE_INFO, handle));
}

int info_count(const struct info *info)
{
    return info->count;
}

bool info_remove(struct info *info, const char *key)
{
    struct entry *entry = find_entry(info, key);

    if (entry)
        remove_entry(info, entry);
    return entry != NULL;
}

bool info_read(const struct info *info, const char *key, char *value, size_t room)
{
    const char *text = info_find(info, key);

    if (text)
        snprintf(value, room, "%s", text);
    return text != NULL;
}

bool info_measure(const struct info *info, const char *key, int *length)
{
    const char *text = info_find(info, key);

    if (text)
        *length = (int)strlen(text);
    return text != NULL;
}
