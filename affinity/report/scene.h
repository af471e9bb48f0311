/* What a picture of a layout shows, whether it is drawn in a terminal or as SVG: a panel for each
 * kind of node, in which sockets, NUMA domains and L3 caches are nested boxes around the cores. */
#ifndef AFFINITY_REPORT_SCENE_H
#define AFFINITY_REPORT_SCENE_H

#include "affinity/report/report.h"

#define SCENE_LEGEND "Cores: 4 has rank 4, 4+3 has three more too, . is idle, x is not allowed."
#define SCENE_LEFT_OUT "%u more nodes differ from these, and are not drawn."

/* Some ranks: how many, and the first two. */
struct users {
    unsigned count;
    int ranks[2];
};

struct scene_core {
    struct users users;
    bool is_allowed;
    bool starts_l2; /* it is the first of an L2 cache, on a node where cores share those */
    char label[sizeof "16777215,16777215"];
};

struct scene_device {
    const struct box *box;
    struct users users;
    char label[80]; /* foreign text in it is quoted */
};

/* Boxes come before those inside them. Objects of several levels with the same cores are one box.
 */
struct box {
    unsigned depth;
    bool is_innermost;
    struct span rows;
    struct span cores;
    char label[sizeof "socket 16383, NUMA 16383, L3 16383"]; /* "" for the node itself */
};

struct panel {
    unsigned node;
    unsigned alike_count; /* other nodes that are placed in the same way */
    char title[512];
    struct box *boxes;
    unsigned box_count;
    struct scene_core *cores;
    unsigned core_count;
    unsigned label_width; /* of the longest of those */
    struct scene_device *devices;
    unsigned device_count;
};

struct scene {
    struct panel *panels;
    unsigned panel_count;
    unsigned nodes_left_out; /* when there are too many kinds to draw */
    const char *legend;      /* or NULL */
};

/* `numbers` are shown in the place of the ranks' own, unless they are NULL. False without memory.
 * Clear the scene either way. */
bool scene_make(struct scene *scene, const struct layout *layout, const unsigned *numbers);
void scene_clear(struct scene *scene);

/* The drawing takes only the stream, the width and the colour from the report. */
void scene_write_drawing(const struct scene *scene, const struct report *report);
void scene_write_svg(const struct scene *scene, FILE *stream);

#endif
