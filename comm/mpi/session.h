/* Sessions, their process sets, and the communicators that are made from groups alone. */
#ifndef COMM_MPI_SESSION_H
#define COMM_MPI_SESSION_H

#include "comm/core/session.h"
#include "comm/mpi/objects.h"

enum {
    PROCESS_SET_COUNT = 2
};

/* The call's errors go to the session's handler from then on. */
bool call_find_session(struct call *call, MPI_Session handle, struct session **session);

/* It gets the error handler of the call's communicator. */
void session_start(struct call *call, const struct info *info, MPI_Session *handle);

void session_finish(struct call *call, struct session *session);
struct info *session_describe(struct call *call, const struct session *session);

/* `length` has the room, or 0, and gets what the whole name needs. */
void session_name_set(struct call *call, int number, int *length, char *name);

/* Both are NULL after an error. */
struct group *session_find_set(struct call *call, const struct session *session, const char *name);
struct info *session_describe_set(struct call *call, const struct session *session,
                                  const char *name);

/* Collectives of the groups' members, who find each other by the tag. NULL after an error, and for
 * an empty group. Only the leader needs the remote group. */
struct communicator *session_found_communicator(struct call *call, struct group *group,
                                                const char *tag, const struct info *hints);
struct communicator *session_connect_groups(struct call *call, struct group *group, int leader,
                                            MPI_Group remote_group, int remote_leader,
                                            const char *tag, const struct info *hints);

#endif
