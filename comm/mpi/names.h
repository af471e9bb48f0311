/* Published names. Each goes to the launcher's service, if that has one, and into a folder of the
 * user's, through which separate jobs find it. */
#ifndef COMM_MPI_NAMES_H
#define COMM_MPI_NAMES_H

#include "comm/mpi/objects.h"

void names_publish(struct call *call, const char *service, const char *port);
void names_unpublish(struct call *call, const char *service, const char *port);

/* The port has room for MPI_MAX_PORT_NAME bytes. */
void names_look_up(struct call *call, const char *service, char *port);

/* Takes back what the rank has left published. */
void names_clear(struct rank *rank);

#endif
