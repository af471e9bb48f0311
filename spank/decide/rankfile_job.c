#include "spank/decide/rankfile_job.h"

#include "affinity/request/hosts.h"
#include "common/text.h"
#include "spank/decide/nodelist.h"

#include <stdlib.h>
#include <string.h>

/* What a rankfile makes of some nodes. */
struct hosts {
    struct host_table table;
    const struct cluster *cluster;
    hwloc_bitmap_t named;    /* the nodes that it names */
    hwloc_bitmap_t relative; /* the N of each +nN */
};

static bool hosts_init(struct hosts *hosts, const struct facts *facts, struct error *error)
{
    *hosts = (struct hosts){.cluster = &facts->cluster,
                            .named = hwloc_bitmap_alloc(),
                            .relative = hwloc_bitmap_alloc()};
    return (hosts->named && hosts->relative) || error_no_memory(error);
}

static void hosts_clear(struct hosts *hosts)
{
    host_table_clear(&hosts->table);
    hwloc_bitmap_free(hosts->named);
    hwloc_bitmap_free(hosts->relative);
}

static bool check_cluster(const struct cluster *cluster, struct error *error)
{
    return !cluster->failure ||
           error_unmet(error, "cannot look up the rankfile's hosts: %s", cluster->failure);
}

/* For a table that has the nodes' own names, which stay the strongest. */
static bool add_other_names(struct hosts *hosts, struct error *error)
{
    const struct cluster *cluster = hosts->cluster;
    struct host_table *table = &hosts->table;
    int *numbers = calloc(cluster->count + 1, sizeof *numbers);

    for (unsigned i = 0; numbers && i < cluster->count; i++) {
        const char *name = cluster->nodes[i].name;
        unsigned node;

        numbers[i] = name && host_table_find(table, name, &node) ? (int)node : -1;
    }
    for (unsigned i = 0; numbers && i < cluster->count; i++) {
        if (numbers[i] < 0)
            continue;
        host_table_add(table, cluster->nodes[i].address, (unsigned)numbers[i]);
        host_table_add(table, cluster->nodes[i].hostname, (unsigned)numbers[i]);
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
        if (entry->node < hosts->cluster->count)
            continue;
        error_unmet(error, "there is no host +n%u: the cluster has %u nodes", entry->node,
                    hosts->cluster->count);
        return rankfile_blame(rankfile, entry, error);
    }
    return true;
}

static void name_nodes(struct relaunch *relaunch, const struct hosts *hosts)
{
    const char **names = calloc(hosts->cluster->count, sizeof *names);
    size_t count = 0;

    for (int node = -1; names && (node = hwloc_bitmap_next(hosts->named, node)) >= 0;)
        names[count++] = hosts->cluster->nodes[node].name;
    nodelist_add(relaunch, names, count);
    free(names);
}

static unsigned count_nodes(const struct hosts *hosts)
{
    int apart = hwloc_bitmap_weight(hosts->named) + hwloc_bitmap_weight(hosts->relative);
    int last = hwloc_bitmap_last(hosts->relative);
    unsigned count = (unsigned)(apart > last ? apart : last + 1);

    return count < hosts->cluster->count ? count : hosts->cluster->count;
}

/* The job's tasks only size it, unless GPUs go with them; an inner srun launches the real ones. */
static void ask_for_hosts(struct relaunch *relaunch, const struct srun_options *srun,
                          const struct hosts *hosts, unsigned rank_count)
{
    bool has_own_nodes = command_line_typed(relaunch->line, SRUN_NODELIST) != NULL;
    unsigned node_count = srun->least_nodes ? srun->least_nodes : count_nodes(hosts);

    if (!has_own_nodes && !hwloc_bitmap_iszero(hosts->named))
        name_nodes(relaunch, hosts);
    if (!command_line_typed(relaunch->line, SRUN_OVERLAP))
        relaunch_add(relaunch, SRUN_EXCLUSIVE, NULL);
    if (!srun->least_nodes && !has_own_nodes)
        relaunch_add_number(relaunch, SRUN_NODES, node_count);
    relaunch_add_number(relaunch, SRUN_NTASKS,
                        srun->gpus_per_task || srun->tasks_per_gpu ? rank_count : node_count);
}

bool rankfile_job_ask(struct relaunch *relaunch, const struct srun_options *srun,
                      const struct facts *facts, struct error *error)
{
    const struct rankfile *rankfile = &facts->rankfile;
    unsigned rank_count = srun->tasks ? srun->tasks : rankfile->rank_count;
    struct hosts hosts;
    bool asked = hosts_init(&hosts, facts, error) &&
                 rankfile_check_count(rankfile, rank_count, error) &&
                 check_cluster(hosts.cluster, error);

    for (unsigned i = 0; asked && i < hosts.cluster->count; i++)
        host_table_add(&hosts.table, hosts.cluster->nodes[i].name, i);
    asked =
        asked && add_other_names(&hosts, error) && check_hosts(&hosts, rankfile, rank_count, error);
    if (asked)
        ask_for_hosts(relaunch, srun, &hosts, rank_count);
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

static bool copy_entries(struct rankfile *copy, const struct rankfile *rankfile)
{
    size_t size = rankfile->rank_count * sizeof *rankfile->entries;

    *copy = *rankfile;
    copy->entries = malloc(size);
    return copy->entries && memcpy(copy->entries, rankfile->entries, size);
}

bool rankfile_job_resolve(struct rankfile *rankfile, const struct inner_step *step,
                          struct error *error)
{
    const struct facts *facts = step->facts;
    const struct srun_options *srun = step->srun;
    const struct words *nodes = &step->size->candidates;
    bool is_copied = copy_entries(rankfile, &facts->rankfile);
    unsigned *targets = calloc(nodes->count, sizeof *targets);
    struct hosts hosts;
    bool resolved =
        hosts_init(&hosts, facts, error) && ((targets && is_copied) || error_no_memory(error));

    for (unsigned node = 0; resolved && node < nodes->count; node++) {
        host_table_add(&hosts.table, nodes->items[node], node);
        targets[node] = node;
    }
    if (resolved && has_other_spellings(&hosts, rankfile))
        resolved = decision_knows(step->decision, facts, FACT_CLUSTER) &&
                   check_cluster(hosts.cluster, error) && add_other_names(&hosts, error);
    if (resolved && !srun->job_id) {
        sort_out(&hosts, rankfile, srun->tasks);
        resolved = move_off_named_nodes(targets, &hosts, (unsigned)nodes->count, srun->lists_nodes,
                                        rankfile, error);
    }
    if (resolved)
        rewrite_hosts(rankfile, &hosts, targets, nodes->count);
    hosts_clear(&hosts);
    free(targets);
    return resolved;
}
