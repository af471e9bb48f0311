/* Hydra, which is MPICH's mpiexec. */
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
    BIND_TO,
    MAP_BY
};

static const struct old_names options[] = {
    {RANKS, "n= np=", NULL},
    {RANKS_PER_NODE, "ppn=", NULL},
    {HOSTS, "host= hosts= hostlist= machine= machines= machinelist=", NULL},
    {HOST_FILE, "f= hostfile= machinefile=", NULL},
    {BIND_TO, "bind-to= binding=", NULL},
    {MAP_BY, "map-by=", NULL},
    {OLD_VARIABLE, "env+ genv+", NULL},
    {OLD_UNMODELLED, "membind=", "Leave it out, and add --lama-membind to the result"},
    {OLD_UNMODELLED, "gpus-per-proc= g=", "Leave it out, and add --lama-gpu to the result"},
    {OLD_UNMODELLED, "configfile= order-nodes= skip-launch-node topolib= perhost= grr= rr", NULL},
    {OLD_UNRELATED,
     "genvlist= genvnone genvall envlist= envnone envall profile output-from= prepend-rank l "
     "prepend-pattern= outfile-pattern= errfile-pattern= outfile= errfile= wdir= launcher= "
     "launcher-exec= bootstrap= bootstrap-exec= enable-x disable-x rmk= demux= verbose v debug "
     "print-all-exitcodes iface= nameserver= disable-auto-cleanup dac enable-auto-cleanup "
     "disable-hostname-propagation enable-hostname-propagation localhost= usize= pmi-port",
     NULL},
    {0},
};

/* So many objects of a level, as in core:2. */
struct width {
    enum level level;
    unsigned count;
};

struct binding_options {
    enum {
        BIND_NONE,
        BIND_ROUND_ROBIN,
        BIND_BY_USER,
        BIND_TO_OBJECTS
    } kind;
    struct sets list;
    struct width bind;
    struct width map;
};

static bool read_width(const struct old_option *option, struct width *width, struct error *error)
{
    static const char *const names[LEVEL_COUNT] = {
        [LEVEL_NODE] = " machine ",
        [LEVEL_NUMA] = " numa numanode ",
        [LEVEL_SOCKET] = " socket package ",
        [LEVEL_L3] = " l3cache l3dcache l3ucache ",
        [LEVEL_L2] = " l2cache l2dcache l2ucache ",
        [LEVEL_L1] = " l1cache l1dcache l1ucache ",
        [LEVEL_CORE] = " core ",
        [LEVEL_THREAD] = " hwthread ",
    };
    static const char *const unmodelled[] = {"pci", "gpu", "ib",  "en", "eth", "hfi",
                                             "l1i", "l2i", "l3i", "l4", "l5"};
    const char *colon = strchrnul(option->value, ':');
    char name[16];

    snprintf(name, sizeof name, " %.*s ", (int)(colon - option->value), option->value);
    width->count = 1;
    for (width->level = 0; width->level < LEVEL_COUNT; width->level++)
        if (names[width->level] && strstr(names[width->level], name) &&
            (!*colon ||
             (text_to_number(colon + 1, MOST_NODE_THREADS, &width->count) && width->count > 0)))
            return true;
    error_malformed(error, "write machine, numa, socket, l3cache, l2cache, l1cache, core or "
                           "hwthread, perhaps with a count as in core:2");
    for (size_t i = 0; i < ARRAY_LENGTH(unmodelled); i++)
        if (text_after(option->value, unmodelled[i]))
            error_unmet(error, "devices and such caches are not modelled. --lama-map=gpu puts "
                               "ranks beside GPUs");
    return old_option_blame(option, error);
}

static bool read_binding(struct binding_options *binding, const struct old_line *line,
                         struct error *error)
{
    static const struct list_syntax user = {LIST_OF_RANGES, ',', '+', 'x'};
    const struct old_option *bind_to = old_line_find(line, BIND_TO);
    const struct old_option *map_by = old_line_find(line, MAP_BY);

    if (map_by && !read_width(map_by, &binding->map, error))
        return false;
    if (!bind_to || strcmp(bind_to->value, "none") == 0)
        return true;
    if (strcmp(bind_to->value, "rr") == 0) {
        binding->kind = BIND_ROUND_ROBIN;
        return true;
    }
    if (text_after(bind_to->value, "user:")) {
        binding->kind = BIND_BY_USER;
        return sets_add_list(&binding->list, text_after(bind_to->value, "user:"), &user, error) ||
               old_option_blame(bind_to, error);
    }
    binding->kind = BIND_TO_OBJECTS;
    return read_width(bind_to, &binding->bind, error) &&
           (map_by || read_width(bind_to, &binding->map, error));
}

