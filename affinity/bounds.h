/* The limits on input, all far above real use. docs/placement.md states them for users. */
#ifndef AFFINITY_BOUNDS_H
#define AFFINITY_BOUNDS_H

enum {
    MOST_VALUE_LENGTH = 4096,  /* characters in one option's value */
    MOST_RANKS = 16777216,     /* also the most for any count or width in a request */
    MOST_ROLES = 64,           /* in one request */
    MOST_NODES = 1048576,      /* nodes in a plan */
    MOST_NODE_THREADS = 16384, /* hardware threads in one node */
    /* the threads of a synthetic node, times a count in it that cannot be split into groups */
    MOST_SYNTHETIC_WORK = 4194304,
    MOST_OS_INDEX = 65535, /* the highest number of a CPU or a NUMA node */
    MOST_DEVICES = 4096,   /* GPUs and names of network devices in one node; more are passed over */
    MOST_SLURM_GPUS = 256, /* GPUs of one step on one node; more are passed over */
    MOST_PATTERN_LENGTH = 64,     /* characters in a pattern for those names */
    MOST_TOPOLOGY_MEBIBYTES = 32, /* an hwloc XML file */
    MOST_RANKFILE_MEBIBYTES = 256,
    MOST_TRAFFIC_MEBIBYTES = 4096
};

/* For counts within these limits, whose sum cannot overflow. */
static inline unsigned divide_up(unsigned dividend, unsigned divisor)
{
    return (dividend + divisor - 1) / divisor;
}

#endif
