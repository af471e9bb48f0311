/* How the layers above, and the protocols, get their turn in progress.h. */
#ifndef COMM_CORE_HOOK_H
#define COMM_CORE_HOOK_H

#include "common/list.h"

/* Work of a rank's that goes on whenever the rank waits. It lies inside what it belongs to. */
struct progress_hook {
    struct list node;
    /* True if anything has happened. It may remove this hook, but no other. */
    bool (*advance)(struct progress_hook *hook);
    bool polls; /* no packet will say when it can go on, as for room in a link */
    bool may_call_program;
};

#endif
