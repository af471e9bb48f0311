#include "affinity/bind/environment.h"

#include "affinity/bind/nic_variables.h"
#include "affinity/bind/openmp.h"
#include "affinity/request/cpulist.h"

#include <stdlib.h>
#include <string.h>

const char *const environment_results[] = {"LAMA_CPUS", "LAMA_MEMS", "LAMA_GPUS", "LAMA_NICS",
                                           NULL};

void environment_add_set(struct words *changes, const char *name, hwloc_const_bitmap_t set)
{
    char *list = set ? cpulist_format(set) : strdup("");

    changes->incomplete |= !list;
    words_add_format(changes, "%s=%s", name, list ? list : "");
    free(list);
}

bool environment_describe(struct words *changes, const struct layout *layout, unsigned rank,
                          const struct request *request, char *const *variables,
                          struct error *warning)
{
    for (const char *const *name = environment_results; *name; name++)
        words_add_format(changes, "%s=", *name);
    environment_add_set(changes, "LAMA_CPUS", layout_binding(layout, rank)->cpus);
    environment_add_set(changes, "LAMA_MEMS", layout_binding(layout, rank)->memory);
    if (layout_nic(layout, rank))
        nic_variables_describe(changes, layout, rank);
    return !request->openmp || openmp_describe(changes, layout, rank, variables, warning);
}
