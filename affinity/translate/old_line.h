/* Another launcher's command line, cut into its options and its program. */
#ifndef AFFINITY_TRANSLATE_OLD_LINE_H
#define AFFINITY_TRANSLATE_OLD_LINE_H

#include "common/error.h"

#include <stddef.h>

/* What an option means. A launcher numbers its further meanings from OLD_FIRST_OWN. */
enum {
    OLD_UNRELATED,  /* it has no bearing on the ranks' CPUs */
    OLD_UNMODELLED, /* it has, and is refused */
    OLD_VARIABLE,   /* it sets a variable or a parameter, whose name decides */
    OLD_FIRST_OWN
};

/* `names` has options without their dashes, each followed by a blank or the end. A name that takes
 * a value ends in '=', one that may have a value attached in '?', and one that takes `NAME VALUE`
 * or `NAME=VALUE` in '+'. */
struct old_names {
    int meaning;
    const char *names;
    const char *advice; /* for an option that is refused; may be NULL */
};

struct old_syntax {
    const char *title;              /* "Hydra's mpiexec" */
    const struct old_names *groups; /* up to one without names */
    /* Letters can be joined, and long names cut short. Otherwise any name has one dash or two. */
    bool is_getopt;
    const char *placing_variables; /* the starts of their names, with blanks between */
};

struct old_option {
    const struct old_names *group;
    char name[40];      /* whole, and with its dashes */
    const char *value;  /* NULL if it has none */
    bool is_attached;   /* the value may only be written in one word with the name */
    const char *second; /* the VALUE of `NAME VALUE`, or NULL */
};

/* It borrows the words. */
struct old_line {
    struct old_option *options;
    size_t count;
    char *const *program; /* with its arguments, and NULL last; may be empty */
};

/* `words` follow the launcher's name, and end in NULL. It fails as malformed for what the launcher
 * would not take. Clear the line either way. */
bool old_line_parse(struct old_line *line, const struct old_syntax *syntax, char *const *words,
                    struct error *error);

/* Refuses whatever bears on the ranks' CPUs and is not modelled. */
bool old_line_check(const struct old_line *line, const struct old_syntax *syntax,
                    struct error *error);

void old_line_clear(struct old_line *line);

/* The last option with that meaning, or NULL. */
const struct old_option *old_line_find(const struct old_line *line, int meaning);

/* Reads its value as a number from 1. Leaves `count` alone if there is no such option. */
bool old_line_count(const struct old_line *line, int meaning, unsigned *count, struct error *error);

/* Puts the option and its value before the error, and returns false. */
bool old_option_blame(const struct old_option *option, struct error *error);

#endif
