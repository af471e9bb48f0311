/* The wrappers of a recorder, and the functions that choose one; comm/record/wrapper.h and
 * dispatch.h say how they work. */
#include "comm/generator/outputs.h"

#include "comm/generator/rules.h"

#include <stdio.h>
#include <string.h>

typedef void wrapper_writer(const struct function *function, const char *name,
                            const struct entry *rule);

static bool is_persistent(const struct function *function)
{
    return strstr(function->name, "_init") != NULL;
}

static bool makes_request(const struct function *function)
{
    const struct parameter *each = function->parameters;

    while (each && strcmp(each->kind->name, "new_request") != 0)
        each = each->next;
    return each != NULL;
}

/* Without a type, each has its own. */
static const char *list_parameters(const struct function *function, const char *type)
{
    const char *list = "";

    for (const struct parameter *each = function->parameters; each; each = each->next)
        list = format_text("%s%s%s", list,
                           type ? format_text("%s%s", type, each->name)
                                : parameter_declare(each, each->name),
                           each->next ? ", " : "");
    return list;
}

static void write_wrapper(const struct function *function, const char *name,
                          const struct entry *rule)
{
    const char *request = is_persistent(function) ? "request" : "NULL";
    struct parameter names = {.kind = rule, .name = request, .given_name = request};
    const char *arguments = list_parameters(function, "");
    const char *counts = parameter_expand(&names, "counts");
    const char *awaits = parameter_expand(&names, "awaits");
    const char *blocks_for = parameter_expand(&names, "blocks_for");
    bool waits = awaits && !makes_request(function);

    printf("\nint P%s(%s)\n{\n", name, list_parameters(function, NULL));
    printf("    static __typeof__(P%s) *_Atomic library;\n\n", name);
    printf("    if (!library)\n        library = wrapper_find(\"P%s\");\n", name);
    printf("    if (!%s || wrapper_is_inside)\n        return library(%s);\n",
           counts ? "wrapper_is_recording" : "wrapper_is_timing", arguments);
    printf("    wrapper_is_inside = true;\n\n");
    if (waits)
        printf("    int awaited = wrapper_is_timing ? %s : 0;\n"
               "    if (wrapper_is_timing)\n        tally_begin_wait();\n",
               blocks_for ? blocks_for : awaits);
    printf("    int result = library(%s);\n", arguments);
    if (counts)
        printf("    if (result == MPI_SUCCESS)\n        %s;\n", counts);
    if (waits)
        printf("    if (wrapper_is_timing)\n        tally_end_wait(awaited);\n");
    else if (awaits)
        printf("    if (wrapper_is_timing && result == MPI_SUCCESS)\n"
               "        awaited_remember(*request, %s);\n",
               awaits);
    printf("    wrapper_is_inside = false;\n    return result;\n}\nWRAPPER_EXPORT(%s);\n", name);
}

static void write_jumps(const struct function *function, const char *name, const struct entry *rule)
{
    (void)rule;
    for (const char *prefix = "P"; prefix; prefix = *prefix ? "" : NULL)
        printf("DISPATCH(%s%s, (%s), (%s))\n", prefix, name, list_parameters(function, "word "),
               list_parameters(function, ""));
}

static void write_each(const struct entry *entries, const char *keyword, wrapper_writer *write)
{
    for (const struct function *function = functions_list(entries); function;
         function = function->next) {
        const struct entry *rule = rule_find(entries, keyword, function->entry->name);
        const char *extension = format_text("MPIX_%s", function->name + strlen("MPI_"));

        if (rule && entry_find(entries, "export", format_text("P%s", function->name)))
            write(function, function->name, rule);
        if (rule && entry_find(entries, "export", format_text("P%s", extension)))
            write(function, extension, rule);
    }
    rules_report_unused(entries, keyword);
}

void write_recorder(const struct entry *entries)
{
    puts("/* Generated from comm/table and comm/record/recorded.table. */\n"
         "#include \"comm/record/wrapper.h\"");
    write_each(entries, "recorded", write_wrapper);
}

void write_dispatch(const struct entry *entries)
{
    puts("/* Generated from comm/table and comm/record/recorded.table. */\n"
         "#include \"comm/record/dispatch.h\"\n");
    write_each(entries, "recorded", write_jumps);
    write_each(entries, "wrapped", write_jumps);
}
