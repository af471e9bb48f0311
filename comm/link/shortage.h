/* Finds out whether a link has failed for lack of something, which its own error may not say. */
#ifndef COMM_LINK_SHORTAGE_H
#define COMM_LINK_SHORTAGE_H

#include <stdbool.h>

struct advice {
    char text[256];
};

bool shortage_of_dev_shm(void);

/* How to get more descriptors if few are left, and else the usual advice. */
struct advice shortage_advise(const char *usual);

#endif
