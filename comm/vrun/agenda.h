/* Sync points that the program has not asked for: by the clock, or on a warning signal. They come
 * at the end of a blocking collective of all ranks. Those have the same order everywhere, so the
 * service ranks can name one that no rank has finished yet. */
#ifndef COMM_VRUN_AGENDA_H
#define COMM_VRUN_AGENDA_H

#include "comm/core/hosting.h"

/* What is due. Each member is the highest over the processes, once they have combined it. */
struct agenda_items {
    long balancing;
    long checkpoint;
    long saving;
    long stop;
};

/* Before any rank is loaded. False if the options put nothing on the agenda. */
bool agenda_open(bool is_resumed);

/* What stands in for the library's function of that name; or NULL. */
program_function *agenda_find_wrapper(const char *name);

struct agenda_items agenda_find_due(void);

/* A collective of the service ranks, while the ranks run. It fixes a sync point for what is due,
 * unless one is fixed already. */
void agenda_fix(const struct agenda_items *due);

/* After every sync point, which takes the place of one that was fixed. */
void agenda_note_sync_point(const struct migrate_hints *done);

#endif
