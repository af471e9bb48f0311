#include "affinity/report/scene.h"

#include "affinity/report/panel.h"
#include "common/text.h"

#include <stdlib.h>

enum {
    MOST_PANELS = 16
};

/* The nodes that a panel stands for, besides its own. */
struct fold {
    unsigned second;
    unsigned last;
    unsigned step; /* by how much each one's ranks exceed those of the one before; 0 if irregular */
};

static bool are_placed_alike(const struct layout *layout, const struct node_ranks *node_ranks,
                             unsigned node, unsigned other)
{
    if (node_ranks_count(node_ranks, node) != node_ranks_count(node_ranks, other) ||
        !machine_is_like(&layout->machines[node], &layout->machines[other]))
        return false;
    for (unsigned i = 0; i < node_ranks_count(node_ranks, node); i++)
        if (!layout_is_same_place(layout, node_ranks->ranks[node_ranks->starts[node] + i],
                                  node_ranks->ranks[node_ranks->starts[other] + i]))
            return false;
    return true;
}

/* 0 unless all ranks of `node` exceed those of `before` by the same. */
static unsigned find_step(const struct node_ranks *node_ranks, unsigned before, unsigned node)
{
    const unsigned *low = &node_ranks->ranks[node_ranks->starts[before]];
    const unsigned *high = &node_ranks->ranks[node_ranks->starts[node]];

    for (unsigned i = 0; i < node_ranks_count(node_ranks, node); i++)
        if (high[i] < low[i] || high[i] - low[i] != high[0] - low[0])
            return 0;
    return node_ranks_count(node_ranks, node) > 0 ? high[0] - low[0] : 0;
}

static void fold_node(struct panel *panel, struct fold *fold, const struct node_ranks *node_ranks,
                      unsigned node)
{
    if (panel->alike_count++ == 0)
        *fold = (struct fold){node, panel->node, find_step(node_ranks, panel->node, node)};
    if (find_step(node_ranks, fold->last, node) != fold->step)
        fold->step = 0;
    fold->last = node;
}

static void write_title(struct panel *panel, const struct fold *fold, const struct layout *layout,
                        unsigned rank_count)
{
    const struct machine *machines = layout->machines;
    struct error title = {0};

    error_append(&title, "%.64s: %u rank%s", machines[panel->node].name, rank_count,
                 text_plural(rank_count));
    if (panel->alike_count == 1)
        error_append(&title, "; %.64s is alike", machines[fold->second].name);
    else if (panel->alike_count > 1)
        error_append(&title, "; %u more from %.64s to %.64s are alike", panel->alike_count,
                     machines[fold->second].name, machines[fold->last].name);
    if (fold->step > 0)
        error_append(&title, ", with ranks %u higher%s", fold->step,
                     panel->alike_count > 1 ? " on each" : "");
    snprintf(panel->title, sizeof panel->title, "%.500s", title.text);
}

static bool add_panels(struct scene *scene, const struct layout *layout,
                       const struct node_ranks *node_ranks, const unsigned *numbers)
{
    struct fold folds[MOST_PANELS] = {0};

    for (unsigned node = 0; node < layout->node_count; node++) {
        unsigned kind = 0;

        while (kind < scene->panel_count &&
               !are_placed_alike(layout, node_ranks, scene->panels[kind].node, node))
            kind++;
        if (kind < scene->panel_count)
            fold_node(&scene->panels[kind], &folds[kind], node_ranks, node);
        else if (kind < MOST_PANELS)
            scene->panels[scene->panel_count++].node = node;
        else
            scene->nodes_left_out++;
    }
    for (unsigned kind = 0; kind < scene->panel_count; kind++) {
        struct panel *panel = &scene->panels[kind];

        write_title(panel, &folds[kind], layout, node_ranks_count(node_ranks, panel->node));
        if (!panel_fill(panel, layout, node_ranks, numbers))
            return false;
    }
    return true;
}

bool scene_make(struct scene *scene, const struct layout *layout, const unsigned *numbers)
{
    struct node_ranks node_ranks;

    *scene = (struct scene){.panels = calloc(MOST_PANELS, sizeof *scene->panels),
                            .legend = SCENE_LEGEND};

    bool made = node_ranks_make(&node_ranks, layout) && scene->panels &&
                add_panels(scene, layout, &node_ranks, numbers);
    node_ranks_clear(&node_ranks);
    return made;
}

void scene_clear(struct scene *scene)
{
    for (unsigned i = 0; i < scene->panel_count; i++) {
        free(scene->panels[i].boxes);
        free(scene->panels[i].cores);
        free(scene->panels[i].devices);
    }
    free(scene->panels);
    *scene = (struct scene){0};
}
