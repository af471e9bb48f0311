#include "affinity/layout/shares.h"

#include "affinity/layout/deal.h"

#include <stdlib.h>

/* Some threads, and the ranks that are to share them. */
struct portion {
    struct span threads;
    struct span ranks;
};

struct sharing {
    struct selection *selection;
    struct span *shares;
    struct portion *portions; /* a stack of those that are still to be split */
    unsigned portion_count;

    /* Per object of the portion that is being split. */
    unsigned *starts; /* with one more for the end */
    unsigned *weights;
};

/* The outermost level at which the threads, of which there are several, differ. */
static enum level find_split_level(const struct selection *selection, struct span threads)
{
    const struct hardware_thread *first = &selection->threads[threads.first];
    enum level found = LEVEL_THREAD;

    for (const struct hardware_thread *other = first + 1; other < first + threads.count; other++)
        for (enum level level = 0; level < LEVEL_COUNT; level++)
            if (other->objects[level] != first->objects[level] &&
                selection_is_outside(selection, level, found))
                found = level;
    return found;
}

static int compare_threads(const void *left_pointer, const void *right_pointer, void *level)
{
    const int *left = ((const struct hardware_thread *)left_pointer)->objects;
    const int *right = ((const struct hardware_thread *)right_pointer)->objects;
    int difference = left[*(enum level *)level] - right[*(enum level *)level];

    return difference ? difference : left[LEVEL_THREAD] - right[LEVEL_THREAD];
}

/* Finds where each object starts, weighs it by its cores, and returns how many there are. The
 * threads that lack a cache are one object, but need not be adjacent until they are sorted. */
static unsigned list_objects(struct sharing *sharing, struct span span)
{
    struct hardware_thread *threads = sharing->selection->threads;
    enum level level = find_split_level(sharing->selection, span);
    unsigned count = 0;

    qsort_r(threads + span.first, span.count, sizeof *threads, compare_threads, &level);
    for (unsigned i = span.first; i < span.first + span.count; i++) {
        if (i == span.first || threads[i].objects[level] != threads[i - 1].objects[level]) {
            sharing->starts[count] = i;
            sharing->weights[count++] = 1;
        } else if (threads[i].objects[LEVEL_CORE] != threads[i - 1].objects[LEVEL_CORE]) {
            sharing->weights[count - 1]++;
        }
    }
    sharing->starts[count] = span.first + span.count;
    return count;
}

static struct span join_objects(const struct sharing *sharing, unsigned first, unsigned count)
{
    return (struct span){sharing->starts[first],
                         sharing->starts[first + count] - sharing->starts[first]};
}

static void deal_objects(struct sharing *sharing, unsigned object_count, struct span ranks)
{
    for (unsigned i = 0, first = 0; i < ranks.count; i++) {
        unsigned count = object_count / ranks.count + (i < object_count % ranks.count);

        sharing->shares[ranks.first + i] = join_objects(sharing, first, count);
        first += count;
    }
}

static bool deal_ranks(struct sharing *sharing, unsigned object_count, struct span ranks)
{
    if (!deal(ranks.count, sharing->weights, object_count))
        return false;
    for (unsigned i = 0, first = ranks.first; i < object_count; first += sharing->weights[i++])
        sharing->portions[sharing->portion_count++] =
            (struct portion){join_objects(sharing, i, 1), {first, sharing->weights[i]}};
    return true;
}

static bool split(struct sharing *sharing, struct portion portion)
{
    if (portion.ranks.count <= 1 || portion.threads.count == 1) {
        for (unsigned i = 0; i < portion.ranks.count; i++)
            sharing->shares[portion.ranks.first + i] = portion.threads;
        return true;
    }

    unsigned object_count = list_objects(sharing, portion.threads);
    if (portion.ranks.count >= object_count)
        return deal_ranks(sharing, object_count, portion.ranks);
    deal_objects(sharing, object_count, portion.ranks);
    return true;
}

struct span *shares_make(struct selection *selection, unsigned rank_count)
{
    unsigned thread_count = selection->thread_count;
    struct sharing sharing = {
        .selection = selection,
        .shares = calloc(rank_count + 1, sizeof *sharing.shares),
        .portions = calloc(thread_count + 1, sizeof *sharing.portions),
        .starts = calloc(thread_count + 1, sizeof *sharing.starts),
        .weights = calloc(thread_count + 1, sizeof *sharing.weights),
    };
    bool shared = sharing.shares && sharing.portions && sharing.starts && sharing.weights &&
                  split(&sharing, (struct portion){{0, thread_count}, {0, rank_count}});

    while (shared && sharing.portion_count > 0)
        shared = split(&sharing, sharing.portions[--sharing.portion_count]);
    free(sharing.portions);
    free(sharing.starts);
    free(sharing.weights);
    if (shared)
        return sharing.shares;
    free(sharing.shares);
    return NULL;
}

bool shares_overlap(const struct span *shares, unsigned rank_count)
{
    for (unsigned rank = 1; rank < rank_count; rank++)
        if (shares[rank].first == shares[rank - 1].first)
            return true;
    return false;
}

bool share_add_cpus(hwloc_bitmap_t cpus, const struct selection *selection, struct span share)
{
    for (unsigned i = share.first; i < share.first + share.count; i++)
        if (hwloc_bitmap_set(cpus, selection->threads[i].os_index) != 0)
            return false;
    return true;
}
