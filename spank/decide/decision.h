/* What srun is to do next, as a plain value. */
#ifndef SPANK_DECIDE_DECISION_H
#define SPANK_DECIDE_DECISION_H

#include "spank/decide/facts.h"
#include "spank/decide/invocation.h"

enum action {
    ACTION_REFUSE,      /* with `error` */
    ACTION_STAND_ASIDE, /* srun goes on as if we were not there */
    ACTION_LOOK_UP,     /* find out the `fact`, and decide again */
    ACTION_CREATE_STEP, /* let srun create its step, and decide again before the launch */
    ACTION_SEND_TICKET, /* srun launches, and its nodes get the ticket in `text` */
    ACTION_START_AGAIN, /* once `nodes` respond, `invocation` replaces this srun */
    ACTION_RUN_INNER,   /* run `invocation` as a child, and then end this srun's job */
    ACTION_DESCRIBE,    /* print `text` for `lama explore`, and launch nothing */
};

/* The action says which members count. */
struct decision {
    enum action action;
    enum fact fact;
    size_t component; /* which of the step's lacks the fact */
    struct error error;
    struct invocation invocation;
    struct words nodes;
    char *text;
    const char *path; /* borrowed from what was asked */
    unsigned job_id;
    bool with_devices;

    /* For the user, beside any action but a look-up. */
    struct words notes;
    struct words warnings;
};

/* Whether the fact is known. If not, the decision is to look it up, and the caller returns false
 * as it would for an error. */
bool decision_knows(struct decision *decision, const struct facts *facts, enum fact fact);

/* Takes over the text. NULL is a lack of memory, for which it returns false. */
bool decision_set_text(struct decision *decision, char *text);

void decision_set_nodes(struct decision *decision, const struct words *names);

void decision_clear(struct decision *decision);

#endif
