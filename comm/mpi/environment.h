/* What a rank may ask of its surroundings. */
#ifndef COMM_MPI_ENVIRONMENT_H
#define COMM_MPI_ENVIRONMENT_H

#include "comm/mpi/objects.h"

/* Returns the name's length. */
int environment_name_host(char *name);

double environment_read_clock(void);
double environment_measure_tick(void);

/* Puts the address into `place`. */
void environment_allocate(struct call *call, size_t size, void *place);

int environment_free(struct call *call, void *base);

#endif
