#include "affinity/bind/environment.h"

#include "affinity/bind/changes.h"
#include "affinity/bind/nic_variables.h"
#include "affinity/bind/openmp.h"

const char *const environment_results[] = {"LAMA_CPUS", "LAMA_MEMS", "LAMA_GPUS", "LAMA_NICS",
                                           NULL};

bool environment_describe(struct words *changes, const struct layout *layout, unsigned rank,
                          const struct request *request, char *const *variables,
                          struct error *warning)
{
    for (const char *const *name = environment_results; *name; name++)
        words_add_format(changes, "%s=", *name);
    changes_add_set(changes, "LAMA_CPUS", layout_binding(layout, rank)->cpus);
    changes_add_set(changes, "LAMA_MEMS", layout_binding(layout, rank)->memory);
    if (layout->ranks[rank].nics)
        nic_variables_describe(changes, layout, rank);
    return !request_role(request, layout->ranks[rank].role)->openmp ||
           openmp_describe(changes, layout, rank, variables, warning);
}
