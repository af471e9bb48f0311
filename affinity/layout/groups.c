#include "affinity/layout/groups.h"

#include <stdlib.h>
#include <string.h>

struct container {
    unsigned size;  /* bind-level objects that start in it */
    unsigned taken; /* how many of them have been given to groups */
    int group;      /* the one being filled */
};

struct member {
    int group;
    bool is_first;
};

/* Counts the bind-level objects in each object of `level`. True if all have enough for a group. */
static bool measure_containers(struct container *containers, enum level level,
                               const struct selection *selection, const struct request *request)
{
    enum level bind_level = request->bind_level;
    int next_object = 0;

    memset(containers, 0, selection->object_counts[level] * sizeof *containers);
    for (unsigned i = 0; i < selection->thread_count; i++) {
        const int *objects = selection->threads[i].objects;

        if (objects[bind_level] == next_object && next_object++ != selection->anonymous[bind_level])
            containers[objects[level]].size++;
    }
    for (unsigned i = 0; i < selection->object_counts[level]; i++)
        if (containers[i].size < request->bind_width)
            return false;
    return true;
}

static enum level choose_containers(struct container *containers, const struct selection *selection,
                                    const struct request *request)
{
    enum level level = request->bind_level;

    do
        level = selection_enclosing_level(selection, &request->map, level);
    while (!measure_containers(containers, level, selection, request) && level != LEVEL_NODE);
    return level;
}

static struct member take_from(struct container *container, unsigned width, struct groups *groups)
{
    bool is_first = container->taken % width == 0;

    if (is_first)
        container->group =
            container->size - container->taken >= width ? (int)groups->count++ : NO_GROUP;
    container->taken++;
    return (struct member){container->group, is_first && container->group != NO_GROUP};
}

static void cut_into_groups(struct groups *groups, struct container *containers,
                            struct member *members, const struct selection *selection,
                            const struct request *request)
{
    enum level container_level = choose_containers(containers, selection, request);
    int next_object = 0;

    for (unsigned i = 0; i < selection->thread_count; i++) {
        const int *objects = selection->threads[i].objects;
        int object = objects[request->bind_level];

        if (object == next_object) {
            next_object++;
            members[object] = (struct member){NO_GROUP, false};
            if (object != selection->anonymous[request->bind_level])
                members[object] =
                    take_from(&containers[objects[container_level]], request->bind_width, groups);
        }
        groups->of_thread[i] = members[object].group;
        groups->anchoring[i] = members[object].is_first;
    }
}

bool groups_make(struct groups *groups, const struct selection *selection,
                 const struct request *request)
{
    size_t room = selection->thread_count + 1;
    struct container *containers = calloc(room, sizeof *containers);
    struct member *members = calloc(room, sizeof *members);

    groups->count = 0;
    groups->of_thread = calloc(room, sizeof *groups->of_thread);
    groups->anchoring = calloc(room, sizeof *groups->anchoring);

    bool allocated = containers && members && groups->of_thread && groups->anchoring;
    if (allocated)
        cut_into_groups(groups, containers, members, selection, request);
    free(containers);
    free(members);
    return allocated;
}

void groups_clear(struct groups *groups)
{
    free(groups->of_thread);
    free(groups->anchoring);
    *groups = (struct groups){0};
}
