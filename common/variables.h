/* The variables that pass between the placement tools and the MPI library or the recorders. */
#ifndef COMMON_VARIABLES_H
#define COMMON_VARIABLES_H

#define RECORDING_VARIABLE "LAMA_RECORD"
#define TIMELINE_VARIABLE "LAMA_TIMELINE"

#endif
