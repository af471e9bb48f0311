#include "comm/vrun/checkpoint/checkpoint.h"

#include "comm/vrun/host.h"
#include "comm/vrun/reunion.h"
#include "comm/vrun/store/store.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct source {
    struct archive archive;
    int descriptor;
    uint64_t offset;
    uint64_t left;
};

static bool name_folder(struct error *error)
{
    return error_unmet(error, "cannot restart from %s: %s",
                       text_quote(this_host.options.restart).text, error->text);
}

static bool adopt_summary(const struct summary *summary, struct error *error)
{
    struct vrun_options *options = &this_host.options;

    if (!fingerprint_is_same(summary->program,
                             fingerprint_of_file(this_host.executable.descriptor)))
        return error_unmet(error, "it is from another binary than %s",
                           text_quote(this_host.executable.path).text);
    if (options->rank_count && options->rank_count != summary->rank_count)
        return error_unmet(error,
                           "it has %" PRIu64 " ranks, and that cannot change. Leave out --ranks",
                           summary->rank_count);
    if (options->stack_size && page_up(options->stack_size) != summary->stack_size)
        return error_unmet(
            error, "its stacks have %" PRIu64 "k, and that cannot change. Leave out --stack-size",
            summary->stack_size >> 10);
    options->rank_count = (unsigned)summary->rank_count;
    options->stack_size = summary->stack_size;
    return true;
}

bool restart_open(struct restart *restart, struct error *error)
{
    restart->folder = open(this_host.options.restart, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return (restart->folder < 0 ? error_unmet(error, "%s", strerror(errno))
                                : catalogue_read(&restart->catalogue, restart->folder, error) &&
                                      adopt_summary(&restart->catalogue.summary, error)) ||
           name_folder(error);
}

static size_t read_chunk(struct archive *archive, char *bytes, size_t room)
{
    struct source *source = OWNER_OF(archive, struct source, archive);
    ssize_t length = pread(source->descriptor, bytes, source->left < room ? source->left : room,
                           (off_t)source->offset);

    if (length < 0) {
        archive_fail(archive, "its record cannot be read: %s", strerror(errno));
        return 0;
    }
    source->offset += (uint64_t)length;
    source->left -= (uint64_t)length;
    return (size_t)length;
}

/* Nothing of a record is believed before all of it is checked. */
static bool load_rank(const struct restart *restart, int rank, struct error *error)
{
    const struct catalogue_entry *entry = &restart->catalogue.entries[rank];
    struct ranks_file file = catalogue_name_file(&restart->catalogue, entry->process);
    struct source source = {{.old_version = restart->catalogue.version, .pass_chunk = read_chunk},
                            openat(restart->folder, file.name, O_RDONLY | O_CLOEXEC | O_NONBLOCK),
                            entry->offset,
                            entry->record.length};

    if (source.descriptor < 0)
        return error_unmet(error, "cannot read its file %s: %s", file.name, strerror(errno));

    bool is_loaded =
        (fingerprint_is_same(entry->record,
                             fingerprint_of_part(source.descriptor, source.offset, source.left)) ||
         error_unmet(error, "its file %s is damaged, in the record of rank %d", file.name, rank)) &&
        (store_load(&source.archive, rank) ||
         error_unmet(error, "rank %d: %s", rank, source.archive.error.text));
    close(source.descriptor);
    return is_loaded;
}

bool restart_load(const struct restart *restart, struct error *error)
{
    for (int rank = 0; rank < this_host.hosting.rank_count; rank++)
        if (this_host.hosting.homes[rank] == this_host.process && !load_rank(restart, rank, error))
            return name_folder(error);
    return true;
}

void restart_close(struct restart *restart)
{
    if (restart->folder >= 0)
        close(restart->folder);
    free(restart->catalogue.entries);
}

static bool rewind_files(struct error *error)
{
    FOR_EACH_RESIDENT (resident) {
        for (int number = 0; number < resident->descriptors.count; number++) {
            const struct open_file *file = descriptors_find(&resident->descriptors, number);

            if (file && file->stored_size >= 0 &&
                ftruncate(file->host_descriptor, file->stored_size) != 0)
                return error_unmet(error, "rank %d: its file number %d cannot be cut back: %s",
                                   resident->rank->world_rank, number, strerror(errno));
        }
    }
    return true;
}

bool restart_finish(struct error *error)
{
    reunite_peers();
    reunite_windows();
    return host_agree(rewind_files(error), error) ||
           (this_host.options.restart && name_folder(error));
}
