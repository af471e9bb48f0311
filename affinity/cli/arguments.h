/* Reading a subcommand's options: its own, and those of a request. */
#ifndef AFFINITY_CLI_ARGUMENTS_H
#define AFFINITY_CLI_ARGUMENTS_H

#include "affinity/request/options.h"

#include <getopt.h>

/* getopt's values: a subcommand numbers its long options from the first of these. */
enum {
    FIRST_OWN_OPTION = 256,
    FIRST_NODE_OPTION = 512,
    FIRST_REQUEST_OPTION = 768
};

struct syntax {
    const char *letters;          /* for getopt; with ":h" in them */
    const struct option *options; /* the subcommand's own, up to an empty one */
    bool describes_nodes;         /* it takes the options of nodes.h too */
    /* Takes one of those. Its value is in optarg. */
    bool (*take)(int option, void *context, struct error *error);
};

/* Leaves optind at the first word that is no option. `request` is NULL if it takes none. */
bool arguments_parse(int argc, char **argv, const struct syntax *syntax, void *context,
                     struct options *request, bool *wants_help, struct error *error);

/* Reads optarg. `option` is what stands before it in a message. */
bool arguments_take_count(const char *option, unsigned most, unsigned *count, struct error *error);

/* The same for a number above 0 that may have decimals. */
bool arguments_take_amount(const char *option, double *amount, struct error *error);

/* Finds optarg among the names that start the `size` bytes of each entry of a table. */
const void *arguments_take_format(const void *table, size_t count, size_t size,
                                  struct error *error);

void arguments_print_request_help(void);

#endif
