#include "comm/io/view.h"

#include <stdint.h>
#include <stdlib.h>

struct view view_make(off_t displacement, struct datatype *type, size_t unit)
{
    return (struct view){displacement, type, unit, datatype_is_ascending(type, false)};
}

off_t view_locate(const struct view *view, size_t position)
{
    struct run run = {.start = view->displacement};

    if (view->type->size > 0)
        datatype_list_runs(view->type, view->displacement, position, 1, &run, &(size_t){1});
    return run.start;
}

size_t view_find_position(const struct view *view, off_t offset)
{
    const struct datatype *type = view->type;
    off_t distance = offset - view->displacement - type->true_lower_bound;

    if (distance <= 0)
        return 0;

    size_t filetypes = type->extent > 0 ? (size_t)((distance - 1) / type->extent) + 1 : 1;
    return selection_count_before(&(struct selection){view, 0, filetypes * type->size}, offset);
}

bool selection_fits(const struct selection *selection)
{
    const struct datatype *type = selection->view->type;
    ptrdiff_t end_position;
    ptrdiff_t end;

    if (__builtin_add_overflow(selection->position, selection->size, &end_position))
        return false;
    if (type->size == 0)
        return true;

    size_t filetypes_before = (size_t)(end_position ? end_position - 1 : 0) / type->size;
    return !(__builtin_mul_overflow(filetypes_before, labs(type->extent), &end) ||
             __builtin_add_overflow(end, type->true_lower_bound + type->true_extent, &end) ||
             __builtin_add_overflow(end, selection->view->displacement, &end));
}

bool selection_is_ascending(const struct selection *selection)
{
    const struct datatype *type = selection->view->type;

    return selection->size == 0 ||
           (selection->view->is_ascending &&
            (type->extent >= type->true_extent ||
             selection->position % type->size + selection->size <= type->size));
}

bool selection_has_overlapping_filetypes(const struct selection *selection)
{
    const struct datatype *type = selection->view->type;

    return type->is_dense && (size_t)labs(type->extent) < type->size &&
           !selection_is_ascending(selection);
}

size_t selection_count_before(const struct selection *selection, off_t offset)
{
    size_t low = 0;

    for (size_t high = selection->size; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (view_locate(selection->view, selection->position + middle) < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
