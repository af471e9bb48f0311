#include "affinity/cli/cluster.h"

#include "affinity/bounds.h"
#include "affinity/cli/slurm_command.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <string.h>

/* Slurm adds a GRES's sockets, as in "gpu:4(S:0-1)", only once the node has registered. */
static void write_without_sockets(FILE *stream, const char *value)
{
    for (bool is_inside = false; *value; value++) {
        is_inside |= *value == '(';
        if (!is_inside)
            fputc(*value, stream);
        is_inside &= *value != ')';
    }
}

/* Features are part of it, because only they tell apart two models with equal counts. */
static char *describe_hardware(char *const *record)
{
    static const char *const names[] = {"Sockets", "CoresPerSocket", "ThreadsPerCore",
                                        "CPUTot",  "CoreSpecCount",  "CPUSpecList",
                                        "Gres",    "ActiveFeatures"};
    struct text_builder builder;

    if (!text_begin(&builder))
        allocated(NULL);
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++) {
        const char *value = variables_get(record, names[i]);

        if (!value || !*value || strcmp(value, "(null)") == 0)
            continue;
        fprintf(builder.stream, "%s%s=", i > 0 ? " " : "", names[i]);
        write_without_sockets(builder.stream, value);
    }
    return allocated(text_end(&builder));
}

/* In a list such as "gpu:a100:2(S:0,2),gpu:v100:1,shard:8". */
static unsigned count_gpus(const char *gres)
{
    unsigned total = 0;

    for (const char *item = gres; item; item = strchr(item, ','), item += item != NULL) {
        const char *colon = memrchr(item, ':', strcspn(item, ",("));
        const char *digits = colon ? colon + 1 : "";
        unsigned count;

        if (text_after(item, "gpu:") && text_scan_number(&digits, MOST_SLURM_GPUS, &count))
            total += count;
    }
    return total;
}

static bool takes_jobs(const char *state)
{
    return state && !text_after(state, "DOWN") && !text_after(state, "FUTURE") &&
           !strstr(state, "DRAIN") && !strstr(state, "FAIL");
}

bool cluster_load(struct cluster *cluster, struct error *error)
{
    char *output = scontrol_show("node", NULL, error);
    struct words record = {0};

    if (!output)
        return false;
    for (char *rest = output; scontrol_next_record(&rest, "NodeName=", &record);) {
        char *const *fields = allocated(record.incomplete ? NULL : record.items);
        const char *partitions = variables_get(fields, "Partitions");

        if (!partitions)
            continue;
        cluster->nodes =
            allocated(reallocarray(cluster->nodes, cluster->count + 1, sizeof *cluster->nodes));
        cluster->nodes[cluster->count++] = (struct cluster_node){
            .name = allocated(strdup(variables_get(fields, "NodeName"))),
            .partitions = allocated(strdup(partitions)),
            .hardware = describe_hardware(fields),
            .gpu_count = count_gpus(variables_get(fields, "Gres")),
            .takes_jobs = takes_jobs(variables_get(fields, "State")),
        };
    }
    free(output);
    return cluster->count > 0 ||
           error_unmet(error, "'scontrol show node' shows you no node that is in a partition");
}

static bool list_has(const char *list, const char *name, size_t length)
{
    for (const char *item = list; item; item = strchr(item, ','), item += item != NULL)
        if (strcspn(item, ",") == length && strncmp(item, name, length) == 0)
            return true;
    return false;
}

bool cluster_node_is_in(const struct cluster_node *node, const char *partition)
{
    return list_has(node->partitions, partition, strlen(partition));
}

bool cluster_check_partition(const struct cluster *cluster, const char *partition,
                             struct error *error)
{
    struct error known = {0};

    for (unsigned i = 0; i < cluster->count; i++) {
        const char *name = cluster->nodes[i].partitions;

        if (cluster_node_is_in(&cluster->nodes[i], partition))
            return true;
        for (size_t length; *name; name += length + (name[length] != '\0')) {
            length = strcspn(name, ",");
            if (!list_has(known.text, name, length))
                error_append(&known, "%s%.*s", *known.text ? "," : "", (int)length, name);
        }
    }
    return error_unmet(error,
                       "--partition=%s: Slurm has no nodes in such a partition. Name one of %s",
                       text_quote(partition).text, text_quote(known.text).text);
}

void cluster_clear(struct cluster *cluster)
{
    for (unsigned i = 0; i < cluster->count; i++) {
        free(cluster->nodes[i].name);
        free(cluster->nodes[i].partitions);
        free(cluster->nodes[i].hardware);
    }
    free(cluster->nodes);
    *cluster = (struct cluster){0};
}
