/* A growing list of strings: a command line, an environment, some names. A list that ran out of
 * memory says so in `incomplete`, so that a series of additions needs one check. */
#ifndef COMMON_WORDS_H
#define COMMON_WORDS_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. Once anything is added, `items` ends in NULL, as exec wants it. */
struct words {
    char **items;
    size_t count;
    bool incomplete;
};

void words_add(struct words *words, const char *word);
void words_add_format(struct words *words, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds each of a list that ends in NULL, or is NULL. */
void words_add_all(struct words *words, char *const *list);

/* One string, which the caller frees; NULL if the list is incomplete, or without memory. */
char *words_join(const struct words *words, const char *separator);

/* Sorts by strcmp(), and drops repeats; and searches such a list. */
void words_sort(struct words *words);
bool words_hold(const struct words *sorted, const char *word);

void words_remove(struct words *words, size_t index);
void words_clear(struct words *words);

/* For lists of NAME=VALUE. `variables` may be NULL; so is the result if the name is not set. */
const char *variables_get(char *const *variables, const char *name);

/* A NULL value removes the variable. */
void variables_set(struct words *variables, const char *name, const char *value);

#endif
