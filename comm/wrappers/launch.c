/* Reads mpiexec's options: the standard's, Hydra's, and the few of Open MPI's that scripts often
 * have. */
#include "comm/wrappers/launch.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum meaning {
    COUNT,
    HOST,
    DIRECTORY,
    SEARCH_PATH,
    VARIABLE,
    GLOBAL_VARIABLE,
    EXPORT,
    HOSTS,
    HOST_FILE,
    PER_NODE,
    BINDING,
    LABELS,
    OVERSUBSCRIBE,
    ALREADY_SO,
    FOR_HYDRA,
};

static const struct option {
    const char *names;
    enum meaning meaning;
    bool has_value;
} options[] = {
    {"n np", COUNT, true},
    {"host H", HOST, true},
    {"wdir", DIRECTORY, true},
    {"path", SEARCH_PATH, true},
    {"env", VARIABLE, true},
    {"genv", GLOBAL_VARIABLE, true},
    {"x", EXPORT, true},
    {"hosts hostlist", HOSTS, true},
    {"f hostfile machinefile", HOST_FILE, true},
    {"ppn perhost npernode", PER_NODE, true},
    {"bind-to", BINDING, true},
    {"l prepend-rank", LABELS, false},
    {"oversubscribe", OVERSUBSCRIBE, false},
    {"genvall envall allow-run-as-root", ALREADY_SO, false},
    {"genvlist envlist launcher launcher-exec bootstrap bootstrap-exec rmk topolib map-by membind "
     "demux iface prepend-pattern outfile-pattern errfile-pattern outfile errfile nameserver "
     "order-nodes localhost usize gpus-per-proc initial-errhandler memory-alloc-kinds",
     FOR_HYDRA, true},
    {"genvnone envnone enable-x disable-x v verbose print-all-exitcodes disable-auto-cleanup "
     "disable-hostname-propagation pmi-port skip-launch-node",
     FOR_HYDRA, false},
};

static const struct option *find_option(const char *name, size_t length)
{
    for (size_t i = 0; i < ARRAY_LENGTH(options); i++)
        for (const char *known = options[i].names; *known;
             known = text_skip_blanks(known + strcspn(known, " ")))
            if (strcspn(known, " ") == length && strncmp(known, name, length) == 0)
                return &options[i];
    return NULL;
}

static bool read_count(const char *option, const char *value, unsigned *count, struct error *error)
{
    return (text_to_number(value, MOST_RANKS, count) && *count > 0) ||
           error_malformed(error, "%s takes a number from 1 to %d, not '%s'",
                           text_quote(option).text, MOST_RANKS, text_quote(value).text);
}

/* NAME=VALUE, or NAME with the value in the next word. */
static bool read_variable(struct words *variables, const char *name, char ***cursor,
                          struct error *error)
{
    if (*name == '=' || !*name || (!strchr(name, '=') && !**cursor))
        return error_malformed(error,
                               "the variable '%s' is incomplete. Write NAME=VALUE, or NAME VALUE",
                               text_quote(name).text);
    if (strchr(name, '='))
        words_add(variables, name);
    else
        words_add_format(variables, "%s=%s", name, *(*cursor)++);
    return true;
}

