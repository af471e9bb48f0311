#include "affinity/cli/switch_source.h"

#include "affinity/cli/slurm_command.h"
#include "affinity/traffic/network.h"
#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define MOST_TOPOLOGY_BYTES (64 * MEBIBYTE)

/* What follows the name of a model, which may be nothing; or NULL. */
static const char *find_size(const char *source, const char *model)
{
    const char *rest = text_after(source, model);

    return rest && (!*rest || *rest == ':') ? rest : NULL;
}

bool switch_source_is_model(const char *source)
{
    return find_size(source, "fat-tree") || find_size(source, "dragonfly");
}

static bool load_model(struct switches *switches, const char *source, unsigned node_count,
                       struct error *error)
{
    bool is_tree = find_size(source, "fat-tree") != NULL;
    const char *size = strchr(source, ':');
    struct network_settings settings = {.radix = USUAL_RADIX};
    unsigned *number = is_tree ? &settings.radix : &settings.dragonfly;
    unsigned least = is_tree ? LEAST_RADIX : 1;

    if (size && (!text_to_number(size + 1, MOST_PORTS, number) || *number < least))
        return error_malformed(error, "a number from %u to %d must follow the colon", least,
                               MOST_PORTS);
    return network_list_switches(switches, is_tree ? NETWORK_FAT_TREE : NETWORK_DRAGONFLY,
                                 &settings, node_count, error);
}

static bool load_text(struct switches *switches, const char *source, const struct words *names,
                      struct error *error)
{
    char *text = strcmp(source, "slurm") == 0 ? scontrol_show("topology", NULL, error)
                                              : file_read_text(source, MOST_TOPOLOGY_BYTES, error);
    bool is_read = text && switches_read(switches, text, names, error);

    free(text);
    return is_read;
}

bool switches_load(struct switches *switches, const char *source, const struct words *names,
                   struct error *error)
{
    struct error ignored;

    if (!source) {
        /* No order of two nodes is better than the other. */
        if (names->count <= 2 || !load_text(switches, "slurm", names, &ignored))
            switches_clear(switches);
        return true;
    }
    if (strcmp(source, "none") == 0 ||
        (switch_source_is_model(source)
             ? load_model(switches, source, (unsigned)names->count, error)
             : load_text(switches, source, names, error)))
        return true;
    return error_failed(error_format(error, error->kind, "--topology=%s: %s",
                                     text_quote(source).text, error->text));
}