/* Ranks go round the map's domains. One that comes back to a domain starts further on in it. */
struct domains {
    const struct binding_options *binding;
    const struct machine *machine;
    struct sets map_objects;
    struct sets bind_objects;
    struct sets threads;
    unsigned map_size; /* in threads, as Hydra reckons */
    unsigned bind_size;
};

static unsigned least_multiple(unsigned number, unsigned divisor)
{
    unsigned multiple = number;

    while (multiple % divisor != 0)
        multiple += number;
    return multiple;
}

/* The thread that comes `steps` after the first of `start`, going round `domain`. */
static hwloc_const_bitmap_t step_through(const struct sets *threads, hwloc_const_bitmap_t domain,
                                         hwloc_const_bitmap_t start, size_t steps)
{
    unsigned index = sets_find(threads, start);

    for (steps %= (size_t)hwloc_bitmap_weight(domain); steps > 0;) {
        index = (index + 1) % threads->count;
        steps -= hwloc_bitmap_intersects(threads->items[index], domain) != 0;
    }
    return threads->items[index];
}

/* Widens a domain to the smallest object around it. */
static bool cover(const struct machine *machine, hwloc_bitmap_t domain, struct error *error)
{
    hwloc_bitmap_t smallest = hwloc_bitmap_dup(machine->allowed_cpus);
    struct sets objects = {0};
    bool covered = smallest || error_no_memory(error);

    for (enum level level = LEVEL_NUMA; covered && level < LEVEL_COUNT; level++)
        covered =
            sets_add_objects(&objects, machine->topology, level, machine->allowed_cpus, error);
    for (unsigned i = 0; covered && i < objects.count; i++)
        if (hwloc_bitmap_isincluded(domain, objects.items[i]))
            hwloc_bitmap_and(smallest, smallest, objects.items[i]);
    covered = covered && (hwloc_bitmap_copy(domain, smallest) == 0 || error_no_memory(error));
    sets_clear(&objects);
    hwloc_bitmap_free(smallest);
    return covered;
}

static bool bind_in_domain(const struct domains *domains, unsigned rank, hwloc_bitmap_t domain,
                           hwloc_bitmap_t cpus, struct error *error)
{
    const struct sets *map_objects = &domains->map_objects;
    const struct sets *bind_objects = &domains->bind_objects;
    unsigned map_count = domains->binding->map.count;
    unsigned domain_count = least_multiple(map_objects->count, map_count) / map_count;
    unsigned first = rank % domain_count * map_count;
    bool is_shared = domains->bind_size < domains->map_size;
    unsigned round_count =
        is_shared ? least_multiple(domains->map_size, domains->bind_size) / domains->bind_size : 1;

    hwloc_bitmap_zero(domain);
    for (unsigned i = first; i < first + map_count; i++)
        if (hwloc_bitmap_or(domain, domain, map_objects->items[i % map_objects->count]) != 0)
            return error_no_memory(error);

    size_t steps = (size_t)(rank / domain_count % round_count) * domains->bind_size;
    unsigned start = sets_find(bind_objects,
                               step_through(&domains->threads, domain,
                                            map_objects->items[first % map_objects->count], steps));
    if (is_shared && domains->binding->bind.count > 1 && !cover(domains->machine, domain, error))
        return false;
    for (unsigned i = 0, taken = 0; i < bind_objects->count && taken < domains->binding->bind.count;
         i++) {
        hwloc_const_bitmap_t object = bind_objects->items[(start + i) % bind_objects->count];

        if (i > 0 && is_shared && !hwloc_bitmap_isincluded(object, domain))
            continue;
        if (hwloc_bitmap_or(cpus, cpus, object) != 0)
            return error_no_memory(error);
        taken++;
    }
    return true;
}

static bool list_objects(struct sets *objects, const struct machine *machine, enum level level,
                         struct error *error)
{
    return sets_add_objects(objects, machine->topology, level, machine->allowed_cpus, error) &&
           (objects->count > 0 ||
            error_unmet(error, "mpiexec would find no %s on the node. Describe it with --node",
                        level_noun(level)));
}

