#include "affinity/cli/installation.h"

#include "affinity/cli/slurm_command.h"
#include "common/file.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PLUGIN_NAME "spank_lama"
#define RELEASE_MARK "LAMA plugin for Slurm number "

enum {
    MOST_INCLUDE_DEPTH = 8
};

char *installation_read_config(struct error *error)
{
    return scontrol_show("config", NULL, error);
}

char *installation_find_setting(const char *config, const char *name)
{
    for (const char *line = config; *line; line = strchrnul(line, '\n'), line += *line != '\0') {
        const char *rest = text_after(line, name);
        const char *value = rest ? text_after(text_skip_blanks(rest), "= ") : NULL;

        if (value && !text_after(value, "(null)"))
            return strndup(value, strcspn(value, "\n"));
    }
    return NULL;
}

/* As for Slurm, a relative path starts beside the file that names it. */
static char *resolve_beside(const char *file, const char *path)
{
    const char *slash = strrchr(file, '/');

    if (*path == '/' || !slash)
        return strdup(path);
    return text_format("%.*s/%s", (int)(slash - file), file, path);
}

static const char *next_word(char **rest)
{
    *rest += strspn(*rest, " \t");

    char *word = *rest;
    *rest += strcspn(*rest, " \t");
    if (**rest)
        *(*rest)++ = '\0';
    return word;
}

/* NOLINTBEGIN(misc-no-recursion): files include files, to a bounded depth */
static void search_file(const char *path, unsigned depth, struct plugstack_entry *entry);

static void search_included(const char *file, const char *pattern, unsigned depth,
                            struct plugstack_entry *entry)
{
    char *resolved = resolve_beside(file, pattern);
    glob_t matches = {0};

    if (resolved && glob(resolved, 0, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc && !entry->plugin_path; i++)
            search_file(matches.gl_pathv[i], depth + 1, entry);
    globfree(&matches);
    free(resolved);
}

static void search_file(const char *path, unsigned depth, struct plugstack_entry *entry)
{
    char *text = depth < MOST_INCLUDE_DEPTH ? file_read(path, MEBIBYTE, NULL) : NULL;

    for (char *lines = text; lines && !entry->plugin_path;) {
        char *rest = strsep(&lines, "\n");

        rest = text_trim(strsep(&rest, "#"));

        const char *keyword = next_word(&rest);
        const char *named = next_word(&rest);
        if (strcmp(keyword, "include") == 0)
            search_included(path, named, depth, entry);
        else if (strstr(named, PLUGIN_NAME))
            entry->plugin_path = strdup(named);
        while (entry->plugin_path && *rest && !entry->site_path) {
            const char *site_path = text_after(next_word(&rest), "config=");

            entry->site_path = site_path ? strdup(site_path) : NULL;
        }
    }
    free(text);
}
/* NOLINTEND(misc-no-recursion) */

/* Slurm looks for a plugin without a path in each folder of PluginDir. */
static void search_plugin_folders(const char *config, struct plugstack_entry *entry)
{
    char *folders = installation_find_setting(config, "PluginDir");

    for (char *rest = folders; rest && entry->plugin_path[0] != '/';) {
        char *path = text_format("%s/%s", strsep(&rest, ":"), entry->plugin_path);

        if (path && access(path, F_OK) == 0) {
            free(entry->plugin_path);
            entry->plugin_path = path;
        } else {
            free(path);
        }
    }
    free(folders);
}

char *installation_find_beside_config(const char *config, const char *path)
{
    char *slurm_conf = installation_find_setting(config, "SLURM_CONF");
    char *resolved = resolve_beside(slurm_conf ? slurm_conf : "", path);

    free(slurm_conf);
    return resolved;
}

bool installation_find_entry(const char *config, struct plugstack_entry *entry, struct error *error)
{
    char *named = installation_find_setting(config, "PlugStackConfig");
    char *path = installation_find_beside_config(config, named ? named : "plugstack.conf");

    *entry = (struct plugstack_entry){0};
    if (path)
        search_file(path, 0, entry);
    if (entry->plugin_path)
        search_plugin_folders(config, entry);
    else
        error_unmet(error,
                    "%s does not enable " PLUGIN_NAME ".so. Add it, or check a plugin that is not "
                    "enabled yet with --plugin",
                    text_quote(path ? path : "plugstack.conf").text);
    free(named);
    free(path);
    return entry->plugin_path != NULL;
}

bool release_parse(const char *text, struct release *release)
{
    return text_scan_number(&text, UINT8_MAX, &release->major) && *text++ == '.' &&
           text_scan_number(&text, UINT8_MAX, &release->minor);
}

bool installation_read_plugin_release(const char *path, struct release *release,
                                      struct error *error)
{
    size_t length;
    char *bytes = file_read(path, 256 * MEBIBYTE, &length);

    if (!bytes)
        return error_unmet(error, "cannot read %s: %s", text_quote(path).text, strerror(errno));

    const char *mark = memmem(bytes, length, RELEASE_MARK, strlen(RELEASE_MARK));
    unsigned long number = mark ? strtoul(mark + strlen(RELEASE_MARK), NULL, 0) : 0;
    free(bytes);
    *release = (struct release){(number >> 16) & UINT8_MAX, (number >> 8) & UINT8_MAX};
    return number > 0 || error_unmet(error, "%s is not the LAMA plugin", text_quote(path).text);
}

static unsigned read_field(const char *record, const char *name)
{
    const char *value = strstr(record, name);
    unsigned number = 0;

    if (value && (value += strlen(name)))
        text_scan_number(&value, UINT16_MAX, &number);
    return number;
}

bool installation_read_node(const char *name, struct node_shape *shape, struct error *error)
{
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, HOST_NAME_MAX);
    *strchrnul(host, '.') = '\0';
    name = name ? name : getenv("SLURMD_NODENAME");
    name = name ? name : host;

    char *record = scontrol_show("node", name, error);
    if (!record)
        return false;
    *shape = (struct node_shape){
        .name = text_quote(name),
        .sockets = read_field(record, " Sockets="),
        .cores_per_socket = read_field(record, " CoresPerSocket="),
        .threads_per_core = read_field(record, " ThreadsPerCore="),
    };
    free(record);
    return shape->sockets > 0 || error_unmet(error, "slurm.conf has no node %s", shape->name.text);
}

bool installation_has_gres_gpus(const char *node)
{
    struct error ignored;
    char *description = scontrol_show("node", node, &ignored);
    const char *gres = description ? strstr(description, " Gres=") : NULL;
    bool has_gpus = gres && memmem(gres, strcspn(gres, "\n"), "gpu:", strlen("gpu:"));

    free(description);
    return has_gpus;
}
