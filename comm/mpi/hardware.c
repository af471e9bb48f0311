#include "comm/mpi/hardware.h"

#include "comm/core/foreign.h"
#include "comm/mpi/communicator.h"
#include "common/text.h"

#include <hwloc.h>

#define RESOURCE_KEY "mpi_hw_resource_type"
#define PROVIDER "hwloc://"

/* Those that split a node, the largest first as a rule. */
static const hwloc_obj_type_t types[] = {
    HWLOC_OBJ_MACHINE, HWLOC_OBJ_PACKAGE, HWLOC_OBJ_DIE,  HWLOC_OBJ_NUMANODE, HWLOC_OBJ_L3CACHE,
    HWLOC_OBJ_L2CACHE, HWLOC_OBJ_L1CACHE, HWLOC_OBJ_CORE, HWLOC_OBJ_PU,
};

/* For each of the types, the first OS CPU of the object that holds the rank, or MPI_UNDEFINED. That
 * number is the same for all ranks, whatever their cgroups let them see. */
struct whereabouts {
    int first_cpus[ARRAY_LENGTH(types)];
    bool exists[ARRAY_LENGTH(types)];
};

/* NUMA nodes may overlap, and then the smallest counts. */
static hwloc_obj_t find_holder(hwloc_topology_t topology, hwloc_obj_type_t type,
                               hwloc_const_cpuset_t cpus)
{
    hwloc_obj_t holder = NULL;

    for (hwloc_obj_t each = NULL; (each = hwloc_get_next_obj_by_type(topology, type, each));)
        if (hwloc_bitmap_isincluded(cpus, each->cpuset) &&
            (!holder || hwloc_bitmap_weight(each->cpuset) < hwloc_bitmap_weight(holder->cpuset)))
            holder = each;
    return holder;
}

/* Ends the job on failure, as a collective cannot be left halfway. */
static struct whereabouts locate(const struct call *call)
{
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    struct whereabouts found;
    hwloc_topology_t topology;

    if (!cpus || hwloc_topology_init(&topology) != 0 ||
        hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
        hwloc_topology_load(topology) != 0 ||
        hwloc_get_cpubind(topology, cpus, HWLOC_CPUBIND_PROCESS) != 0)
        process_abort(call->rank->process, 1, "%s: hwloc cannot tell where the rank is bound",
                      call->function + 1);
    for (size_t i = 0; i < ARRAY_LENGTH(types); i++) {
        hwloc_obj_t holder = find_holder(topology, types[i], cpus);

        found.exists[i] = hwloc_get_nbobjs_by_type(topology, types[i]) > 0;
        found.first_cpus[i] = holder ? hwloc_bitmap_first(holder->cpuset) : MPI_UNDEFINED;
    }
    hwloc_topology_destroy(topology);
    hwloc_bitmap_free(cpus);
    return found;
}

struct resource_name {
    char text[32];
};

static struct resource_name name_resource(size_t level)
{
    struct resource_name name;

    snprintf(name.text, sizeof name.text, PROVIDER "%s", hwloc_obj_type_string(types[level]));
    return name;
}

struct info *hardware_describe(struct call *call)
{
    struct whereabouts whereabouts = locate(call);
    struct info *info = info_copy(call->rank, NULL);

    for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
        if (whereabouts.exists[i])
            info_set(call->rank, info, name_resource(i).text,
                     whereabouts.first_cpus[i] == MPI_UNDEFINED ? "false" : "true");
    return info;
}

/* Its place among the types, or their number if it names none. MPICH calls a PU a hwthread. */
static size_t find_level(const char *resource)
{
    const char *name =
        resource && text_after(resource, PROVIDER) ? text_after(resource, PROVIDER) : resource;
    hwloc_obj_type_t type = HWLOC_OBJ_MACHINE;
    size_t level = 0;

    if (!name ||
        (strcmp(name, "mpi_shared_memory") != 0 &&
         hwloc_type_sscanf(strcmp(name, "hwthread") == 0 ? "pu" : name, &type, NULL, 0) != 0))
        return ARRAY_LENGTH(types);
    while (level < ARRAY_LENGTH(types) && types[level] != type)
        level++;
    return level;
}

