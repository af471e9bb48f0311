#include "comm/generator/function.h"

#include <ctype.h>
#include <string.h>

const char *replace(const char *text, const char *placeholder, const char *value)
{
    const char *done = "";

    for (const char *found; (found = strstr(text, placeholder)); text = found + strlen(placeholder))
        done = format_text("%s%.*s%s", done, (int)(found - text), text, value);
    return format_text("%s%s", done, text);
}

const char *parameter_declare(const struct parameter *parameter, const char *name)
{
    return replace(parameter->kind->head.text, "$", name);
}

const char *parameter_fill(const struct parameter *parameter, const char *text)
{
    text = replace(text, "$given", parameter->given_name);
    for (int i = 0; i < MOST_REFERENCES && parameter->references[i]; i++)
        text = replace(text, format_text("$%d", i + 1), parameter->references[i]);
    return replace(text, "$", parameter->name);
}

const char *parameter_expand(const struct parameter *parameter, const char *attribute)
{
    const struct line *line = entry_attribute(parameter->kind, attribute);

    return line ? parameter_fill(parameter, line->text) : NULL;
}

static bool take_character(char **cursor, char character)
{
    if (**cursor != character)
        return false;
    *cursor += 1 + strspn(*cursor + 1, " ");
    return true;
}

static void set_kind(const struct entry *entries, const struct line *line,
                     struct parameter *parameter, const char *kind)
{
    if (!(parameter->kind = entry_find(entries, "kind", kind)))
        fail_at(line, "there is no kind '%s'", kind);
    parameter->given_name = entry_attribute(parameter->kind, "object")
                                ? format_text("given_%s", parameter->name)
                                : parameter->name;
}

/* "KIND NAME" or "KIND NAME(OTHER, ...)". */
static struct parameter *take_parameter(const struct entry *entries, const struct line *line,
                                        char **cursor)
{
    struct parameter *parameter = allocate(sizeof *parameter);
    const char *kind = take_word(cursor);

    parameter->name = take_word(cursor);
    set_kind(entries, line, parameter, kind);
    if (!*parameter->name)
        fail_at(line, "a name must follow the kind %s", kind);
    if (!take_character(cursor, '('))
        return parameter;

    int count = 0;
    do
        parameter->references[count++] = take_word(cursor);
    while (count < MOST_REFERENCES && take_character(cursor, ','));
    if (!take_character(cursor, ')'))
        fail_at(line, "%s must name up to %d parameters, and end in ')'", parameter->name,
                MOST_REFERENCES);
    return parameter;
}

/* Returns where the next would go. */
static struct parameter **add_parameters(const struct entry *entries, const struct line *line,
                                         struct parameter **end)
{
    for (char *cursor = line->text; *cursor; end = &(*end)->next) {
        *end = take_parameter(entries, line, &cursor);
        if (*cursor && !take_character(&cursor, ','))
            fail_at(line, "a comma must follow %s", (*end)->name);
    }
    return end;
}

static bool has_parameter(const struct function *function, const char *name)
{
    const struct parameter *parameter = function->parameters;

    while (parameter && strcmp(parameter->name, name) != 0)
        parameter = parameter->next;
    return parameter != NULL;
}

static bool uses_reference(const struct entry *kind, int number)
{
    const struct line *line = kind->attributes;

    while (line && !strstr(line->text, format_text("$%d", number)))
        line = line->next;
    return line != NULL;
}

static void check_references(const struct function *function, const struct parameter *parameter)
{
    const struct line *line = &function->entry->head;

    for (int i = 0; i < MOST_REFERENCES; i++) {
        const char *other = parameter->references[i];

        if (other && !has_parameter(function, other))
            fail_at(line, "%s names '%s', which is no parameter", parameter->name, other);
        if (!other && uses_reference(parameter->kind, i + 1))
            fail_at(line, "%s names too few parameters for its kind %s", parameter->name,
                    parameter->kind->name);
    }
}

static const char *name_form(const char *name, const struct entry *form)
{
    const struct line *pattern = entry_attribute(form, "name");
    const char *stem = strchr(name, '_');

    if (!pattern || !stem)
        return name;

    const char *verb = strchr(stem + 1, '_');
    const char *text = replace(pattern->text, "$verb", verb ? verb + 1 : "");
    text = replace(text, "$lower", format_text("%c%s", tolower(stem[1]), stem + 2));
    return replace(text, "$", stem + 1);
}

static bool ends_in(const char *text, const char *ending)
{
    return strlen(text) >= strlen(ending) &&
           strcmp(text + strlen(text) - strlen(ending), ending) == 0;
}

/* Makes it its own large-count form. */
static void widen(const struct entry *entries, struct function *function)
{
    function->name = format_text("%s_c", function->name);
    function->is_large = true;
    for (struct parameter *each = function->parameters; each; each = each->next) {
        const struct line *large = entry_attribute(each->kind, "large");

        if (large)
            set_kind(entries, large, each, large->text);
    }
}

/* The form may be NULL. */
static struct function *describe(const struct entry *entries, const struct entry *entry,
                                 const char *name, const struct entry *form)
{
    const struct line *result = entry_attribute(entry, "result");
    const struct line *with = entry_attribute(entry, "with");
    const struct line *does = entry_attribute(form ? form : entry, "does");
    const struct line *returns = entry_attribute(form ? form : entry, "returns");
    struct function *function = allocate(sizeof *function);

    if (!does == !returns || !form != !with)
        fail_at(&entry->head, "%s needs one of 'does' and 'returns', or else 'forms' and 'with'",
                name);

    const char *action = does ? does->text : returns->text;
    *function = (struct function){
        .entry = entry,
        .name = form ? name_form(name, form) : name,
        .result = result ? result->text : "int",
        .action = form ? replace(action, "$", with->text) : action,
        .returns_action = returns != NULL,
        .is_large = ends_in(name, "_c"),
    };

    struct parameter **end = add_parameters(entries, &entry->head, &function->parameters);
    if (form)
        add_parameters(entries, &form->head, end);
    for (const struct parameter *each = function->parameters; each; each = each->next)
        check_references(function, each);
    return function;
}

static struct function **add_forms(const struct entry *entries, const struct entry *entry,
                                   const char *name, struct function **end)
{
    const struct line *forms = entry_attribute(entry, "forms");

    if (!forms)
        return &(*end = describe(entries, entry, name, NULL))->next;
    for (char *cursor = forms->text; *cursor; end = &(*end)->next) {
        const char *word = take_word(&cursor);
        const struct entry *form = entry_find(entries, "form", word);

        if (!form)
            fail_at(forms, "there is no form '%s'", word);
        *end = describe(entries, entry, name, form);
    }
    return end;
}

struct function *functions_list(const struct entry *entries)
{
    struct function *functions = NULL;
    struct function **end = &functions;

    for (const struct entry *entry = entries; entry; entry = entry->next) {
        if (strcmp(entry->head.keyword, "function") != 0)
            continue;

        const struct line *also = entry_attribute(entry, "also");
        end = add_forms(entries, entry, entry->name, end);
        if (entry_attribute(entry, "large")) {
            struct function **large = end;

            end = add_forms(entries, entry, entry->name, end);
            for (struct function *each = *large; each; each = each->next)
                widen(entries, each);
        }
        if (also)
            end = add_forms(entries, entry, also->text, end);
    }
    return functions;
}
