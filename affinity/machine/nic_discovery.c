#include "affinity/machine/nic_discovery.h"

#include "affinity/machine/pci.h"
#include "affinity/machine/sysfs.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define PORT_ACTIVE "4"

enum {
    CLASS_INFINIBAND = 0x0207,
    VENDOR_CRAY = 0x17db,
    DEVICE_CASSINI = 0x0501,
    NO_LID = 0xffff,
    MOST_PORTS = 63
};

/* What a function's OpenFabrics device says of its ports, a bit for each. */
struct ports {
    uint64_t known;
    uint64_t active;
    bool have_lid;
};

static bool is_named(hwloc_obj_t object, hwloc_obj_osdev_type_t type)
{
    return object->type == HWLOC_OBJ_OS_DEVICE && object->attr->osdev.type == type &&
           object->name && *object->name;
}

static void read_port_info(struct ports *ports, const struct hwloc_info_s *info)
{
    const char *rest = text_after(info->name, "Port");
    unsigned port;

    if (!rest || !text_scan_number(&rest, MOST_PORTS, &port))
        return;
    if (strcmp(rest, "State") == 0) {
        ports->known |= UINT64_C(1) << port;
        ports->active |= (uint64_t)(strcmp(info->value, PORT_ACTIVE) == 0) << port;
    } else if (strcmp(rest, "LID") == 0) {
        unsigned long lid = strtoul(info->value, NULL, 16);

        ports->have_lid |= lid != 0 && lid != NO_LID;
    }
}

static struct ports read_ports(hwloc_obj_t function)
{
    struct ports ports = {0};

    for (hwloc_obj_t child = function->io_first_child; child; child = child->next_sibling)
        for (unsigned i = 0; is_named(child, HWLOC_OBJ_OSDEV_OPENFABRICS) && i < child->infos_count;
             i++)
            read_port_info(&ports, &child->infos[i]);
    return ports;
}

static enum fabric find_fabric(hwloc_obj_t function, struct ports ports)
{
    const struct hwloc_pcidev_attr_s *ids = &function->attr->pcidev;
    bool is_slingshot = ids->vendor_id == VENDOR_CRAY && ids->device_id == DEVICE_CASSINI;

    if (ids->class_id == CLASS_INFINIBAND || ports.have_lid)
        return FABRIC_INFINIBAND;
    for (hwloc_obj_t child = function->io_first_child; child; child = child->next_sibling) {
        if (is_named(child, HWLOC_OBJ_OSDEV_OPENFABRICS))
            return FABRIC_OPENFABRICS;
        is_slingshot |= child->subtype && strcmp(child->subtype, "Slingshot") == 0;
    }
    return is_slingshot ? FABRIC_SLINGSHOT : FABRIC_OTHER;
}

/* An interface has a port of its own, and an OpenFabrics device takes the first active one. */
static void choose_port(struct device *nic, hwloc_obj_t name, struct ports ports)
{
    const char *own = hwloc_obj_get_info_by_name(name, "Port");

    if (!own || !text_to_number(own, MOST_PORTS, &nic->port))
        nic->port = ports.active ? (unsigned)__builtin_ctzll(ports.active) : 0;
    nic->is_down =
        ports.known && (!ports.active || ((ports.known & ~ports.active) >> nic->port & 1));
}

/* hwloc lists a cxi device only from 2.14. The kernel knows it; a description can only take it to
 * have its interface's number, as is usual. */
static bool add_cxi_name(struct devices *devices, hwloc_topology_t hwloc, hwloc_obj_t function,
                         struct device nic)
{
    const char *number = nic.name + strlen(nic.name);

    while (number > nic.name && isdigit((unsigned char)number[-1]))
        number--;
    if (sysfs_is_live(hwloc))
        nic.name =
            sysfs_find_name(hwloc, "/sys/bus/pci/devices/%s/cxi/cxi*", pci_name(function).text);
    else
        nic.name = *number ? text_format("cxi%s", number) : NULL;
    nic.kind = DEVICE_CXI;

    bool added = !nic.name || devices_add_at(devices, &nic, hwloc, function);
    free(nic.name);
    return added;
}

static bool add_names(struct devices *devices, hwloc_topology_t hwloc, hwloc_obj_t function)
{
    struct ports ports = read_ports(function);
    struct device nic = {.function = devices->count, .fabric = find_fabric(function, ports)};
    bool lacks_cxi_name = nic.fabric == FABRIC_SLINGSHOT;

    for (hwloc_obj_t child = function->io_first_child; child; child = child->next_sibling) {
        if (is_named(child, HWLOC_OBJ_OSDEV_OPENFABRICS))
            nic.kind = DEVICE_VERBS;
        else if (is_named(child, HWLOC_OBJ_OSDEV_NETWORK))
            nic.kind = text_after(child->name, "cxi") ? DEVICE_CXI : DEVICE_INTERFACE;
        else
            continue;
        nic.name = child->name;
        choose_port(&nic, child, ports);
        lacks_cxi_name &= nic.kind != DEVICE_CXI;
        if (!devices_add_at(devices, &nic, hwloc, function))
            return false;
    }
    return !nic.name || !lacks_cxi_name || add_cxi_name(devices, hwloc, function, nic);
}

bool nics_discover(struct devices *devices, hwloc_topology_t hwloc, const hwloc_obj_t *functions)
{
    for (; *functions; functions++)
        if (!add_names(devices, hwloc, *functions))
            return false;
    return true;
}
