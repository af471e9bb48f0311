/* Connecting two groups through a port or a socket. The functions with a root are collectives over
 * the call's communicator, in which all get the root's error. They return MPI_COMM_NULL then. */
#ifndef COMM_MPI_CONNECTION_H
#define COMM_MPI_CONNECTION_H

#include "comm/mpi/objects.h"

/* What the root has achieved by itself. Starts as {0}. */
struct attempt {
    int code; /* MPI_SUCCESS, and then there is a channel; or the class of the error */
    int channel;
    int started; /* how many processes a spawn was to start */
    struct error error;
};

/* Virtual ranks move, and another job could not follow them. */
#define UNHOSTED_ADVICE                                                                            \
    "virtual ranks cannot connect to other jobs. Start the program without lama-vrun"
bool call_check_unhosted(struct call *call);

void connection_open_port(struct call *call, const struct info *info, char *name);
MPI_Comm connection_accept(struct call *call, const char *name, MPI_Info info, int root);
MPI_Comm connection_connect(struct call *call, const char *name, MPI_Info info, int root);
MPI_Comm connection_join(struct call *call, int socket);

/* The second half of such a collective. It gives all the root's attempt, and closes the channel. */
MPI_Comm connection_complete(struct call *call, int root, struct attempt *attempt);

/* Reads the info key "timeout", in seconds. The deadline stays as it is without that. */
bool connection_read_deadline(const struct info *info, long long *deadline, struct error *error);

#endif
