#include "affinity/layout/counters.h"

#include <stdlib.h>

/* A limited object that a group touches. */
struct touch {
    int group;
    enum level level;
    int object;
};

struct counters {
    const struct selection *selection;
    const struct groups *groups;
    unsigned limits[LEVEL_COUNT];
    bool by_anchor[LEVEL_COUNT]; /* limited, and inside the bind level */
    unsigned *counts;            /* [level][object] */
    struct touch *touches;       /* sorted by group, without repeats */
    unsigned *first_touch;       /* per group, and one more for the end */
    unsigned refused_alone;
    unsigned refused_at_all;
};

static int compare_touches(const void *left_pointer, const void *right_pointer)
{
    const struct touch *left = left_pointer;
    const struct touch *right = right_pointer;

    if (left->group != right->group)
        return left->group - right->group;
    if (left->level != right->level)
        return (int)left->level - (int)right->level;
    return left->object - right->object;
}

static void list_touches(struct counters *counters)
{
    const struct selection *selection = counters->selection;
    struct touch *touches = counters->touches;
    unsigned count = 0;
    unsigned kept = 0;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        int group = counters->groups->of_thread[i];

        for (enum level level = 0; level < LEVEL_COUNT && group != NO_GROUP; level++)
            if (counters->limits[level] && !counters->by_anchor[level])
                touches[count++] =
                    (struct touch){group, level, selection->threads[i].objects[level]};
    }
    qsort(touches, count, sizeof *touches, compare_touches);
    for (unsigned i = 0; i < count; i++) {
        if (kept == 0 || compare_touches(&touches[i], &touches[kept - 1]) != 0) {
            touches[kept++] = touches[i];
            counters->first_touch[touches[i].group + 1] = kept;
        }
    }
}

struct counters *counters_create(const struct selection *selection, const struct groups *groups,
                                 const struct request *request, unsigned most_ranks)
{
    size_t cells = (size_t)LEVEL_COUNT * selection->thread_count + 1;
    struct counters *counters = calloc(1, sizeof *counters);

    if (!counters)
        return NULL;
    counters->selection = selection;
    counters->groups = groups;
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        counters->limits[level] = request->limits[level];
        counters->by_anchor[level] =
            request->limits[level] && selection_is_outside(selection, request->bind_level, level);
    }
    if (most_ranks && (!counters->limits[LEVEL_NODE] || most_ranks < counters->limits[LEVEL_NODE]))
        counters->limits[LEVEL_NODE] = most_ranks;

    counters->counts = calloc(cells, sizeof *counters->counts);
    counters->touches = calloc(cells, sizeof *counters->touches);
    counters->first_touch = calloc(groups->count + 1, sizeof *counters->first_touch);
    if (!counters->counts || !counters->touches || !counters->first_touch) {
        counters_destroy(counters);
        return NULL;
    }
    list_touches(counters);
    return counters;
}

void counters_destroy(struct counters *counters)
{
    if (!counters)
        return;
    free(counters->counts);
    free(counters->touches);
    free(counters->first_touch);
    free(counters);
}

/* Adds to one object's counter. Returns the level's bit if the object was full before. */
static unsigned add_to_object(struct counters *counters, enum level level, int object,
                              unsigned amount)
{
    const struct selection *selection = counters->selection;
    unsigned *counter = &counters->counts[level * selection->thread_count + (unsigned)object];
    bool was_full = *counter >= counters->limits[level] && object != selection->anonymous[level];

    *counter += amount;
    return (unsigned)was_full << level;
}

/* Adds to every counter that a rank at this anchor is charged to. Returns the full levels. */
static unsigned add_to_all(struct counters *counters, unsigned anchor, unsigned amount)
{
    const int *objects = counters->selection->threads[anchor].objects;
    int group = counters->groups->of_thread[anchor];
    unsigned full_levels = 0;

    for (unsigned i = counters->first_touch[group]; i < counters->first_touch[group + 1]; i++)
        full_levels |= add_to_object(counters, counters->touches[i].level,
                                     counters->touches[i].object, amount);
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        if (counters->by_anchor[level])
            full_levels |= add_to_object(counters, level, objects[level], amount);
    return full_levels;
}

unsigned counters_full_levels(struct counters *counters, unsigned anchor)
{
    return add_to_all(counters, anchor, 0);
}

bool counters_admit(struct counters *counters, unsigned anchor)
{
    unsigned full_levels = counters_full_levels(counters, anchor);

    if (!full_levels) {
        add_to_all(counters, anchor, 1);
        return true;
    }
    counters->refused_at_all |= full_levels;
    if (__builtin_popcount(full_levels) == 1)
        counters->refused_alone |= full_levels;
    return false;
}

unsigned counters_decisive_levels(const struct counters *counters)
{
    return counters->refused_alone ? counters->refused_alone : counters->refused_at_all;
}
