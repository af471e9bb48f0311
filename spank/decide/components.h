/* srun's command line as a list of components, which a lone `:` parts. An ordinary step is a list
 * of one. srun reads the line a component at a time, and calls our hook after each; and once more
 * for each further group of a --het-group. */
#ifndef SPANK_DECIDE_COMPONENTS_H
#define SPANK_DECIDE_COMPONENTS_H

#include "spank/decide/asked.h"
#include "spank/decide/facts.h"

/* One component, as if it were an srun of its own. */
struct component {
    struct asked asked;
    struct facts facts;
    struct words arguments; /* what `asked` borrows */
    struct words variables;
};

/* Starts with the first three members set, which it borrows. */
struct components {
    char *const *arguments;
    char *const *variables;
    const char *origin; /* the value of ORIGIN_VARIABLE, or NULL */

    struct component *list;
    size_t count;
    bool is_complete;
    bool share_one_job; /* which is no heterogeneous one */

    /* Where srun's reading stands. */
    size_t start;        /* among the arguments: the program's name, or a colon */
    unsigned colons;     /* up to that */
    unsigned next_group; /* the lowest that the same words can still stand for */
};

/* Adds the component that srun has just read. Its getopt has stopped `option_words` words after the
 * component's start. */
bool components_add(struct components *components, size_t option_words, const struct given *given,
                    const struct site *site, struct error *error);

void components_clear(struct components *components);

#endif
