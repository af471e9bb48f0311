/* Open MPI's mpirun: its defaults, each node's processes, and their ranks. */
#include "affinity/translate/mpirun.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

struct share {
    unsigned slots;
    unsigned room; /* for processes, without oversubscribing */
    unsigned object_count;
    unsigned count;
};

/* Open MPI 5 holds that NUMA domains lie inside packages. */
static enum level depth_in_5(enum level level)
{
    return level == LEVEL_SOCKET ? LEVEL_BOARD : level;
}

/* Open MPI 5's defaults and its ways to overfill a node have changed from one release to the next.
 */
static bool complete_for_5(struct mpirun *mpirun, struct error *error)
{
    if (mpirun->map.kind == POLICY_UNSET || !(mpirun->has_bind || mpirun->width > 1))
        return error_unmet(error, "the defaults of Open MPI 5 are not modelled. Give the line "
                                  "--map-by, and --bind-to or PE=N");
    if (mpirun->map.spans || mpirun->oversubscribes || mpirun->may_overload)
        return error_unmet(error, "span, oversubscribe and overload-allowed are not modelled for "
                                  "Open MPI 5. Translate the line without them");
    if (!mpirun->has_bind)
        mpirun->bind_level = mpirun->cpu_level;
    else if (mpirun->width > 1 && mpirun->bind_level == LEVEL_CORE)
        mpirun->cpu_level = LEVEL_CORE;
    if (mpirun->rank.kind == POLICY_OBJECT && mpirun->map.level == LEVEL_NODE)
        return error_unmet(
            error, "mpirun would refuse to rank by fill or span without objects. Map by some");
    if (depth_in_5(mpirun->map.level) > depth_in_5(mpirun->bind_level) &&
        mpirun->bind_level != LEVEL_NODE)
        return error_unmet(error, "mpirun would refuse to bind above the level that it maps by. "
                                  "Check the line");
    if (mpirun->rank.kind == POLICY_UNSET && mpirun->map.level != LEVEL_NODE)
        mpirun->rank = (struct policy){POLICY_OBJECT, mpirun->map.level, .fills = true};
    return true;
}

/* The defaults depend on whether there are more than two ranks. */
static void complete_for_4(struct mpirun *mpirun, unsigned rank_count)
{
    enum level usual = rank_count <= 2 ? mpirun->cpu_level : LEVEL_NUMA;

    if (mpirun->rank.kind == POLICY_UNSET && mpirun->map.kind != POLICY_PPR)
        mpirun->rank = (struct policy){.kind = mpirun->map.kind, .level = mpirun->map.level};
    if (!mpirun->has_bind)
        mpirun->bind_level = mpirun->width                       ? mpirun->cpu_level
                             : mpirun->map.kind == POLICY_OBJECT ? mpirun->map.level
                                                                 : usual;
    mpirun->has_bind |= mpirun->width > 0;
    if (mpirun->map.kind == POLICY_UNSET)
        mpirun->map = (struct policy){.kind = POLICY_OBJECT, .level = usual};
}

static bool check_width(const struct mpirun *mpirun, struct error *error)
{
    return !mpirun->width || mpirun->bind_level == mpirun->cpu_level ||
           (mpirun->is_5 ? mpirun->bind_level == LEVEL_CORE : mpirun->bind_level == LEVEL_NODE) ||
           error_unmet(error, "mpirun would refuse PE beside this --bind-to. Bind to %s",
                       mpirun->cpu_level == LEVEL_CORE ? "core" : "hwthread");
}

/* 5 leaves a node when it has no CPUs for a further wide process. 4.1 fails then. */
static bool count_wide(const struct mpirun *mpirun, const struct machine *machine, unsigned *room,
                       struct error *error)
{
    struct sets objects = {0};
    bool listed = mpirun_list_objects(
        &objects, machine, mpirun->map.level == LEVEL_NODE ? LEVEL_SOCKET : mpirun->map.level,
        error);
    unsigned count = 0;

    for (unsigned i = 0; listed && i < objects.count; i++)
        count += topology_count_objects(machine->topology, mpirun->cpu_level, objects.items[i]) /
                 (mpirun->width ? mpirun->width : 1);
    if (count < *room)
        *room = count;
    sets_clear(&objects);
    return listed;
}

static bool measure(const struct mpirun *mpirun, const struct machine *machine, unsigned node,
                    struct share *share, struct error *error)
{
    struct sets objects = {0};
    bool listed = mpirun_list_objects(&objects, machine, mpirun->map.level, error);

    share->object_count = objects.count;
    sets_clear(&objects);
    share->slots = !mpirun->slots ? topology_count_objects(machine->topology, mpirun->slot_level,
                                                           machine->allowed_cpus)
                                  : mpirun->slots[node];
    share->room = mpirun->per_object ? mpirun->per_object * share->object_count
                  : mpirun->per_node ? mpirun->per_node
                                     : share->slots;
    return listed && (!mpirun->is_5 || mpirun->per_object || mpirun->bind_level == LEVEL_NODE ||
                      count_wide(mpirun, machine, &share->room, error));
}

