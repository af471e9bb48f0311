/* Asks hwloc for a node: this machine, a synthetic string or an XML file. */
#ifndef AFFINITY_MACHINE_DISCOVERY_H
#define AFFINITY_MACHINE_DISCOVERY_H

#include "affinity/machine/machine.h"

struct discovery {
    struct topology *topology;
    hwloc_bitmap_t allowed_cpus; /* those of the cpuset: the caller's own, or the one in the XML */
    bool is_real;                /* false where hwloc only pretends that this machine is so */
};

/* `source` is a synthetic string or the path of an XML file; NULL is this machine, or what
 * HWLOC_SYNTHETIC or HWLOC_XMLFILE make of it. Reading the PCI bus takes time, so
 * devices are left out unless they are wanted. On failure nothing is left to clear. */
bool discovery_run(const char *source, bool with_devices, struct discovery *discovery,
                   struct error *error);

/* The same, in a child process. hwloc aborts or crashes on some descriptions, and can hang on a
 * sick machine; here that is an error like any other. For this machine the child also turns off
 * hwloc's plugins, which load GPU vendors' libraries, without touching a threaded caller's
 * environment. */
bool discovery_run_isolated(const char *source, bool with_devices, struct discovery *discovery,
                            struct error *error);

void discovery_clear(struct discovery *discovery);

/* Whether a synthetic string stays within our limits. hwloc has none, and would spend minutes and
 * gigabytes on "pack:999 core:999 pu:999". */
bool discovery_check_synthetic(const char *description, struct error *error);

#endif
