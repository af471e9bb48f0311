#include "affinity/bind/gpu_variables.h"

#include "affinity/bind/changes.h"

static const struct {
    const char *numbering[3]; /* these make its numbers count whole GPUs along the PCI bus */
    const char *narrowing[4]; /* these would choose again, among the GPUs that are left */
} vendors[VENDOR_COUNT] = {
    [VENDOR_NVIDIA] = {{"CUDA_DEVICE_ORDER=PCI_BUS_ID"}, {NULL}},
    [VENDOR_AMD] = {{NULL}, {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL"}},
    [VENDOR_INTEL] = {{"ZE_ENABLE_PCI_ID_DEVICE_ORDER=1", "ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE"},
                      {NULL}},
};

static void add_entries(struct words *changes, const char *name, const struct visible_gpus *gpus,
                        hwloc_const_bitmap_t own)
{
    struct words entries = {0};

    for (int gpu = -1; (gpu = hwloc_bitmap_next(own, gpu)) >= 0;)
        words_add(&entries, gpus->entries.items[gpu]);
    changes_add_list(changes, name, &entries);
}

/* A program that sees them all picks its own by their places in the list. */
static void add_positions(struct words *changes, const struct visible_gpus *gpus,
                          hwloc_const_bitmap_t own)
{
    hwloc_bitmap_t positions = hwloc_bitmap_alloc();

    changes->incomplete |= !positions;
    for (int gpu = -1; positions && (gpu = hwloc_bitmap_next(own, gpu)) >= 0;)
        hwloc_bitmap_set(positions, gpus->positions[gpu]);
    changes_add_set(changes, "LAMA_GPUS", positions);
    hwloc_bitmap_free(positions);
}

void gpu_variables_describe(struct words *changes, const struct visible_gpus *gpus,
                            hwloc_const_bitmap_t own, bool keeps_all, char *const *variables)
{
    enum vendor own_vendor = gpus->devices[hwloc_bitmap_first(own)]->vendor;

    for (const char *const *setting = vendors[own_vendor].numbering; *setting; setting++)
        words_add(changes, *setting);
    if (keeps_all) {
        add_positions(changes, gpus, own);
        return;
    }
    changes_add_set(changes, "LAMA_GPUS", own);
    for (const char *const *name = vendors[own_vendor].narrowing; *name; name++)
        words_add_format(changes, "%s=", *name);
    /* For another vendor's GPU, the launcher's choice of variables is all that we know. */
    for (enum vendor vendor = VENDOR_NVIDIA; vendor < VENDOR_COUNT; vendor++)
        if (vendor == own_vendor ||
            (own_vendor == VENDOR_OTHER && variables_get(variables, vendor_variable(vendor))))
            add_entries(changes, vendor_variable(vendor), gpus, own);
}
