/* The mpiexec of HPE Cray's Parallel Application Launch Service, as its help text and the guides of
 * Polaris and Aurora describe it. What those leave open is refused, or noted as an assumption. */
#include "affinity/bounds.h"
#include "affinity/translate/old_job.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    RANKS = OLD_FIRST_OWN,
    RANKS_PER_NODE,
    HOSTS,
    HOST_FILE,
    DEPTH,
    CPU_BIND,
    MEM_BIND,
    GPU_BIND
};

static const struct old_names options[] = {
    {RANKS, "n= np=", NULL},
    {RANKS_PER_NODE, "ppn=", NULL},
    {HOSTS, "host= hosts= hostlist=", NULL},
    {HOST_FILE, "f= hostfile=", NULL},
    {DEPTH, "d= depth=", NULL},
    {CPU_BIND, "cpu-bind=", NULL},
    {MEM_BIND, "mem-bind=", NULL},
    {GPU_BIND, "gpu-bind=", NULL},
    {OLD_VARIABLE, "env+ genv+", NULL},
    {OLD_UNMODELLED, "soft= configfile rankmap= rank-reorder=", NULL},
    {OLD_UNRELATED,
     "arch= wdir= path= file= umask= envlist= envall envnone genvlist= genvall genvnone transfer "
     "no-transfer l label no-label include-tasks= exclude-tasks= exclusive shared line-buffer "
     "no-line-buffer procinfo-file= abort-on-failure no-abort-on-failure pmi= rlimit= rlimits= "
     "sstartup no-sstartup no-vni single-node-vni verbose v",
     NULL},
    {0},
};

struct binding_options {
    struct sets list;
    enum level level; /* without a list; the node for no binding */
    unsigned depth;
};

static const char *skip_verbose(const char *value)
{
    return text_after(value, "verbose,") ? text_after(value, "verbose,") : value;
}

static bool read_cpu_bind(struct binding_options *binding, const char *value, struct error *error)
{
    static const struct list_syntax ranges = {LIST_OF_RANGES, ':', ',', 0};
    static const struct list_syntax masks = {LIST_OF_MASKS, ',', 0, 0};
    static const struct {
        const char *word;
        enum level level;
    } words[] = {{"none", LEVEL_NODE}, {"numa", LEVEL_NUMA},     {"socket", LEVEL_SOCKET},
                 {"core", LEVEL_CORE}, {"thread", LEVEL_THREAD}, {"depth", LEVEL_THREAD}};

    if (text_after(value, "list:"))
        return sets_add_list(&binding->list, text_after(value, "list:"), &ranges, error);
    if (text_after(value, "mask:"))
        return sets_add_list(&binding->list, text_after(value, "mask:"), &masks, error);
    if (text_is_word(value, "thread") && binding->depth > 1)
        return error_unmet(error, "what this does with a --depth above 1 is not modelled. Write "
                                  "depth or a list in its place");
    for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
        binding->level = words[i].level;
        if (text_is_word(value, words[i].word))
            return true;
    }
    return error_malformed(error, "write none, numa, socket, core, thread, depth, a list as in "
                                  "list:0-3:4-7, or masks as in mask:0xf,0xf0");
}

/* An entry such as 2.1 is a tile of GPU 2. */
static bool read_gpu_bind(struct old_job *job, const char *value, struct error *error)
{
    const char *cursor = text_after(value, "list");

    if (text_is_word(value, "none"))
        return true;
    words_add(&job->notes, "--gpu-bind is not carried over. --lama-gpu=nearest gives each rank the "
                           "GPU beside its CPUs, but does not choose among a GPU's tiles");
    for (unsigned gpu; cursor && *cursor++ == ':' && text_scan_number(&cursor, MOST_DEVICES, &gpu);
         cursor = strchr(cursor, ':')) {
        hwloc_bitmap_t set = sets_add(&job->gpus, error);

        if (!set || hwloc_bitmap_set(set, gpu) != 0)
            return error_no_memory(error);
    }
    return true;
}

static bool read_binding(struct binding_options *binding, struct old_job *job, struct error *error)
{
    const struct old_option *cpu_bind = old_line_find(&job->line, CPU_BIND);
    const struct old_option *mem_bind = old_line_find(&job->line, MEM_BIND);
    const struct old_option *gpu_bind = old_line_find(&job->line, GPU_BIND);

    if (!old_line_count(&job->line, DEPTH, &binding->depth, error))
        return false;
    if (!cpu_bind || text_is_word(cpu_bind->value, "verbose"))
        words_add(&job->notes,
                  "The line chooses no --cpu-bind, so the default is taken to be depth");
    else if (!read_cpu_bind(binding, skip_verbose(cpu_bind->value), error))
        return old_option_blame(cpu_bind, error);
    job->binds_memory = mem_bind && text_is_word(skip_verbose(mem_bind->value), "local");
    if (mem_bind && !job->binds_memory && !text_is_word(skip_verbose(mem_bind->value), "none")) {
        error_unmet(error, "only local and none are modelled. Leave it out, and add "
                           "--lama-membind to the result");
        return old_option_blame(mem_bind, error);
    }
    return !gpu_bind || read_gpu_bind(job, skip_verbose(gpu_bind->value), error);
}

