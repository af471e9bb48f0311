#include "affinity/layout/groups.h"

#include <stdlib.h>
#include <string.h>

/* An object of a level outside the bind level. */
struct container {
    unsigned size;  /* unclaimed bind-level objects that start in it */
    unsigned taken; /* how many of them it has claimed so far */
    int group;      /* the one being filled */
};

/* An object of the bind level. */
struct member {
    unsigned thread; /* its first */
    bool is_claimed;
    int group;
    bool is_first;
};

struct cutting {
    const struct selection *selection;
    const struct request *request;
    struct container *containers;
    struct member *members;
    unsigned member_count;
    unsigned group_count;
};

/* Leaves every member unclaimed, but for the one of threads that lack the bind level. */
static void start_cutting(struct cutting *cutting)
{
    const struct selection *selection = cutting->selection;
    enum level level = cutting->request->bind_level;

    cutting->member_count = cutting->group_count = 0;
    for (unsigned i = 0; i < selection->thread_count; i++) {
        int object = selection->threads[i].objects[level];

        if (object == (int)cutting->member_count)
            cutting->members[cutting->member_count++] =
                (struct member){i, object == selection->anonymous[level], NO_GROUP, false};
    }
}

static struct container *container_of(const struct cutting *cutting, const struct member *member,
                                      enum level level)
{
    return &cutting->containers[cutting->selection->threads[member->thread].objects[level]];
}

/* Counts the unclaimed members in each object of `level`. True if all have enough for a group. */
static bool measure_containers(const struct cutting *cutting, enum level level)
{
    unsigned count = cutting->selection->object_counts[level];

    memset(cutting->containers, 0, count * sizeof *cutting->containers);
    for (unsigned i = 0; i < cutting->member_count; i++)
        container_of(cutting, &cutting->members[i], level)->size += !cutting->members[i].is_claimed;
    for (unsigned i = 0; i < count; i++)
        if (cutting->containers[i].size < cutting->request->bind_width)
            return false;
    return true;
}

/* Each measured container that has enough for a group claims its members, and cuts them. */
static void claim_members(struct cutting *cutting, enum level level)
{
    unsigned width = cutting->request->bind_width;

    for (struct member *member = cutting->members;
         member < cutting->members + cutting->member_count; member++) {
        struct container *container = container_of(cutting, member, level);
        bool starts_group = container->taken % width == 0;

        if (member->is_claimed || container->size < width)
            continue;
        if (starts_group)
            container->group = container->size - container->taken >= width
                                   ? (int)cutting->group_count++
                                   : NO_GROUP;
        container->taken++;
        member->is_claimed = true;
        member->group = container->group;
        member->is_first = starts_group && container->group != NO_GROUP;
    }
}

/* From the innermost level of the map outwards. With `waits_for_all`, only a level claims at which
 * every object has enough. */
static unsigned cut(struct cutting *cutting, bool waits_for_all)
{
    enum level level = cutting->request->bind_level;
    bool all_have_enough;

    start_cutting(cutting);
    do {
        level = selection_enclosing_level(cutting->selection, &cutting->request->map, level);
        all_have_enough = measure_containers(cutting, level);
        if (all_have_enough || !waits_for_all || level == LEVEL_NODE)
            claim_members(cutting, level);
    } while (!all_have_enough && level != LEVEL_NODE);
    return cutting->group_count;
}

bool groups_make(struct groups *groups, const struct selection *selection,
                 const struct request *request, bool at_one_level)
{
    size_t room = selection->thread_count + 1;
    struct cutting cutting = {
        .selection = selection,
        .request = request,
        .containers = calloc(room, sizeof *cutting.containers),
        .members = calloc(room, sizeof *cutting.members),
    };

    *groups = (struct groups){.of_thread = calloc(room, sizeof *groups->of_thread),
                              .anchoring = calloc(room, sizeof *groups->anchoring)};

    bool allocated =
        cutting.containers && cutting.members && groups->of_thread && groups->anchoring;
    if (allocated) {
        unsigned count_at_one_level = cut(&cutting, true);

        if (!at_one_level && cut(&cutting, false) < count_at_one_level)
            cut(&cutting, true);
        groups->count = cutting.group_count;
    }
    for (unsigned i = 0; allocated && i < selection->thread_count; i++) {
        const struct member *member =
            &cutting.members[selection->threads[i].objects[request->bind_level]];

        groups->of_thread[i] = member->group;
        groups->anchoring[i] = member->is_first;
    }
    free(cutting.containers);
    free(cutting.members);
    return allocated;
}

void groups_clear(struct groups *groups)
{
    free(groups->of_thread);
    free(groups->anchoring);
    *groups = (struct groups){0};
}