static bool set_nodes(const struct mpirun *mpirun, struct old_job *job, struct error *error)
{
    struct share first;

    if (mpirun->slots || !job->given.may_copy_node || !(mpirun->per_object || mpirun->per_node))
        return old_job_set_nodes(job, mpirun->host_count, error);
    return measure(mpirun, job->given.machines, 0, &first, error) &&
           old_job_set_nodes(job, divide_up(mpirun->rank_count, first.room), error);
}

/* Gives the nodes `turn` processes at a time, and returns how many are left. */
static unsigned take_turns(struct share *shares, unsigned node_count, unsigned left, unsigned turn,
                           bool heeds_room)
{
    for (unsigned before = 0; left > 0 && left != before;) {
        before = left;
        for (struct share *share = shares; share < shares + node_count; share++)
            for (unsigned i = 0;
                 i < turn && left > 0 && (!heeds_room || share->count < share->room); i++, left--)
                share->count++;
    }
    return left;
}

/* With span, the objects of all nodes get equal numbers, and the first ones the rest. */
static void span_nodes(struct share *shares, unsigned node_count, unsigned rank_count)
{
    size_t object_count = 0;

    for (unsigned node = 0; node < node_count; node++)
        object_count += shares[node].object_count;

    unsigned each = object_count ? (unsigned)(rank_count / object_count) : 0;
    unsigned rest = (unsigned)(rank_count - each * object_count);
    for (struct share *share = shares; share < shares + node_count; share++) {
        unsigned extra = rest < share->object_count ? rest : share->object_count;

        share->count = each * share->object_count + extra;
        rest -= extra;
    }
}

static bool map_to_nodes(struct mpirun *mpirun, struct share *shares, unsigned node_count,
                         unsigned rank_count, struct error *error)
{
    bool is_limited = mpirun->per_object || mpirun->per_node;
    bool spans = mpirun->map.kind == POLICY_OBJECT && mpirun->map.spans;
    bool is_oversubscribed = false;
    size_t slot_count = 0;
    unsigned left = 0;

    for (unsigned node = 0; node < node_count; node++)
        slot_count += shares[node].slots;
    if (spans)
        span_nodes(shares, node_count, rank_count);
    else if (mpirun->map.kind == POLICY_NODE && !is_limited)
        left = take_turns(shares, node_count, rank_count, 1, rank_count <= slot_count);
    else
        left = take_turns(shares, node_count, rank_count, MOST_RANKS, true);
    if (!is_limited && mpirun->oversubscribes)
        left = take_turns(shares, node_count, left, 1, false);
    for (unsigned node = 0; node < node_count; node++)
        is_oversubscribed |= shares[node].count > shares[node].slots;
    if (mpirun->per_node ? left > 0 : mpirun->is_5 && is_oversubscribed && mpirun->slots)
        return error_unmet(error,
                           "%u ranks exceed --npernode or a host's slots, and what mpirun does "
                           "then is not modelled. Describe the job's nodes with --nodes",
                           rank_count);
    if (left > 0 ||
        (!mpirun->oversubscribes && (spans ? rank_count > slot_count : is_oversubscribed)))
        return error_unmet(error,
                           "mpirun would refuse %u ranks, which exceed the map or the slots of %u "
                           "node%s. Describe the job's nodes with --node and --nodes",
                           rank_count, node_count, text_plural(node_count));
    if (is_oversubscribed && !mpirun->has_bind)
        mpirun->bind_level = LEVEL_NODE;
    return true;
}

/* The processes start in the order of their nodes. */
static bool map(struct mpirun *mpirun, struct old_job *job, struct share *shares,
                struct error *error)
{
    unsigned node_count = mpirun->slots ? mpirun->host_count : job->node_count;
    size_t room = 0;

    for (unsigned node = 0; node < node_count; node++) {
        if (!measure(mpirun, &job->machines[node], node, &shares[node], error))
            return false;
        room += shares[node].room;
    }
    if (!old_job_set_ranks(job, mpirun->rank_count ? mpirun->rank_count : room, error))
        return false;
    if (!mpirun->is_5)
        complete_for_4(mpirun, job->layout->rank_count);
    if (!check_width(mpirun, error) ||
        !map_to_nodes(mpirun, shares, node_count, job->layout->rank_count, error))
        return false;
    for (unsigned node = 0, process = 0; node < node_count; node++)
        for (unsigned i = 0; i < shares[node].count; i++)
            job->layout->ranks[process++].node = node;
    return true;
}

/* A binding that nobody asked for is given up where it would overload an object. */
static bool bind(struct mpirun *mpirun, struct old_job *job, struct error *error)
{
    if (old_job_bind(job, mpirun_bind, mpirun, error))
        return true;
    if (!error->lacks_room || mpirun->has_bind || mpirun->is_5)
        return false;
    mpirun->bind_level = LEVEL_NODE;
    return old_job_bind(job, mpirun_bind, mpirun, error);
}

/* Ranks are given in the order of these keys. */
struct ranked {
    unsigned keys[3];
    bool has_keys;
    struct rank process;
};

