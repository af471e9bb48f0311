#include "affinity/cli/real_nodes.h"

#include "affinity/machine/encoding.h"
#include "affinity/request/cpulist.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <string.h>

/* Returns the copy. */
static const char *keep_copy(struct words *words, const char *text)
{
    words_add(words, text);
    return allocated(words->incomplete ? NULL : words->items[words->count - 1]);
}

static const struct topology *share_topology(struct real_nodes *nodes, const char *encoding)
{
    size_t count = nodes->encodings.count;

    for (size_t i = 0; i < count; i++)
        if (strcmp(nodes->encodings.items[i], encoding) == 0)
            return nodes->topologies[i];
    keep_copy(&nodes->encodings, encoding);
    nodes->topologies =
        allocated(reallocarray(nodes->topologies, count + 1, sizeof(struct topology *)));
    return nodes->topologies[count] = topology_decode(encoding);
}

/* A node on which hwloc finds no GPU has none to place, whatever Slurm counts. */
static bool give_gpus(struct machine *machine, const char *list)
{
    const struct topology *topology = machine->topology;
    struct error ignored;

    if (strcmp(list, ALL_GPUS) == 0)
        return true;

    hwloc_bitmap_t numbers =
        strcmp(list, NO_GPUS) == 0 ? hwloc_bitmap_alloc() : cpulist_parse(list, &ignored);
    if (!numbers)
        return false;

    unsigned count = topology_find_gpu(topology, 0) ? (unsigned)hwloc_bitmap_weight(numbers) : 0;
    const struct device **gpus = allocate(count + 1, sizeof(const struct device *));
    int number = -1;
    for (unsigned i = 0; i < count; i++) {
        number = hwloc_bitmap_next(numbers, number);
        gpus[i] = topology_find_gpu(topology, (unsigned)number);
        gpus[i] = gpus[i] ? gpus[i] : &topology->unplaced_gpu;
    }
    machine->gpus = gpus;
    hwloc_bitmap_free(numbers);
    return true;
}

static bool has_only_own_cpus(const struct machine *machine)
{
    return (int)topology_count_objects(machine->topology, LEVEL_THREAD, machine->allowed_cpus) ==
           hwloc_bitmap_weight(machine->allowed_cpus);
}

bool real_nodes_add(struct real_nodes *nodes, const struct node_description *description)
{
    struct error ignored;

    nodes->machines =
        allocated(reallocarray(nodes->machines, nodes->count + 1, sizeof *nodes->machines));

    struct machine *machine = &nodes->machines[nodes->count++];
    *machine = (struct machine){
        .name = allocated(strdup(description->name)),
        .topology = share_topology(nodes, description->topology),
        .allowed_cpus = cpulist_parse(description->cpus, &ignored),
        .most_ranks = description->most_ranks,
    };
    return machine->topology && machine->allowed_cpus && has_only_own_cpus(machine) &&
           give_gpus(machine, description->gpus);
}

void real_nodes_set_terms(struct real_nodes *nodes, const struct step_terms *terms)
{
    nodes->terms = *terms;
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (terms->options.values[id])
            nodes->terms.options.values[id] = keep_copy(&nodes->values, terms->options.values[id]);
}

static void list_added_options(struct error *list, const struct options *all,
                               const struct options *own)
{
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_definition *option = &option_definitions[id];
        const char *value = all->values[id];

        if (value && !own->values[id] && option->argument)
            error_append(list, " --%s=%s", option->name, text_quote(value).text);
    }
}

/* Slurm's own options stand for parts of a request, and of each of its roles. */
static void add_implied(struct request *request, const struct step_terms *terms, struct error *list)
{
    struct launcher_terms applied = request_add_terms(
        request, (struct launcher_terms){terms->cpus_per_task, terms->tasks_per_node,
                                         terms->threads_per_core});

    if (applied.cpus_per_task)
        error_append(list, " --cpus-per-task=%u", terms->cpus_per_task);
    if (applied.tasks_per_node)
        error_append(list, " --ntasks-per-node=%u", terms->tasks_per_node);
    if (applied.threads_per_core)
        error_append(list, " --threads-per-core=%u", terms->threads_per_core);
}

/* Under srun each node decides this for itself, and a plan has GPUs on all its nodes or on none. */
static void drop_optional_gpus(struct real_nodes *nodes, struct request *request)
{
    unsigned with_gpus = 0;

    for (unsigned i = 0; i < nodes->count; i++)
        with_gpus += machine_count_gpus(&nodes->machines[i]) > 0;
    if (with_gpus < nodes->count)
        request->gpu_count = 0;
    if (with_gpus < nodes->count && with_gpus > 0)
        words_add(&nodes->notes, "only some of the nodes have GPUs, so this plan does not show how "
                                 "the default's --gpu=all shares those");
}

static void note_doubts_on_gpus(struct real_nodes *nodes)
{
    if (nodes->terms.slurm_binds_gpus)
        words_add(&nodes->notes, "the job has Slurm choose each task's GPUs, so srun may give a "
                                 "rank other GPUs than this plan, and the cores beside those");
    for (unsigned i = 0; i < nodes->count; i++) {
        const struct machine *machine = &nodes->machines[i];
        unsigned count = machine_count_gpus(machine);

        if (count > 0 && machine_find_gpu(machine, count - 1) == &machine->topology->unplaced_gpu) {
            words_add_format(&nodes->notes,
                             "Slurm counts more GPUs on %s than hwloc finds, as it does with MIG, "
                             "so this plan does not know where they are",
                             text_quote(machine->name).text);
            return;
        }
    }
}

bool real_nodes_complete_request(struct real_nodes *nodes, const struct options *options,
                                 struct request *request, struct error *error)
{
    struct options all = *options;
    struct error added = {0};

    options_fill(&all, &nodes->terms.options);
    request_clear(request);
    if (!options_parse(&all, "--", request, error))
        return false;
    list_added_options(&added, &all, options);
    add_implied(request, &nodes->terms, &added);
    if (*added.text)
        words_add_format(&nodes->notes, "as in srun, the job or the site's default adds%s",
                         added.text);
    if (!options_place(options))
        words_add(&nodes->notes, "this plan is for a step with a request. For one without any, "
                                 "Slurm chooses each rank's node");
    if (nodes->terms.gpus_are_optional && !options->values[OPTION_GPU] &&
        request->gpu_count == ALL_DEVICES)
        drop_optional_gpus(nodes, request);
    if (request_wants_gpus(request))
        note_doubts_on_gpus(nodes);
    return true;
}

void real_nodes_clear(struct real_nodes *nodes)
{
    for (unsigned i = 0; i < nodes->count; i++) {
        free((void *)nodes->machines[i].name);
        free((void *)nodes->machines[i].gpus);
        hwloc_bitmap_free((hwloc_bitmap_t)nodes->machines[i].allowed_cpus);
    }
    for (size_t i = 0; i < nodes->encodings.count; i++)
        topology_destroy(nodes->topologies[i]);
    free(nodes->machines);
    free(nodes->topologies);
    words_clear(&nodes->notes);
    words_clear(&nodes->encodings);
    words_clear(&nodes->values);
    *nodes = (struct real_nodes){0};
}
