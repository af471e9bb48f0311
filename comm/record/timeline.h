/* When a rank computed, waited and sent, as a row of spans (docs/traffic.md, "The timeline").
 *
 * Each wait, each send and each stretch between them starts a span, unless the span before it is
 * shorter than the resolution. When the row is full, the resolution doubles, and short spans merge.
 * So memory is bounded, the sums stay exact, and what takes long keeps its place.
 *
 * A timeline has no pointers, so it moves with a virtual rank as plain bytes. */
#ifndef COMM_RECORD_TIMELINE_H
#define COMM_RECORD_TIMELINE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* What a rank waits for, where that is no rank of the world. */
enum {
    AWAITS_OTHER = -1,
    AWAITS_COLLECTIVE = -2,
    AWAITS_BLAME = -3 /* timeline_blame() will tell */
};

struct timeline;

/* It starts now, and is freed with free(). `process` is that of lama-vrun, or -1. NULL without
 * memory. */
struct timeline *timeline_create(int world_size, int process);
size_t timeline_size(const struct timeline *timeline);

/* These enclose a wait, or one round of it. Only the outermost reads the clock, and so the waits of
 * several threads count as one for as long as they overlap. */
void timeline_begin_wait(struct timeline *timeline);
void timeline_end_wait(struct timeline *timeline, int awaited);

/* For all waiting that has not been blamed yet. */
void timeline_blame(struct timeline *timeline, int awaited);

/* The destination is AWAITS_COLLECTIVE if it is not one rank. */
void timeline_note_send(struct timeline *timeline, int destination, uint64_t bytes);

/* For a rank that waits. One timeline_end_wait() then ends that. */
void timeline_note_move(struct timeline *timeline, int process);

/* Ends it, and returns its start. Times are nanoseconds of the calendar, which all nodes have. */
int64_t timeline_end(struct timeline *timeline);

/* Its rows of the traffic file, with times from `origin` on. */
void timeline_write(const struct timeline *timeline, FILE *stream, int rank, int64_t origin);

#endif