/* Threads come in the order of their OS numbers. */
static bool list_objects(struct sets *objects, enum level level, const struct machine *machine,
                         struct error *error)
{
    if (level != LEVEL_THREAD)
        return sets_add_objects(objects, machine->topology, level, machine->allowed_cpus, error);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(machine->allowed_cpus, cpu)) >= 0;) {
        hwloc_bitmap_t set = sets_add(objects, error);

        if (!set || hwloc_bitmap_set(set, (unsigned)cpu) != 0)
            return error_no_memory(error);
    }
    return true;
}

/* Each rank takes the next `width` of the sets. With a width of 0, all share the first. */
static bool hand_out(const struct sets *sets, const char *noun, unsigned width,
                     hwloc_bitmap_t *cpus, unsigned count, struct error *error)
{
    if (sets->count == 0 || (size_t)count * width > sets->count)
        return error_unmet(
            error,
            "a node's %u ranks need %zu, and there %s %u %s%s. What mpiexec does "
            "then is not modelled. Check --node and --ppn, or list every rank's CPUs",
            count, (size_t)count * width, sets->count == 1 ? "is" : "are", sets->count, noun,
            text_plural(sets->count));
    for (unsigned rank = 0; rank < count; rank++)
        for (unsigned i = 0; i == 0 || i < width; i++)
            if (hwloc_bitmap_or(cpus[rank], cpus[rank], sets->items[rank * width + i]) != 0)
                return error_no_memory(error);
    return true;
}

static bool bind_node(const void *settings, const struct machine *machine, hwloc_bitmap_t *cpus,
                      unsigned count, struct error *error)
{
    const struct binding_options *binding = settings;
    enum level level = binding->level;
    unsigned width = level == LEVEL_NODE ? 0 : level >= LEVEL_CORE ? binding->depth : 1;
    struct sets objects = {0};

    if (binding->list.count > 0)
        return hand_out(&binding->list, "listed set", 1, cpus, count, error);

    bool bound = list_objects(&objects, level, machine, error) &&
                 hand_out(&objects, level_noun(level), width, cpus, count, error);
    sets_clear(&objects);
    if (bound && width > 0 && (unsigned)hwloc_bitmap_weight(cpus[0]) < binding->depth)
        return error_unmet(error,
                           "a --depth that exceeds a %s is not modelled. List every rank's CPUs",
                           level_noun(level));
    return bound;
}

static bool distribute(struct old_job *job, unsigned host_count, struct error *error)
{
    const struct old_option *file = old_line_find(&job->line, HOST_FILE);
    unsigned rank_count = job->given.rank_count ? job->given.rank_count : 1;
    unsigned per_node = 0;

    if (!old_line_count(&job->line, RANKS, &rank_count, error) ||
        !old_line_count(&job->line, RANKS_PER_NODE, &per_node, error))
        return false;
    if (file && !per_node && job->given.may_copy_node) {
        error_unmet(error, "the file is not read. Add --ppn, or give lama translate --nodes");
        return old_option_blame(file, error);
    }

    unsigned needed = per_node ? divide_up(rank_count, per_node) : 1;
    if (host_count && needed > host_count)
        return error_unmet(error,
                           "%u ranks at %u a node need %u hosts, and the line has %u. Add more",
                           rank_count, per_node, needed, host_count);
    if (!old_job_set_nodes(job, host_count ? host_count : needed, error) ||
        !old_job_set_ranks(job, rank_count, error))
        return false;
    if (!per_node) {
        per_node = divide_up(rank_count, host_count ? host_count : job->node_count);
        if (per_node < rank_count)
            words_add_format(&job->notes, "The line has no --ppn, which is taken to be %u",
                             per_node);
    }
    for (unsigned rank = 0; rank < rank_count; rank++)
        job->layout->ranks[rank].node = rank / per_node;
    return true;
}

static bool place(struct old_job *job, struct error *error)
{
    struct binding_options binding = {.level = LEVEL_THREAD, .depth = 1};
    unsigned *slots = NULL;
    unsigned host_count = 0;
    bool placed = read_binding(&binding, job, error) &&
                  old_job_read_hosts(&job->line, HOSTS, &slots, &host_count, error) &&
                  distribute(job, host_count, error) &&
                  old_job_bind(job, bind_node, &binding, error);

    free(slots);
    sets_clear(&binding.list);
    return placed;
}

const struct old_launcher old_pals = {
    "pals",
    {"HPE Cray's mpiexec (PALS)", options, false, "PALS_ MPICH_RANK_REORDER"},
    "  no PALS_ variable is set\n"
    "  --depth counts the job's CPUs in the order of their numbers\n",
    place,
};
