#include "spank/srun/cluster.h"

#include "common/text.h"
#include "spank/compat.h"
#include "spank/gres.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_in_list(const char *list, const char *name)
{
    for (const char *rest; list; list = strchr(list, ','), list = list ? list + 1 : NULL)
        if ((rest = text_after(list, name)) && (*rest == ',' || *rest == '\0'))
            return true;
    return false;
}

/* Marks the nodes of the partitions named in `asked`, or of the default one. */
static void mark_partitions(bool *marks, uint32_t node_count, const char *asked)
{
    partition_info_msg_t *answer;

    if (slurm_load_partitions(0, &answer, SHOW_ALL) != SLURM_SUCCESS)
        return;
    for (uint32_t i = 0; i < answer->record_count; i++) {
        const partition_info_t *partition = &answer->partition_array[i];

        if (asked ? !is_in_list(asked, partition->name) : !(partition->flags & PART_FLAG_DEFAULT))
            continue;
        /* Pairs of first and last index, and -1 at the end. */
        for (const int32_t *range = partition->node_inx; range && range[0] >= 0; range += 2)
            for (int32_t node = range[0]; node <= range[1] && (uint32_t)node < node_count; node++)
                marks[node] = true;
    }
    slurm_free_partition_info_msg(answer);
}

static compat_hostlist read_hosts(const struct command_line *line, enum srun_option id)
{
    const char *list = command_line_typed(line, id);

    return slurm_hostlist_create(list && !strchr(list, '/') ? list : NULL);
}

static int compare_nodes(const void *left_pointer, const void *right_pointer)
{
    const struct partition_node *left = left_pointer;
    const struct partition_node *right = right_pointer;

    if (left->is_required != right->is_required)
        return right->is_required - left->is_required;
    return (int)right->cores - (int)left->cores;
}

static void add_marked(struct partition *partition, const node_info_msg_t *answer,
                       const bool *marks, const struct command_line *line)
{
    compat_hostlist required = read_hosts(line, SRUN_NODELIST);
    compat_hostlist excluded = read_hosts(line, SRUN_EXCLUDE);

    for (uint32_t i = 0; i < answer->record_count; i++) {
        const node_info_t *node = &answer->node_array[i];
        unsigned cores = (unsigned)node->sockets * node->cores;

        if (!marks[i] || !node->name || cores <= node->core_spec_cnt ||
            (excluded && slurm_hostlist_find(excluded, node->name) >= 0))
            continue;
        partition->nodes[partition->count] = (struct partition_node){
            .cores = cores - node->core_spec_cnt,
            .threads_per_core = node->cpus > cores ? node->cpus / cores : 1,
            .sockets = node->sockets,
            .gpus = gres_count_gpus(node->gres),
            .is_required = required && slurm_hostlist_find(required, node->name) >= 0,
        };
        partition->required_count += partition->nodes[partition->count++].is_required;
    }
    qsort(partition->nodes, partition->count, sizeof *partition->nodes, compare_nodes);
    if (required)
        slurm_hostlist_destroy(required);
    if (excluded)
        slurm_hostlist_destroy(excluded);
}

/* The cluster borrows the answer's names, so that is never freed. */
bool cluster_load(struct cluster *cluster, struct partition *partition,
                  const struct command_line *line)
{
    node_info_msg_t *answer;

    if (slurm_load_node(0, &answer, SHOW_ALL) != SLURM_SUCCESS) {
        cluster->failure = slurm_strerror(errno);
        return true;
    }

    bool *marks = calloc(answer->record_count + 1, sizeof *marks);
    cluster->nodes = calloc(answer->record_count + 1, sizeof *cluster->nodes);
    partition->nodes = calloc(answer->record_count + 1, sizeof *partition->nodes);

    bool has_memory = marks && cluster->nodes && partition->nodes;
    for (uint32_t i = 0; has_memory && i < answer->record_count; i++) {
        const node_info_t *node = &answer->node_array[i];

        cluster->nodes[cluster->count++] = (struct cluster_node){
            node->name, node->node_addr, node->node_hostname, gres_count_gpus(node->gres)};
    }
    if (has_memory) {
        mark_partitions(marks, answer->record_count, command_line_get(line, SRUN_PARTITION));
        add_marked(partition, answer, marks, line);
    }
    free(marks);
    return has_memory;
}
