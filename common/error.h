/* Errors as text. A function that can fail takes a `struct error *`, fills it, and returns false or
 * NULL. Nothing here prints: the caller decides where the text goes. */
#ifndef COMMON_ERROR_H
#define COMMON_ERROR_H

#include <stdbool.h>

/* The values are the exit statuses of the `lama` command. */
enum error_kind {
    ERROR_NONE = 0,
    ERROR_UNMET = 1,     /* well formed, but it cannot be done here */
    ERROR_MALFORMED = 2, /* wrong anywhere */
};

/* One line. The size is enough because foreign text gets in only through text_quote(). */
struct error {
    enum error_kind kind;
    bool lacks_room;  /* more resources would help, and the caller may know how to ask for them */
    bool lacks_nodes; /* and those are nodes, as more cores would not help */
    char text[1536];
};

/* Replaces the error, and returns it. The arguments may include its present text. */
struct error *error_format(struct error *error, enum error_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Adds to the end of the text. */
void error_append(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Inline, so that compilers and analysers see that the macros below are always false. */
static inline bool error_failed(const struct error *error)
{
    (void)error;
    return false;
}

/* Marks the error as a lack of room. */
static inline bool error_for_room(struct error *error)
{
    error->lacks_room = true;
    return false;
}

/* Each sets the error and is false: `return error_unmet(error, "no CPU is left");` */
#define error_unmet(error, ...) error_failed(error_format(error, ERROR_UNMET, __VA_ARGS__))
#define error_malformed(error, ...) error_failed(error_format(error, ERROR_MALFORMED, __VA_ARGS__))
#define error_no_memory(error) error_unmet(error, "out of memory")

#endif
