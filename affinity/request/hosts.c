#include "affinity/request/hosts.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

struct host_name {
    const char *text;
    unsigned node;
    size_t order;
};

void host_table_add(struct host_table *table, const char *name, unsigned node)
{
    if (name && table->count == table->room) {
        struct host_name *names = reallocarray(table->names, 2 * table->room + 8, sizeof *names);

        table->incomplete |= !names;
        if (!names)
            return;
        table->names = names;
        table->room = 2 * table->room + 8;
    }
    if (name) {
        table->names[table->count] = (struct host_name){name, node, table->count};
        table->count++;
        table->is_sorted = false;
    }
}

static int compare_names(const void *left_pointer, const void *right_pointer)
{
    const struct host_name *left = left_pointer;
    const struct host_name *right = right_pointer;
    int order = strcasecmp(left->text, right->text);

    return order ? order : left->order < right->order ? -1 : 1;
}

/* The first name that starts with the `length` characters of `host`, followed by `next`. */
static const struct host_name *search(const struct host_table *table, const char *host,
                                      size_t length, char next)
{
    size_t low = 0;

    for (size_t high = table->count; low < high;) {
        size_t middle = (low + high) / 2;
        const char *text = table->names[middle].text;
        int order = strncasecmp(text, host, length);

        if (order < 0 || (order == 0 && (unsigned char)text[length] < (unsigned char)next))
            low = middle + 1;
        else
            high = middle;
    }

    const struct host_name *name = low < table->count ? &table->names[low] : NULL;
    return name && strncasecmp(name->text, host, length) == 0 && name->text[length] == next ? name
                                                                                            : NULL;
}

static bool is_address(const char *host)
{
    return !host[strspn(host, "0123456789.")];
}

bool host_table_find(struct host_table *table, const char *host, unsigned *node)
{
    if (!table->is_sorted && table->count > 0)
        qsort(table->names, table->count, sizeof *table->names, compare_names);
    table->is_sorted = true;

    const struct host_name *name = search(table, host, strlen(host), '\0');
    if (!name && !is_address(host))
        name = search(table, host, strlen(host), '.');
    for (size_t length = strlen(host); !name && !is_address(host) && length-- > 0;)
        name = host[length] == '.' ? search(table, host, length, '\0') : NULL;
    if (name)
        *node = name->node;
    return name != NULL;
}

void host_table_clear(struct host_table *table)
{
    free(table->names);
    *table = (struct host_table){0};
}

bool host_is_loopback(const char *host)
{
    return strcasecmp(host, "localhost") == 0 || (text_after(host, "127.") && is_address(host));
}
