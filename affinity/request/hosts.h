/* Which node a rankfile's host is. Only spellings count: no name is ever looked up. */
#ifndef AFFINITY_REQUEST_HOSTS_H
#define AFFINITY_REQUEST_HOSTS_H

#include <stdbool.h>
#include <stddef.h>

struct host_name;

/* The names by which nodes are known. Starts as {0}, and borrows them. */
struct host_table {
    struct host_name *names;
    size_t count;
    size_t room;
    bool is_sorted;
    bool incomplete; /* it ran out of memory */
};

/* Passes over NULL. Of two nodes with one name, that which was added first wins. */
void host_table_add(struct host_table *table, const char *name, unsigned node);

/* A name matches in any letter case; and, if none is the same, with or without a domain. */
bool host_table_find(struct host_table *table, const char *host, unsigned *node);

void host_table_clear(struct host_table *table);

/* Whether it is `localhost` or 127.x.x.x. */
bool host_is_loopback(const char *host);

#endif
