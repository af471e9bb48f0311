/* The sets of comm/abi/constants.table. */
#include "comm/generator/abi.h"

#include <stdio.h>
#include <string.h>

struct constant {
    const char *name;
    const char *value;
    struct constant *next;
};

static struct constant *list_constants(const struct entry *set, const char *attribute)
{
    const struct line *line = entry_attribute(set, attribute);
    struct constant *constants = NULL;
    struct constant **end = &constants;

    for (char *cursor = line ? line->text : NULL; cursor && *cursor; end = &(*end)->next) {
        const char *name = take_word(&cursor);
        int length = (int)strcspn(cursor, ", ");

        if (!*name || length == 0 || cursor[length] == ' ')
            fail_at(line, "'%s' needs one value, and then a comma", name);
        *end = allocate(sizeof **end);
        **end = (struct constant){name, format_text("%.*s", length, cursor), NULL};
        cursor += length + strspn(cursor + length, ", ");
    }
    return constants;
}

static void write_macros(const struct entry *set, const char *attribute)
{
    const char *type = set->head.text;

    for (const struct constant *each = list_constants(set, attribute); each; each = each->next)
        printf("#define %s (%s%s)\n", each->name, *type ? format_text("(%s)", type) : "",
               each->value);
}

static void write_enumeration(const struct entry *set, const char *name)
{
    printf("typedef enum %s {\n", name);
    for (const struct constant *each = list_constants(set, "values"); each; each = each->next)
        printf("    %s = %s%s\n", each->name, each->value, each->next ? "," : "");
    printf("} %s;\n", name);
}

void write_abi_constants(const struct entry *entries)
{
    puts("/* Part of the standard ABI's mpi.h. */");
    for (const struct entry *set = entries; set; set = set->next) {
        if (strcmp(set->head.keyword, "constants") != 0)
            continue;
        printf("\n");
        if (*set->head.text)
            printf("typedef struct MPI_ABI_%s *%s;\n", set->head.text + strlen("MPI_"),
                   set->head.text);
        if (entry_attribute(set, "enum"))
            write_enumeration(set, entry_attribute(set, "enum")->text);
        else
            write_macros(set, "values");
        write_macros(set, "plain");
    }
}

/* Each case puts the value on the other side between two texts. */
static void write_cases(const struct constant *constants, bool is_from_abi, const char *before,
                        const char *after)
{
    for (const struct constant *each = constants; each; each = each->next) {
        const char *native = format_text("(intptr_t)%s", each->name);

        printf("    case %s: %s%s%s\n", is_from_abi ? each->value : native, before,
               is_from_abi ? native : each->value, after);
    }
}

/* A number that is no constant here, but would be one there, is given a value that those have left
 * free. So no two numbers become the same: a wrong one stays wrong, and comes back as it went. */
static void write_conversion(const struct entry *set, bool is_from_abi)
{
    const struct constant *values = list_constants(set, "values");
    const struct line *offset = entry_attribute(set, "offset");

    printf("static inline intptr_t %s_to_%s(intptr_t value)\n{\n    switch (value) {\n", set->name,
           is_from_abi ? "native" : "abi");
    write_cases(values, is_from_abi, "return ", ";");
    puts("    }");
    if (*set->head.text) {
        printf("    return value %c %s;\n}\n\n", is_from_abi ? '-' : '+',
               offset ? offset->text : "0");
        return;
    }
    puts("    for (;;) switch (value) {");
    write_cases(values, !is_from_abi, "value = ", "; continue;");
    puts("    default: return value;\n    }\n}\n");
}

void write_abi_conversions(const struct entry *entries)
{
    puts("/* Generated from comm/abi/constants.table. */\n");
    for (const struct entry *set = entries; set; set = set->next) {
        if (strcmp(set->head.keyword, "constants") != 0 || !entry_attribute(set, "values"))
            continue;
        for (const struct constant *each = list_constants(set, "values"); each; each = each->next)
            printf("#define ABI_%s (%s)\n", each->name, each->value);
        write_conversion(set, true);
        write_conversion(set, false);
    }
}
