/* Windows, with their epochs. Their memory is in the slot, and no access is under way. How the
 * members reach each other is not recorded; see rma/relocation.h. */
#include "comm/vrun/store/parts.h"

#include "comm/rma/relocation.h"
#include "comm/vrun/failure.h"

static void archive_segments(struct archive *archive, struct window *window)
{
    for (int member = 0; member < window->communicator->group->size; member++) {
        struct window_segment *segment = window_segment(window, member);

        ARCHIVE_FIELD(archive, segment->base);
        ARCHIVE_FIELD(archive, segment->size);
        ARCHIVE_FIELD(archive, segment->unit);
        ARCHIVE_FIELD(archive, segment->index);
    }
}

static void archive_attachments(struct archive *archive, struct window *window)
{
    struct published_attachments *published = window_published(window);
    size_t count = archive_number(archive, published->count);

    ARCHIVE_FIELD(archive, window->attachments.empty_count);
    for (size_t i = 0; i < count; i++) {
        struct run run = archive->is_loading ? (struct run){0} : published->runs[i];

        ARCHIVE_FIELD(archive, run.start);
        ARCHIVE_FIELD(archive, run.length);
        if (archive->is_loading)
            attachments_add(&this_process, &window->attachments, published, run);
    }
}

static void archive_target(struct archive *archive, struct target *target)
{
    ARCHIVE_FIELD(archive, target->lock);
    ARCHIVE_FIELD(archive, target->must_unlock);
    ARCHIVE_FIELD(archive, target->is_started);
    ARCHIVE_FIELD(archive, target->needs_post);
    ARCHIVE_FIELD(archive, target->posts);
}

/* Each target follows 1 + its number, and a 0 the last. */
static void archive_epochs(struct archive *archive, struct window *window)
{
    struct window_control *control = window->control.start;

    control->lock = archive_number(archive, control->lock);
    ARCHIVE_FIELD(archive, window->was_refused);
    ARCHIVE_FIELD(archive, window->is_fenced);
    ARCHIVE_FIELD(archive, window->locks_all);
    ARCHIVE_FIELD(archive, window->locks_all_unchecked);
    ARCHIVE_FIELD(archive, window->lock_count);
    ARCHIVE_FIELD(archive, window->is_posted);
    ARCHIVE_FIELD(archive, window->completions_due);
    if (archive_number(archive, window->started != NULL))
        archive_group(archive, &window->started);
    LIST_FOR_EACH (node, &window->known_targets) {
        archive_number(archive, 1 + (uint64_t)OWNER_OF(node, struct target, node)->member);
        archive_target(archive, OWNER_OF(node, struct target, node));
    }
    for (uint64_t mark; (mark = archive_number(archive, 0));)
        archive_target(archive, window_target(window, (int)(mark - 1)));
}

static void *describe_window(struct archive *archive, void *object)
{
    struct window *window = archive_provide(object, sizeof *window);

    window->rank = archive->rank;
    archive_communicator(archive, &window->communicator);
    ARCHIVE_FIELD(archive, window->index);
    ARCHIVE_FIELD(archive, window->flavour);
    ARCHIVE_FIELD(archive, window->base);
    ARCHIVE_FIELD(archive, window->size);
    ARCHIVE_FIELD(archive, window->unit);
    ARCHIVE_FIELD(archive, window->model);
    window->info = archive_info(archive, window->info);
    if (archive->is_loading)
        window_settle(window);
    archive_segments(archive, window);
    archive_attachments(archive, window);
    archive_epochs(archive, window);
    return window;
}

void archive_windows(struct archive *archive)
{
    archive_table(archive, &archive->rank->windows, describe_window);
}
