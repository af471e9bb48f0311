#include "comm/generator/rules.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

struct patterns {
    const char *rest;
    char current[128];
};

/* What a pattern is held against: a function's name, or the three names of a parameter. */
struct subject {
    const char *name;
    const struct entry *kind; /* NULL for a function */
};

static struct patterns list_patterns(const struct entry *rule, const char *keyword)
{
    const struct line *line =
        strcmp(rule->head.keyword, keyword) == 0 ? entry_attribute(rule, "for") : NULL;

    return (struct patterns){.rest = line ? line->text : ""};
}

/* False after the last. */
static bool take_pattern(struct patterns *patterns)
{
    size_t length = strcspn(patterns->rest, ",");

    if (length == 0)
        return false;
    snprintf(patterns->current, sizeof patterns->current, "%.*s", (int)length, patterns->rest);
    patterns->rest += length + strspn(patterns->rest + length, ", ");
    return true;
}

static bool fits(const char *pattern, struct subject subject)
{
    if (!subject.kind || strchr(pattern, '.'))
        return fnmatch(pattern, subject.name, 0) == 0;
    return fnmatch(pattern, subject.kind->name, 0) == 0 ||
           strcmp(pattern, subject.kind->head.text) == 0;
}

static const struct entry *find(const struct entry *entries, const char *keyword,
                                struct subject subject)
{
    for (const struct entry *rule = entries; rule; rule = rule->next)
        for (struct patterns each = list_patterns(rule, keyword); take_pattern(&each);)
            if (fits(each.current, subject))
                return rule;
    return NULL;
}

static struct subject describe(const struct function *function, const struct parameter *parameter)
{
    return (struct subject){format_text("%s.%s", function->entry->name, parameter->name),
                            parameter->kind};
}

const struct entry *rule_find(const struct entry *entries, const char *keyword, const char *name)
{
    return find(entries, keyword, (struct subject){name, NULL});
}

const struct entry *rule_find_for_parameter(const struct entry *entries, const char *keyword,
                                            const struct function *function,
                                            const struct parameter *parameter)
{
    return find(entries, keyword, describe(function, parameter));
}

static bool is_used(const char *pattern, const struct function *functions)
{
    for (const struct function *function = functions; function; function = function->next) {
        if (fits(pattern, (struct subject){function->name, NULL}))
            return true;
        for (const struct parameter *each = function->parameters; each; each = each->next)
            if (fits(pattern, describe(function, each)))
                return true;
    }
    return false;
}

void rules_report_unused(const struct entry *entries, const char *keyword)
{
    const struct function *functions = functions_list(entries);

    for (const struct entry *rule = entries; rule; rule = rule->next)
        for (struct patterns each = list_patterns(rule, keyword); take_pattern(&each);)
            if (!is_used(each.current, functions))
                fprintf(stderr, "%s:%d: '%s' names nothing in the table\n", rule->head.file,
                        rule->head.number, each.current);
}
