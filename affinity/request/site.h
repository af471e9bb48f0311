/* The site file: settings, presets and defaults. docs/administration.md has the format. */
#ifndef AFFINITY_REQUEST_SITE_H
#define AFFINITY_REQUEST_SITE_H

#include "affinity/request/options.h"

/* Reserved among the presets' names, for turning the default off. */
#define PRESET_OFF "off"

struct site_section {
    bool is_default;
    const char *name; /* of the preset, or of the partition; "" for the general default */
    struct options options;
};

struct site {
    bool cpusets;
    bool default_cpusets;
    bool relaunch;
    unsigned probe_seconds;
    struct site_section *sections;
    unsigned section_count;
    char *text; /* all names and values point into it */
};

/* Reads the file; with a NULL path the site has the built-in settings and nothing else. The error
 * names the file and the line. The site is usable even then, with the settings that stood above the
 * fault and no section. Clear it either way. */
bool site_load(struct site *site, const char *path, struct error *error);

/* The same for a text from malloc(), which the site takes over. */
bool site_parse(struct site *site, char *text, struct error *error);

void site_clear(struct site *site);

/* The error lists the presets that there are. */
const struct options *site_find_preset(const struct site *site, const char *name,
                                       struct error *error);

/* The partition's default, else the general one, else NULL. `partition` may be NULL. */
const struct options *site_find_default(const struct site *site, const char *partition);

#endif
