/* Sync points that the program has not asked for: by the clock, or on a warning signal. They come
 * at the end of a blocking collective of all ranks. Those have the same order everywhere, so the
 * service ranks can name one that no rank has finished yet. */
#ifndef COMM_VRUN_AGENDA_H
#define COMM_VRUN_AGENDA_H

#include "comm/core/program_function.h"

#include <stdbool.h>

enum agenda_item {
    AGENDA_BALANCING,
    AGENDA_CHECKPOINT, /* in memory */
    AGENDA_SAVING,
    AGENDA_STOP, /* once the job is saved */
    AGENDA_ITEM_COUNT
};

/* Before any rank is loaded. False if the options put nothing on the agenda. */
bool agenda_open(void);

/* What stands in for the library's function of that name; or NULL. */
program_function *agenda_find_wrapper(const char *name);

/* As this process sees it. */
bool agenda_is_due(enum agenda_item item);

/* A collective of the service ranks, while the ranks run. It fixes a sync point if any item is due
 * in any process, unless one is fixed already. */
void agenda_fix(const long *is_due);

/* Every sync point takes the place of one that was fixed. It notes each item that it has tried. */
void agenda_begin_sync_point(void);
void agenda_note(enum agenda_item item, bool has_succeeded);

#endif
