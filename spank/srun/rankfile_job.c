#include "spank/srun/rankfile_job.h"

#include "common/text.h"
#include "spank/compat.h"
#include "spank/srun/probe.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct hosts {
    const node_info_msg_t *cluster;
    uint32_t last_found; /* the next is seldom far behind it */
    bool *is_named;      /* per node of the cluster */
    const char **names;
    unsigned name_count;
    unsigned relative_count;
};

static bool add_host(struct hosts *hosts, const struct rankfile_entry *entry, struct error *error)
{
    uint32_t count = hosts->cluster->record_count;

    if (!entry->host || strcmp(entry->host, "localhost") == 0) {
        if (entry->node >= hosts->relative_count)
            hosts->relative_count = entry->node + 1;
        return entry->node < count ||
               error_unmet(error, "there is no host +n%u: the cluster has %u nodes", entry->node,
                           count);
    }
    for (uint32_t i = 0; i < count; i++, hosts->last_found = (hosts->last_found + 1) % count) {
        const char *name = hosts->cluster->node_array[hosts->last_found].name;

        if (!name || !rankfile_is_same_host(entry->host, name))
            continue;
        if (!hosts->is_named[hosts->last_found])
            hosts->names[hosts->name_count++] = name;
        hosts->is_named[hosts->last_found] = true;
        return true;
    }
    return error_unmet(
        error,
        "the host %s is unknown. Write a name that sinfo shows, or +n0 for the job's first node",
        text_quote(entry->host).text);
}

/* The job's tasks only size it, unless GPUs go with them; an inner srun launches the real ones. */
static bool ask_for_hosts(struct relaunch *relaunch, const struct wishes *wishes,
                          const struct hosts *hosts, unsigned rank_count, struct error *error)
{
    unsigned node_count =
        hosts->name_count > hosts->relative_count ? hosts->name_count : hosts->relative_count;

    if (hosts->name_count > 0 && !command_line_typed(relaunch->line, SRUN_NODELIST)) {
        char *path = hosts_write_file(hosts->names, hosts->name_count, error);

        if (!path)
            return false;
        relaunch_add(relaunch, SRUN_NODELIST, path);
        free(path);
    }
    if (!command_line_typed(relaunch->line, SRUN_OVERLAP))
        relaunch_add(relaunch, SRUN_EXCLUSIVE, NULL);
    if (wishes->least_nodes)
        node_count = wishes->least_nodes;
    else if (!command_line_typed(relaunch->line, SRUN_NODELIST))
        relaunch_add_number(relaunch, SRUN_NODES, node_count);
    relaunch_add_number(relaunch, SRUN_NTASKS,
                        wishes->gpus_per_task || wishes->tasks_per_gpu ? rank_count : node_count);
    return true;
}

bool rankfile_job_ask(struct relaunch *relaunch, const struct wishes *wishes,
                      const struct rankfile *rankfile, struct error *error)
{
    unsigned rank_count = wishes->tasks ? wishes->tasks : rankfile->rank_count;
    node_info_msg_t *cluster;

    if (!rankfile_check_count(rankfile, rank_count, error))
        return false;
    if (slurm_load_node(0, &cluster, SHOW_ALL) != SLURM_SUCCESS)
        return error_unmet(error, "cannot look up the rankfile's hosts: %s", slurm_strerror(errno));

    struct hosts hosts = {
        .cluster = cluster,
        .is_named = calloc(cluster->record_count + 1, sizeof *hosts.is_named),
        .names = calloc(cluster->record_count + 1, sizeof *hosts.names),
    };
    bool asked = (hosts.is_named && hosts.names) || error_no_memory(error);
    for (const struct rankfile_entry *entry = rankfile->entries;
         asked && entry < rankfile->entries + rank_count; entry++)
        asked = add_host(&hosts, entry, error) || rankfile_blame(rankfile, entry, error);
    asked = asked && ask_for_hosts(relaunch, wishes, &hosts, rank_count, error);
    free(hosts.is_named);
    free(hosts.names);
    slurm_free_node_info_msg(cluster);
    return asked;
}
