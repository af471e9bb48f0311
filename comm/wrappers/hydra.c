/* A launch as a command of MPICH's Hydra. */
#include "comm/wrappers/launch.h"

#include <stdlib.h>
#include <string.h>

static void add_option(struct words *command, const char *name, const char *value)
{
    if (value) {
        words_add(command, name);
        words_add(command, value);
    }
}

static void add_count(struct words *command, const char *name, unsigned count)
{
    if (count) {
        words_add(command, name);
        words_add_format(command, "%u", count);
    }
}

/* The name and the value are two words, since Hydra cuts a single one at its second "=". */
static void add_variables(struct words *command, const char *option, const struct words *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        const char *variable = variables->items[i];
        size_t length = strcspn(variable, "=");

        words_add(command, option);
        words_add_format(command, "%.*s", (int)length, variable);
        words_add(command, variable + length + 1);
    }
}

/* How many ranks come before the hosts repeat themselves. Hydra goes round a list by itself, but
 * takes a host that is listed again for another node, with CPUs of its own. */
static size_t measure_round(const struct words *hosts)
{
    size_t round = 0;

    while (round < hosts->count && strcmp(hosts->items[round], hosts->items[0]) == 0)
        round++;
    while (round < hosts->count && strcmp(hosts->items[round], hosts->items[0]) != 0)
        round++;
    for (size_t i = round; i < hosts->count; i++)
        if (strcmp(hosts->items[i], hosts->items[i - round]) != 0)
            return hosts->count;
    return round;
}

/* Hydra has one list for all programs. */
static bool add_hosts(const struct launch *launch, struct words *command, struct error *error)
{
    struct words hosts = {0}, runs = {0};
    bool is_listed = launch_list_hosts(launch, &hosts, error);
    size_t listed = launch_count_ranks(launch) > 0 ? measure_round(&hosts) : hosts.count;

    for (size_t i = 0, first = 0; i < listed; i++)
        if (i + 1 == listed || strcmp(hosts.items[i + 1], hosts.items[i]) != 0) {
            words_add_format(&runs, "%s:%zu", hosts.items[i], i + 1 - first);
            first = i + 1;
        }

    char *list = words_join(&runs, ",");
    if (!list)
        is_listed = error_no_memory(error);
    else if (runs.count > 0)
        add_option(command, "-hosts", list);
    else
        add_count(command, "-ppn", launch->per_node);
    free(list);
    words_clear(&runs);
    words_clear(&hosts);
    return is_listed;
}

bool hydra_write_command(const struct launch *launch, const char *lama, struct words *command,
                         struct error *error)
{
    /* Under any shorter name, this might be Open MPI's launcher, or ourselves. */
    words_add(command, "mpiexec.hydra");
    if (!add_hosts(launch, command, error))
        return false;
    add_option(command, "-bind-to", launch->binding);
    if (launch->labels)
        words_add(command, "-prepend-rank");
    add_variables(command, "-genv", &launch->variables);

    for (size_t i = 0; i < launch->component_count; i++) {
        const struct component *component = &launch->components[i];

        if (i > 0)
            words_add(command, ":");
        words_add_all(command, component->hydra_options.items);
        add_count(command, "-n", component->count);
        add_option(command, "-wdir", component->directory);
        add_variables(command, "-env", &component->variables);
        component_add_command(component, lama, command);
    }
    return true;
}
