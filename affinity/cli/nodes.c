#include "affinity/cli/nodes.h"

#include "affinity/bounds.h"
#include "affinity/cli/job.h"
#include "affinity/cli/partition.h"
#include "affinity/cli/switch_source.h"
#include "affinity/machine/discovery.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HOST_SEPARATORS ", \t\r\n"

const struct option nodes_options[] = {
    {"node", required_argument, NULL, NODES_NODE},
    {"allowed", required_argument, NULL, NODES_ALLOWED},
    {"nodes", required_argument, NULL, NODES_NODES},
    {"hosts", required_argument, NULL, NODES_HOSTS},
    {"job", required_argument, NULL, NODES_JOB},
    {"partition", required_argument, NULL, NODES_PARTITION},
    {"topology", required_argument, NULL, NODES_TOPOLOGY},
    {0},
};

struct described_node {
    const char *source;   /* NULL for this machine */
    const char *allowed;  /* or NULL */
    struct discovery own; /* empty if an earlier node has the same source */
    const struct discovery *discovery;
    hwloc_bitmap_t allowed_cpus;
};

static bool add_node(struct nodes *nodes, const char *source, struct error *error)
{
    if (nodes->described_count > 0 && !nodes->described[0].source)
        return error_malformed(error,
                               "--allowed applies to the --node before it. Put it after one");

    struct described_node *described =
        reallocarray(nodes->described, nodes->described_count + 1, sizeof *described);
    if (!described)
        return error_no_memory(error);
    nodes->described = described;
    described[nodes->described_count++] = (struct described_node){.source = source};
    return true;
}

static bool take_allowed(struct nodes *nodes, struct error *error)
{
    if (nodes->described_count == 0 && !add_node(nodes, NULL, error))
        return false;

    struct described_node *node = &nodes->described[nodes->described_count - 1];
    if (node->allowed)
        return error_malformed(error, "--allowed is given twice for one node. Join the lists");
    node->allowed = optarg;
    return true;
}

bool nodes_take_option(struct nodes *nodes, int option, struct error *error)
{
    switch (option) {
    case NODES_NODE:
        return add_node(nodes, optarg, error);
    case NODES_ALLOWED:
        return take_allowed(nodes, error);
    case NODES_NODES:
        return arguments_take_count("--nodes=", MOST_NODES, &nodes->copies, error);
    case NODES_JOB:
        nodes->job = optarg;
        return true;
    case NODES_PARTITION:
        nodes->partition = optarg;
        return true;
    case NODES_TOPOLOGY:
        nodes->topology = optarg;
        return true;
    default:
        nodes->hosts = optarg;
        return true;
    }
}

static bool discover(struct nodes *nodes, struct described_node *node, bool with_devices,
                     struct error *error)
{
    for (const struct described_node *earlier = nodes->described; earlier < node; earlier++) {
        if (strcmp(earlier->source, node->source) == 0) {
            node->discovery = earlier->discovery;
            return true;
        }
    }
    node->discovery = &node->own;
    if (discovery_run_isolated(node->source, with_devices, &node->own, error))
        return true;
    if (node->source)
        error_format(error, error->kind, "--node=%s: %s", text_quote(node->source).text,
                     error->text);
    return false;
}

static bool restrict_cpus(struct described_node *node, struct error *error)
{
    node->allowed_cpus =
        node->allowed ? cpulist_parse(node->allowed, error) : hwloc_bitmap_alloc_full();
    if (!node->allowed_cpus && node->allowed) {
        error_format(error, error->kind, "--allowed=%s: %s", text_quote(node->allowed).text,
                     error->text);
        return false;
    }
    if (!node->allowed_cpus || hwloc_bitmap_and(node->allowed_cpus, node->allowed_cpus,
                                                node->discovery->allowed_cpus) != 0)
        return error_no_memory(error);
    return true;
}

/* The names go into other launchers' files, which have no way to quote. */
static bool read_hosts(struct nodes *nodes, struct error *error)
{
    const char *name = nodes->hosts;

    while (*(name += strspn(name, HOST_SEPARATORS))) {
        int length = 0;

        while (isalnum((unsigned char)name[length]) ||
               (length > 0 && name[length] && strchr("._-", name[length])))
            length++;
        if (!strchr(HOST_SEPARATORS, name[length]))
            return error_malformed(error,
                                   "--hosts: no host's name starts at '%s'. 'scontrol show "
                                   "hostnames' spells out a list such as n[1-4]",
                                   text_quote(name).text);
        words_add_format(&nodes->names, "%.*s", length, name);
        name += length;
    }
    return nodes->names.count > 0 ||
           error_malformed(error, "--hosts has no name. Give one for each node");
}

