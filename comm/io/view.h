/* A view of a file: its filetype, laid down again and again from a displacement. The bytes that it
 * selects are numbered from 0; such a number is a position, and a place in the file is an offset.
 * Nothing here lists the runs of a filetype, so a view costs no more than its type. */
#ifndef COMM_IO_VIEW_H
#define COMM_IO_VIEW_H

#include "comm/datatype/datatype.h"

#include <sys/types.h>

struct view {
    off_t displacement;
    struct datatype *type; /* with the sizes that its data has in the file */
    size_t unit;           /* the etype's */
    bool is_ascending;     /* within one filetype */
};

/* So many bytes of a view, from a position on. */
struct selection {
    const struct view *view;
    size_t position;
    size_t size;
};

/* Takes over the reference to the type. */
struct view view_make(off_t displacement, struct datatype *type, size_t unit);

off_t view_locate(const struct view *view, size_t position);

/* The first position that is not before the offset. */
size_t view_find_position(const struct view *view, off_t offset);

/* Whether its offsets can all be told in an off_t. */
bool selection_fits(const struct selection *selection);

/* Whether each byte lies after the one before. The standard demands that only for writing. */
bool selection_is_ascending(const struct selection *selection);

/* Whether it goes on into a next filetype that must share bytes with the one before. */
bool selection_has_overlapping_filetypes(const struct selection *selection);

/* The rest is for one that ascends. This is the offset after its last byte. */
static inline off_t selection_find_end(const struct selection *selection)
{
    return view_locate(selection->view, selection->position + selection->size - 1) + 1;
}

/* How many of its bytes lie before the offset. */
size_t selection_count_before(const struct selection *selection, off_t offset);

/* As datatype_list_strided(). */
static inline size_t selection_list(const struct selection *selection, struct strided_runs *runs,
                                    size_t *count)
{
    return datatype_list_strided(selection->view->type, selection->view->displacement,
                                 selection->position, selection->size, runs, count);
}

static inline void selection_skip(struct selection *selection, size_t size)
{
    selection->position += size;
    selection->size -= size;
}

#endif
