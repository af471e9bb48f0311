/* A topology as one short word, to pass between processes. hwloc's XML of a large node has 300 kB;
 * this has about four bytes a thread, which matters when thousands of nodes answer one srun.
 *
 * Fields are separated by '/': the thread count, the OS numbers, a column per level, the
 * performance CPUs, and the memory of each NUMA domain. A column is a comma-separated list of runs:
 * FIRST+COUNT*REPEAT stands for COUNT ascending values, each REPEAT times, and "+1" and "*1" are
 * left out. Objects are written from 1, as 0 stands for none. Sets are lists, or empty.
 *
 * Any number of these fields may follow: "fDOMAIN,LIST" for a domain's fast memory, and
 * "dNAME,KIND,VENDOR,FUNCTION,PORT,FIRST,COUNT,..." for a device and its surroundings. The device
 * before them also has "nFABRIC,IS_DOWN" if it is a NIC, and "bBRIDGE,..." if it has bridges. */
#ifndef AFFINITY_MACHINE_ENCODING_H
#define AFFINITY_MACHINE_ENCODING_H

#include "affinity/machine/topology.h"

/* The caller frees the text; NULL without memory. */
char *topology_encode(const struct topology *topology);

/* Trusts nothing in the text. NULL if it is damaged, or without memory. */
struct topology *topology_decode(const char *text);

#endif
