/* The one place where a rank waits. */
#ifndef COMM_CORE_PROGRESS_H
#define COMM_CORE_PROGRESS_H

#include <stdbool.h>

struct process;
struct rank;

enum patience {
    WAIT_NOT_AT_ALL, /* a test: it may yield the CPU, but never sleeps */
    WAIT_BRIEFLY,    /* for something that no link will wake us for */
    WAIT_FOR_LINKS,
};

/* Serves the links, the queued sends and the collectives once. If nothing has happened for a while
 * it yields, and later sleeps. Callers repeat it until what they wait for is done. */
void progress_wait(struct rank *rank, enum patience patience);

/* Its parts, for a host of many ranks. The first two are true if anything has happened: in the
 * rank's own queues, or on the links. The third polls the links, and rests if they stay quiet. */
bool progress_advance(struct rank *rank);
bool progress_poll(struct process *process);
void progress_serve(struct process *process, enum patience patience);

/* Less than it has, if the rank waits for room in a link: nothing will say when there is some. */
enum patience progress_limit_patience(const struct rank *rank, enum patience patience);

#endif
