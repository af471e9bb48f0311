/* An observation on its way from a node to `lama doctor`, as JSON. srun mixes the long lines of
 * different tasks, so it travels in short ones, each with the number of its node. */
#ifndef AFFINITY_DOCTOR_WIRE_H
#define AFFINITY_DOCTOR_WIRE_H

#include "affinity/doctor/observation.h"

#include <stdio.h>

void wire_write(FILE *stream, unsigned node_number, const struct observation *node);

/* Cuts up the text, which may have other lines too. False unless each node's is whole. Clear the
 * observations either way. */
bool wire_read(char *text, unsigned node_count, struct observations *observations);

#endif
