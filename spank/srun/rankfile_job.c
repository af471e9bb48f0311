#include "spank/srun/rankfile_job.h"

#include "affinity/request/hosts.h"
#include "common/text.h"
#include "spank/compat.h"
#include "spank/srun/nodelist.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* What a rankfile makes of some nodes. */
struct hosts {
    struct host_table table;
    node_info_msg_t *cluster; /* NULL until it is needed */
    hwloc_bitmap_t named;     /* the nodes that it names */
    hwloc_bitmap_t relative;  /* the N of each +nN */
};

static bool hosts_init(struct hosts *hosts, struct error *error)
{
    *hosts = (struct hosts){.named = hwloc_bitmap_alloc(), .relative = hwloc_bitmap_alloc()};
    return (hosts->named && hosts->relative) || error_no_memory(error);
}

static void hosts_clear(struct hosts *hosts)
{
    host_table_clear(&hosts->table);
    if (hosts->cluster)
        slurm_free_node_info_msg(hosts->cluster);
    hwloc_bitmap_free(hosts->named);
    hwloc_bitmap_free(hosts->relative);
}

static bool load_cluster(struct hosts *hosts, struct error *error)
{
    if (slurm_load_node(0, &hosts->cluster, SHOW_ALL) == SLURM_SUCCESS)
        return true;
    hosts->cluster = NULL;
    return error_unmet(error, "cannot look up the rankfile's hosts: %s", slurm_strerror(errno));
}

/* For a table that has the nodes' own names, which stay the strongest. */
static bool add_other_names(struct hosts *hosts, struct error *error)
{
    const node_info_msg_t *cluster = hosts->cluster;
    struct host_table *table = &hosts->table;
    int *numbers = calloc(cluster->record_count + 1, sizeof *numbers);

    for (uint32_t i = 0; numbers && i < cluster->record_count; i++) {
        const char *name = cluster->node_array[i].name;
        unsigned node;

        numbers[i] = name && host_table_find(table, name, &node) ? (int)node : -1;
    }
    for (uint32_t i = 0; numbers && i < cluster->record_count; i++) {
        if (numbers[i] < 0)
            continue;
        host_table_add(table, cluster->node_array[i].node_addr, (unsigned)numbers[i]);
        host_table_add(table, cluster->node_array[i].node_hostname, (unsigned)numbers[i]);
    }

    bool added = numbers && !table->incomplete;
    free(numbers);
    return added || error_no_memory(error);
}

/* Returns the first entry whose host is unknown, or NULL. */
static const struct rankfile_entry *sort_out(struct hosts *hosts, const struct rankfile *rankfile,
                                             unsigned rank_count)
{
    const struct rankfile_entry *unknown = NULL;

    for (unsigned rank = 0; rank < rank_count && rank < rankfile->rank_count; rank++) {
        const struct rankfile_entry *entry = &rankfile->entries[rank];
        unsigned node;

        if (entry->host && host_table_find(&hosts->table, entry->host, &node))
            hwloc_bitmap_set(hosts->named, node);
        else if (!entry->host || host_is_loopback(entry->host))
            hwloc_bitmap_set(hosts->relative, entry->node);
        else if (!unknown)
            unknown = entry;
    }
    return unknown;
}

static bool check_hosts(struct hosts *hosts, const struct rankfile *rankfile, unsigned rank_count,
                        struct error *error)
{
    const struct rankfile_entry *entry = sort_out(hosts, rankfile, rank_count);

    if (entry) {
        error_unmet(error,
                    "the host %s is unknown. Write a name that sinfo shows, or +n0 for the job's "
                    "first node",
                    text_quote(entry->host).text);
        return rankfile_blame(rankfile, entry, error);
    }
    for (entry = rankfile->entries; entry < rankfile->entries + rank_count; entry++) {
        if (entry->node < hosts->cluster->record_count)
            continue;
        error_unmet(error, "there is no host +n%u: the cluster has %u nodes", entry->node,
                    hosts->cluster->record_count);
        return rankfile_blame(rankfile, entry, error);
    }
    return true;
}

static bool name_nodes(struct relaunch *relaunch, const struct hosts *hosts, struct error *error)
{
    const char **names = calloc(hosts->cluster->record_count, sizeof *names);
    size_t count = 0;

    for (int node = -1; names && (node = hwloc_bitmap_next(hosts->named, node)) >= 0;)
        names[count++] = hosts->cluster->node_array[node].name;

    bool named = names ? nodelist_add(relaunch, names, count, error) : error_no_memory(error);
    free(names);
    return named;
}

static unsigned count_nodes(const struct hosts *hosts)
{
    int apart = hwloc_bitmap_weight(hosts->named) + hwloc_bitmap_weight(hosts->relative);
    int last = hwloc_bitmap_last(hosts->relative);
    unsigned count = (unsigned)(apart > last ? apart : last + 1);

    return count < hosts->cluster->record_count ? count : hosts->cluster->record_count;
}

