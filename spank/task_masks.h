/* What no node can work out for itself, and srun therefore sends with the step: a number for each
 * rank of the step, and for a rankfile the lists of CPUs that those numbers choose from. For an
 * order, the number is one of the places that the node has by the rest of the request. The text
 * is "LIST;LIST;...;NUMBER,NUMBER,...", cut into variables, as exec refuses one of over 128 KiB. */
#ifndef SPANK_TASK_MASKS_H
#define SPANK_TASK_MASKS_H

#include "affinity/layout/layout.h"
#include "common/words.h"

/* exec allows 2 MiB for all variables and arguments, under the usual limit on the stack. */
enum {
    MOST_MASKED_RANKS = 200000,
    MOST_MASK_BYTES = 1280 * 1024
};

/* Adds the variables for a layout from a rankfile. */
bool task_masks_send_lists(struct words *variables, const struct layout *layout,
                           struct error *error);

/* The same for a layout whose ranks are about to take these places. */
bool task_masks_send_order(struct words *variables, const struct layout *layout,
                           const unsigned *places, struct error *error);

struct task_masks {
    struct words lists;
    unsigned *numbers;
    unsigned rank_count;
};

/* Any user can forge the variables. Clear the masks either way. */
bool task_masks_receive(struct task_masks *masks, char *const *variables, struct error *error);

/* The layout of one node, whose tasks have these ranks. */
struct layout *task_masks_place(const struct task_masks *masks, const struct request *request,
                                const struct machine *machine, const unsigned *ranks,
                                unsigned count, struct error *error);

void task_masks_clear(struct task_masks *masks);

#endif