static bool apply(struct launch *launch, enum meaning meaning, const char *word, const char *value,
                  char ***cursor, struct error *error)
{
    struct component *component = &launch->components[launch->component_count - 1];
    const char *path = getenv("PATH");

    switch (meaning) {
    case COUNT:
        return read_count(word, value, &component->count, error);
    case PER_NODE:
        return read_count(word, value, &launch->per_node, error);
    case VARIABLE:
        return read_variable(&component->variables, value, cursor, error);
    case GLOBAL_VARIABLE:
        return read_variable(&launch->variables, value, cursor, error);
    case EXPORT: /* all variables are passed on, so a name alone needs nothing */
        return !strchr(value, '=') || read_variable(&launch->variables, value, cursor, error);
    case SEARCH_PATH:
        words_add_format(&component->variables, "PATH=%s:%s", value, path ? path : "/usr/bin:/bin");
        break;
    case HOST:
        component->hosts = value;
        break;
    case DIRECTORY:
        component->directory = value;
        break;
    case HOSTS:
        launch->hosts = value;
        break;
    case HOST_FILE:
        launch->host_file = value;
        break;
    case BINDING:
        launch->binding = value;
        break;
    case LABELS:
        launch->labels = true;
        break;
    case OVERSUBSCRIBE:
        launch->oversubscribes = true;
        break;
    case ALREADY_SO:
        break;
    case FOR_HYDRA:
        launch->needs_hydra = word;
        words_add_format(&component->hydra_options, "%.*s", (int)strcspn(word, "="), word);
        if (*value)
            words_add(&component->hydra_options, value);
        break;
    }
    return true;
}

/* An option has one dash or two, and its value follows "=" or is the next word. */
static bool read_option(struct launch *launch, char ***cursor, struct error *error)
{
    const char *word = *(*cursor)++;
    const char *name = word + 1 + (word[1] == '-');
    size_t length = strcspn(name, "=");
    const struct option *option = find_option(name, length);
    const char *value = "";

    if (!option)
        return error_malformed(
            error, "it does not take the option '%s'. See --help for those that it takes",
            text_quote(word).text);
    if (name[length])
        value = name + length + 1;
    else if (option->has_value && **cursor)
        value = *(*cursor)++;
    if (option->has_value != (*value != '\0'))
        return error_malformed(error, "%s %s", text_quote(word).text,
                               *value ? "takes no value" : "needs a value");
    return apply(launch, option->meaning, word, value, cursor, error);
}

static bool read_component(struct launch *launch, char ***cursor, struct error *error)
{
    struct component *component = &launch->components[launch->component_count++];

    while (**cursor && ***cursor == '-' && strcmp(**cursor, "--") != 0)
        if (!read_option(launch, cursor, error))
            return false;
    if (**cursor && strcmp(**cursor, "--") == 0)
        ++*cursor;
    while (**cursor && strcmp(**cursor, ":") != 0)
        words_add(&component->program, *(*cursor)++);
    if (component->program.incomplete || component->variables.incomplete ||
        component->hydra_options.incomplete || launch->variables.incomplete)
        return error_no_memory(error);
    return component->program.count > 0 ||
           error_malformed(error, "a program is missing. Write, for example, -n 4 ./app");
}

bool launch_read(struct launch *launch, char **words, struct error *error)
{
    size_t most = 1, ranks = 0;

    for (char **word = words; *word; word++)
        most += strcmp(*word, ":") == 0;
    *launch = (struct launch){.components = calloc(most, sizeof *launch->components)};
    if (!launch->components)
        return error_no_memory(error);
    do {
        if (!read_component(launch, &words, error))
            return false;
    } while (*words++);

    for (size_t i = 0; i < launch->component_count; i++) {
        struct component *component = &launch->components[i];

        if (launch->component_count > 1 && component->count == 0)
            component->count = 1;
        ranks += component->count;
    }
    return ranks <= MOST_RANKS ||
           error_malformed(error, "the programs have %zu ranks in all. Ask for at most %d", ranks,
                           MOST_RANKS);
}

void launch_clear(struct launch *launch)
{
    for (size_t i = 0; i < launch->component_count; i++) {
        words_clear(&launch->components[i].variables);
        words_clear(&launch->components[i].hydra_options);
        words_clear(&launch->components[i].program);
    }
    free(launch->components);
    words_clear(&launch->variables);
}

unsigned launch_count_ranks(const struct launch *launch)
{
    unsigned count = 0;

    for (size_t i = 0; i < launch->component_count; i++)
        count += launch->components[i].count;
    return count;
}

void component_add_command(const struct component *component, const char *lama,
                           struct words *command)
{
    words_add(command, lama);
    words_add_all(command, (char *[]){"exec", "--mpi", "--", NULL});
    words_add_all(command, component->program.items);
}
