/* A rank's time in this process: how it comes, runs and goes. */
#ifndef COMM_VRUN_RESIDENCE_H
#define COMM_VRUN_RESIDENCE_H

#include "comm/vrun/resident.h"

/* It has no memory and no files yet, and does not run. */
struct resident *resident_create(int world_rank);

/* Lets it go on where its crossing says, with its float control. */
void resident_release(struct resident *resident);

/* For the running rank in a sync point. They call the program's functions for a move, if due. */
void resident_take_leave(struct resident *resident);
void resident_note_arrival(struct resident *resident);

/* Keeps all ranks from returning to their programs, or lets them again. */
void residents_pause(bool is_paused);

/* For one that is not running. It leaves nothing behind in this process. */
void resident_destroy(struct resident *resident);

/* The running rank's shim says hello. */
void resident_greet(struct shim_table *table);

/* Takes up a shim's table whose attributes are set already. */
bool resident_adopt_shim(struct resident *resident, struct shim_table *table, struct error *error);

/* Whether the host has called its program, as for an error handler, and waits for the return. */
bool resident_is_in_callback(const struct resident *resident);

/* The running rank's program has ended. */
_Noreturn void resident_end(int status);

#endif
