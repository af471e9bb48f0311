/* The members' own sockets, which need neither the launcher nor MPI's links. Each member has one
 * TCP connection, to the coordinator. The kernel refuses or resets one only if its member is dead,
 * or has started over. */
#ifndef COMM_VRUN_RECOVERY_CONTROL_H
#define COMM_VRUN_RECOVERY_CONTROL_H

#include "comm/vrun/recovery/ledger.h"

enum control_kind {
    CONTROL_HELLO,   /* the value is whether the member is in doubt */
    CONTROL_WAIT,    /* the coordinator has heard that */
    CONTROL_MEMBERS, /* they follow, and the value is their epoch */
    CONTROL_VALUES,  /* see directory.c */
    CONTROL_BEAT,    /* the value is the sender's time */
    CONTROL_END      /* the value is the job's exit status */
};

struct control_message {
    uint32_t kind;
    uint32_t task; /* sending sets this, the epoch and the secret */
    uint32_t epoch;
    uint32_t secret[4];
    int64_t value;
    int64_t echo;    /* the value of the receiver's last beat */
    uint64_t length; /* of what follows */
};

/* The connections of a member: one, or for the coordinator one to each other member, in their
 * order. */
struct star {
    int *sockets;
    unsigned count;
    bool is_coordinator;
};

/* Opens the ledger's two sockets at the member's address, and sets its ports. False with errno set.
 */
bool control_listen(struct member *own);

/* The next three return 0 or an errno, which is ETIMEDOUT after the deadline. This one only begins
 * to connect; the descriptor is -1 if it fails. */
int control_dial(const struct member *member, int *descriptor);
int control_send(int descriptor, struct control_message message, const void *payload,
                 long long deadline);

/* The caller frees the payload. It may be NULL where a message has none. */
int control_receive(int descriptor, struct control_message *message, void **payload,
                    long long deadline);

/* Whether a whole message has come, without waiting: 0, EAGAIN, or why none will. */
int control_peek(int descriptor);

/* A socket of a caller, or -1. */
int control_accept(void);

/* Fencing. A datagram with the secret of the present epoch has the kernel kill its receiver, even
 * one that is stopped. The first call arms our own socket for the ledger's epoch. */
void control_arm_fence(void);
void control_fence_off(const struct member *member);

#endif
