#include "affinity/layout/by_hand.h"

#include "affinity/layout/engine.h"
#include "affinity/layout/resources.h"
#include "affinity/request/cpulist.h"
#include "affinity/request/hosts.h"
#include "affinity/request/slots.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* A rank that is collecting its CPUs. */
struct claim {
    const struct machine *machine;
    enum level level; /* of what the file calls a core */
    unsigned smt;
    hwloc_bitmap_t cpus;
};

static bool refuse_outside(const struct machine *machine, const char *noun, unsigned number,
                           bool is_of_socket, struct error *error)
{
    return error_unmet(error,
                       "%s %u of %s%s is outside the allocation, which has CPUs %s there. Name "
                       "others, or ask for the whole node",
                       noun, number, is_of_socket ? "that socket of " : "",
                       text_quote(machine->name).text, cpulist_quote(machine->allowed_cpus).text);
}

static bool claim_list(const struct claim *claim, const char *list, struct error *error)
{
    hwloc_bitmap_t cpus = cpulist_parse(list, error);
    bool claimed = cpus && (hwloc_bitmap_copy(claim->cpus, cpus) == 0 || error_no_memory(error));

    for (int cpu = -1; claimed && (cpu = hwloc_bitmap_next(cpus, cpu)) >= 0;)
        claimed = hwloc_bitmap_isset(claim->machine->allowed_cpus, (unsigned)cpu) ||
                  refuse_outside(claim->machine, "CPU", (unsigned)cpu, false, error);
    hwloc_bitmap_free(cpus);
    return claimed;
}

/* Takes the allowed threads of the rows, as many of each core as `smt` says. False for none. */
static bool claim_rows(const struct claim *claim, struct span rows)
{
    const struct hardware_thread *threads = claim->machine->topology->threads;
    unsigned taken_of_core = 0;
    bool has_any = false;

    for (unsigned row = rows.first; row < rows.first + rows.count; row++) {
        if (row > 0 && threads[row].objects[LEVEL_CORE] != threads[row - 1].objects[LEVEL_CORE])
            taken_of_core = 0;
        if (hwloc_bitmap_isset(claim->machine->allowed_cpus, threads[row].os_index) &&
            (!claim->smt || ++taken_of_core <= claim->smt))
            has_any |= hwloc_bitmap_set(claim->cpus, threads[row].os_index) == 0;
    }
    return has_any;
}

/* Finds the object that has this number, from 0, among those `within`. */
static bool find_object(const struct claim *claim, struct span within, enum level level,
                        unsigned number, struct span *rows, struct error *error)
{
    const struct topology *topology = claim->machine->topology;
    unsigned count = 0;

    for (*rows = (struct span){within.first, 0};
         topology_next_object(topology, level, within, rows); count++)
        if (count == number)
            return true;
    return error_unmet(error, "there is no %s %u: %s%s has %u, numbered from 0", level_noun(level),
                       number, within.count < topology->thread_count ? "that socket of " : "",
                       text_quote(claim->machine->name).text, count);
}

static bool claim_objects(const struct claim *claim, struct span within, enum level level,
                          struct slot_range range, struct error *error)
{
    for (unsigned number = range.first; number <= range.last; number++) {
        struct span rows;

        if (!find_object(claim, within, level, number, &rows, error))
            return false;
        if (!claim_rows(claim, rows))
            return refuse_outside(claim->machine, level_noun(level), number,
                                  within.count < claim->machine->topology->thread_count, error);
    }
    return true;
}

static bool claim_slot(const struct slot *slot, void *context, struct error *error)
{
    const struct claim *claim = context;
    struct span node = topology_rows(claim->machine->topology);

    if (!slot->cores.is_given)
        return slot->sockets.is_given
                   ? claim_objects(claim, node, LEVEL_SOCKET, slot->sockets, error)
                   : claim_objects(claim, node, LEVEL_NODE, (struct slot_range){0}, error);
    if (!slot->sockets.is_given)
        return claim_objects(claim, node, claim->level, slot->cores, error);
    for (unsigned number = slot->sockets.first; number <= slot->sockets.last; number++) {
        struct span socket;

        if (!find_object(claim, node, LEVEL_SOCKET, number, &socket, error) ||
            !claim_objects(claim, socket, LEVEL_CORE, slot->cores, error))
            return false;
    }
    return true;
}