static bool count_and_name(struct nodes *nodes, struct error *error)
{
    if (nodes->hosts && !read_hosts(nodes, error))
        return false;
    nodes->has_host_names = nodes->hosts != NULL;
    nodes->count = nodes->copies                ? nodes->copies
                   : nodes->described_count > 1 ? nodes->described_count
                   : nodes->hosts               ? (unsigned)nodes->names.count
                                                : 1;
    if (nodes->described_count > 1 && nodes->count != nodes->described_count)
        return error_malformed(
            error,
            "--nodes=%u copies a single node, and --node is given %u times. Leave --nodes out",
            nodes->copies, nodes->described_count);
    for (unsigned i = 0; !nodes->hosts && i < nodes->count; i++)
        words_add_format(&nodes->names, "node%u", i);
    if (nodes->names.incomplete)
        return error_no_memory(error);
    return nodes->names.count == nodes->count ||
           error_malformed(error, "--hosts has %zu name%s for %u node%s. Give one for each",
                           nodes->names.count, text_plural(nodes->names.count), nodes->count,
                           text_plural(nodes->count));
}

static bool load_described(struct nodes *nodes, bool with_devices, struct error *error)
{
    if ((nodes->described_count == 0 && !add_node(nodes, NULL, error)) ||
        !count_and_name(nodes, error))
        return false;
    for (unsigned i = 0; i < nodes->described_count; i++)
        if (!discover(nodes, &nodes->described[i], with_devices, error) ||
            !restrict_cpus(&nodes->described[i], error))
            return false;
    if (!(nodes->machines = calloc(nodes->count, sizeof *nodes->machines)))
        return error_no_memory(error);
    for (unsigned i = 0; i < nodes->count; i++) {
        const struct described_node *node = &nodes->described[i < nodes->described_count ? i : 0];

        nodes->machines[i] = (struct machine){
            .name = nodes->names.items[i],
            .topology = node->discovery->topology,
            .allowed_cpus = node->allowed_cpus,
        };
    }
    return true;
}

static bool check_one_source(const struct nodes *nodes, struct error *error)
{
    if (nodes->job && nodes->partition)
        return error_malformed(error, "--job and --partition both choose the nodes. Leave one out");
    if (nodes->job && nodes->hosts)
        return error_malformed(error, "--job has the nodes' names. Leave out --hosts");
    if (nodes->described_count == 0)
        return true;
    return error_malformed(error, "%s has the nodes' topology and CPUs. Leave out %s",
                           nodes->job ? "--job" : "--partition",
                           nodes->described[0].source ? "--node"
                                                      : "--allowed; --cpus narrows the CPUs");
}

static bool load_real(struct nodes *nodes, const struct options *options, unsigned rank_count,
                      struct error *error)
{
    struct real_nodes *real = &nodes->real;

    if (!check_one_source(nodes, error))
        return false;
    if (nodes->job ? !job_load_nodes(real, nodes->job, options, nodes->copies, rank_count, error)
                   : !count_and_name(nodes, error) ||
                         !partition_load_nodes(real, nodes->partition, &nodes->names,
                                               nodes->has_host_names, error))
        return false;
    if (!(nodes->machines = calloc(real->count, sizeof *nodes->machines)))
        return error_no_memory(error);
    nodes->count = real->count;
    nodes->has_host_names |= nodes->job != NULL;
    for (unsigned i = 0; i < real->count; i++) {
        nodes->machines[i] = real->machines[i];
        if (nodes->job)
            words_add(&nodes->names, real->machines[i].name);
    }
    return !nodes->names.incomplete || error_no_memory(error);
}

bool nodes_load(struct nodes *nodes, bool with_devices, struct error *error)
{
    bool loaded = nodes->job || nodes->partition ? load_real(nodes, &(struct options){0}, 0, error)
                                                 : load_described(nodes, with_devices, error);

    nodes_print_notes(nodes);
    return loaded;
}

bool nodes_load_for_step(struct nodes *nodes, const struct options *options,
                         struct request *request, unsigned *rank_count, bool with_devices,
                         struct error *error)
{
    if (!nodes->job && !nodes->partition)
        return load_described(nodes, with_devices || request_wants_devices(request), error);
    if (!load_real(nodes, options, *rank_count, error) ||
        !real_nodes_complete_request(&nodes->real, options, request, error))
        return false;
    /* A rankfile has its own number of ranks. */
    if (*rank_count == 0 && !request->rankfile)
        *rank_count = nodes->real.terms.rank_count;
    return true;
}

bool nodes_load_switches(struct nodes *nodes, struct error *error)
{
    bool are_slurms = nodes->job || (nodes->partition && nodes->hosts);

    return (!nodes->topology && !are_slurms) ||
           switches_load(&nodes->switches, nodes->topology, &nodes->names, error);
}

void nodes_print_notes(struct nodes *nodes)
{
    for (size_t i = 0; i < nodes->real.notes.count; i++)
        fprintf(stderr, "lama: note: %s\n", nodes->real.notes.items[i]);
    words_clear(&nodes->real.notes);
}

void nodes_clear(struct nodes *nodes)
{
    for (unsigned i = 0; i < nodes->described_count; i++) {
        discovery_clear(&nodes->described[i].own);
        hwloc_bitmap_free(nodes->described[i].allowed_cpus);
    }
    free(nodes->described);
    free(nodes->machines);
    words_clear(&nodes->names);
    real_nodes_clear(&nodes->real);
    switches_clear(&nodes->switches);
    *nodes = (struct nodes){0};
}
