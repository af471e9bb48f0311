/* The command line of lama-vrun. */
#ifndef COMM_VRUN_OPTIONS_H
#define COMM_VRUN_OPTIONS_H

#include "comm/vrun/balance/balance.h"
#include "common/error.h"

#include <stdint.h>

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

    /* In nanoseconds; the first three are 0 for never. */
    long long balance_every;
    long long checkpoint_every;
    long long save_every;
    long long give_up_after;
    char *save_to;            /* an absolute path, or NULL */
    uint64_t warning_signals; /* with bit 0 for number 1 */

    char **command; /* NULL if the help or the version has been printed */
};

bool vrun_options_parse(int argc, char **argv, struct vrun_options *options, struct error *error);

#endif
