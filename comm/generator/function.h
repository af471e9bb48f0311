/* The functions that the table describes: one for each form and each name of an entry. Whatever is
 * generated is made from these. */
#ifndef COMM_GENERATOR_FUNCTION_H
#define COMM_GENERATOR_FUNCTION_H

#include "comm/generator/reader.h"

#include <stdbool.h>

enum {
    MOST_REFERENCES = 4
};

struct parameter {
    const struct entry *kind;
    const char *name;
    const char *given_name; /* in the entry point, where `name` may be that of an object */
    const char *references[MOST_REFERENCES]; /* the parameters that belong to it, as a count does */
    struct parameter *next;
};

struct function {
    const struct entry *entry;
    const char *name;
    const char *result;
    struct parameter *parameters;
    const char *action; /* a statement, or the expression to return */
    bool returns_action;
    bool is_large; /* a large-count form, whose name ends in _c */
    struct function *next;
};

struct function *functions_list(const struct entry *entries);

/* An attribute of a parameter's kind with its names filled in, or NULL if the kind has none. */
const char *parameter_expand(const struct parameter *parameter, const char *attribute);

/* The same for any text. */
const char *parameter_fill(const struct parameter *parameter, const char *text);

/* The text with a value for each placeholder. */
const char *replace(const char *text, const char *placeholder, const char *value);

/* As in a prototype, under that name. */
const char *parameter_declare(const struct parameter *parameter, const char *name);

#endif
