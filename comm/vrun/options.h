/* The command line of lama-vrun. */
#ifndef COMM_VRUN_OPTIONS_H
#define COMM_VRUN_OPTIONS_H

#include "comm/vrun/balance/balance.h"
#include "common/error.h"

enum {
    MOST_VIRTUAL_RANKS = 1 << 20
};

enum mapping {
    MAPPING_BLOCK,
    MAPPING_ROUND_ROBIN,
    MAPPING_PROPORTIONAL
};

struct vrun_options {
    unsigned rank_count; /* 0 where it is not given, as for the next */
    size_t stack_size;
    enum mapping mapping;
    enum balancer balancer;
    const char *restart;
    bool reports;
    char **command; /* NULL if the help or the version has been printed */
};

bool vrun_options_parse(int argc, char **argv, struct vrun_options *options, struct error *error);

#endif
