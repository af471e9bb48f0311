#include "affinity/cli/partition.h"

#include "affinity/cli/installation.h"
#include "affinity/cli/node_types.h"
#include "affinity/request/site.h"
#include "affinity/traffic/allocate.h"

#include <assert.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

/* A node of the partition that has a description. */
struct member {
    const struct cluster_node *node;
    struct node_description description;
    unsigned first_alike; /* an index into the members */
    unsigned alike_count; /* in the first of those */
};

struct partition {
    const char *name;
    struct cluster cluster;
    struct node_types types;
    struct member *members;
    unsigned count;
    unsigned undescribed_count;
    struct error why_undescribed; /* of the first such node */
};

static bool advise_on_describing(const struct partition *partition, struct error *error)
{
    struct quoted name = text_quote(partition->name);

    return error_unmet(
        error,
        "%s. An administrator stores the nodes' descriptions with 'lama describe'. "
        "Meanwhile, plan in a running job with --job=ID; or make your own with 'lama "
        "describe --partition=%s --output=nodes.json', and export " NODE_TYPES_VARIABLE
        "=nodes.json",
        error->text, name.text);
}

static bool load_types(struct partition *partition, const char *path, struct error *error)
{
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return node_types_load(&partition->types, path, error);
    error_unmet(error, "the nodes of partition %s are not described, as there is no %s",
                text_quote(partition->name).text, text_quote(path).text);
    return advise_on_describing(partition, error);
}

/* Types that differ only in their features or partitions give the same plans. */
static bool are_alike(const struct member *member, const struct member *other)
{
    return member->node->gpu_count == other->node->gpu_count &&
           strcmp(member->description.cpus, other->description.cpus) == 0 &&
           strcmp(member->description.topology, other->description.topology) == 0;
}

static void add_member(struct partition *partition, struct member member)
{
    struct member *members = partition->members;

    while (member.first_alike < partition->count &&
           !(members[member.first_alike].alike_count > 0 &&
             are_alike(&members[member.first_alike], &member)))
        member.first_alike++;
    members[partition->count++] = member;
    members[member.first_alike].alike_count++;
}

static void list_members(struct partition *partition)
{
    partition->members = allocate(partition->cluster.count, sizeof *partition->members);
    for (unsigned i = 0; i < partition->cluster.count; i++) {
        struct member member = {.node = &partition->cluster.nodes[i]};
        struct error why;

        if (!cluster_node_is_in(member.node, partition->name))
            continue;
        if (node_types_find(&partition->types, member.node, &member.description, &why))
            add_member(partition, member);
        else if (partition->undescribed_count++ == 0)
            partition->why_undescribed = why;
    }
}

/* Where Slurm hands out a node's GPUs, a job has no others. */
static bool add_node(struct real_nodes *nodes, const struct member *member, const char *name,
                     struct error *error)
{
    struct node_description description = member->description;
    char gpus[sizeof "0-4294967295"] = ALL_GPUS;

    if (member->node->gpu_count > 0)
        snprintf(gpus, sizeof gpus, "0-%u", member->node->gpu_count - 1);
    description.name = name;
    description.gpus = gpus;
    return real_nodes_add(nodes, &description) || error_no_memory(error);
}

static bool add_host(struct real_nodes *nodes, const struct partition *partition, const char *name,
                     struct error *error)
{
    for (unsigned i = 0; i < partition->cluster.count; i++) {
        struct member member = {.node = &partition->cluster.nodes[i]};

        if (strcmp(member.node->name, name) != 0 ||
            !cluster_node_is_in(member.node, partition->name))
            continue;
        if (!node_types_find(&partition->types, member.node, &member.description, error))
            return advise_on_describing(partition, error);
        return add_node(nodes, &member, name, error);
    }
    return error_unmet(error, "--hosts: partition %s has no node %s. sinfo lists its nodes",
                       text_quote(partition->name).text, text_quote(name).text);
}

