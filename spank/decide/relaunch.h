/* The command line of another srun: the user's, with some options dropped and others added. */
#ifndef SPANK_DECIDE_RELAUNCH_H
#define SPANK_DECIDE_RELAUNCH_H

#include "spank/decide/command_line.h"
#include "spank/decide/invocation.h"
#include "spank/ticket.h"

/* Tells an srun that we started it. An inner one launches with the ticket that it is given. For an
 * outer one, the word is followed by the number of options that we added to size its job, for each
 * component. */
#define ORIGIN_VARIABLE VARIABLE_PREFIX "ROLE"
#define ORIGIN_INNER "inner"
#define ORIGIN_OUTER "outer"
#define ORIGIN_YIELDING_OUTER "yielding"

struct relaunch {
    const struct command_line *line;
    unsigned long long dropped; /* a bit for each srun_option */
    struct words added;
    char *nodelist; /* the file for an added --nodelist, or NULL */
    struct words variables;
};

void relaunch_begin(struct relaunch *relaunch, const struct command_line *line);

/* Drops an option from the command line; or that, and its variables. */
void relaunch_drop_typed(struct relaunch *relaunch, enum srun_option id);
void relaunch_drop(struct relaunch *relaunch, enum srun_option id);

static inline bool relaunch_has_dropped(const struct relaunch *relaunch, enum srun_option id)
{
    return relaunch->dropped >> id & 1;
}

/* Adds an option behind the user's, whose own it overrides. `value` is NULL for a flag. */
void relaunch_add(struct relaunch *relaunch, enum srun_option id, const char *value);
void relaunch_add_number(struct relaunch *relaunch, enum srun_option id, unsigned number);

static inline size_t relaunch_count_added(const struct relaunch *relaunch)
{
    return relaunch->added.count + (relaunch->nodelist != NULL);
}

/* Has the tasks see this value of a variable, whatever srun sets it to; NULL for none. */
void relaunch_show(struct relaunch *relaunch, const char *name, const char *value);

/* Has the tasks see the option's variables as they would have without our change. */
void relaunch_hide_change(struct relaunch *relaunch, enum srun_option id);

/* Adds the ticket and the origin of an inner srun to a set of variables. */
void relaunch_give_ticket(struct words *variables, const struct ticket *ticket);

/* Has the nodes check that they come to this layout. The ticket must have the same scope. */
void relaunch_give_digests(struct relaunch *relaunch, const struct layout *layout,
                           struct digest_scope scope);

/* Hands everything over to the invocation. */
struct invocation relaunch_finish(struct relaunch *relaunch);

void relaunch_clear(struct relaunch *relaunch);

#endif
