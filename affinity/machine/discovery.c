#include "affinity/machine/discovery.h"

#include "affinity/bounds.h"
#include "affinity/machine/synthetic.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool discovery_check_synthetic(const char *description, struct error *error)
{
    char *grouped = synthetic_prepare(description, error);
    bool is_sound = grouped != NULL;

    free(grouped);
    return is_sound;
}

static bool load_synthetic(hwloc_topology_t hwloc, const char *description, struct error *error)
{
    char *grouped = synthetic_prepare(description, error);

    if (!grouped)
        return false;

    bool loaded =
        hwloc_topology_set_synthetic(hwloc, grouped) == 0 && hwloc_topology_load(hwloc) == 0;
    free(grouped);
    return loaded || error_malformed(error, "this is neither a file nor an hwloc synthetic string, "
                                            "such as 'pack:2 core:8 pu:2'");
}

static bool load_xml(hwloc_topology_t hwloc, const char *path, struct error *error)
{
    char *text = file_read_text(path, MOST_TOPOLOGY_MEBIBYTES * MEBIBYTE, error);

    if (!text)
        return false;

    /* The text is UTF-8 by now, whatever its declaration says, and blanks may not precede one. */
    const char *xml = text + strspn(text, " \t\n");
    if (text_after(xml, "<?xml") && strstr(xml, "?>"))
        xml = strstr(xml, "?>") + 2;
    xml += strspn(xml, " \t\n");
    bool loaded = hwloc_topology_set_xmlbuffer(hwloc, xml, (int)strlen(xml) + 1) == 0 &&
                  hwloc_topology_load(hwloc) == 0;
    free(text);
    return loaded || error_malformed(error, "hwloc " HWLOC_VERSION " cannot read this file as a "
                                            "topology. Write one with 'lstopo node.xml'");
}

static bool load(hwloc_topology_t hwloc, const char *source, struct error *error)
{
    const char *pretence = getenv("HWLOC_SYNTHETIC");

    hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (!source && pretence && !discovery_check_synthetic(pretence, error))
        return error_malformed(error, "HWLOC_SYNTHETIC: %s", error->text);
    if (!source)
        return hwloc_topology_load(hwloc) == 0 ||
               error_unmet(error, "hwloc cannot discover this machine: %s", strerror(errno));
    if (strnlen(source, MEBIBYTE) == MEBIBYTE)
        return error_malformed(error, "the description is longer than the limit of 1 MiB");
    if (access(source, F_OK) == 0 || strchr(source, '/') || strcasestr(source, ".xml"))
        return load_xml(hwloc, source, error);
    return load_synthetic(hwloc, source, error);
}

bool discovery_run(const char *source, bool with_devices, struct discovery *discovery,
                   struct error *error)
{
    hwloc_topology_t hwloc;

    *discovery = (struct discovery){0};
    if (hwloc_topology_init(&hwloc) != 0)
        return error_no_memory(error);
    if (with_devices) {
        hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_BRIDGE, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
        hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
        hwloc_topology_set_type_filter(hwloc, HWLOC_OBJ_OS_DEVICE,
                                       HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    }
    if (load(hwloc, source, error) && (discovery->topology = topology_from_hwloc(hwloc, error))) {
        discovery->is_real = hwloc_topology_is_thissystem(hwloc);
        discovery->allowed_cpus = hwloc_bitmap_dup(hwloc_topology_get_allowed_cpuset(hwloc));
        if (!discovery->allowed_cpus) {
            discovery_clear(discovery);
            error_no_memory(error);
        }
    }
    hwloc_topology_destroy(hwloc);
    return discovery->topology != NULL;
}

void discovery_clear(struct discovery *discovery)
{
    topology_destroy(discovery->topology);
    hwloc_bitmap_free(discovery->allowed_cpus);
    *discovery = (struct discovery){0};
}
