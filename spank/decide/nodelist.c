#include "spank/decide/nodelist.h"

#include "common/text.h"

#include <stdlib.h>

void nodelist_add(struct relaunch *relaunch, const char *const *names, size_t count)
{
    struct text_builder builder;

    if (names && text_begin(&builder)) {
        for (size_t i = 0; i < count; i++)
            fprintf(builder.stream, "%s\n", names[i]);
        relaunch->nodelist = text_end(&builder);
    }
    relaunch->added.incomplete |= !relaunch->nodelist;
}

void nodelist_drop_choice(struct relaunch *relaunch)
{
    static const enum srun_option choosing[] = {SRUN_NODELIST, SRUN_NODEFILE, SRUN_EXCLUDE,
                                                SRUN_RELATIVE};

    for (size_t i = 0; i < ARRAY_LENGTH(choosing); i++)
        relaunch_drop(relaunch, choosing[i]);
}

void nodelist_add_used(struct relaunch *relaunch, const struct layout *layout,
                       const unsigned *counts)
{
    const char **names = calloc(layout->node_count, sizeof *names);
    size_t count = 0;

    for (unsigned node = 0; names && node < layout->node_count; node++)
        if (counts[node] > 0)
            names[count++] = layout->machines[node].name;
    nodelist_add(relaunch, names, count);
    free(names);
}

void nodelist_add_each_rank(struct relaunch *relaunch, const struct layout *layout)
{
    const char **names = calloc(layout->rank_count, sizeof *names);

    for (unsigned rank = 0; names && rank < layout->rank_count; rank++)
        names[rank] = layout_machine(layout, rank)->name;
    relaunch_add(relaunch, SRUN_DISTRIBUTION, "arbitrary");
    /* From 23.11.11, -N beside an arbitrary distribution is fatal; its variable is not. */
    relaunch_drop_typed(relaunch, SRUN_NODES);
    relaunch_show(relaunch, "SLURM_ARBITRARY_NODELIST", NULL);
    nodelist_add(relaunch, names, layout->rank_count);
    free(names);
}