static bool check_enough(const struct partition *partition, size_t wanted, struct error *error)
{
    unsigned total = partition->count + partition->undescribed_count;

    if (wanted > total)
        return error_unmet(error, "partition %s has only %u node%s. Lower --nodes",
                           text_quote(partition->name).text, total, text_plural(total));
    if (wanted <= partition->count)
        return true;
    *error = partition->why_undescribed;
    return advise_on_describing(partition, error);
}

static void note_choice(struct words *notes, const struct partition *partition,
                        const struct member *commonest, size_t wanted)
{
    struct error note;

    if (partition->undescribed_count > 0)
        words_add_format(notes,
                         "this plan leaves out %u node%s of the partition, because %s. An "
                         "administrator can run 'lama describe'",
                         partition->undescribed_count, text_plural(partition->undescribed_count),
                         partition->why_undescribed.text);
    if (commonest->alike_count == partition->count)
        return;
    error_unmet(&note, "partition %s has several types of node, and this plan is for ",
                text_quote(partition->name).text);
    if (wanted <= commonest->alike_count)
        error_append(&note, "the most common, that of %s (%s)",
                     text_quote(commonest->node->name).text,
                     text_quote(commonest->node->hardware).text);
    else
        error_append(&note, "its first %zu nodes, as no type has so many", wanted);
    error_append(&note, ". --hosts chooses others; there are");
    for (const struct member *member = partition->members;
         member < partition->members + partition->count; member++)
        if (member->alike_count > 0)
            error_append(&note, "%s %u like %s", member > partition->members ? "," : "",
                         member->alike_count, text_quote(member->node->name).text);
    words_add(notes, note.text);
}

static bool add_any_nodes(struct real_nodes *nodes, struct partition *partition,
                          const struct words *names, struct error *error)
{
    list_members(partition);
    if (!check_enough(partition, names->count, error))
        return false;

    const struct member *commonest = partition->members;
    assert(commonest->node);
    for (unsigned i = 0; i < partition->count; i++)
        if (partition->members[i].alike_count > commonest->alike_count)
            commonest = &partition->members[i];
    note_choice(&nodes->notes, partition, commonest, names->count);
    for (size_t i = 0; i < names->count; i++)
        if (!add_node(nodes,
                      names->count <= commonest->alike_count ? commonest : &partition->members[i],
                      names->items[i], error))
            return false;
    return true;
}

/* As for srun, a faulty site file has no default. */
static void take_default(struct real_nodes *nodes, const char *config, const char *partition)
{
    struct plugstack_entry entry;
    struct site site;
    struct error ignored;

    installation_find_entry(config, &entry, &ignored);
    site_load(&site, entry.site_path, &ignored);

    const struct options *options = site_find_default(&site, partition);
    if (options)
        real_nodes_set_terms(nodes,
                             &(struct step_terms){.options = *options, .gpus_are_optional = true});
    site_clear(&site);
    free(entry.plugin_path);
    free(entry.site_path);
}

bool partition_load_nodes(struct real_nodes *nodes, const char *name, const struct words *names,
                          bool are_hosts, struct error *error)
{
    struct partition partition = {.name = name};
    char *config = installation_read_config(error);

    if (!config)
        return error_unmet(error, "cannot look up partition %s: %s. --node plans without Slurm",
                           text_quote(name).text, error->text);

    char *path = node_types_locate(config);
    bool loaded = cluster_load(&partition.cluster, error) &&
                  cluster_check_partition(&partition.cluster, name, error) &&
                  load_types(&partition, path, error) &&
                  (are_hosts || add_any_nodes(nodes, &partition, names, error));
    for (size_t i = 0; loaded && are_hosts && i < names->count; i++)
        loaded = add_host(nodes, &partition, names->items[i], error);
    if (loaded)
        take_default(nodes, config, name);
    free(partition.members);
    node_types_clear(&partition.types);
    cluster_clear(&partition.cluster);
    free(path);
    free(config);
    return loaded;
}
