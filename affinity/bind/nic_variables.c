#include "affinity/bind/nic_variables.h"

#include "affinity/bounds.h"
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

static void describe_verbs(struct words *changes, const struct device *verbs,
                           const struct device *interface, unsigned port)
{
    words_add_format(changes, "UCX_NET_DEVICES=%s:%u", verbs->name, port);
    /* Without the second '=', NCCL takes mlx5_1 for a prefix, which mlx5_10 has too. */
    words_add_format(changes, "NCCL_IB_HCA==%s:%u", verbs->name, port);
    words_add_format(changes, "FI_VERBS_DEVICE_NAME=%s", verbs->name);
    words_add_format(changes, "FI_VERBS_IFACE=%s", interface ? interface->name : "");
    words_add_format(changes, "PSM3_NIC=%s", verbs->name);
    if (text_after(verbs->name, "efa_") || text_after(verbs->name, "rdmap"))
        words_add_format(changes, "FI_EFA_IFACE=%s", verbs->name);
    describe_omni_path(changes, verbs);
}

/* Cray's MPI counts the NICs that libfabric shows it, so each rank's own is its number 0. A mapping
 * that the user or a module has set would name NICs that are hidden now. */
static void describe_slingshot(struct words *changes, const struct device *cxi, unsigned rank_count)
{
    words_add_format(changes, "FI_CXI_DEVICE_NAME=%s", cxi->name);
    words_add(changes, "MPICH_OFI_NIC_POLICY=USER");
    if (rank_count > 1)
        words_add_format(changes, "MPICH_OFI_NIC_MAPPING=0:0-%u", rank_count - 1);
    else
        words_add(changes, "MPICH_OFI_NIC_MAPPING=0:0");
    words_add(changes, "MPICH_OFI_NUM_NICS=");
}

void nic_variables_describe(struct words *changes, const struct layout *layout, unsigned rank)
{
    const struct devices *devices = &layout_machine(layout, rank)->topology->devices;
    const struct device *nic = layout_nic(layout, rank);
    const struct device *interface = devices_find_name(devices, nic, DEVICE_INTERFACE);
    const struct device *verbs = devices_find_name(devices, nic, DEVICE_VERBS);
    const struct device *cxi = devices_find_name(devices, nic, DEVICE_CXI);

    words_add_format(changes, "LAMA_NICS=%s", nic->name);
    if (verbs)
        describe_verbs(changes, verbs, interface, nic->port ? nic->port : 1);
    else if (interface)
        words_add_format(changes, "UCX_NET_DEVICES=%s", interface->name);
    if (cxi)
        describe_slingshot(changes, cxi, layout->rank_count);
}