static int compare_keys(const void *left, const void *right)
{
    const unsigned *left_keys = ((const struct ranked *)left)->keys;
    const unsigned *right_keys = ((const struct ranked *)right)->keys;
    size_t i = 0;

    while (i < 2 && left_keys[i] == right_keys[i])
        i++;
    return (left_keys[i] > right_keys[i]) - (left_keys[i] < right_keys[i]);
}

static void set_keys(struct ranked *ranked, bool goes_round_nodes, unsigned turn, unsigned place)
{
    unsigned node = ranked->process.node;

    *ranked =
        (struct ranked){{goes_round_nodes ? turn : node, goes_round_nodes ? node : turn, place},
                        true,
                        ranked->process};
}

/* In each round, every object takes the next process whose locale it touches; or all, to fill. */
static bool rank_by_objects(const struct mpirun *mpirun, const struct machine *machine,
                            struct ranked *ranked, unsigned count, struct error *error)
{
    struct sets objects = {0};
    struct sets locales = {0};
    unsigned *next = calloc(machine->topology->thread_count, sizeof *next);
    bool listed = (next || error_no_memory(error)) &&
                  mpirun_list_objects(&objects, machine, mpirun->rank.level, error) &&
                  mpirun_list_objects(&locales, machine, mpirun->map.level, error);
    unsigned done = 0;

    for (unsigned round = 0; listed && done < count && round < count; round++) {
        for (unsigned object = 0; object < objects.count; object++) {
            for (bool goes_on = true; goes_on && next[object] < count;) {
                unsigned process = next[object]++;

                if (ranked[process].has_keys ||
                    !hwloc_bitmap_intersects(
                        objects.items[object],
                        locales.items[mpirun_locale(mpirun, &locales, process)]))
                    continue;
                set_keys(&ranked[process], mpirun->rank.spans, round, done++);
                goes_on = mpirun->rank.fills;
            }
        }
    }
    free(next);
    sets_clear(&objects);
    sets_clear(&locales);
    return listed && (done == count ||
                      error_unmet(error, "mpirun could not rank by %s, as some CPUs have none",
                                  level_noun(mpirun->rank.level)));
}

static bool give_ranks(const struct mpirun *mpirun, struct layout *layout,
                       const struct share *shares, struct error *error)
{
    struct ranked *all = calloc(layout->rank_count, sizeof *all);
    bool by_node = mpirun->rank.kind == POLICY_NODE ||
                   (mpirun->rank.kind == POLICY_UNSET && mpirun->map.kind == POLICY_NODE);
    bool given = all || error_no_memory(error);

    for (unsigned node = 0, first = 0; given && node < layout->node_count;
         first += shares[node++].count) {
        for (unsigned i = 0; i < shares[node].count; i++) {
            all[first + i].process = layout->ranks[first + i];
            if (mpirun->rank.kind != POLICY_OBJECT)
                set_keys(&all[first + i], by_node, i, 0);
        }
        if (mpirun->rank.kind == POLICY_OBJECT && shares[node].count > 0)
            given = rank_by_objects(mpirun, &layout->machines[node], all + first,
                                    shares[node].count, error);
    }
    if (given)
        qsort(all, layout->rank_count, sizeof *all, compare_keys);
    for (unsigned rank = 0; given && rank < layout->rank_count; rank++)
        layout->ranks[rank] = all[rank].process;
    free(all);
    return given;
}

static bool place(struct old_job *job, bool is_5, struct error *error)
{
    struct mpirun mpirun = {.is_5 = is_5};
    struct share *shares = NULL;
    bool placed = mpirun_read(&mpirun, job, error) && (!is_5 || complete_for_5(&mpirun, error)) &&
                  set_nodes(&mpirun, job, error) &&
                  ((shares = calloc(job->node_count, sizeof *shares)) || error_no_memory(error)) &&
                  map(&mpirun, job, shares, error) && bind(&mpirun, job, error) &&
                  give_ranks(&mpirun, job->layout, shares, error);

    free(shares);
    free(mpirun.slots);
    return placed;
}

static bool place_as_4(struct old_job *job, struct error *error)
{
    return place(job, false, error);
}

static bool place_as_5(struct old_job *job, struct error *error)
{
    return place(job, true, error);
}

#define PLACING_PARAMETERS                                                                         \
    "rmaps hwloc_base_bind hwloc_base_cpu hwloc_base_slot hwloc_base_use_hwthreads hwloc_default " \
    "hwloc_base_topo orte_rankfile orte_set_default_slots orte_default_hostfile mpi_paffinity"
#define ASSUMPTIONS                                                                                \
    "  no MCA parameter sets a policy\n"                                                           \
    "  a node has a slot for each core, unless --host or --use-hwthread-cpus says otherwise\n"

const struct old_launcher old_open_mpi = {
    "openmpi",
    {"Open MPI 4.1's mpirun", mpirun_options, false, PLACING_PARAMETERS},
    ASSUMPTIONS "  it is not Open MPI 5, which has other rules (see --launcher)\n",
    place_as_4,
};

const struct old_launcher old_open_mpi_5 = {
    "openmpi-5",
    {"Open MPI 5.0's mpirun", mpirun_options, false, PLACING_PARAMETERS},
    ASSUMPTIONS,
    place_as_5,
};
