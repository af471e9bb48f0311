/* The C interface: its prototypes, its entry points, and the list for lama-vrun's shim. */
#include "comm/generator/outputs.h"

#include <stdio.h>
#include <string.h>

static void write_head(const struct function *function, const char *prefix, bool is_definition)
{
    printf("%s %s%s(%s", function->result, prefix, function->name,
           function->parameters ? "" : "void");
    for (const struct parameter *each = function->parameters; each; each = each->next)
        printf("%s%s", parameter_declare(each, is_definition ? each->given_name : each->name),
               each->next ? ", " : "");
    printf(")");
}

void write_prototypes(const struct entry *entries)
{
    puts("/* Part of mpi.h. */");
    for (const struct function *function = functions_list(entries); function;
         function = function->next) {
        printf("\n");
        write_head(function, "", false);
        puts(";");
        write_head(function, "P", false);
        puts(";");
    }
}

static void write_check(const char *check)
{
    if (check)
        printf("    if (!(%s))\n        return call.result;\n", check);
}

/* A communicator or a window comes first, since its handler gets the errors of the others. */
static void write_checks(const struct function *function)
{
    const struct line *needs = entry_attribute(function->entry, "needs");

    for (const struct parameter *each = function->parameters; each; each = each->next)
        if (entry_attribute(each->kind, "first"))
            write_check(parameter_expand(each, "check"));
    for (const struct parameter *each = function->parameters; each; each = each->next)
        if (!entry_attribute(each->kind, "first"))
            write_check(parameter_expand(each, "check"));
    write_check(needs ? needs->text : NULL);
}

static void write_action(const struct function *function)
{
    const char *ending = "";

    for (const struct parameter *each = function->parameters; each; each = each->next)
        if (parameter_expand(each, "after"))
            ending = format_text("%s    if (call.result == MPI_SUCCESS)\n        %s;\n", ending,
                                 parameter_expand(each, "after"));
    if (function->returns_action && !*ending)
        printf("    return %s;\n", function->action);
    else
        printf("    %s%s;\n%s    return call.result;\n",
               function->returns_action ? "call.result = " : "", function->action, ending);
}

static const char *list_arguments(const struct function *function)
{
    const char *list = "";

    for (const struct parameter *each = function->parameters; each; each = each->next)
        list = format_text("%s%s%s", list, each->given_name, each->next ? ", " : "");
    return list;
}

/* As a function of its own, it costs a program without threads only a test and a branch. */
static void write_locked_call(const struct function *function)
{
    printf("__attribute__((noinline)) static ");
    write_head(function, "locked_", true);
    printf("\n{\n    call_lock();\n    %s returned = P%s(%s);\n    call_unlock();\n    return "
           "returned;\n}\n",
           function->result, function->name, list_arguments(function));
}

static const char *name_beginning(const struct function *function)
{
    const struct line *anytime = entry_attribute(function->entry, "anytime");

    return !anytime ? "call_begin" : *anytime->text ? "call_begin_with_rank" : "call_begin_anytime";
}

static void write_entry_point(const struct function *function)
{
    bool is_anytime = entry_attribute(function->entry, "anytime");
    bool locks = !entry_attribute(function->entry, "lockless");

    printf("\n/* %s:%d */\n", function->entry->head.file, function->entry->head.number);
    if (locks)
        write_locked_call(function);
    write_head(function, "P", true);
    puts("\n{");
    if (locks)
        printf("    if (call_lacks_lock(%s))\n        return locked_%s(%s);\n",
               is_anytime ? "true" : "false", function->name, list_arguments(function));
    printf("    struct call call = %s(__func__);\n", name_beginning(function));
    for (const struct parameter *each = function->parameters; each; each = each->next)
        if (parameter_expand(each, "object"))
            printf("    %s;\n", parameter_expand(each, "object"));
    puts(function->is_large ? "\n    call.is_large = true;" : "\n    (void)call;");
    write_checks(function);
    write_action(function);
    printf("}\nextern __typeof__(P%s) %s __attribute__((weak, alias(\"P%s\")));\n", function->name,
           function->name, function->name);
}

void write_entry_points(const struct entry *entries)
{
    puts("/* Generated from comm/table. */");
    for (const struct entry *entry = entries; entry; entry = entry->next)
        if (strcmp(entry->head.keyword, "include") == 0)
            printf("#include %s\n", entry->name);
    for (const struct function *function = functions_list(entries); function;
         function = function->next)
        write_entry_point(function);
}

void write_shim(const struct entry *entries)
{
    for (const struct function *function = functions_list(entries); function;
         function = function->next)
        printf("FUNCTION P%s\nPUBLIC_NAME %s\n", function->name, function->name);
    for (const struct entry *entry = entries; entry; entry = entry->next)
        if (strcmp(entry->head.keyword, "export") == 0)
            printf("FUNCTION %s\n", entry->name);
}
