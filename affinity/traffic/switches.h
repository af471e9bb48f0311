/* The network above a job's nodes, as a tree: leaf switches, blocks or routers, and then whatever
 * joins those. */
#ifndef AFFINITY_TRAFFIC_SWITCHES_H
#define AFFINITY_TRAFFIC_SWITCHES_H

#include "affinity/traffic/traffic.h"
#include "common/words.h"

/* Starts as {0}, which is a network of which nothing is known. */
struct switches {
    unsigned node_count;
    unsigned level_count;
    unsigned **above; /* for each level from the leaves up, each node's switch, by its first node */
};

/* Adds the next level up, and takes over the array, in which any number may stand for a switch. A
 * level that joins nothing more is left out. */
void switches_add_level(struct switches *switches, unsigned node_count, unsigned *numbers);

/* For nodes with these names, from Slurm's topology.conf or from `scontrol show topology`. It cuts
 * up the text. Clear the switches either way. */
bool switches_read(struct switches *switches, char *text, const struct words *names,
                   struct error *error);

/* At how many levels two nodes have different switches. */
unsigned switches_count_apart(const struct switches *switches, unsigned node, unsigned other);

/* The number of switches at a level. */
unsigned switches_count(const struct switches *switches, unsigned level);

/* The bytes that leave their node, and their leaf switch; and those of all levels added up. */
struct leaving {
    double node;
    double leaf;
    double levels;
};

/* `places` is as for traffic_cross(). */
struct leaving switches_measure(const struct switches *switches, const struct traffic *traffic,
                                const struct location *locations, const unsigned *places);

void switches_clear(struct switches *switches);

#endif
