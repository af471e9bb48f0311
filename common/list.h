/* A circular, doubly linked list whose nodes lie inside their owners. */
#ifndef COMMON_LIST_H
#define COMMON_LIST_H

#include <stdbool.h>
#include <stddef.h>

struct list {
    struct list *next;
    struct list *previous;
};

/* The struct of `type` whose `member` is at `pointer`. */
#define OWNER_OF(pointer, type, member) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* The body must not remove `node`, unless it leaves the loop. */
#define LIST_FOR_EACH(node, head)                                                                  \
    for (struct list * (node) = (head)->next; (node) != (head); (node) = (node)->next)

static inline void list_init(struct list *list)
{
    list->next = list->previous = list;
}

static inline bool list_is_empty(const struct list *list)
{
    return list->next == list;
}

/* Puts `node` before `place`; before the list's head is at its end. */
static inline void list_append(struct list *place, struct list *node)
{
    node->next = place;
    node->previous = place->previous;
    place->previous->next = node;
    place->previous = node;
}

static inline void list_remove(struct list *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
}

/* Removes and returns the first node of a list that is not empty. */
static inline struct list *list_take_first(struct list *list)
{
    struct list *first = list->next;

    list->next = first->next;
    first->next->previous = list;
    return first;
}

#endif
