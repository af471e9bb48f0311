#include "affinity/bind/environment.h"

#include "affinity/bind/openmp.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

const char *const environment_results[] = {"LAMA_CPUS", "LAMA_MEMS", "LAMA_GPUS", "LAMA_NICS",
                                           NULL};

static const struct {
    const char *visible;
    const char *numbering[3]; /* these make its numbers count cards along the PCI bus */
    const char *narrowing[4]; /* these would choose again, among the one GPU that is left */
} vendors[VENDOR_COUNT] = {
    [VENDOR_NVIDIA] = {"CUDA_VISIBLE_DEVICES", {"CUDA_DEVICE_ORDER=PCI_BUS_ID"}, {NULL}},
    [VENDOR_AMD] = {"ROCR_VISIBLE_DEVICES",
                    {NULL},
                    {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}},
    [VENDOR_INTEL] = {"ZE_AFFINITY_MASK",
                      {"ZE_ENABLE_PCI_ID_DEVICE_ORDER=1", "ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE"},
                      {NULL}},
};

static void add_set(struct words *changes, const char *name, hwloc_const_bitmap_t set)
{
    char *list = set ? cpulist_format(set) : strdup("");

    changes->incomplete |= !list;
    words_add_format(changes, "%s=%s", name, list ? list : "");
    free(list);
}

hwloc_bitmap_t environment_find_visible_gpus(const struct topology *topology,
                                             char *const *variables)
{
    const struct device *gpu = machine_find_gpu(&(struct machine){.topology = topology}, 0);
    const char *name = gpu ? vendors[gpu->vendor].visible : NULL;
    const char *list = name ? variables_get(variables, name) : NULL;
    struct error ignored;

    if (!list)
        return NULL;
    return *list && strcmp(list, "-1") != 0 ? cpulist_parse(list, &ignored) : hwloc_bitmap_alloc();
}

/* The entry for a GPU, if the list has one for each allowed GPU and is not just their numbers. So
 * it is where Slurm names them by UUID, or hides the others in a cgroup and counts from 0. */
static const char *find_entry(const char *list, const struct machine *machine, unsigned gpu)
{
    struct error ignored;
    hwloc_bitmap_t numbers = cpulist_parse(list, &ignored);
    bool is_plain =
        numbers && (!machine->allowed_gpus || hwloc_bitmap_isequal(numbers, machine->allowed_gpus));
    const char *found = NULL;
    unsigned count = 0;

    hwloc_bitmap_free(numbers);
    for (const char *entry = list; *entry; entry += *entry == ',') {
        found = count++ == gpu ? entry : found;
        entry = strchrnul(entry, ',');
    }
    return !is_plain && count == machine_count_gpus(machine) ? found : NULL;
}

static unsigned number_among_vendors_gpus(const struct devices *devices, const struct device *gpu)
{
    unsigned number = 0;

    for (const struct device *other = devices->list; other < gpu; other++)
        number += other->kind == DEVICE_GPU && other->vendor == gpu->vendor;
    return number;
}

static void hide_other_gpus(struct words *changes, const char *name, const struct machine *machine,
                            unsigned gpu, char *const *variables)
{
    const char *list = variables_get(variables, name);

    /* Whichever vendors' variables gres.conf has Slurm set, they all get the same list. */
    for (enum vendor vendor = VENDOR_NVIDIA; !list && vendor < VENDOR_COUNT; vendor++)
        list = variables_get(variables, vendors[vendor].visible);

    const char *entry = list ? find_entry(list, machine, gpu) : NULL;
    if (entry)
        words_add_format(changes, "%s=%.*s", name, (int)strcspn(entry, ","), entry);
    else
        words_add_format(
            changes, "%s=%u", name,
            number_among_vendors_gpus(&machine->topology->devices, machine_find_gpu(machine, gpu)));
}

static void describe_gpu(struct words *changes, const struct machine *machine, unsigned gpu,
                         bool keeps_all, char *const *variables)
{
    enum vendor own = machine_find_gpu(machine, gpu)->vendor;

    words_add_format(changes, "LAMA_GPUS=%u", gpu);
    for (const char *const *setting = vendors[own].numbering; *setting; setting++)
        words_add(changes, *setting);
    if (keeps_all)
        return;
    for (const char *const *name = vendors[own].narrowing; *name; name++)
        words_add_format(changes, "%s=", *name);
    /* For another vendor's GPU, the launcher's choice of variables is all that we know. */
    for (enum vendor vendor = VENDOR_NVIDIA; vendor < VENDOR_COUNT; vendor++)
        if (vendor == own ||
            (own == VENDOR_OTHER && variables_get(variables, vendors[vendor].visible)))
            hide_other_gpus(changes, vendors[vendor].visible, machine, gpu, variables);
}

static void describe_nic(struct words *changes, const struct devices *devices,
                         const struct device *nic)
{
    const struct device *fabric = devices_find_fabric(devices, nic);

    words_add_format(changes, "LAMA_NICS=%s", nic->name);
    if (!fabric) {
        words_add_format(changes, "UCX_NET_DEVICES=%s", nic->name);
        return;
    }

    unsigned port = nic->port ? nic->port : fabric->port ? fabric->port : 1;
    words_add_format(changes, "UCX_NET_DEVICES=%s:%u", fabric->name, port);
    /* Without the second '=', NCCL takes mlx5_1 for a prefix, which mlx5_10 has too. */
    words_add_format(changes, "NCCL_IB_HCA==%s:%u", fabric->name, port);
}

bool environment_describe(struct words *changes, const struct layout *layout, unsigned rank,
                          const struct request *request, char *const *variables,
                          struct error *warning)
{
    const struct machine *machine = layout_machine(layout, rank);
    const struct rank *place = &layout->ranks[rank];

    for (const char *const *name = environment_results; *name; name++)
        words_add_format(changes, "%s=", *name);
    add_set(changes, "LAMA_CPUS", layout_binding(layout, rank)->cpus);
    add_set(changes, "LAMA_MEMS", layout_binding(layout, rank)->memory);
    if (place->gpu != NO_DEVICE)
        describe_gpu(changes, machine, (unsigned)place->gpu, request->keeps_all_gpus, variables);
    if (place->nic != NO_DEVICE)
        describe_nic(changes, &machine->topology->devices, layout_nic(layout, rank));
    return !request->openmp || openmp_describe(changes, layout, rank, variables, warning);
}
