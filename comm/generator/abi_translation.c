#include "comm/generator/abi_translation.h"

#include "comm/generator/rules.h"

#include <fnmatch.h>
#include <string.h>

/* "const TYPE *$", in its parts. */
struct declaration {
    bool is_constant;
    const char *type;
    const char *rest;
};

static struct declaration split(const struct entry *kind)
{
    char *cursor = kind->head.text;
    const char *word = take_word(&cursor);
    bool is_constant = strcmp(word, "const") == 0;
    const char *type = is_constant ? take_word(&cursor) : word;

    return (struct declaration){is_constant, type, cursor};
}

/* NULL if the type is no handle. */
static const char *find_handle_set(const struct entry *entries, const char *type)
{
    for (const struct entry *set = entries; set && *type; set = set->next)
        if (strcmp(set->head.keyword, "constants") == 0 && strcmp(set->head.text, type) == 0)
            return set->name;
    return NULL;
}

const char *translation_name_type(const struct entry *entries, const char *type)
{
    if (strcmp(type, "MPI_Status") == 0)
        return "struct abi_status";
    return find_handle_set(entries, type) ? "abi_handle" : type;
}

static bool is_only_written(const struct entry *kind)
{
    return fnmatch("new_*", kind->name, 0) == 0 ||
           (fnmatch("*_out", kind->name, 0) == 0 && fnmatch("*_in_out", kind->name, 0) != 0);
}

static const struct entry *find_shape(const struct entry *entries, const struct entry *kind,
                                      bool has_length)
{
    struct declaration declaration = split(kind);
    bool is_array = strcmp(declaration.rest, "$[]") == 0;
    const char *direction = declaration.is_constant ? "in"
                            : is_only_written(kind) ? "out"
                                                    : "in_out";

    if (strcmp(declaration.rest, "$") == 0)
        return entry_find(entries, "translation", "value");
    if (is_array ? !has_length : strcmp(declaration.rest, "*$") != 0)
        return NULL;
    return entry_find(entries, "translation",
                      format_text("%s_%s", is_array ? "array" : "pointer", direction));
}

static const char *find_text(const struct entry *rule, const char *attribute, const char *otherwise)
{
    return rule && entry_attribute(rule, attribute) ? entry_attribute(rule, attribute)->text
                                                    : otherwise;
}

/* A rule's texts are filled in like a kind's. It may be NULL. */
static const char *expand(const struct entry *rule, struct parameter names, const char *attribute)
{
    names.kind = rule;
    return rule ? parameter_expand(&names, attribute) : NULL;
}

static const char *make_statement(const char *text)
{
    return text ? format_text("    %s;\n", text) : "";
}

static void apply(struct translation *translation, const struct entry *rule, struct parameter names)
{
    const char *argument = expand(rule, names, "argument");

    translation->before =
        format_text("%s%s", translation->before, make_statement(expand(rule, names, "before")));
    translation->argument = argument ? argument : translation->argument;
    translation->after =
        format_text("%s%s", make_statement(expand(rule, names, "after")), translation->after);
}

static const char *declare(const struct entry *entries, const struct parameter *parameter)
{
    struct declaration parts = split(parameter->kind);
    struct entry kind = {.head.text =
                             format_text("%s%s %s", parts.is_constant ? "const " : "",
                                         translation_name_type(entries, parts.type), parts.rest)};

    return parameter_declare(&(struct parameter){.kind = &kind}, parameter->name);
}

struct translation translation_find(const struct entry *entries, const struct function *function,
                                    const struct parameter *parameter)
{
    const struct entry *rule = rule_find_for_parameter(entries, "translation", function, parameter);
    const char *type = split(parameter->kind).type;
    const char *set = find_text(rule, "set", find_handle_set(entries, type));
    const char *length = find_text(rule, "length", parameter->references[0]);
    const struct entry *shape = set ? find_shape(entries, parameter->kind, length != NULL) : NULL;
    struct parameter names = {
        .name = parameter->name,
        .given_name = parameter->name,
        .references = {set ? set : "", length ? length : "", type,
                       translation_name_type(entries, type)},
    };
    bool needs_rule = strcmp(type, "MPI_Status") == 0 || strstr(type, "_function");
    const char *declared = expand(rule, names, "declared");
    struct translation translation = {
        .prototype = declared ? declared : parameter_declare(parameter, parameter->name),
        .declaration = declare(entries, parameter),
        .before = "",
        .argument = parameter->name,
        .after = "",
        .is_unknown = set ? !shape : needs_rule && !rule,
    };

    apply(&translation, rule, names);
    apply(&translation, shape, names);
    return translation;
}
