#include "affinity/machine/memory.h"

#include "affinity/machine/sysfs.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static hwloc_obj_t next_node(hwloc_topology_t hwloc, hwloc_obj_t node)
{
    return hwloc_get_next_obj_by_type(hwloc, HWLOC_OBJ_NUMANODE, node);
}

/* As the firmware has it, from the best place to ask; 0 if it does not say. */
static uint64_t find_bandwidth(hwloc_topology_t hwloc, hwloc_obj_t node)
{
    hwloc_uint64_t bandwidth = 0;

#if HWLOC_API_VERSION >= 0x00020300
    hwloc_memattr_get_best_initiator(hwloc, HWLOC_MEMATTR_ID_BANDWIDTH, node, 0,
                                     &(struct hwloc_location){0}, &bandwidth);
#else
    (void)hwloc;
    (void)node;
#endif
    return bandwidth;
}

static bool has_subtype(hwloc_obj_t node, const char *subtype)
{
    return node->subtype && strcmp(node->subtype, subtype) == 0;
}

static hwloc_obj_t attachment_of(hwloc_obj_t node)
{
    while (hwloc_obj_type_is_memory(node->type))
        node = node->parent;
    return node;
}

static bool has_cpus_in_kernel(hwloc_topology_t hwloc, hwloc_obj_t node)
{
    char *cpus = sysfs_read(hwloc, "/sys/devices/system/node/node%u/cpulist", node->os_index);
    bool has_cpus = cpus && *cpus >= '0' && *cpus <= '9';

    free(cpus);
    return has_cpus;
}

/* Of several unlabelled nodes on one object, only one is its ordinary memory: that to which the
 * kernel gives the CPUs, or else the one with the lowest number. */
static bool is_secondary(hwloc_topology_t hwloc, hwloc_obj_t node)
{
    for (hwloc_obj_t other = NULL; !node->subtype && (other = next_node(hwloc, other));) {
        if (other == node || attachment_of(other) != attachment_of(node) ||
            (other->subtype && !has_subtype(other, "DRAM")))
            continue;
        if (has_cpus_in_kernel(hwloc, node))
            return false;
        if (other->os_index < node->os_index || has_cpus_in_kernel(hwloc, other))
            return true;
    }
    return false;
}

/* Its firmware does not say which nodes are the 64 GiB of HBM in each package. */
static bool is_hbm_of_xeon_max(hwloc_topology_t hwloc, hwloc_obj_t node)
{
    hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(hwloc, HWLOC_OBJ_PACKAGE, node);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;

    return model && strstr(model, "CPU Max") &&
           node->attr->numanode.local_memory <= UINT64_C(64) << 30 &&
           (has_subtype(node, "SPM") || is_secondary(hwloc, node));
}

/* hwloc says so only where it is sure. Otherwise it is what has half as much bandwidth again as the
 * first node of the same CPUs, which is their ordinary memory. */
static bool is_fast(hwloc_topology_t hwloc, hwloc_obj_t node)
{
    hwloc_obj_t first = next_node(hwloc, NULL);

    if (node->subtype && !has_subtype(node, "SPM"))
        return has_subtype(node, "HBM") || has_subtype(node, "MCDRAM");
    if (is_hbm_of_xeon_max(hwloc, node))
        return true;
    while (first != node && !hwloc_bitmap_intersects(first->cpuset, node->cpuset))
        first = next_node(hwloc, first);

    uint64_t ordinary = find_bandwidth(hwloc, first);
    return ordinary > 0 && find_bandwidth(hwloc, node) > ordinary + ordinary / 2;
}

/* Higher is better, and only the best grade on the machine is used. So a description that gives no
 * sizes at all still has memory. Below 0, a node is never used. */
