#include "comm/core/table.h"

#include <stdlib.h>

static bool grow(struct table *table)
{
    uint32_t size = table->size ? 2 * table->size : 16;
    void **objects =
        size <= TABLE_MOST ? reallocarray(table->objects, size, sizeof *objects) : NULL;

    if (!objects)
        return false;
    table->objects = objects;

    uint32_t *free_indexes = reallocarray(table->free_indexes, size, sizeof *free_indexes);
    if (!free_indexes)
        return false;
    table->free_indexes = free_indexes;
    for (uint32_t index = size; index-- > table->size;)
        table_remove(table, index);
    table->size = size;
    return true;
}

bool table_add(struct table *table, void *object, uint32_t *index)
{
    if (table->free_count == 0 && !grow(table))
        return false;
    *index = table->free_indexes[--table->free_count];
    table->objects[*index] = object;
    return true;
}

void table_remove(struct table *table, uint32_t index)
{
    table->objects[index] = NULL;
    table->free_indexes[table->free_count++] = index;
}

void table_clear(struct table *table, void (*destroy)(void *object))
{
    for (uint32_t index = 0; index < table->size; index++)
        if (table->objects[index])
            destroy(table->objects[index]);
    free(table->objects);
    free(table->free_indexes);
    *table = (struct table){0};
}
