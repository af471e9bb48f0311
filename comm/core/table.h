/* Objects by index. Handles and packets name a rank's objects so, and never by address. */
#ifndef COMM_CORE_TABLE_H
#define COMM_CORE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A handle has room for so many. */
#define TABLE_MOST (UINT32_C(1) << 26)

/* Starts as {0}. */
struct table {
    void **objects; /* NULL where an index is free */
    uint32_t *free_indexes;
    uint32_t free_count;
    uint32_t size;
};

/* False if the table is full, or without memory. */
bool table_add(struct table *table, void *object, uint32_t *index);

static inline void *table_get(const struct table *table, uint32_t index)
{
    return index < table->size ? table->objects[index] : NULL;
}

void table_remove(struct table *table, uint32_t index);

/* Calls `destroy` for each object that is left. */
void table_clear(struct table *table, void (*destroy)(void *object));

static inline bool table_has_objects(const struct table *table)
{
    return table->free_count < table->size;
}

#endif