static int grade_node(hwloc_topology_t hwloc, hwloc_obj_t node, enum memory_kind kind)
{
    bool is_allowed = hwloc_bitmap_isset(hwloc_topology_get_allowed_nodeset(hwloc), node->os_index);
    bool has_memory = node->attr->numanode.local_memory > 0;

    if (has_subtype(node, "GPUMemory"))
        return -1;
    if (kind == MEMORY_FAST)
        return is_allowed && is_fast(hwloc, node) ? has_memory : -1;

    bool is_ordinary = (!node->subtype || has_subtype(node, "DRAM")) && !is_fast(hwloc, node) &&
                       !is_secondary(hwloc, node);
    return 4 * is_allowed + 2 * has_memory + is_ordinary;
}

/* By the firmware's latencies where it has both nodes. Else, and after all of those, by the size of
 * the smallest object that holds both. */
static uint64_t measure_distance(struct hwloc_distances_s *latencies, hwloc_obj_t own_node,
                                 hwloc_obj_t domain, hwloc_obj_t node)
{
    hwloc_uint64_t there;
    hwloc_uint64_t back;

    if (latencies && own_node &&
        hwloc_distances_obj_pair_values(latencies, own_node, node, &there, &back) == 0)
        return there;
    while (domain->parent && !hwloc_bitmap_isset(domain->nodeset, node->os_index))
        domain = domain->parent;
    return UINT32_MAX + (uint64_t)hwloc_bitmap_weight(domain->cpuset);
}

static hwloc_obj_t find_nearest(hwloc_topology_t hwloc, hwloc_obj_t domain,
                                hwloc_const_bitmap_t usable)
{
    struct hwloc_distances_s *latencies = NULL;
    unsigned matrix_count = 1;
    hwloc_obj_t own_node = domain->memory_first_child;
    hwloc_obj_t nearest = NULL;
    uint64_t shortest = UINT64_MAX;

    while (own_node && own_node->type != HWLOC_OBJ_NUMANODE)
        own_node = own_node->memory_first_child;
    hwloc_distances_get_by_type(hwloc, HWLOC_OBJ_NUMANODE, &matrix_count, &latencies,
                                HWLOC_DISTANCES_KIND_MEANS_LATENCY, 0);
    for (hwloc_obj_t node = NULL; (node = next_node(hwloc, node));) {
        uint64_t distance = measure_distance(latencies, own_node, domain, node);

        if (hwloc_bitmap_isset(usable, node->os_index) && distance < shortest) {
            shortest = distance;
            nearest = node;
        }
    }
    if (latencies)
        hwloc_distances_release(hwloc, latencies);
    return nearest;
}

hwloc_bitmap_t memory_find_usable(hwloc_topology_t hwloc, enum memory_kind kind)
{
    hwloc_bitmap_t usable = hwloc_bitmap_alloc();
    int best_grade = 0;

    for (hwloc_obj_t node = NULL; usable && (node = next_node(hwloc, node));) {
        int grade = grade_node(hwloc, node, kind);

        if (grade > best_grade) {
            best_grade = grade;
            hwloc_bitmap_zero(usable);
        }
        if (grade == best_grade && hwloc_bitmap_set(usable, node->os_index) != 0) {
            hwloc_bitmap_free(usable);
            return NULL;
        }
    }
    return usable;
}

bool memory_find_for_domain(hwloc_topology_t hwloc, hwloc_obj_t domain, hwloc_const_bitmap_t usable,
                            hwloc_bitmap_t nodes)
{
    for (hwloc_obj_t node = NULL; (node = next_node(hwloc, node));)
        if (attachment_of(node) == domain && hwloc_bitmap_isset(usable, node->os_index) &&
            hwloc_bitmap_set(nodes, node->os_index) != 0)
            return false;
    if (!hwloc_bitmap_iszero(nodes) || hwloc_bitmap_iszero(usable))
        return true;

    hwloc_obj_t nearest = find_nearest(hwloc, domain, usable);
    return !nearest || hwloc_bitmap_set(nodes, nearest->os_index) == 0;
}
