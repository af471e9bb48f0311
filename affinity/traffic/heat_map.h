/* The traffic as a picture: a row for each sender, a column for each receiver, and darker for more
 * bytes. Where there are too many ranks, a cell is a square block of them. */
#ifndef AFFINITY_TRAFFIC_HEAT_MAP_H
#define AFFINITY_TRAFFIC_HEAT_MAP_H

#include "affinity/traffic/traffic.h"

#include <stdio.h>

/* From the fewest bytes to the most, which the scale joins logarithmically. */
enum {
    HEAT_COLOUR_COUNT = 4
};
extern const unsigned char heat_colours[HEAT_COLOUR_COUNT][3];

struct heat_scale {
    unsigned ranks_a_cell;
    double least;
    double most;
};

/* Writes a PNG as a data: address. */
struct heat_scale heat_map_write(FILE *stream, const struct traffic *traffic);

#endif
