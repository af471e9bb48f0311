/* How a process learns its place in the job and finds the others: through PMIx, through PMI-2,
 * through Hydra, or not at all because it is alone. */
#ifndef COMM_BOOT_BOOT_H
#define COMM_BOOT_BOOT_H

#include "common/error.h"
#include "common/words.h"

#include <stddef.h>

enum boot_scope {
    BOOT_NODE,    /* only processes of the same node can read the value */
    BOOT_VERDICT, /* a second value for the node; see nodes.c */
    BOOT_JOB,
    BOOT_MEMBERS /* a second value for the whole job; see nodes.c */
};

static inline bool boot_is_for_node(enum boot_scope scope)
{
    return scope == BOOT_NODE || scope == BOOT_VERDICT;
}

enum {
    BOOT_MOST_VALUE = 1024 /* with its NUL */
};

/* One command of a spawn. */
struct boot_program {
    int process_count;
    struct words command; /* with its arguments */
    struct words hints;   /* keys and values, in turns */
};

/* Each method's state starts with this. A process that is alone has no operations. */
struct boot {
    const char *name;
    unsigned process;
    unsigned process_count;
    unsigned universe_size; /* 0 if the launcher does not tell */
    unsigned application;
    bool has_application;
    bool is_spawned;

    /* The processes that the launcher has put on this node, with this one, in their order. */
    unsigned *neighbours;
    unsigned neighbour_count;

    /* How often the links have been opened before. Each round has its own values. */
    unsigned round;
    bool can_reopen; /* after it has been closed */

    /* All are known to be on this node, and a fetch in its scope waits for the value. That spares a
     * fence, which takes Slurm longer than all the rest of MPI_Init. */
    bool waits_on_node;

    /* See nodes.c. */
    unsigned char realm[32];
    struct {
        unsigned process;
        void *bytes;
        size_t length;
    } last_address;

    bool (*publish)(struct boot *boot, enum boot_scope scope, const void *bytes, size_t length);

    /* Returns once all have called it; what they published before can then be fetched. It may run
     * in a thread of its own. */
    bool (*fence)(struct boot *boot);

    /* The caller frees the value. In the node's scope, NULL means that the process is elsewhere. */
    void *(*fetch)(struct boot *boot, enum boot_scope scope, unsigned process, size_t *length);

    /* Asks the launcher to end the job. */
    void (*abort)(struct boot *boot, int status, const char *message);

    /* Optional, for a job that outlives the loss of a process. It does not return. */
    void (*regroup)(const char *cause);

    void (*close)(struct boot *boot);

    /* Optional: the launcher's names. Neither a name nor a value has a blank, '=' or ';'. A value
     * has room for BOOT_MOST_VALUE bytes. */
    bool (*publish_name)(struct boot *boot, const char *name, const char *value);
    bool (*look_up_name)(struct boot *boot, const char *name, char *value);
    bool (*unpublish_name)(struct boot *boot, const char *name);

    /* Optional. Starts a job, which gets the port from the second. */
    bool (*spawn)(struct boot *boot, const struct boot_program *programs, int count,
                  const char *port, struct error *error);
    bool (*find_parent)(struct boot *boot, char *port);
};

/* Fails, rather than make a world of one, in a task that has siblings but no way to find them. */
struct boot *boot_open(struct error *error);

void boot_close(struct boot *boot);

void boot_begin_round(struct boot *boot, unsigned round);

/* The number of tasks that a launcher's variables tell of, or 1. */
unsigned boot_count_tasks(void);

/* The error says why this launcher cannot spawn. */
bool boot_check_spawning(const struct boot *boot, struct error *error);

/* The node's scope, for processes that can open each other's memory. Those that cannot, as in two
 * containers, count as being on different nodes, here and below. */
bool boot_publish_nearby(struct boot *boot, const void *bytes, size_t length);
void *boot_fetch_nearby(struct boot *boot, unsigned process, size_t *length);

/* Whether the launcher has put processes on this node that are not nearby. After a fence. */
bool boot_is_node_split(struct boot *boot);

/* Who shares a node. The first two need all to have published something in the node's scope, and a
 * fence. The third needs all to have called the second, and another fence. For all processes on the
 * node of the given one, it sets `nodes` to 1 + the lowest of them. */
bool boot_has_one_node(struct boot *boot);
bool boot_publish_node(struct boot *boot);
bool boot_read_node(struct boot *boot, unsigned process, unsigned *nodes);

/* neighbours.c. The first two set the neighbours: from a list such as "0,2,4", and from a
 * PMI_process_mapping. Both are false for a text that is NULL, or lacks this process. */
bool boot_read_neighbours(struct boot *boot, const char *list);
bool boot_read_mapping(struct boot *boot, const char *mapping);
bool boot_be_alone(struct boot *boot); /* false without memory */
bool boot_is_neighbour(const struct boot *boot, unsigned process);

/* For boot_open(). */
struct boot *boot_open_hydra(struct error *error);
struct boot *boot_open_pmix(struct error *error);
struct boot *boot_open_pmi2(struct error *error);

#endif
