#include "affinity/bind/drop_in.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define AUDITOR "liblama-audit.so"
#define STOP "lama: this program has its own MPI which --lama-mpi cannot replace. Is it static?"

/* The auditor never sees a static or setuid program that a wrapper starts. But any MPICH or Open
 * MPI refuses these values in MPI_Init. Most repeat the first or the last; MPICH before 3.4 knows
 * only the second. */
static char *const stoppers[] = {"MPIR_PARAM_BARRIER_INTRA_ALGORITHM=" STOP,
                                 "MPIR_PARAM_ERROR_CHECKING=" STOP, "OMPI_MCA_hook=" STOP, NULL};

static bool add_auditor(struct words *changes, const struct task_start *task, struct error *error)
{
    char *auditor = libraries_find(task, AUDITOR, "libmpi.so.12");
    bool added = false;

    if (!auditor)
        error_unmet(error,
                    "%smpi: LAMA's MPI library is not installed on this node, or you cannot read "
                    "it: " MPILIBDIR " needs libmpi.so.12 and " AUDITOR
                    ". Ask the administrator, or leave the option out",
                    task->prefix);
    else if (strchr(auditor, ':'))
        error_unmet(error, "%smpi: LD_AUDIT cannot name %s. Install LAMA in a path without a colon",
                    task->prefix, text_quote(auditor).text);
    else
        added = true;
    if (added)
        libraries_add_to_list(changes, task, "LD_AUDIT", auditor);
    free(auditor);
    return added;
}

static bool check_program(const struct task_start *task, struct error *warning, struct error *error)
{
    struct obstacle obstacle = libraries_find_obstacle(task);

    if (*obstacle.cause.text)
        error_unmet(obstacle.uses_mpi ? error : warning,
                    "%smpi: %s, so LAMA's MPI library cannot get under it. %s", task->prefix,
                    obstacle.cause.text,
                    obstacle.uses_mpi
                        ? "Build a plain, dynamically linked program, or leave the option out"
                        : "It runs, as it does not seem to use MPI");
    return !obstacle.uses_mpi;
}

bool drop_in_describe(struct words *changes, const struct task_start *task, struct error *warning,
                      struct error *error)
{
    words_add_all(changes, stoppers);
    return add_auditor(changes, task, error) && check_program(task, warning, error);
}
