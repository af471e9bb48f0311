/* `lama check`: for administrators, before and after they enable the plugin. It asks scontrol about
 * Slurm, so that `lama` itself needs nothing of it. */
#include "affinity/cli/command.h"
#include "affinity/cli/installation.h"
#include "affinity/cli/node_types.h"
#include "affinity/machine/discovery.h"
#include "affinity/request/site.h"
#include "common/text.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct check_arguments {
    bool help;
    const char *site_path;
    const char *plugin_path;
    const char *node_name;
};

struct tally {
    unsigned faults;
    enum error_kind worst;
};

static void print_help(void)
{
    puts("Usage: lama check [OPTION]... [SITE-FILE]\n"
         "Check this node's installation of the plugin; or, given one, only a site file.\n\n"
         "  --plugin=FILE   the plugin to check (default: the one that plugstack.conf names)\n"
         "  --site=FILE     the site file to check with it (default: the same)\n"
         "  --node=NAME     this machine's name in slurm.conf (default: its host name)\n\n"
         "It checks that the site file is valid, that the plugin was built for this Slurm, that\n"
         "slurm.conf describes this machine as hwloc finds it, and that what 'lama describe' has\n"
         "stored still fits the nodes.");
}

static void count_fault(struct tally *tally, const struct error *error)
{
    printf("FAULT  %s\n", error->text);
    tally->faults++;
    tally->worst = error->kind > tally->worst ? error->kind : tally->worst;
}

static bool check_site(const char *path, struct error *error)
{
    struct site site;
    unsigned defaults = 0;
    bool valid = site_load(&site, path, error);

    for (unsigned i = 0; i < site.section_count; i++)
        defaults += site.sections[i].is_default;
    if (valid)
        printf("ok     %s is valid, with %u preset%s and %u default%s\n", text_quote(path).text,
               site.section_count - defaults, text_plural(site.section_count - defaults), defaults,
               text_plural(defaults));
    site_clear(&site);
    return valid;
}

static bool check_release(const char *plugin_path, const char *config, struct error *error)
{
    char *running = installation_find_setting(config, "SLURM_VERSION");
    struct release built;
    struct release found;
    bool known = running && release_parse(running, &found);

    free(running);
    if (!installation_read_plugin_release(plugin_path, &built, error))
        return false;
    if (!known)
        return error_unmet(error, "scontrol does not name Slurm's version");
    if (built.major != found.major || built.minor != found.minor)
        return error_unmet(error,
                           "%s was built for Slurm %u.%02u, and this is %u.%02u, which will not "
                           "load it. Build it again",
                           text_quote(plugin_path).text, built.major, built.minor, found.major,
                           found.minor);
    printf("ok     %s was built for this Slurm, %u.%02u\n", text_quote(plugin_path).text,
           found.major, found.minor);
    return true;
}

/* The plugin finds Slurm's cores by their place in hwloc's order, so what matters is how many there
 * are, and how many threads each has. Sockets may be cut differently, as by numa_node_as_socket. */
static bool compare_shapes(const struct node_shape *shape, const struct topology *topology,
                           struct error *error)
{
    unsigned sockets = topology->object_counts[LEVEL_SOCKET];
    unsigned cores = topology->object_counts[LEVEL_CORE];
    unsigned threads = topology->thread_count;
    unsigned named_cores = shape->sockets * shape->cores_per_socket;
    bool numbers_threads = shape->threads_per_core == 1 && named_cores == threads;
    bool sockets_agree = shape->sockets == sockets ||
                         shape->sockets == topology->object_counts[LEVEL_NUMA] ||
                         shape->sockets == topology->object_counts[LEVEL_L3];

    if (named_cores == cores && named_cores * shape->threads_per_core >= threads &&
        shape->threads_per_core <= (threads + cores - 1) / cores && sockets_agree) {
        printf("ok     slurm.conf describes %s as hwloc finds it\n", shape->name.text);
        return true;
    }
    if (numbers_threads && shape->cores_per_socket == 1) {
        printf("ok     slurm.conf gives %s only its %u CPUs, so Slurm may split a core between "
               "jobs\n",
               shape->name.text, threads);
        return true;
    }
    return error_unmet(
        error,
        "slurm.conf gives %s %u sockets x %u cores x %u threads, and hwloc finds %u "
        "sockets, %u cores and %u threads in all. Copy the line that 'slurmd -C' prints",
        shape->name.text, shape->sockets, shape->cores_per_socket, shape->threads_per_core, sockets,
        cores, threads);
}