/* The job's tasks only size it, unless GPUs go with them; an inner srun launches the real ones. */
static bool ask_for_hosts(struct relaunch *relaunch, const struct wishes *wishes,
                          const struct hosts *hosts, unsigned rank_count, struct error *error)
{
    bool has_own_nodes = command_line_typed(relaunch->line, SRUN_NODELIST) != NULL;
    unsigned node_count = wishes->least_nodes ? wishes->least_nodes : count_nodes(hosts);

    if (!has_own_nodes && !hwloc_bitmap_iszero(hosts->named) && !name_nodes(relaunch, hosts, error))
        return false;
    if (!command_line_typed(relaunch->line, SRUN_OVERLAP))
        relaunch_add(relaunch, SRUN_EXCLUSIVE, NULL);
    if (!wishes->least_nodes && !has_own_nodes)
        relaunch_add_number(relaunch, SRUN_NODES, node_count);
    relaunch_add_number(relaunch, SRUN_NTASKS,
                        wishes->gpus_per_task || wishes->tasks_per_gpu ? rank_count : node_count);
    return true;
}

bool rankfile_job_ask(struct relaunch *relaunch, const struct wishes *wishes,
                      const struct rankfile *rankfile, struct error *error)
{
    unsigned rank_count = wishes->tasks ? wishes->tasks : rankfile->rank_count;
    struct hosts hosts;
    bool asked = hosts_init(&hosts, error) && rankfile_check_count(rankfile, rank_count, error) &&
                 load_cluster(&hosts, error);

    for (uint32_t i = 0; asked && i < hosts.cluster->record_count; i++)
        host_table_add(&hosts.table, hosts.cluster->node_array[i].name, i);
    asked = asked && add_other_names(&hosts, error) &&
            check_hosts(&hosts, rankfile, rank_count, error) &&
            ask_for_hosts(relaunch, wishes, &hosts, rank_count, error);
    hosts_clear(&hosts);
    return asked;
}

static bool has_other_spellings(struct hosts *hosts, const struct rankfile *rankfile)
{
    for (unsigned rank = 0; rank < rankfile->rank_count; rank++)
        if (rankfile->entries[rank].host &&
            !host_table_find(&hosts->table, rankfile->entries[rank].host, &(unsigned){0}))
            return true;
    return false;
}

/* Moves each +nN that would fall on a named node to a node that the file does not use. Only +n0 has
 * to find one, and only it moves where the user has listed the nodes. */
static bool move_off_named_nodes(unsigned *targets, const struct hosts *hosts, unsigned node_count,
                                 bool are_listed, const struct rankfile *rankfile,
                                 struct error *error)
{
    unsigned spare = 0;

    for (unsigned node = 0; node < (are_listed ? 1 : node_count); node++) {
        if (!hwloc_bitmap_isset(hosts->relative, node) || !hwloc_bitmap_isset(hosts->named, node))
            continue;
        while (hwloc_bitmap_isset(hosts->relative, spare) ||
               hwloc_bitmap_isset(hosts->named, spare))
            spare++;
        if (spare < node_count)
            targets[node] = spare++;
        else if (node == 0)
            return error_unmet(error,
                               "%s: the job has no node for localhost or +n0 beside those that the "
                               "file names. Ask for more --nodes, or write that node's name",
                               text_quote(rankfile->path).text);
    }
    return true;
}

static void rewrite_hosts(struct rankfile *rankfile, struct hosts *hosts, const unsigned *targets,
                          size_t node_count)
{
    for (unsigned rank = 0; rank < rankfile->rank_count; rank++) {
        struct rankfile_entry *entry = &rankfile->entries[rank];

        if (entry->host && host_table_find(&hosts->table, entry->host, &entry->node)) {
            entry->host = NULL;
        } else if ((!entry->host || host_is_loopback(entry->host)) && entry->node < node_count) {
            entry->host = NULL;
            entry->node = targets[entry->node];
        }
    }
}

bool rankfile_job_resolve(struct rankfile *rankfile, const struct wishes *wishes,
                          const struct words *nodes, struct error *error)
{
    unsigned *targets = calloc(nodes->count, sizeof *targets);
    struct hosts hosts;
    bool resolved = hosts_init(&hosts, error) && (targets || error_no_memory(error));

    for (unsigned node = 0; resolved && node < nodes->count; node++) {
        host_table_add(&hosts.table, nodes->items[node], node);
        targets[node] = node;
    }
    if (resolved && has_other_spellings(&hosts, rankfile))
        resolved = load_cluster(&hosts, error) && add_other_names(&hosts, error);
    if (resolved && !wishes->job_id) {
        sort_out(&hosts, rankfile, wishes->tasks);
        resolved = move_off_named_nodes(targets, &hosts, (unsigned)nodes->count,
                                        wishes->lists_nodes, rankfile, error);
    }
    if (resolved)
        rewrite_hosts(rankfile, &hosts, targets, nodes->count);
    hosts_clear(&hosts);
    free(targets);
    return resolved;
}
