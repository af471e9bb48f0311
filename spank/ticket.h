/* What srun tells the nodes about a step: one variable of NAME=VALUE fields, joined by ';', which
 * is escaped in values. Any user can forge it, so the node limits its length and checks it like a
 * command line. */
#ifndef SPANK_TICKET_H
#define SPANK_TICKET_H

#include "affinity/layout/layout.h"
#include "affinity/request/options.h"

#include <stdint.h>

/* All our variables start so: with --export, srun passes on only what begins with SLURM_. None of
 * them reaches the user's program. */
#define VARIABLE_PREFIX "SLURM_LAMA_"
#define TICKET_VARIABLE VARIABLE_PREFIX "TICKET"

/* Where srun has planned too: eight hex digits for each node, from digest_add_rank(). */
#define DIGESTS_VARIABLE VARIABLE_PREFIX "DIGESTS"

/* Followed by the name of a variable that a second srun changes. It holds the value that tasks
 * would have seen without it; empty for none. */
#define RESTORE_PREFIX VARIABLE_PREFIX "RESTORE_"

enum {
    DIGEST_DIGITS = 8,
    MOST_PLANNED_NODES = 16000 /* their digests must fit the 128 KiB that exec allows a variable */
};

enum ticket_kind {
    TICKET_REQUEST, /* bind, or fail */
    TICKET_DEFAULT, /* bind, or step aside */
    TICKET_REPORT,  /* only show Slurm's binding */
    TICKET_PROBE,   /* describe the node, and run nothing */
    TICKET_KIND_COUNT
};

/* Numbers are 0 where they do not apply. */
struct ticket {
    enum ticket_kind kind;
    struct options options;
    unsigned cpus_per_task;
    unsigned tasks_per_node;
    unsigned threads_per_core;
    unsigned warning_node; /* 1 + the only node that warns of a default that cannot be met */
    unsigned bound_gpus;   /* how many Slurm chooses for each task; 0 where the choice is ours */
};

/* The caller frees the text; NULL without memory. */
char *ticket_encode(const struct ticket *ticket);

/* Cuts up `text`, into which the ticket then points. */
bool ticket_decode(char *text, struct ticket *ticket, struct error *error);

/* The options, with Slurm's numbers in place of those that are not given. */
bool ticket_make_request(const struct ticket *ticket, struct request *request, struct error *error);

/* Extends a node's digest, begun with TEXT_DIGEST_START, by the next of its ranks. */
uint32_t digest_add_rank(uint32_t digest, unsigned rank, const struct binding *binding);

#endif
