/* The one place where a rank waits. */
#ifndef COMM_CORE_PROGRESS_H
#define COMM_CORE_PROGRESS_H

struct rank;

enum patience {
    WAIT_NOT_AT_ALL, /* a test: it may yield the CPU, but never sleeps */
    WAIT_BRIEFLY,    /* for something that no link will wake us for */
    WAIT_FOR_LINKS,
};

/* Serves the links, the queued sends and the collectives once. If nothing has happened for a while
 * it yields, and later sleeps. Callers repeat it until what they wait for is done. */
void progress_wait(struct rank *rank, enum patience patience);

#endif
