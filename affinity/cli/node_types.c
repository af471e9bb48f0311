#include "affinity/cli/node_types.h"

#include "affinity/cli/installation.h"
#include "affinity/cli/real_nodes.h"
#include "affinity/traffic/allocate.h"
#include "common/file.h"

#include <errno.h>
#include <jansson.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_NAME "lama-nodes.json"

enum {
    FORMAT_VERSION = 1
};

char *node_types_locate(const char *config)
{
    const char *chosen = getenv(NODE_TYPES_VARIABLE);

    return allocated(chosen && *chosen ? strdup(chosen)
                                       : installation_find_beside_config(config, FILE_NAME));
}

struct node_types node_types_create(const char *path)
{
    return (struct node_types){path, allocated(json_array()), allocated(json_object())};
}

static const char *get_text(const json_t *type, const char *key)
{
    return json_string_value(json_object_get(type, key));
}

static bool is_sound(const json_t *type)
{
    struct node_description description = {.name = "",
                                           .cpus = get_text(type, "cpus"),
                                           .gpus = ALL_GPUS,
                                           .topology = get_text(type, "topology")};
    struct real_nodes trial = {0};
    bool sound = get_text(type, "hardware") && get_text(type, "partitions") &&
                 json_is_array(json_object_get(type, "nodes")) && description.cpus &&
                 description.topology && real_nodes_add(&trial, &description);

    real_nodes_clear(&trial);
    return sound;
}

static bool take_type(struct node_types *types, json_t *type)
{
    const json_t *names = json_object_get(type, "nodes");
    bool taken = is_sound(type) && json_array_append(types->list, type) == 0;

    for (size_t i = 0; taken && i < json_array_size(names); i++)
        taken =
            json_object_set(types->by_node, json_string_value(json_array_get(names, i)), type) == 0;
    return taken;
}

static bool take_document(struct node_types *types, const json_t *document, struct error *error)
{
    json_int_t version = json_integer_value(json_object_get(document, "version"));
    const json_t *list = json_object_get(document, "types");
    struct quoted path = text_quote(types->path);

    if (version > FORMAT_VERSION)
        return error_unmet(error,
                           "%s has version %lld, and this release reads %d. Use a later lama",
                           path.text, version, FORMAT_VERSION);
    if (version != FORMAT_VERSION || !json_is_array(list))
        return error_unmet(error, "%s is not a file from 'lama describe'", path.text);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (!take_type(types, json_array_get(list, i)))
            return error_unmet(
                error, "%s is damaged in its type %zu. Remove it, and run 'lama describe' again",
                path.text, i + 1);
    return true;
}

bool node_types_load(struct node_types *types, const char *path, struct error *error)
{
    char *text = file_read_text(path, 256 * MEBIBYTE, error);
    json_error_t fault;

    *types = node_types_create(path);
    if (!text)
        return false;

    json_t *document = json_loads(text, JSON_REJECT_DUPLICATES, &fault);
    bool loaded = document
                      ? take_document(types, document, error)
                      : error_unmet(error,
                                    "%s, line %d: %s. If this file is from 'lama describe', "
                                    "remove it and run that again",
                                    text_quote(path).text, fault.line, text_quote(fault.text).text);
    json_decref(document);
    free(text);
    return loaded;
}

static bool has_hardware_of(const json_t *type, const struct cluster_node *node)
{
    return strcmp(get_text(type, "hardware"), node->hardware) == 0;
}

static json_t *find_alike(const struct node_types *types, const struct cluster_node *node)
{
    for (size_t i = 0; i < json_array_size(types->list); i++) {
        json_t *type = json_array_get(types->list, i);

        if (has_hardware_of(type, node) &&
            strcmp(get_text(type, "partitions"), node->partitions) == 0)
            return type;
    }
    return NULL;
}

/* A node keeps its description in new partitions, and a new node gets that of its like. */
bool node_types_find(const struct node_types *types, const struct cluster_node *node,
                     struct node_description *description, struct error *error)
{
    const json_t *former = json_object_get(types->by_node, node->name);
    const json_t *type = former && has_hardware_of(former, node) ? former : find_alike(types, node);

    if (type) {
        description->cpus = get_text(type, "cpus");
        description->topology = get_text(type, "topology");
        return true;
    }
    if (!former)
        return error_unmet(error, "%s has no description of %s", text_quote(types->path).text,
                           text_quote(node->name).text);
    return error_unmet(error, "%s is out of date: %s had %s, and Slurm now gives it %s",
                       text_quote(types->path).text, text_quote(node->name).text,
                       text_quote(get_text(former, "hardware")).text,
                       text_quote(node->hardware).text);
}

void node_types_add(struct node_types *types, const struct cluster_node *node,
                    const struct node_description *description)
{
    json_t *type = find_alike(types, node);

    if (!type) {
        type = allocated(json_pack("{ss ss ss ss s[]}", "hardware", node->hardware, "partitions",
                                   node->partitions, "cpus", description->cpus, "topology",
                                   description->topology, "nodes"));
        if (json_array_append_new(types->list, type) != 0)
            allocated(NULL);
    }
    if (json_array_append_new(json_object_get(type, "nodes"), json_string(node->name)) != 0)
        allocated(NULL);
}

/* A link, as to a shared file system, stays a link. The caller frees the path. */
static char *follow_link(const char *path)
{
    char *target = realpath(path, NULL);

    return target ? target : allocated(strdup(path));
}

static bool refuse_writing(const char *path, struct error *error)
{
    return error_unmet(error,
                       "cannot write %s: %s. Run this as root, or name another file with --output",
                       text_quote(path).text, strerror(errno));
}

bool node_types_check_writable(const char *path, struct error *error)
{
    char *target = follow_link(path);
    bool is_writable = access(dirname(target), W_OK | X_OK) == 0 || refuse_writing(path, error);

    free(target);
    return is_writable;
}

bool node_types_save(const struct node_types *types, struct error *error)
{
    json_t *document =
        allocated(json_pack("{si sO}", "version", FORMAT_VERSION, "types", types->list));
    char *text = allocated(json_dumps(document, JSON_INDENT(1)));
    char *target = follow_link(types->path);
    char *draft = allocated(text_format("%s.XXXXXX", target));
    int file = mkstemp(draft);
    bool saved =
        (file >= 0 && fchmod(file, 0644) == 0 && file_write_descriptor(file, text) &&
         file_write_descriptor(file, "\n") && fsync(file) == 0 && rename(draft, target) == 0) ||
        refuse_writing(types->path, error);

    if (file >= 0)
        close(file);
    if (file >= 0 && !saved)
        unlink(draft);
    free(draft);
    free(target);
    free(text);
    json_decref(document);
    return saved;
}

void node_types_clear(struct node_types *types)
{
    json_decref(types->list);
    json_decref(types->by_node);
    *types = (struct node_types){0};
}