static bool check_shape(const char *node_name, struct error *error)
{
    struct node_shape shape;
    struct discovery discovery;

    if (!installation_read_node(node_name, &shape, error)) {
        if (node_name)
            return false;
        puts(
            "note   this machine is no node of Slurm's. Run 'lama check' on each kind of node too");
        return true;
    }
    if (!discovery_run_isolated(NULL, false, &discovery, error))
        return false;

    bool agree = compare_shapes(&shape, discovery.topology, error);
    discovery_clear(&discovery);
    return agree;
}

static bool compare_types(const struct node_types *types, const struct cluster *cluster,
                          struct error *error)
{
    for (unsigned i = 0; i < cluster->count; i++)
        if (!node_types_find(types, &cluster->nodes[i], &(struct node_description){0}, error))
            return error_unmet(error, "%s. Run 'lama describe'", error->text);
    printf("ok     %s describes every node\n", text_quote(types->path).text);
    return true;
}

/* A site need not have them. */
static bool check_node_types(const char *config, struct error *error)
{
    char *path = node_types_locate(config);
    struct node_types types = {0};
    struct cluster cluster = {0};
    bool is_sound = access(path, F_OK) != 0 ||
                    (node_types_load(&types, path, error) && cluster_load(&cluster, error) &&
                     compare_types(&types, &cluster, error));

    cluster_clear(&cluster);
    node_types_clear(&types);
    free(path);
    return is_sound;
}

static void check_with_config(const struct check_arguments *arguments, const char *config,
                              struct tally *tally)
{
    struct plugstack_entry entry = {0};
    struct error error;

    if (!installation_find_entry(config, &entry, &error) && !arguments->plugin_path)
        count_fault(tally, &error);

    const char *plugin_path = arguments->plugin_path ? arguments->plugin_path : entry.plugin_path;
    if (plugin_path && !check_release(plugin_path, config, &error))
        count_fault(tally, &error);
    if (entry.site_path && !arguments->site_path && !check_site(entry.site_path, &error))
        count_fault(tally, &error);
    if (!check_shape(arguments->node_name, &error))
        count_fault(tally, &error);
    if (!check_node_types(config, &error))
        count_fault(tally, &error);
    free(entry.plugin_path);
    free(entry.site_path);
}

static bool check_installation(const struct check_arguments *arguments, struct error *error)
{
    struct tally tally = {0};
    char *config = installation_read_config(error);

    if (config)
        check_with_config(arguments, config, &tally);
    else
        count_fault(&tally, error);
    if (arguments->site_path && !check_site(arguments->site_path, error))
        count_fault(&tally, error);
    free(config);
    if (tally.faults > 0)
        error_format(error, tally.worst, "found %u fault%s", tally.faults,
                     text_plural(tally.faults));
    return tally.faults == 0;
}

bool command_check(int argc, char **argv, struct error *error)
{
    static const struct option table[] = {
        {"help", no_argument, NULL, 'h'},
        {"plugin", required_argument, NULL, 'p'},
        {"site", required_argument, NULL, 's'},
        {"node", required_argument, NULL, 'n'},
        {0},
    };
    struct check_arguments arguments = {0};

    for (int option; (option = getopt_long(argc, argv, ":h", table, NULL)) != -1;) {
        if (option == 'h')
            arguments.help = true;
        else if (option == 'p')
            arguments.plugin_path = optarg;
        else if (option == 's')
            arguments.site_path = optarg;
        else if (option == 'n')
            arguments.node_name = optarg;
        else
            return command_refuse_option(option, argv, error);
    }
    if (arguments.help) {
        print_help();
        return true;
    }
    if (optind == argc)
        return check_installation(&arguments, error);
    if (optind + 1 < argc || arguments.plugin_path || arguments.site_path || arguments.node_name)
        return error_malformed(error, "a site file is checked alone. Give it as --site=FILE to "
                                      "check it with the installation");
    return check_site(argv[optind], error);
}
