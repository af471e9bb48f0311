#include "affinity/machine/visible_gpus.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MIG_PREFIX "MIG-"
#define UUID_PREFIX "GPU-"

const char *vendor_variable(enum vendor vendor)
{
    static const char *const names[VENDOR_COUNT] = {[VENDOR_NVIDIA] = "CUDA_VISIBLE_DEVICES",
                                                    [VENDOR_AMD] = "ROCR_VISIBLE_DEVICES",
                                                    [VENDOR_INTEL] = "ZE_AFFINITY_MASK"};

    return names[vendor];
}

/* Counted among the vendor's own. NULL beyond the last. */
static const struct device *find_by_number(const struct topology *topology, enum vendor vendor,
                                           unsigned number)
{
    const struct devices *devices = &topology->devices;

    for (unsigned i = 0; i < devices->count; i++)
        if (devices->list[i].kind == DEVICE_GPU && devices->list[i].vendor == vendor &&
            number-- == 0)
            return &devices->list[i];
    return NULL;
}

static unsigned count_vendors_earlier_gpus(const struct topology *topology,
                                           const struct device *gpu)
{
    unsigned count = 0;

    for (const struct device *other = topology->devices.list; other < gpu; other++)
        count += other->kind == DEVICE_GPU && other->vendor == gpu->vendor;
    return count;
}

/* CUDA takes any start of a UUID that only one GPU has. */
static const struct device *find_by_uuid(const struct topology *topology, const char *start,
                                         size_t length)
{
    const struct device *found = NULL;
    const struct device *gpu;

    if (!text_after(start, UUID_PREFIX))
        return NULL;
    for (unsigned number = 0; (gpu = topology_find_gpu(topology, number)); number++) {
        if (strncasecmp(gpu->name, start, length) != 0)
            continue;
        if (found && found->function != gpu->function)
            return NULL;
        found = found ? found : gpu;
    }
    return found;
}

/* Only the older form of an instance's name, MIG-GPU-UUID/1/0, says which GPU it is part of. */
static const struct device *find_mig_parent(const struct topology *topology, const char *entry)
{
    const char *parent = text_after(entry, MIG_PREFIX);
    const struct device *gpu = find_by_uuid(topology, parent, strcspn(parent, "/"));

    if (!gpu && !find_by_number(topology, VENDOR_NVIDIA, 1))
        gpu = find_by_number(topology, VENDOR_NVIDIA, 0);
    return gpu ? gpu : &topology->unplaced_gpu;
}

/* NULL unless the entry is a MIG instance or a known UUID. */
static const struct device *find_by_name(const struct topology *topology, const char *entry)
{
    return text_after(entry, MIG_PREFIX) ? find_mig_parent(topology, entry)
                                         : find_by_uuid(topology, entry, strlen(entry));
}

/* The variable is the user's, so this stops one entry past the limit. */
static void split_list(struct words *entries, const char *list)
{
    while (*(list = text_skip_blanks(list)) && entries->count <= MOST_DEVICES) {
        size_t length = strcspn(list, ", \t");

        words_add_format(entries, "%.*s", (int)length, list);
        list = text_skip_blanks(list + length);
        list += *list == ',';
        if (entries->incomplete)
            return;
    }
}

static bool make_room(struct visible_gpus *gpus)
{
    *gpus = (struct visible_gpus){
        .devices = calloc(MOST_DEVICES + 1, sizeof(const struct device *)),
        .positions = calloc(MOST_DEVICES, sizeof *gpus->positions),
    };
    return gpus->devices && gpus->positions;
}

static void add_gpu(struct visible_gpus *gpus, const struct device *device, const char *entry,
                    unsigned position)
{
    if (gpus->count == MOST_DEVICES)
        return;
    gpus->has_mig |= text_after(entry, MIG_PREFIX) != NULL;
    gpus->positions[gpus->count] = position;
    gpus->devices[gpus->count++] = device;
    words_add(&gpus->entries, entry);
}

static void add_by_number(struct visible_gpus *gpus, const struct device *device, unsigned number)
{
    char entry[sizeof "4294967295"];

    snprintf(entry, sizeof entry, "%u", number);
    add_gpu(gpus, device, entry, gpus->count);
}

static const struct device *find_listed(const struct topology *topology, enum vendor vendor,
                                        const char *entry)
{
    unsigned number;

    return text_to_number(entry, MOST_DEVICES, &number) ? find_by_number(topology, vendor, number)
                                                        : find_by_name(topology, entry);
}

static void add_entries_of(struct visible_gpus *gpus, const struct device *device,
                           const struct device *const *listed, const struct words *entries)
{
    for (unsigned position = 0; position < entries->count; position++)
        if (listed[position] == device)
            add_gpu(gpus, device, entries->items[position], position);
}

static bool add_list(struct visible_gpus *gpus, const struct topology *topology, enum vendor vendor,
                     const struct words *entries, struct error *error)
{
    const struct device **listed = calloc(entries->count + 1, sizeof(const struct device *));
    bool understood = (listed && !entries->incomplete) || error_no_memory(error);

    for (size_t i = 0; understood && i < entries->count; i++) {
        listed[i] = find_listed(topology, vendor, entries->items[i]);
        understood = listed[i] || error_unmet(error, "'%s' is no GPU of this node",
                                              text_quote(entries->items[i]).text);
        for (size_t j = 0; understood && j < i && !text_after(entries->items[i], MIG_PREFIX); j++)
            understood = listed[j] != listed[i] || error_unmet(error, "the GPU %s is listed twice",
                                                               text_quote(entries->items[i]).text);
    }
    for (unsigned i = 0; understood && i < topology->devices.count; i++)
        add_entries_of(gpus, &topology->devices.list[i], listed, entries);
    if (understood)
        add_entries_of(gpus, &topology->unplaced_gpu, listed, entries);
    free(listed);
    return understood;
}

