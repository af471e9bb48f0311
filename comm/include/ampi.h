/* Adaptive MPI's calls for moving ranks. They take effect under lama-vrun; without it, nothing
 * moves and a checkpoint is an error. */
#ifndef AMPI_INCLUDED
#define AMPI_INCLUDED

#include "mpi.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Only for AMPI_Migrate: each stands for an info with one key. */
#define AMPI_INFO_LB_SYNC ((MPI_Info)0x5c000010)
#define AMPI_INFO_LB_ASYNC ((MPI_Info)0x5c000011)
#define AMPI_INFO_CHKPT_IN_MEMORY ((MPI_Info)0x5c000012)

/* A collective of all ranks, which must give the same keys:
 *
 *     ampi_load_balance   sync, async (which is the same here) or false
 *     ampi_checkpoint     to_file=FOLDER or false
 *
 * A rank may return from it in another process, or in a later job. */
int AMPI_Migrate(MPI_Info hints);

/* A rank's load is the time for which it has run since the last balancing. A value that it gives
 * takes the place of that in the next one. */
int AMPI_Load_start_measure(void);
int AMPI_Load_stop_measure(void);
int AMPI_Load_reset_measure(void);
int AMPI_Load_set_value(double value);

/* With 0, balancing leaves the rank where it is. */
int AMPI_Set_migratable(int is_migratable);

#ifdef __cplusplus
}
#endif

#endif