static bool bind_to_objects(const struct binding_options *binding, const struct machine *machine,
                            hwloc_bitmap_t *cpus, unsigned count, struct error *error)
{
    struct domains domains = {.binding = binding, .machine = machine};
    hwloc_bitmap_t domain = hwloc_bitmap_alloc();
    bool bound = (domain || error_no_memory(error)) &&
                 list_objects(&domains.map_objects, machine, binding->map.level, error) &&
                 list_objects(&domains.bind_objects, machine, binding->bind.level, error) &&
                 list_objects(&domains.threads, machine, LEVEL_THREAD, error);

    if (bound) {
        domains.map_size = domains.threads.count / domains.map_objects.count * binding->map.count;
        domains.bind_size =
            domains.threads.count / domains.bind_objects.count * binding->bind.count;
        if (domains.map_size > domains.threads.count)
            bound = error_unmet(
                error, "mpiexec would refuse %s:%u, as the node has %u. Describe it with --node",
                level_noun(binding->map.level), binding->map.count, domains.map_objects.count);
    }
    for (unsigned rank = 0; bound && rank < count; rank++)
        bound = bind_in_domain(&domains, rank, domain, cpus[rank], error);
    hwloc_bitmap_free(domain);
    sets_clear(&domains.map_objects);
    sets_clear(&domains.bind_objects);
    sets_clear(&domains.threads);
    return bound;
}

static bool bind_node(const void *settings, const struct machine *machine, hwloc_bitmap_t *cpus,
                      unsigned count, struct error *error)
{
    const struct binding_options *binding = settings;
    unsigned thread_count = (unsigned)hwloc_bitmap_weight(machine->allowed_cpus);

    if (binding->kind == BIND_TO_OBJECTS)
        return bind_to_objects(binding, machine, cpus, count, error);
    for (unsigned rank = 0; rank < count; rank++) {
        /* Ranks beyond the user's list stay unbound. */
        hwloc_const_bitmap_t set =
            rank < binding->list.count ? binding->list.items[rank] : machine->allowed_cpus;

        if (binding->kind == BIND_ROUND_ROBIN ? hwloc_bitmap_only(cpus[rank], rank % thread_count)
                                              : hwloc_bitmap_copy(cpus[rank], set))
            return error_no_memory(error);
    }
    return true;
}

/* Ranks go round the hosts, as many at a time as each has slots. */
static bool distribute(struct old_job *job, const unsigned *slots, unsigned host_count,
                       struct error *error)
{
    const struct old_option *file = old_line_find(&job->line, HOST_FILE);
    unsigned rank_count = job->given.rank_count;
    unsigned per_node = 0;
    size_t slot_count = 0;

    if (!old_line_count(&job->line, RANKS, &rank_count, error) ||
        !old_line_count(&job->line, RANKS_PER_NODE, &per_node, error))
        return false;
    if (file && !per_node) {
        error_unmet(error, "the file is not read. Add -ppn, or write -hosts a:4,b:4 in its place");
        return old_option_blame(file, error);
    }
    if (!old_job_set_nodes(job,
                           !slots && per_node && job->given.may_copy_node
                               ? divide_up(rank_count, per_node)
                               : host_count,
                           error))
        return false;
    if (!slots)
        host_count = job->node_count;
    if (!slots && !per_node && host_count > 1)
        words_add(&job->notes, "Without -ppn, the job or a host file decides how many ranks a node "
                               "takes at a time. That is taken to be one");
    for (unsigned node = 0; node < host_count; node++)
        slot_count += per_node ? per_node : slots ? slots[node] : 1;
    if (!old_job_set_ranks(job, rank_count ? rank_count : slot_count, error))
        return false;
    for (unsigned rank = 0, node = 0, taken = 0; rank < job->layout->rank_count; rank++) {
        job->layout->ranks[rank].node = node;
        if (++taken == (per_node ? per_node : slots ? slots[node] : 1)) {
            node = node + 1 < host_count ? node + 1 : 0;
            taken = 0;
        }
    }
    return true;
}

static bool place(struct old_job *job, struct error *error)
{
    struct binding_options binding = {0};
    unsigned *slots = NULL;
    unsigned host_count = 0;
    bool placed = read_binding(&binding, &job->line, error) &&
                  old_job_read_hosts(&job->line, HOSTS, &slots, &host_count, error) &&
                  distribute(job, slots, host_count, error) &&
                  old_job_bind(job, bind_node, &binding, error);

    free(slots);
    sets_clear(&binding.list);
    return placed;
}

const struct old_launcher old_hydra = {
    "hydra",
    {"MPICH 4.0's mpiexec (Hydra)", options, false,
     "HYDRA_BINDING HYDRA_MAPPING I_MPI_PIN I_MPI_PERHOST MV2_CPU_ MV2_ENABLE_AFFINITY"},
    "  no HYDRA_ variable is set\n"
    "  the MPI library does not bind the ranks itself, as Intel MPI and MVAPICH do\n",
    place,
};
