#include "affinity/translate/old_line.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

struct reader {
    const struct old_syntax *syntax;
    struct old_line *line;
    char *const *next_word;
};

struct known_name {
    const struct old_names *group;
    const char *name;
    size_t length;
    char mark; /* what follows it in the table */
};

/* The name that is `typed`, or else the only one that starts so, if such may stand for it. */
static bool find_name(const struct old_syntax *syntax, const char *typed, size_t length,
                      bool may_be_cut, struct known_name *found)
{
    unsigned longer_count = 0;

    for (const struct old_names *group = syntax->groups; group->names; group++) {
        for (const char *name = group->names; *name; name += strspn(name, "=?+ ")) {
            size_t name_length = strcspn(name, "=?+ ");

            if (name_length >= length && strncmp(name, typed, length) == 0) {
                *found = (struct known_name){group, name, name_length, name[name_length]};
                if (name_length == length)
                    return true;
                longer_count++;
            }
            name += name_length;
        }
    }
    return may_be_cut && longer_count == 1;
}

static bool refuse_unknown(const struct reader *reader, const char *word, struct error *error)
{
    return error_malformed(error,
                           "%s is unknown or ambiguous as an option of %s. Correct it, or leave "
                           "it out if it has no bearing on where ranks run",
                           text_quote(word).text, reader->syntax->title);
}

/* `attached` is the value in the option's own word, or NULL. */
static bool add_option(struct reader *reader, const struct known_name *known, int dash_count,
                       const char *attached, struct error *error)
{
    struct old_line *line = reader->line;
    struct old_option *options = reallocarray(line->options, line->count + 1, sizeof *options);

    if (!options)
        return error_no_memory(error);
    line->options = options;

    struct old_option *option = &options[line->count++];
    *option =
        (struct old_option){known->group, .value = attached, .is_attached = known->mark == '?'};
    snprintf(option->name, sizeof option->name, "%.*s%.*s", dash_count, "--", (int)known->length,
             known->name);
    if (known->mark != '=' && known->mark != '+')
        return !attached || option->is_attached ||
               error_malformed(error, "%s takes no value", option->name);
    if (!attached && !(option->value = *reader->next_word++))
        return error_malformed(error, "%s needs a value", option->name);
    if (known->mark == '+' && !strchr(option->value, '=') &&
        !(option->second = *reader->next_word++))
        return error_malformed(error, "%s needs a name and a value", option->name);
    return true;
}

static bool read_letters(struct reader *reader, const char *word, struct error *error)
{
    for (const char *letter = word + 1; *letter; letter++) {
        struct known_name known;

        if (!find_name(reader->syntax, letter, 1, false, &known))
            return refuse_unknown(reader, word, error);
        if (known.mark == '=' || known.mark == '?')
            return add_option(reader, &known, 1, letter[1] ? letter + 1 : NULL, error);
        if (!add_option(reader, &known, 1, NULL, error))
            return false;
    }
    return true;
}

static bool read_option(struct reader *reader, const char *word, struct error *error)
{
    int dash_count = word[1] == '-' ? 2 : 1;
    const char *name = word + dash_count;
    size_t length = strcspn(name, "=");
    bool is_getopt = reader->syntax->is_getopt;
    struct known_name known;

    if (is_getopt && dash_count == 1)
        return read_letters(reader, word, error);
    if (find_name(reader->syntax, name, length, is_getopt, &known) && !(is_getopt && length == 1))
        return add_option(reader, &known, dash_count, name[length] ? name + length + 1 : NULL,
                          error);
    /* As in -n4. */
    if (dash_count == 1 && !name[1 + strspn(name + 1, "0123456789")])
        return read_letters(reader, word, error);
    return refuse_unknown(reader, word, error);
}

bool old_line_parse(struct old_line *line, const struct old_syntax *syntax, char *const *words,
                    struct error *error)
{
    struct reader reader = {syntax, line, words};

    *line = (struct old_line){0};
    while (*reader.next_word && (*reader.next_word)[0] == '-' && (*reader.next_word)[1]) {
        const char *word = *reader.next_word++;

        if (strcmp(word, "--") == 0)
            break;
        if (!read_option(&reader, word, error))
            return false;
    }
    line->program = reader.next_word;
    return true;
}

static bool starts_with_any(const char *text, const char *starts)
{
    while (starts && *starts) {
        size_t length = strcspn(starts, " ");

        if (strncmp(text, starts, length) == 0)
            return true;
        starts = text_skip_blanks(starts + length);
    }
    return false;
}

static bool check_program(char *const *program, struct error *error)
{
    static const char *const binders[] = {"taskset", "numactl", "hwloc-bind", "likwid-pin",
                                          "omplace", "dplace",  "mpibind"};

    for (size_t i = 0; *program && i < ARRAY_LENGTH(binders); i++)
        if (strcmp(basename(*program), binders[i]) == 0)
            return error_unmet(error,
                               "%s binds the ranks once more, which is not modelled. Translate "
                               "the line without it",
                               binders[i]);
    for (; *program; program++)
        if (strcmp(*program, ":") == 0)
            return error_unmet(error, "':' joins several programs, which is not modelled. "
                                      "Translate the line of each by itself");
    return true;
}

bool old_line_check(const struct old_line *line, const struct old_syntax *syntax,
                    struct error *error)
{
    for (size_t i = 0; i < line->count; i++) {
        const struct old_option *option = &line->options[i];
        const struct old_names *group = option->group;

        if (group->meaning == OLD_UNMODELLED ||
            (group->meaning == OLD_VARIABLE &&
             starts_with_any(option->value, syntax->placing_variables))) {
            error_unmet(error, "this bears on where ranks run, and is not modelled. %s",
                        group->advice ? group->advice : "Translate the line without it");
            return old_option_blame(option, error);
        }
    }
    return check_program(line->program, error);
}

void old_line_clear(struct old_line *line)
{
    free(line->options);
    *line = (struct old_line){0};
}

const struct old_option *old_line_find(const struct old_line *line, int meaning)
{
    for (size_t i = line->count; i-- > 0;)
        if (line->options[i].group->meaning == meaning)
            return &line->options[i];
    return NULL;
}

bool old_line_count(const struct old_line *line, int meaning, unsigned *count, struct error *error)
{
    const struct old_option *option = old_line_find(line, meaning);

    if (!option || (text_to_number(option->value, MOST_RANKS, count) && *count > 0))
        return true;
    error_malformed(error, "give a number from 1 to the limit of %d", MOST_RANKS);
    return old_option_blame(option, error);
}

bool old_option_blame(const struct old_option *option, struct error *error)
{
    error_format(error, error->kind, "%s%s%s: %s", option->name, option->value ? " " : "",
                 option->value ? text_quote(option->value).text : "", error->text);
    return false;
}
