#include "comm/boot/boot.h"

#include "common/text.h"

#include <stdlib.h>

/* The number of tasks that a launcher says it has started, or 1. */
static unsigned count_siblings(void)
{
    static const char *const variables[] = {"PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "MPI_LOCALNRANKS",
                                            "SLURM_STEP_NUM_TASKS"};
    unsigned count = 1;

    for (size_t i = 0; i < ARRAY_LENGTH(variables); i++) {
        const char *text = getenv(variables[i]);

        if (text && text_to_number(text, UINT32_MAX, &count))
            break;
    }
    return count;
}

struct boot *boot_open(struct error *error)
{
    const char *remedy = "";

    /* Hydra may have been started by srun, whose variables it passes on. */
    if (getenv("PMI_PORT") || (getenv("PMI_FD") && getenv("MPI_LOCALNRANKS")))
        return boot_open_hydra(error);
#ifdef HAVE_PMI2
    /* Before PMIx, since a PMIx server that started srun itself leaves its variables in every task.
     */
    if (getenv("PMI_FD"))
        return boot_open_pmi2(error);
    remedy = " or --mpi=pmi2";
#endif
    if (getenv("PMIX_NAMESPACE"))
        return boot_open_pmix(error);
    if (count_siblings() > 1) {
        error_unmet(error,
                    "this is one of %u tasks, but it has no PMI through which to find the others. "
                    "Give srun --mpi=pmix%s",
                    count_siblings(), remedy);
        return NULL;
    }

    struct boot *alone = calloc(1, sizeof *alone);
    if (alone)
        *alone = (struct boot){.name = "none", .process_count = 1};
    else
        error_no_memory(error);
    return alone;
}

void boot_close(struct boot *boot)
{
    if (boot->close)
        boot->close(boot);
    free(boot->last_address.bytes);
    free(boot);
}
