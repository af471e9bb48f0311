/* The functions of the standard ABI. Each translates its arguments, and calls the library's. */
#include "comm/generator/abi.h"

#include "comm/generator/abi_translation.h"
#include "comm/generator/rules.h"

#include <stdio.h>
#include <string.h>

/* NULL if the function has no exception with that attribute. */
static const struct line *find_exception(const struct entry *entries,
                                         const struct function *function, const char *attribute)
{
    const struct entry *rule = rule_find(entries, "exception", function->name);

    return rule ? entry_attribute(rule, attribute) : NULL;
}

static const struct parameter *find_unknown(const struct entry *entries,
                                            const struct function *function)
{
    const struct parameter *each = function->parameters;

    while (each && !translation_find(entries, function, each).is_unknown)
        each = each->next;
    return each;
}

static bool is_in_abi(const struct entry *entries, const struct function *function)
{
    return !find_exception(entries, function, "omitted") && !find_unknown(entries, function);
}

static void write_prototype(const struct entry *entries, const struct function *function,
                            const char *prefix)
{
    /* The ABI has no MPI_Fint. */
    printf("%s %s%s(%s", strcmp(function->result, "MPI_Fint") == 0 ? "int" : function->result,
           prefix, function->name, function->parameters ? "" : "void");
    for (const struct parameter *each = function->parameters; each; each = each->next)
        printf("%s%s", translation_find(entries, function, each).prototype, each->next ? ", " : "");
    puts(");");
}

void write_abi_prototypes(const struct entry *entries)
{
    puts("/* Part of the standard ABI's mpi.h. */");
    for (const struct function *function = functions_list(entries); function;
         function = function->next) {
        if (!is_in_abi(entries, function) || find_exception(entries, function, "undeclared"))
            continue;
        printf("\n");
        write_prototype(entries, function, "");
        write_prototype(entries, function, "P");
    }
}

void write_abi_native(const struct entry *entries)
{
    puts("/* Generated from comm/table: the members of struct native. */");
    for (const struct function *function = functions_list(entries); function;
         function = function->next)
        if (is_in_abi(entries, function))
            printf("NATIVE_FUNCTION(%s)\n", function->name);
}

static void write_body(const struct entry *entries, const struct function *function)
{
    const char *before = "";
    const char *arguments = "";
    const char *after = "";

    for (const struct parameter *each = function->parameters; each; each = each->next) {
        struct translation translation = translation_find(entries, function, each);

        if (strcmp(each->kind->head.text, "...") == 0)
            break;
        before = format_text("%s%s", before, translation.before);
        arguments = format_text("%s%s%s", arguments, *arguments ? ", " : "", translation.argument);
        after = format_text("%s%s", after, translation.after);
    }
    if (strcmp(function->result, "int") != 0)
        printf("    return native.%s(%s);\n", function->name, arguments);
    else
        printf("    int failure;\n%s    failure = native.%s(%s);\n%s"
               "    return result_to_abi(failure);\n",
               before, function->name, arguments, after);
}

/* The library's mpi.h has declared the real names with other types, so only the assembler gets
 * them. */
static void write_entry_point(const struct entry *entries, const struct function *function)
{
    bool is_cast = find_exception(entries, function, "cast") != NULL;
    const char *name = function->name;
    const char *head =
        format_text("%s abi_P%s(%s", translation_name_type(entries, function->result), name,
                    function->parameters ? "" : "void");

    for (const struct parameter *each = function->parameters; each; each = each->next)
        head = format_text("%s%s%s", head, translation_find(entries, function, each).declaration,
                           each->next ? ", " : "");
    printf("\n%s) __asm__(\"P%s\");\n%s)\n{\n", head, name, head);
    if (is_cast && function->parameters)
        printf("    return (%s)%s;\n", translation_name_type(entries, function->result),
               function->parameters->name);
    else
        write_body(entries, function);
    printf("}\nextern __typeof__(abi_P%s) abi_%s __asm__(\"%s\") "
           "__attribute__((weak, alias(\"P%s\")));\n",
           name, name, name, name);
}

/* A function that cannot be translated is left out, rather than getting wrong values. */
void write_abi_entry_points(const struct entry *entries)
{
    puts("/* Generated from comm/table and comm/abi. */\n#include \"comm/abi/entry.h\"");
    for (const struct function *function = functions_list(entries); function;
         function = function->next)
        if (is_in_abi(entries, function))
            write_entry_point(entries, function);
        else if (!find_exception(entries, function, "omitted"))
            fprintf(stderr,
                    "%s:%d: libmpi_abi will lack %s. Give its parameter %s a rule in "
                    "comm/abi/translations.table\n",
                    function->entry->head.file, function->entry->head.number, function->name,
                    find_unknown(entries, function)->name);
    rules_report_unused(entries, "translation");
    rules_report_unused(entries, "exception");
}
