#include "affinity/request/site.h"

#include "affinity/request/site_syntax.h"
#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"

enum {
    FORMAT_VERSION = 1,
    MOST_SECTIONS = 1000,
    MOST_NAME_LENGTH = 64,
    MOST_PROBE_SECONDS = 86400,
};

static const struct site built_in = {.cpusets = true, .relaunch = true, .probe_seconds = 120};

static const struct site_section *find_section(const struct site *site, bool is_default,
                                               const char *name)
{
    for (unsigned i = 0; i < site->section_count; i++)
        if (site->sections[i].is_default == is_default && strcmp(site->sections[i].name, name) == 0)
            return &site->sections[i];
    return NULL;
}

static bool check_section(const struct site *site, const struct site_section *section,
                          struct error *error)
{
    size_t length = strspn(section->name, NAME_CHARACTERS);

    if (section->name[length] || length > MOST_NAME_LENGTH || (!length && !section->is_default))
        return error_malformed(error, "'%s' is no name. Use 1 to %d letters, digits and _.+-",
                               text_quote(section->name).text, MOST_NAME_LENGTH);
    if (!section->is_default && text_is_word(section->name, PRESET_OFF))
        return error_malformed(error, "the name " PRESET_OFF " is reserved. Choose another");
    if (find_section(site, section->is_default, section->name))
        return error_malformed(error, "this section is repeated. Join the two");
    if (site->section_count == MOST_SECTIONS)
        return error_malformed(error, "there are more sections than the limit of %d",
                               MOST_SECTIONS);
    return true;
}

static bool parse_heading(void *context, char *heading, struct error *error)
{
    struct site *site = context;
    char *rest = heading;
    const char *kind = strsep(&rest, " \t");
    struct site_section section = {
        .is_default = text_is_word(kind, "default"),
        .name = rest ? text_trim(rest) : "",
    };
    if (!section.is_default && !text_is_word(kind, "preset"))
        return error_malformed(error, "write [preset NAME], [default] or [default PARTITION]");
    if (!check_section(site, &section, error))
        return false;

    struct site_section *sections =
        reallocarray(site->sections, site->section_count + 1, sizeof section);
    if (!sections)
        return error_no_memory(error);
    site->sections = sections;
    sections[site->section_count++] = section;
    return true;
}

static bool parse_setting(struct site *site, const char *name, const char *value,
                          struct error *error)
{
    unsigned version;

    if (text_is_word(name, "cpusets"))
        return grammar_parse_switch(value, &site->cpusets, error);
    if (text_is_word(name, "default-cpusets"))
        return grammar_parse_switch(value, &site->default_cpusets, error);
    if (text_is_word(name, "relaunch"))
        return grammar_parse_switch(value, &site->relaunch, error);
    if (text_is_word(name, "probe-timeout")) {
        unsigned seconds;

        if (!text_to_number(value, MOST_PROBE_SECONDS, &seconds) || seconds == 0)
            return error_malformed(error, "give seconds, from 1 to %d", MOST_PROBE_SECONDS);
        site->probe_seconds = seconds;
        return true;
    }
    if (text_is_word(name, "version"))
        return (text_to_number(value, FORMAT_VERSION, &version) && version > 0) ||
               error_malformed(error, "this release reads version %d", FORMAT_VERSION);
    return error_malformed(error, "above the first section, only version, cpusets, "
                                  "default-cpusets, relaunch and probe-timeout can be set");
}

static bool parse_option(struct site_section *section, const char *name, const char *value,
                         struct error *error)
{
    struct options *options = &section->options;
    enum option_id id;

    if (!option_find(name, &id)) {
        error_malformed(error,
                        "'%s' is no option. Settings such as cpusets go above the first section. "
                        "A section takes, without --lama-,",
                        text_quote(name).text);
        for (id = 0; id < OPTION_COUNT; id++)
            error_append(error, "%s %s", id ? "," : "", option_definitions[id].name);
        return false;
    }
    if (options->values[id])
        return error_malformed(error, "%s is set twice in this section. Remove one", name);
    if (!value && option_definitions[id].argument)
        return error_malformed(error, "%s needs a value: %s = %s", name, name,
                               option_definitions[id].argument);
    options->values[id] = value ? value : "yes";
    if (section->is_default && options_choose_nodes(options))
        return error_malformed(
            error,
            "a default leaves each rank's node to Slurm, so it cannot have %s. Make this a preset",
            name);
    if (section->is_default && id == OPTION_ROLES)
        return error_malformed(error, "a default serves steps of any size, so it cannot have "
                                      "roles. Make this a preset");
    return options_check(options, "", error);
}

static bool parse_entry(void *context, const char *name, const char *value, struct error *error)
{
    struct site *site = context;

    if (site->section_count > 0)
        return parse_option(&site->sections[site->section_count - 1], name, value, error);
    if (parse_setting(site, name, value ? value : "", error))
        return true;
    error_format(error, error->kind, "%s: %s", text_quote(name).text, error->text);
    return false;
}

/* Settings stand above the first section, so only a fault there can have any below it. */
static void name_lost_settings(char *rest, struct error *error)
{
    const char *opening = ". The settings below that line are off too: ";

    for (char *line; rest && *(line = text_trim(strsep(&rest, "\n"))) != '[';) {
        line = text_trim(strsep(&line, "#;=:"));
        if (*line && !text_is_word(line, "version")) {
            error_append(error, "%s%.32s", opening, text_quote(line).text);
            opening = ", ";
        }
    }
}

bool site_parse(struct site *site, char *text, struct error *error)
{
    struct site_reader reader = {
        .rest = text, .context = site, .take_heading = parse_heading, .take_entry = parse_entry};

    *site = built_in;
    site->text = text;
    if (site_syntax_read(&reader, error))
        return true;
    if (site->section_count == 0 && !reader.is_at_heading)
        name_lost_settings(reader.rest, error);
    site->section_count = 0;
    return false;
}

bool site_load(struct site *site, const char *path, struct error *error)
{
    *site = built_in;
    if (!path)
        return true;

    char *text = file_read_text(path, MEBIBYTE, error);
    if (!text) {
        error_append(error, ". So its settings are off too");
        return false;
    }
    if (site_parse(site, text, error))
        return true;
    error_format(error, error->kind, "%s, %s", text_quote(path).text, error->text);
    return false;
}

void site_clear(struct site *site)
{
    free(site->sections);
    free(site->text);
    *site = built_in;
}

const struct options *site_find_preset(const struct site *site, const char *name,
                                       struct error *error)
{
    const struct site_section *preset = find_section(site, false, name);

    if (preset)
        return &preset->options;
    error_malformed(error, "this site has no such preset. Choose from: ");
    for (unsigned i = 0; i < site->section_count; i++)
        if (!site->sections[i].is_default)
            error_append(error, "%s, ", site->sections[i].name);
    error_append(error, PRESET_OFF);
    return NULL;
}

const struct options *site_find_default(const struct site *site, const char *partition)
{
    const struct site_section *section = partition ? find_section(site, true, partition) : NULL;

    if (!section)
        section = find_section(site, true, "");
    return section ? &section->options : NULL;
}
