/* A session of MPI 4. A group remembers the one that it was derived from. */
#ifndef COMM_CORE_SESSION_H
#define COMM_CORE_SESSION_H

#include "comm/core/communicator.h"

struct session {
    /* Of the rank alone. It has the session's handle, error handler and buffer, and its context is
     * the number by which groups name the session. */
    struct communicator *communicator;
    int thread_level;
};

/* NULL if the group is of no session, or that has ended. */
static inline struct session *session_of_group(const struct rank *rank, const struct group *group)
{
    for (uint32_t index = 0; group->session && index < rank->sessions.size; index++) {
        struct session *session = rank->sessions.objects[index];

        if (session && session->communicator->context == group->session)
            return session;
    }
    return NULL;
}

#endif
