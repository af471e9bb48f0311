/* How long a rank may rest while it waits. */
#ifndef COMM_CORE_PATIENCE_H
#define COMM_CORE_PATIENCE_H

enum patience {
    WAIT_NOT_AT_ALL, /* a test: it may yield the CPU, but never sleeps */
    WAIT_BRIEFLY,    /* for something that no link will wake us for */
    WAIT_FOR_LINKS,
};

#endif
