/* What the probe learns about a job's nodes, and the text in which it travels and is remembered:
 * a line "NAME CPUS TOPOLOGY" for each node, with "=" for the topology of the line before. The
 * probe of a step adds " TASKS", which becomes the machine's `most_ranks`. */
#ifndef SPANK_SURVEY_H
#define SPANK_SURVEY_H

#include "affinity/machine/machine.h"

/* A node answers in short lines, "lama-probe NUMBER PIECE", because srun keeps the output of two
 * tasks apart only up to 1 KiB. Its last piece is "." alone. */
#define PROBE_MARK "lama-probe "

struct surveyed_shape;

/* Starts as {0}. Nodes of one shape share their topology, which the engine relies on for speed. */
struct survey {
    bool has_devices;         /* its owner sets this, before it is filled */
    struct machine *machines; /* sorted by name */
    unsigned count;
    struct surveyed_shape *shapes;
    unsigned shape_count;
};

/* A node's answer to the probe. The caller frees it; NULL without memory. */
char *survey_format_answer(const struct machine *machine, unsigned node_number);

/* Adds the nodes that answered in `output`, which it cuts up. Returns the most telling error
 * message in it, or NULL. */
const char *survey_read_answers(struct survey *survey, char *output, unsigned node_count);

/* The caller frees the text; NULL without memory. */
char *survey_encode(const struct survey *survey);

/* Adds the nodes of `text`, which it cuts up. False at the first damaged line. */
bool survey_decode(struct survey *survey, char *text);

const struct machine *survey_find(const struct survey *survey, const char *name);

void survey_clear(struct survey *survey);

#endif
