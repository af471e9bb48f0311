/* The values of MPI_UNWEIGHTED, MPI_WEIGHTS_EMPTY and MPI_T_PVAR_ALL_HANDLES. They are no
 * addresses, since a rank keeps them when it moves to another process. Checkpoints hold them too,
 * so they never change. */
#ifndef COMM_MPI_MARKERS_H
#define COMM_MPI_MARKERS_H

#define MARKER_UNWEIGHTED ((int *)4)
#define MARKER_WEIGHTS_EMPTY ((int *)8)
#define MARKER_ALL_HANDLES ((struct MPIR_T_pvar_handle_s *)1)

#endif
