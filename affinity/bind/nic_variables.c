#include "affinity/bind/nic_variables.h"

#include "affinity/bind/changes.h"
#include "affinity/bounds.h"
#include "affinity/layout/nics.h"
#include "common/text.h"

/* PSM2 and OPX take the number of the device /dev/hfi1_N. */
static void describe_omni_path(struct words *changes, const struct device *verbs)
{
    const char *number = text_after(verbs->name, "hfi1_");
    unsigned unit;

    if (!number || !text_to_number(number, MOST_DEVICES, &unit))
        return;
    words_add_format(changes, "HFI_UNIT=%u", unit);
    words_add_format(changes, "FI_OPX_HFI_SELECT=%u", unit);
}

/* For the libraries that take one device only. */
static void describe_first_verbs(struct words *changes, const struct device *verbs,
                                 const struct device *interface)
{
    words_add_format(changes, "FI_VERBS_DEVICE_NAME=%s", verbs->name);
    words_add_format(changes, "FI_VERBS_IFACE=%s", interface ? interface->name : "");
    words_add_format(changes, "PSM3_NIC=%s", verbs->name);
    describe_omni_path(changes, verbs);
}

/* Cray's MPI counts the NICs that libfabric shows it, so each rank's first is its number 0. A
 * mapping that the user or a module has set would name NICs that are hidden now. */
static void describe_slingshot(struct words *changes, unsigned rank_count)
{
    words_add(changes, "MPICH_OFI_NIC_POLICY=USER");
    if (rank_count > 1)
        words_add_format(changes, "MPICH_OFI_NIC_MAPPING=0:0-%u", rank_count - 1);
    else
        words_add(changes, "MPICH_OFI_NIC_MAPPING=0:0");
    words_add(changes, "MPICH_OFI_NUM_NICS=");
}

/* The variables that take several NICs. */
enum list {
    LIST_OURS,
    LIST_UCX,
    LIST_NCCL,
    LIST_EFA,
    LIST_CXI,
    LIST_COUNT
};

static void add_to_lists(struct words *lists, const struct devices *devices,
                         const struct device *nic)
{
    const struct device *interface = devices_find_name(devices, nic, DEVICE_INTERFACE);
    const struct device *verbs = devices_find_name(devices, nic, DEVICE_VERBS);
    const struct device *cxi = devices_find_name(devices, nic, DEVICE_CXI);
    unsigned port = nic->port ? nic->port : 1;

    words_add(&lists[LIST_OURS], nic->name);
    if (cxi)
        words_add(&lists[LIST_CXI], cxi->name);
    if (!verbs) {
        if (interface)
            words_add(&lists[LIST_UCX], interface->name);
        return;
    }
    words_add_format(&lists[LIST_UCX], "%s:%u", verbs->name, port);
    /* Without a leading '=', NCCL takes mlx5_1 for a prefix, which mlx5_10 has too. */
    words_add_format(&lists[LIST_NCCL], "%s%s:%u", lists[LIST_NCCL].count ? "" : "=", verbs->name,
                     port);
    if (text_after(verbs->name, "efa_") || text_after(verbs->name, "rdmap"))
        words_add(&lists[LIST_EFA], verbs->name);
}

void nic_variables_describe(struct words *changes, const struct layout *layout, unsigned rank)
{
    static const char *const names[LIST_COUNT] = {
        [LIST_OURS] = "LAMA_NICS",   [LIST_UCX] = "UCX_NET_DEVICES",    [LIST_NCCL] = "NCCL_IB_HCA",
        [LIST_EFA] = "FI_EFA_IFACE", [LIST_CXI] = "FI_CXI_DEVICE_NAME",
    };
    const struct devices *devices = &layout_machine(layout, rank)->topology->devices;
    const struct device *first = nics_next(devices, layout->ranks[rank].nics, NULL);
    const struct device *verbs = devices_find_name(devices, first, DEVICE_VERBS);
    struct words lists[LIST_COUNT] = {{0}};

    for (const struct device *nic = first; nic;
         nic = nics_next(devices, layout->ranks[rank].nics, nic))
        add_to_lists(lists, devices, nic);
    if (verbs)
        describe_first_verbs(changes, verbs, devices_find_name(devices, first, DEVICE_INTERFACE));
    if (lists[LIST_CXI].count > 0)
        describe_slingshot(changes, layout->rank_count);
    for (enum list list = 0; list < LIST_COUNT; list++)
        if (lists[list].count > 0 || lists[list].incomplete)
            changes_add_list(changes, names[list], &lists[list]);
}