/* The name of the variable that limits the vendor's GPUs here, or NULL. */
static const char *find_limiting_variable(const struct topology *topology, enum vendor vendor,
                                          char *const *variables)
{
    const char *name = vendor_variable(vendor);

    if (vendor == VENDOR_AMD && !variables_get(variables, name))
        name = "HIP_VISIBLE_DEVICES";
    return find_by_number(topology, vendor, 0) && variables_get(variables, name) ? name : NULL;
}

bool visible_gpus_inherit(struct visible_gpus *gpus, const struct topology *topology,
                          char *const *variables, struct error *error)
{
    bool is_limited = false;
    const struct device *gpu;

    if (!make_room(gpus))
        return error_no_memory(error);
    for (enum vendor vendor = VENDOR_NVIDIA; vendor < VENDOR_COUNT; vendor++) {
        const char *name = find_limiting_variable(topology, vendor, variables);
        const char *list = name ? variables_get(variables, name) : "";
        struct words entries = {0};

        is_limited |= name != NULL;
        split_list(&entries, strcmp(list, "-1") == 0 ? "" : list);

        bool understood = add_list(gpus, topology, vendor, &entries, error);
        words_clear(&entries);
        if (!understood)
            return error_unmet(error, "%s=%s: %s. List whole GPUs by number or UUID, or unset it",
                               name, text_quote(list).text, error->text);
    }
    while (!is_limited && (gpu = topology_find_gpu(topology, gpus->count)))
        add_by_number(gpus, gpu, count_vendors_earlier_gpus(topology, gpu));
    return !gpus->entries.incomplete || error_no_memory(error);
}

/* Whichever vendors' variables gres.conf has Slurm set, they all get the same list. */
static void read_slurms_entries(struct words *entries, const struct topology *topology,
                                char *const *variables)
{
    const struct device *first = topology_find_gpu(topology, 0);
    const char *own = first ? vendor_variable(first->vendor) : NULL;
    const char *list = own ? variables_get(variables, own) : NULL;

    for (enum vendor vendor = VENDOR_NVIDIA; !list && vendor < VENDOR_COUNT; vendor++)
        list = variables_get(variables, vendor_variable(vendor));
    split_list(entries, list ? list : "");
}

/* Slurm lists them in ascending order, but a script may have changed that. So of numbers, this is
 * the place of the `index`th smallest. */
static unsigned find_position(const struct words *entries, unsigned index)
{
    for (unsigned position = 0; position < entries->count; position++) {
        unsigned smaller = 0;

        for (size_t other = 0; other < entries->count; other++)
            smaller += strverscmp(entries->items[other], entries->items[position]) < 0;
        if (!text_to_number(entries->items[position], MOST_DEVICES, &(unsigned){0}))
            break;
        if (smaller == index)
            return position;
    }
    return index;
}

bool visible_gpus_from_slurm(struct visible_gpus *gpus, const struct topology *topology,
                             hwloc_const_bitmap_t numbers, char *const *variables)
{
    struct words entries = {0};
    bool counts_instances = false;

    if (!make_room(gpus))
        return false;
    read_slurms_entries(&entries, topology, variables);

    bool are_named =
        entries.count <= MOST_SLURM_GPUS && (int)entries.count == hwloc_bitmap_weight(numbers);
    for (size_t i = 0; are_named && i < entries.count; i++)
        counts_instances |= text_after(entries.items[i], MIG_PREFIX) != NULL;
    for (int number = -1;
         gpus->count < MOST_SLURM_GPUS && (number = hwloc_bitmap_next(numbers, number)) >= 0;) {
        bool has_entry = are_named && gpus->count < entries.count;
        unsigned position = has_entry ? find_position(&entries, gpus->count) : 0;
        const char *entry = has_entry ? entries.items[position] : NULL;
        const struct device *gpu = entry ? find_by_name(topology, entry) : NULL;
        unsigned listed = (unsigned)number;

        if (!gpu && !counts_instances)
            gpu = topology_find_gpu(topology, (unsigned)number);
        if (entry)
            add_gpu(gpus, gpu ? gpu : &topology->unplaced_gpu, entry, position);
        else if (gpu)
            add_by_number(gpus, gpu, count_vendors_earlier_gpus(topology, gpu));
        else
            add_by_number(gpus, &topology->unplaced_gpu, (unsigned)number);
        gpus->counts_from_zero |=
            entry && text_to_number(entry, MOST_DEVICES, &listed) && listed != (unsigned)number;
    }

    bool complete = !entries.incomplete && !gpus->entries.incomplete;
    words_clear(&entries);
    return complete;
}

bool visible_gpus_require_places(struct visible_gpus *gpus, const struct topology *topology,
                                 struct error *error)
{
    if (!topology_find_gpu(topology, 0)) {
        gpus->count = 0;
        gpus->devices[0] = NULL;
    }
    for (unsigned i = 0; i < gpus->count && !gpus->has_mig; i++)
        if (gpus->devices[i] == &topology->unplaced_gpu)
            return error_unmet(error,
                               "Slurm counts more GPUs on this node than its PCI bus has, so their "
                               "places are not known. An administrator can compare gres.conf with "
                               "'lama plan --map gpu'");
    return true;
}

void visible_gpus_clear(struct visible_gpus *gpus)
{
    free(gpus->devices);
    free(gpus->positions);
    words_clear(&gpus->entries);
    *gpus = (struct visible_gpus){0};
}
