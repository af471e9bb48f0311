/* Adaptive MPI's calls for moving ranks. They take effect under lama-vrun; without it, nothing
 * moves and a checkpoint is an error. */
#ifndef AMPI_INCLUDED
#define AMPI_INCLUDED

#include "mpi.h"
#include "pup_c.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Only for AMPI_Migrate: each stands for an info with one key. */
#define AMPI_INFO_LB_SYNC ((MPI_Info)0x5c000010)
#define AMPI_INFO_LB_ASYNC ((MPI_Info)0x5c000011)
#define AMPI_INFO_CHKPT_IN_MEMORY ((MPI_Info)0x5c000012)

/* Attributes of every communicator: the rank's process and their number. A process has one worker
 * thread. A rank's home is where the mapping `block` would put it, give or take one. */
#define AMPI_MY_WTH 0x6440000f
#define AMPI_NUM_WTHS 0x64400011
#define AMPI_MY_PROCESS 0x64400013
#define AMPI_NUM_PROCESSES 0x64400015
#define AMPI_MY_HOME_WTH 0x64400017

typedef void (*MPI_MigrateFn)(void);
typedef void (*MPI_PupFn)(pup_er pupper, void *data);

/* A collective of all ranks, which must give the same keys:
 *
 *     ampi_load_balance   sync, async (which is the same here) or false
 *     ampi_checkpoint     in_memory, to_file=FOLDER or false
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

/* Moves the calling rank to that process. The others make no call for it. */
int AMPI_Migrate_to_pe(int process);

/* Lets the other ranks of the process run. */
int AMPI_Yield(void);

/* The rank calls these before and after it moves. They must not communicate. */
int AMPI_Register_about_to_migrate(MPI_MigrateFn function);
int AMPI_Register_just_migrated(MPI_MigrateFn function);

/* The function is never called, as the whole rank moves. The second call stores the pointer that
 * was registered with that index at the address `data`. */
int AMPI_Register_pup(MPI_PupFn function, void *data, int *index);
int AMPI_Get_pup_data(int index, void *data);

#ifdef __cplusplus
}
#endif

#endif
