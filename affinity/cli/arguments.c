#include "affinity/cli/arguments.h"

#include "affinity/cli/command.h"
#include "affinity/cli/nodes.h"
#include "common/text.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MOST_OPTIONS = 64
};

static size_t append_options(struct option *table, size_t count, const struct option *options)
{
    for (; options->name; options++) {
        assert(count + OPTION_COUNT + 1 < MOST_OPTIONS);
        table[count++] = *options;
    }
    return count;
}

bool arguments_parse(int argc, char **argv, const struct syntax *syntax, void *context,
                     struct options *request, bool *wants_help, struct error *error)
{
    struct option table[MOST_OPTIONS] = {{"help", no_argument, NULL, 'h'}};
    size_t count = append_options(table, 1, syntax->options);

    if (syntax->describes_nodes)
        count = append_options(table, count, nodes_options);
    for (enum option_id id = 0; request && id < OPTION_COUNT; id++)
        table[count++] = (struct option){
            .name = option_definitions[id].name,
            .has_arg = option_definitions[id].argument ? required_argument : no_argument,
            .val = FIRST_REQUEST_OPTION + (int)id,
        };
    for (int option; (option = getopt_long(argc, argv, syntax->letters, table, NULL)) != -1;) {
        if (option == '?' || option == ':')
            return command_refuse_option(option, argv, error);
        if (option == 'h')
            *wants_help = true;
        else if (request && option >= FIRST_REQUEST_OPTION)
            request->values[option - FIRST_REQUEST_OPTION] = optarg ? optarg : "yes";
        else if (!syntax->take(option, context, error))
            return false;
    }
    return true;
}

bool arguments_take_count(const char *option, unsigned most, unsigned *count, struct error *error)
{
    return (text_to_number(optarg, most, count) && *count > 0) ||
           error_malformed(error, "%s%s: give a number from 1 to the limit of %u", option,
                           text_quote(optarg).text, most);
}

bool arguments_take_amount(const char *option, double *amount, struct error *error)
{
    char *end;

    *amount = strtod(optarg, &end);
    return (!*end && *amount >= 1e-9 && *amount <= 1e12) ||
           error_malformed(error, "%s%s: give a number above 0, without a unit", option,
                           text_quote(optarg).text);
}

const void *arguments_take_format(const void *table, size_t count, size_t size, struct error *error)
{
    error_malformed(error, "--format=%s: there is no such format. Write ", text_quote(optarg).text);
    for (size_t i = 0; i < count; i++) {
        const char *const *name = (const void *)((const char *)table + i * size);

        if (text_is_word(optarg, *name))
            return name;
        error_append(error, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", *name);
    }
    return NULL;
}

void arguments_print_request_help(void)
{
    puts("\nThe request, which srun takes as --lama-NAME:");
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        const struct option_definition *option = &option_definitions[id];
        int width = printf("  --%s%s%s", option->name, option->argument ? "=" : "",
                           option->argument ? option->argument : "");

        printf("%*s%s\n", 21 - width, "", option->help);
    }
    puts("\nTokens: n node, b board, N NUMA domain, s socket, L3 L2 L1 caches, c core, h thread.");
}
