#include "affinity/layout/ledger.h"

#include <stdlib.h>

/* A limited object that a group touches. */
struct touch {
    int group;
    enum level level;
    int object;
};

struct ledger {
    const struct selection *selection;
    const struct groups *groups;
    unsigned limits[LEVEL_COUNT];
    bool by_anchor[LEVEL_COUNT]; /* limited, and inside the bind level */
    unsigned *counters;          /* [level][object] */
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

static void list_touches(struct ledger *ledger)
{
    const struct selection *selection = ledger->selection;
    struct touch *touches = ledger->touches;
    unsigned count = 0;
    unsigned kept = 0;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        int group = ledger->groups->of_thread[i];

        for (enum level level = 0; level < LEVEL_COUNT && group != NO_GROUP; level++)
            if (ledger->limits[level] && !ledger->by_anchor[level])
                touches[count++] =
                    (struct touch){group, level, selection->threads[i].objects[level]};
    }
    qsort(touches, count, sizeof *touches, compare_touches);
    for (unsigned i = 0; i < count; i++) {
        if (kept == 0 || compare_touches(&touches[i], &touches[kept - 1]) != 0) {
            touches[kept++] = touches[i];
            ledger->first_touch[touches[i].group + 1] = kept;
        }
    }
}

struct ledger *ledger_create(const struct selection *selection, const struct groups *groups,
                             const struct request *request, unsigned most_ranks)
{
    size_t cells = (size_t)LEVEL_COUNT * selection->thread_count + 1;
    struct ledger *ledger = calloc(1, sizeof *ledger);

    if (!ledger)
        return NULL;
    ledger->selection = selection;
    ledger->groups = groups;
    for (enum level level = 0; level < LEVEL_COUNT; level++) {
        ledger->limits[level] = request->limits[level];
        ledger->by_anchor[level] =
            request->limits[level] && selection_is_outside(selection, request->bind_level, level);
    }
    if (most_ranks && (!ledger->limits[LEVEL_NODE] || most_ranks < ledger->limits[LEVEL_NODE]))
        ledger->limits[LEVEL_NODE] = most_ranks;

    ledger->counters = calloc(cells, sizeof *ledger->counters);
    ledger->touches = calloc(cells, sizeof *ledger->touches);
    ledger->first_touch = calloc(groups->count + 1, sizeof *ledger->first_touch);
    if (!ledger->counters || !ledger->touches || !ledger->first_touch) {
        ledger_destroy(ledger);
        return NULL;
    }
    list_touches(ledger);
    return ledger;
}

void ledger_destroy(struct ledger *ledger)
{
    if (!ledger)
        return;
    free(ledger->counters);
    free(ledger->touches);
    free(ledger->first_touch);
    free(ledger);
}

/* Adds to one object's counter. Returns the level's bit if the object was full before. */
static unsigned add_to_object(struct ledger *ledger, enum level level, int object, unsigned amount)
{
    const struct selection *selection = ledger->selection;
    unsigned *counter = &ledger->counters[level * selection->thread_count + (unsigned)object];
    bool was_full = *counter >= ledger->limits[level] && object != selection->anonymous[level];

    *counter += amount;
    return (unsigned)was_full << level;
}

/* Adds to every counter that a rank at this anchor is charged to. Returns the full levels. */
static unsigned add_to_all(struct ledger *ledger, unsigned anchor, unsigned amount)
{
    const int *objects = ledger->selection->threads[anchor].objects;
    int group = ledger->groups->of_thread[anchor];
    unsigned full_levels = 0;

    for (unsigned i = ledger->first_touch[group]; i < ledger->first_touch[group + 1]; i++)
        full_levels |=
            add_to_object(ledger, ledger->touches[i].level, ledger->touches[i].object, amount);
    for (enum level level = 0; level < LEVEL_COUNT; level++)
        if (ledger->by_anchor[level])
            full_levels |= add_to_object(ledger, level, objects[level], amount);
    return full_levels;
}

unsigned ledger_full_levels(struct ledger *ledger, unsigned anchor)
{
    return add_to_all(ledger, anchor, 0);
}

bool ledger_admit(struct ledger *ledger, unsigned anchor)
{
    unsigned full_levels = ledger_full_levels(ledger, anchor);

    if (!full_levels) {
        add_to_all(ledger, anchor, 1);
        return true;
    }
    ledger->refused_at_all |= full_levels;
    if (__builtin_popcount(full_levels) == 1)
        ledger->refused_alone |= full_levels;
    return false;
}

unsigned ledger_decisive_levels(const struct ledger *ledger)
{
    return ledger->refused_alone ? ledger->refused_alone : ledger->refused_at_all;
}