static bool find_node(const struct layout *layout, struct host_table *hosts,
                      const struct rankfile_entry *entry, unsigned *node, struct error *error)
{
    unsigned count = layout->node_count;

    if (entry->host && host_table_find(hosts, entry->host, node))
        return true;
    if (!entry->host || host_is_loopback(entry->host)) {
        *node = entry->node;
        return *node < count || error_unmet(error, "there is no host +n%u: the last of %u is +n%u",
                                            *node, count, count - 1);
    }
    error_unmet(error, "the host %s is unknown, or not among the step's. Write %s",
                text_quote(entry->host).text, text_quote(layout->machines[0].name).text);
    if (count > 1)
        error_append(error, " to %s", text_quote(layout->machines[count - 1].name).text);
    error_append(error, ", or +n0 for the first node");
    return false;
}

static bool place_entry(struct layout *layout, const struct request *request,
                        const struct rankfile *rankfile, struct host_table *hosts,
                        struct error *error)
{
    const struct rankfile_entry *entry = &rankfile->entries[layout->rank_count];
    unsigned node;

    if (!find_node(layout, hosts, entry, &node, error))
        return rankfile_blame(rankfile, entry, error);

    struct claim claim = {
        .machine = &layout->machines[node],
        .level = rankfile->counts_threads ? LEVEL_THREAD : LEVEL_CORE,
        .smt = request->smt,
        .cpus = layout_add_rank(layout, node),
    };
    if (!claim.cpus)
        return error_no_memory(error);
    return (entry->has_os_numbers ? claim_list(&claim, entry->slots, error)
                                  : slots_read(entry->slots, claim_slot, &claim, error)) ||
           rankfile_blame(rankfile, entry, error);
}

static struct layout *begin(const struct machine *machines, unsigned node_count,
                            unsigned rank_count, struct error *error)
{
    struct layout *layout = layout_create_empty(machines, node_count);

    if (layout && layout_make_room(layout, rank_count))
        return layout;
    layout_destroy(layout);
    error_no_memory(error);
    return NULL;
}

struct layout *layout_from_rankfile(const struct request *request, const struct rankfile *rankfile,
                                    const struct machine *machines, unsigned node_count,
                                    unsigned rank_count, struct error *error)
{
    unsigned wanted = rank_count ? rank_count : rankfile->rank_count;
    struct host_table hosts = {0};

    if (!rankfile_check_count(rankfile, wanted, error))
        return NULL;

    struct layout *layout = begin(machines, node_count, wanted, error);
    for (unsigned node = 0; node < node_count; node++)
        host_table_add(&hosts, machines[node].name, node);

    bool placed = layout && (!hosts.incomplete || error_no_memory(error));
    while (placed && layout->rank_count < wanted)
        placed = place_entry(layout, request, rankfile, &hosts, error);
    host_table_clear(&hosts);
    return resources_finish(layout, placed, request, error);
}

struct layout *layout_from_request(const struct request *request, const struct machine *machines,
                                   unsigned node_count, unsigned rank_count, struct error *error)
{
    struct rankfile rankfile;

    if (!request->rankfile)
        return layout_create(request, machines, node_count, rank_count, error);

    struct layout *layout =
        rankfile_load(&rankfile, request->rankfile, error)
            ? layout_from_rankfile(request, &rankfile, machines, node_count, rank_count, error)
            : NULL;
    rankfile_clear(&rankfile);
    return layout;
}

struct layout *layout_from_lists(const struct request *request, const struct machine *machine,
                                 const char *const *lists, unsigned rank_count, struct error *error)
{
    struct layout *layout = begin(machine, 1, rank_count, error);
    bool placed = layout != NULL;

    for (unsigned rank = 0; placed && rank < rank_count; rank++) {
        struct claim claim = {.machine = machine, .cpus = layout_add_rank(layout, 0)};

        placed = claim.cpus ? claim_list(&claim, lists[rank], error) : error_no_memory(error);
    }
    return resources_finish(layout, placed, request, error);
}
