/* What a process keeps through a loss.
 *
 * To drop all that was under way, a survivor starts over: it replaces itself with a new lama-vrun.
 * That ends its ranks wherever they are, and leaves nothing of links that the lost process may have
 * left half written. Only the ledger and the descriptors that it names remain. */
#ifndef COMM_VRUN_RECOVERY_LEDGER_H
#define COMM_VRUN_RECOVERY_LEDGER_H

#include "comm/vrun/system/input.h"
#include "common/error.h"

#include <limits.h>
#include <netinet/in.h>

union address {
    struct sockaddr any;
    struct sockaddr_in ipv4;
    struct sockaddr_in6 ipv6;
};

/* A process of the job. */
struct member {
    unsigned task; /* its number from the launcher */
    unsigned node; /* the lowest task there */
    union address address;
    in_port_t control_port;
    in_port_t fence_port;
};

enum kept_descriptor {
    KEPT_LEDGER,
    KEPT_FOLDER, /* in which the process has started */
    KEPT_INPUT,  /* see input.h */
    KEPT_LISTENER,
    KEPT_FENCE,
    KEPT_FIRST_STASH,
    KEPT_SECOND_STASH,
    KEPT_COUNT
};

/* A checkpoint has a higher number than any that was begun before it. 0 is none. */
typedef uint64_t checkpoint_number;

struct ledger {
    int descriptors[KEPT_COUNT];
    char name[16]; /* of the process */
    mode_t umask;
    uint64_t input_start;
    unsigned rank_count;
    size_t stack_size;

    uint32_t checkpoint_count; /* in this epoch */
    unsigned whole_stash;      /* 0 or 1: the one that is not to be overwritten */
    _Atomic checkpoint_number newest_on_file;
    char folder[PATH_MAX];     /* of that */
    unsigned vain_rollbacks;   /* since the last checkpoint, with no member lost */
    long long start_over_time; /* 0 once the ranks run again */
    long long saving_time;     /* when --save-every is next due */
    bool was_warned;           /* by a signal, before it started over */

    /* An epoch lasts from one roll call to the next. */
    uint32_t secret[4];
    uint32_t epoch;
    long long patience; /* with a member that is silent, in nanoseconds */
    bool is_in_doubt;   /* we have stood still for so long that we may have been given up */
    unsigned task;
    unsigned task_count;
    unsigned member_count;
    struct member members[]; /* in the order of their tasks, and the first coordinates */
};

/* NULL until the job can survive a loss. */
extern struct ledger *ledger;

/* First of all. Takes up the ledger of a process that has started over, with its name, folder and
 * umask. Signals stay blocked then. */
void ledger_inherit(char **arguments);

/* For the job as it is, but without the sockets, the secret and the members. */
void ledger_create(void);

/* With its descriptors. */
void ledger_destroy(void);

checkpoint_number ledger_number_checkpoint(void);

/* From any thread. */
_Noreturn void ledger_start_over(void);

#endif
