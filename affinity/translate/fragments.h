/* The options that a request for a given layout might have, read off that layout. The search then
 * has only these to combine. Each list starts with the fragment that has no option. */
#ifndef AFFINITY_TRANSLATE_FRAGMENTS_H
#define AFFINITY_TRANSLATE_FRAGMENTS_H

#include "affinity/layout/layout.h"
#include "affinity/request/options.h"
#include "affinity/translate/sets.h"
#include "common/words.h"

/* Some options of a request. Its length counts each option, and each further entry of a list. */
struct fragment {
    struct options options;
    unsigned length;
};

/* Starts as {0}, and owns the texts of its fragments. Clear it even if filling it has failed. */
struct fragments {
    struct fragment *items;
    unsigned count;
    struct words texts;
};

/* The fragment with one more option, whose value it borrows. */
struct fragment fragment_with(struct fragment fragment, enum option_id id, const char *value);

struct fragment fragment_join(struct fragment fragment, const struct fragment *other);

/* Ways to drop CPUs that the layout does not use. Each leaves another set on the first node, and
 * that is added to `remaining`. */
bool fragments_list_filters(struct fragments *filters, struct sets *remaining,
                            const struct layout *layout, struct error *error);

/* The bindings that fit all ranks of a layout on one node. */
bool fragments_list_bindings(struct fragments *bindings, const struct layout *layout,
                             hwloc_const_bitmap_t remaining, struct error *error);

/* Limits that a layout on one node just reaches, singly and in pairs. For a job of several nodes,
 * each is there also with that node's number of ranks as a limit. */
bool fragments_list_limits(struct fragments *limits, const struct layout *layout,
                           unsigned node_count, struct error *error);

/* The maps of levels that have a word, as far as they mean something on such nodes. */
bool fragments_list_word_maps(struct fragments *maps, const struct topology *topology,
                              unsigned node_count, struct error *error);

/* Maps that lack only the node, with blanks between their tokens. The shortest come first. */
bool fragments_list_inner_maps(struct words *maps, const struct topology *topology,
                               struct error *error);

void fragments_clear(struct fragments *fragments);

#endif
