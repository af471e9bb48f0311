/* The file in which `lama describe` stores each type of node. A type is all the nodes that have the
 * same hardware, as far as Slurm knows, and the same partitions. Every later release must read
 *
 *     {"version": 1, "types": [{"hardware": "Sockets=2 ...", "partitions": "cpu,debug",
 *                               "cpus": "2-15", "topology": "16/0+16/...", "nodes": ["n1"]}]}
 *
 * where `cpus` are those of a job that has the node whole, and `topology` is as in
 * affinity/machine/encoding.h, with devices. */
#ifndef AFFINITY_CLI_NODE_TYPES_H
#define AFFINITY_CLI_NODE_TYPES_H

#include "affinity/cli/cluster.h"
#include "affinity/layout/job_pipe.h"

#define NODE_TYPES_VARIABLE "LAMA_NODE_TYPES"

struct json_t;

struct node_types {
    const char *path; /* borrowed */
    struct json_t *list;
    struct json_t *by_node; /* each node's name, with its type */
};

/* The path in that variable, or else the one beside slurm.conf. The caller frees it. */
char *node_types_locate(const char *config);

/* Without any type. */
struct node_types node_types_create(const char *path);

/* Clear the types either way. */
bool node_types_load(struct node_types *types, const char *path, struct error *error);

/* Sets the description's CPUs and topology, which last as long as the types. The error says whether
 * the node was never described, or has changed since. */
bool node_types_find(const struct node_types *types, const struct cluster_node *node,
                     struct node_description *description, struct error *error);

/* Adds the node to its type, or else adds a type with this description. */
void node_types_add(struct node_types *types, const struct cluster_node *node,
                    const struct node_description *description);

/* Whether node_types_save() is likely to succeed. */
bool node_types_check_writable(const char *path, struct error *error);

/* Readers see either the old file or the new one, and all users can read it. */
bool node_types_save(const struct node_types *types, struct error *error);

void node_types_clear(struct node_types *types);

#endif
