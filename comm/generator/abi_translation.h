/* How a parameter gets from the standard ABI to the library and back: by its rule in
 * comm/abi/translations.table, and by its declaration. */
#ifndef COMM_GENERATOR_ABI_TRANSLATION_H
#define COMM_GENERATOR_ABI_TRANSLATION_H

#include "comm/generator/function.h"

/* Texts in C. The statements may be empty. */
struct translation {
    const char *prototype;   /* its declaration in the header */
    const char *declaration; /* in the entry point */
    const char *before;
    const char *argument; /* for the library's function */
    const char *after;
    bool is_unknown; /* it needs a rule, and has none */
};

struct translation translation_find(const struct entry *entries, const struct function *function,
                                    const struct parameter *parameter);

/* What an entry point calls a type of the ABI's mpi.h, since it sees the library's. */
const char *translation_name_type(const struct entry *entries, const char *type);

#endif
