#include "affinity/layout/nics.h"

#include "common/text.h"
#include "common/words.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_NAMES_LISTED = 12
};

static enum fabric find_best_fabric(const struct devices *devices)
{
    enum fabric best = FABRIC_OTHER;

    for (unsigned i = 0; i < devices->count; i++) {
        const struct device *nic = &devices->list[i];

        if (nic->kind != DEVICE_GPU && !nic->is_down && nic->fabric > best)
            best = nic->fabric;
    }
    return best;
}

/* `nearest` knows a NIC by its OpenFabrics name, or else by its interface. */
static bool is_usual_name(const struct devices *devices, const struct device *nic)
{
    return nic->kind == DEVICE_VERBS ||
           (nic->kind == DEVICE_INTERFACE && !devices_find_name(devices, nic, DEVICE_VERBS));
}

/* A PCI function is offered under its first name that fits. */
bool nics_find(hwloc_bitmap_t nics, const struct devices *devices, const char *pattern)
{
    enum fabric best = find_best_fabric(devices);
    const struct device *last = NULL;

    for (unsigned i = 0; i < devices->count; i++) {
        const struct device *nic = &devices->list[i];

        if (nic->kind == DEVICE_GPU || nic->is_down || (last && last->function == nic->function))
            continue;
        if (text_is_word(pattern, "nearest") ? nic->fabric != best || !is_usual_name(devices, nic)
                                             : fnmatch(pattern, nic->name, 0) != 0)
            continue;
        last = nic;
        if (hwloc_bitmap_set(nics, i) != 0)
            return false;
    }
    return true;
}

const struct device *nics_next(const struct devices *devices, hwloc_const_bitmap_t nics,
                               const struct device *previous)
{
    const struct device *next = NULL;

    for (int i = -1; (i = hwloc_bitmap_next(nics, i)) >= 0;) {
        const struct device *nic = &devices->list[i];

        if ((!previous || strverscmp(nic->name, previous->name) > 0) &&
            (!next || strverscmp(nic->name, next->name) < 0))
            next = nic;
    }
    return next;
}

char *nics_format(const struct devices *devices, hwloc_const_bitmap_t nics)
{
    struct words names = {0};

    for (const struct device *nic = NULL; (nic = nics_next(devices, nics, nic));)
        words_add(&names, nic->name);

    char *list = words_join(&names, ",");
    words_clear(&names);
    return list;
}

bool nics_refuse(const struct machine *machine, const struct request *request, struct error *error)
{
    const struct devices *devices = &machine->topology->devices;
    bool is_down = false;
    unsigned listed = 0;

    for (unsigned i = 0; i < devices->count; i++)
        is_down |=
            devices->list[i].is_down && (text_is_word(request->nic, "nearest") ||
                                         fnmatch(request->nic, devices->list[i].name, 0) == 0);
    error_unmet(error, "%snic=%s: %s has no such network device%s", request->prefix,
                text_quote(request->nic).text, text_quote(machine->name).text,
                is_down ? " with a port that is up" : "");
    for (unsigned i = 0; i < devices->count && listed <= MOST_NAMES_LISTED; i++) {
        if (devices->list[i].kind == DEVICE_GPU || devices->list[i].is_down)
            continue;
        error_append(error, "%s%.32s", listed ? ", " : ". Choose from: ",
                     listed < MOST_NAMES_LISTED ? text_quote(devices->list[i].name).text : "...");
        listed++;
    }
    if (text_is_word(request->nic, "all") ||
        text_to_number(request->nic, MOST_DEVICES, &(unsigned){0}))
        error_append(error, ". For several, write nearest,%s", text_quote(request->nic).text);
    if (listed == 0)
        error_append(error, ", and no other on its PCI bus. Leave the option out");
    return false;
}