/* Splits the ranks of one node further. */
static struct communicator *split_node(struct call call, struct communicator *node, int colour)
{
    call.communicator = node;
    return communicator_split(&call, colour, 0);
}

/* By the largest resource that does not hold all ranks. If it leaves one rank out, or with fewer,
 * it does so for all, so that all stop at the same level. */
static struct communicator *split_unguided(struct call *call, struct communicator *node,
                                           struct info *info)
{
    struct whereabouts whereabouts = locate(call);

    for (size_t level = 0; level < ARRAY_LENGTH(types); level++) {
        if (!whereabouts.exists[level])
            continue;

        struct communicator *part = split_node(*call, node, whereabouts.first_cpus[level]);
        if (!part)
            break;
        if (part->everyone->size < call->communicator->everyone->size) {
            if (info)
                info_set(call->rank, info, RESOURCE_KEY, name_resource(level).text);
            return part;
        }
        communicator_release(part);
    }
    return NULL;
}

/* The first member that is in our job, or even on our node. Other jobs have their own world ranks
 * and nodes, so those would not do as colours. */
static int find_first_near(const struct call *call, bool shares_node)
{
    const struct group *everyone = call->communicator->everyone;
    struct rank *rank = call->rank;

    for (int member = 0;; member++) {
        int other = group_world_rank(everyone, member);

        if (shares_node ? process_node_of_rank(rank->process, other) ==
                              process_node_of_rank(rank->process, rank->world_rank)
                        : !foreign_is(rank, other))
            return member;
    }
}

/* Of the ranks in a process set, which is no part of a node. */
static int colour_process_set(const struct call *call, const char *name)
{
    return strcmp(name, "mpi://WORLD") == 0  ? find_first_near(call, false)
           : strcmp(name, "mpi://SELF") == 0 ? call->communicator->everyone->own
                                             : MPI_UNDEFINED;
}

/* Ranks that name different resources stay apart. */
static int colour_resource(const struct call *call, size_t level)
{
    int cpu = level > 0 ? locate(call).first_cpus[level] : 0;

    return cpu == MPI_UNDEFINED ? cpu : cpu * (int)ARRAY_LENGTH(types) + (int)level;
}

/* A rank that gives MPI_UNDEFINED does not know the others' type, so each type starts with one
 * split. Nor does it know their hints, so those must not decide whether a second follows. */
struct communicator *hardware_split(struct call *call, int split_type, int key, struct info *info)
{
    bool is_guided =
        split_type == MPI_COMM_TYPE_HW_GUIDED || split_type == MPI_COMM_TYPE_RESOURCE_GUIDED;
    bool is_unguided = split_type == MPI_COMM_TYPE_HW_UNGUIDED;
    const char *process_set =
        split_type == MPI_COMM_TYPE_RESOURCE_GUIDED ? info_find(info, "mpi_pset_name") : NULL;
    size_t level = is_guided ? find_level(info_find(info, RESOURCE_KEY)) : 0;

    if (!call_check(call,
                    is_guided || is_unguided || split_type == MPI_COMM_TYPE_SHARED ||
                        split_type == MPI_UNDEFINED,
                    MPI_ERR_ARG, "the type of split is unknown"))
        return NULL;

    int colour = process_set ? colour_process_set(call, process_set)
                 : split_type == MPI_UNDEFINED || level == ARRAY_LENGTH(types)
                     ? MPI_UNDEFINED
                     : find_first_near(call, true);
    struct communicator *created = communicator_split(call, colour, key);
    if (created && (is_unguided || is_guided)) {
        struct communicator *node = created;

        created = is_unguided
                      ? split_unguided(call, node, info)
                      : split_node(*call, node, process_set ? 0 : colour_resource(call, level));
        communicator_release(node);
    }
    if (created)
        communicator_take_hints(created, info);
    return created;
}
