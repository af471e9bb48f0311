#include "comm/boot/boot.h"

#include "common/text.h"

#include <stdlib.h>

unsigned boot_count_tasks(void)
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
    if (boot_count_tasks() > 1) {
        error_unmet(error,
                    "this is one of %u tasks, but it has no PMI through which to find the others. "
                    "Give srun --mpi=pmix%s",
                    boot_count_tasks(), remedy);
        return NULL;
    }

    struct boot *alone = calloc(1, sizeof *alone);
    if (alone)
        *alone = (struct boot){.name = "none", .process_count = 1, .can_reopen = true};
    else
        error_no_memory(error);
    return alone;
}

void boot_close(struct boot *boot)
{
    if (boot->close)
        boot->close(boot);
    free(boot->last_address.bytes);
    free(boot->neighbours);
    free(boot);
}

void boot_begin_round(struct boot *boot, unsigned round)
{
    free(boot->last_address.bytes);
    boot->last_address.bytes = NULL;
    boot->round = round;
}

bool boot_check_spawning(const struct boot *boot, struct error *error)
{
    if (boot->spawn)
        return true;
    if (boot->close)
        error_unmet(error, "the launcher's %s cannot start more processes", boot->name);
    else
        error_unmet(error, "this program runs without a launcher");
    error_append(error, ". Start it with MPICH's mpiexec (Hydra), or start the others yourself and "
                        "use MPI_Comm_connect");
    return false;
}
