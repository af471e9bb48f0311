/* The values of MPI_UNWEIGHTED and MPI_WEIGHTS_EMPTY. They are no addresses, since a rank keeps
 * them when it moves to another process. Checkpoints hold them too, so they never change. */
#ifndef COMM_MPI_MARKERS_H
#define COMM_MPI_MARKERS_H

#define MARKER_UNWEIGHTED ((int *)4)
#define MARKER_WEIGHTS_EMPTY ((int *)8)

#endif
