/* One node's panel of a scene. */
#ifndef AFFINITY_REPORT_PANEL_H
#define AFFINITY_REPORT_PANEL_H

#include "affinity/report/scene.h"

/* Adds the boxes, cores and devices of the panel's node. `numbers` are as for scene_make(). False
 * without memory. */
bool panel_fill(struct panel *panel, const struct layout *layout,
                const struct node_ranks *node_ranks, const unsigned *numbers);

#endif
