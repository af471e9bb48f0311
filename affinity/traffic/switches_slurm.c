/* Slurm's topology, of a tree or of blocks. scontrol lists the nodes below every switch and block,
 * and topology.conf only those of the lowest. */
#include "affinity/traffic/switches.h"

#include "affinity/bounds.h"
#include "affinity/request/hostlist.h"
#include "affinity/request/hosts.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <string.h>
#include <strings.h>

enum {
    MOST_LEVELS = 32
};

/* A switch or a block. */
struct group {
    char *name;
    struct words children;
    hwloc_bitmap_t nodes; /* the job's */
    unsigned level;
};

struct reading {
    struct host_table hosts;
    struct group *groups;
    unsigned count;
    unsigned base_size; /* of a block */
    char *block_sizes;
};

static const char *find_field(const struct words *fields, const char *key)
{
    for (size_t i = 0; i < fields->count; i++)
        if (strncasecmp(fields->items[i], key, strlen(key)) == 0)
            return fields->items[i] + strlen(key);
    return NULL;
}

static struct group *add_group(struct reading *reading, const char *name, unsigned level)
{
    reading->groups = grow(reading->groups, reading->count, sizeof *reading->groups);
    reading->groups[reading->count] =
        (struct group){.name = allocated(strdup(name)), .nodes = allocate_set(), .level = level};
    return &reading->groups[reading->count++];
}

static bool add_nodes(struct group *group, struct reading *reading, const char *list,
                      struct error *error)
{
    struct words names = {0};
    bool is_read = !list || strcmp(list, "(null)") == 0 || hostlist_expand(&names, list, error);

    for (unsigned i = 0, node; i < names.count; i++)
        if (host_table_find(&reading->hosts, names.items[i], &node))
            hwloc_bitmap_set(group->nodes, node);
    words_clear(&names);
    return is_read;
}

/* Each size of block is a power of two times the least. */
static unsigned find_level_of_size(const struct reading *reading, unsigned size)
{
    unsigned level = 1;

    while (level + 1 < MOST_LEVELS && (size >> level) > reading->base_size)
        level++;
    return level;
}

static bool read_fields(struct reading *reading, const struct words *fields, struct error *error)
{
    const char *name = find_field(fields, "SwitchName=");
    const char *aggregate = find_field(fields, "AggregatedBlock=");
    const char *children = find_field(fields, "Switches=");
    const char *size_text = find_field(fields, "BlockSize=");
    unsigned size = 0;

    if (find_field(fields, "BlockSizes=")) {
        free(reading->block_sizes);
        reading->block_sizes = allocated(strdup(find_field(fields, "BlockSizes=")));
        return true;
    }
    name = name ? name : aggregate ? aggregate : find_field(fields, "BlockName=");
    if (!name)
        return error_malformed(error, "it has neither SwitchName= nor BlockName=");
    if (size_text && text_to_number(size_text, MOST_NODES, &size) && !aggregate)
        reading->base_size = size;

    struct group *group =
        add_group(reading, name, aggregate ? find_level_of_size(reading, size) : 0);
    return add_nodes(group, reading, find_field(fields, "Nodes="), error) &&
           (!children || strcmp(children, "(null)") == 0 ||
            hostlist_expand(&group->children, children, error));
}

static bool read_lines(struct reading *reading, char *text, struct error *error)
{
    bool is_read = true;

    for (char *joint = text; (joint = strstr(joint, "\\\n"));)
        joint[0] = joint[1] = ' ';
    for (unsigned number = 1; is_read && text; number++) {
        char *line = strsep(&text, "\n");
        struct words fields = {0};

        line = strsep(&line, "#");
        for (const char *field; (field = strsep(&line, " \t"));)
            if (*field)
                words_add(&fields, field);
        is_read = fields.count == 0 || read_fields(reading, &fields, error) ||
                  error_malformed(error, "line %u: %s", number, error->text);
        words_clear(&fields);
    }
    return is_read;
}

/* A switch gets the nodes of those below it, and lies one level above the highest. */
static bool join_switches(struct reading *reading, struct error *error)
{
    struct group *groups = reading->groups;

    for (unsigned i = 0; i < reading->count; i++)
        words_sort(&groups[i].children);
    for (unsigned level = 0; level < MOST_LEVELS; level++) {
        bool has_risen = false;

        for (struct group *parent = groups; parent && parent < groups + reading->count; parent++) {
            for (unsigned i = 0; parent->children.count > 0 && i < reading->count; i++) {
                if (groups[i].level < level || !words_hold(&parent->children, groups[i].name))
                    continue;
                hwloc_bitmap_or(parent->nodes, parent->nodes, groups[i].nodes);
                parent->level = level + 1;
                has_risen = true;
            }
        }
        if (!has_risen)
            return true;
    }
    return error_malformed(error, "its switches are below each other in a circle");
}

/* With BlockSizes=30,120 each four blocks in a row make a larger one. */
static void join_blocks(struct reading *reading)
{
    const char *sizes = reading->block_sizes;
    unsigned block_count = reading->count;

    if (!sizes || !text_scan_number(&sizes, MOST_NODES, &reading->base_size) || !reading->base_size)
        return;
    for (unsigned size; *sizes++ == ',' && text_scan_number(&sizes, MOST_NODES, &size);) {
        struct group *larger = NULL;

        for (unsigned i = 0; size > reading->base_size && i < block_count; i++) {
            if (!larger || i % (size / reading->base_size) == 0)
                larger = add_group(reading, "", find_level_of_size(reading, size));
            hwloc_bitmap_or(larger->nodes, larger->nodes, reading->groups[i].nodes);
        }
    }
}

/* Where a level has no switch above a node, that keeps the one that it has. Of several it takes the
 * first. */
static bool add_levels(struct switches *switches, const struct reading *reading,
                       const struct words *names, struct error *error)
{
    unsigned node_count = (unsigned)names->count;

    for (unsigned level = 0; level < MOST_LEVELS; level++) {
        unsigned *numbers = allocate(node_count, sizeof *numbers);

        for (unsigned i = reading->count; i-- > 0;)
            for (int node = -1; reading->groups[i].level == level &&
                                (node = hwloc_bitmap_next(reading->groups[i].nodes, node)) >= 0;)
                numbers[node] = node_count + i;
        for (unsigned node = 0; node < node_count; node++) {
            if (numbers[node] == 0 && level == 0) {
                free(numbers);
                return error_unmet(error, "it has no node %s", text_quote(names->items[node]).text);
            }
            if (numbers[node] == 0)
                numbers[node] = switches->above[switches->level_count - 1][node];
        }
        switches_add_level(switches, node_count, numbers);
    }
    return true;
}

bool switches_read(struct switches *switches, char *text, const struct words *names,
                   struct error *error)
{
    struct reading reading = {0};

    for (unsigned node = 0; node < names->count; node++)
        host_table_add(&reading.hosts, names->items[node], node);

    bool is_read = read_lines(&reading, text, error) && join_switches(&reading, error);
    if (is_read)
        join_blocks(&reading);
    is_read = is_read && add_levels(switches, &reading, names, error);
    for (struct group *group = reading.groups; group && group < reading.groups + reading.count;
         group++) {
        free(group->name);
        words_clear(&group->children);
        hwloc_bitmap_free(group->nodes);
    }
    free(reading.groups);
    free(reading.block_sizes);
    host_table_clear(&reading.hosts);
    return is_read;
}
