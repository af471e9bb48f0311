/* The wrappers of a recorder; comm/record/wrapper.h says how they work. */
#include "comm/generator/outputs.h"

#include "comm/generator/rules.h"

#include <stdio.h>
#include <string.h>

static bool is_persistent(const struct function *function)
{
    return strstr(function->name, "_init") != NULL;
}

static void write_wrapper(const struct function *function, const char *name,
                          const struct entry *rule)
{
    const char *request = is_persistent(function) ? "request" : "NULL";
    struct parameter names = {.kind = rule, .name = request, .given_name = request};
    const char *parameters = "";
    const char *arguments = "";

    for (const struct parameter *each = function->parameters; each; each = each->next) {
        const char *comma = each->next ? ", " : "";

        parameters = format_text("%s%s%s", parameters, parameter_declare(each, each->name), comma);
        arguments = format_text("%s%s%s", arguments, each->name, comma);
    }
    printf("\nint P%s(%s)\n{\n", name, parameters);
    printf("    static __typeof__(P%s) *_Atomic library;\n\n", name);
    printf("    if (!library)\n        library = wrapper_find(\"P%s\");\n", name);
    printf("    if (!wrapper_is_recording || wrapper_is_inside)\n        return library(%s);\n",
           arguments);
    printf("    wrapper_is_inside = true;\n\n    int result = library(%s);\n", arguments);
    printf("    if (result == MPI_SUCCESS)\n        %s;\n", parameter_expand(&names, "counts"));
    printf("    wrapper_is_inside = false;\n    return result;\n}\nWRAPPER_EXPORT(%s);\n", name);
}

void write_recorder(const struct entry *entries)
{
    puts("/* Generated from comm/table and comm/record/recorded.table. */\n"
         "#include \"comm/record/wrapper.h\"");
    for (const struct function *function = functions_list(entries); function;
         function = function->next) {
        const struct entry *rule = rule_find(entries, "recorded", function->entry->name);
        const char *extension = format_text("MPIX_%s", function->name + strlen("MPI_"));

        if (rule && entry_find(entries, "export", format_text("P%s", function->name)))
            write_wrapper(function, function->name, rule);
        if (rule && entry_find(entries, "export", format_text("P%s", extension)))
            write_wrapper(function, extension, rule);
    }
    rules_report_unused(entries, "recorded");
}
