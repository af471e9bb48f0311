/* What scontrol, plugstack.conf and the plugin's file tell of an installation. */
#ifndef AFFINITY_CLI_INSTALLATION_H
#define AFFINITY_CLI_INSTALLATION_H

#include "common/error.h"
#include "common/text.h"

/* The output of `scontrol show config`, and one value from it or NULL. The caller frees both. */
char *installation_read_config(struct error *error);
char *installation_find_setting(const char *config, const char *name);

/* A relative path starts in the folder of slurm.conf. The caller frees the result. */
char *installation_find_beside_config(const char *config, const char *path);

/* The caller frees both paths. */
struct plugstack_entry {
    char *plugin_path;
    char *site_path; /* NULL if the line names none */
};

/* The plugin's line in plugstack.conf, or in a file that it includes. */
bool installation_find_entry(const char *config, struct plugstack_entry *entry,
                             struct error *error);

struct release {
    unsigned major;
    unsigned minor;
};

/* From a version such as "22.05.8". */
bool release_parse(const char *text, struct release *release);

bool installation_read_plugin_release(const char *path, struct release *release,
                                      struct error *error);

struct node_shape {
    struct quoted name;
    unsigned sockets;
    unsigned cores_per_socket;
    unsigned threads_per_core;
};

/* With a NULL name, the node that this machine is. */
bool installation_read_node(const char *name, struct node_shape *shape, struct error *error);

/* Whether Slurm hands out the GPUs of that node. False also if it cannot be asked. */
bool installation_has_gres_gpus(const char *node);

#endif
