#include "comm/vrun/checkpoint/checkpoint.h"

#include "comm/vrun/host.h"
#include "comm/vrun/store/store.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* The process of rank 0 leads: it makes the folder, and writes the catalogue. */
struct writing {
    char *path; /* with room for PATH_MAX bytes */
    int folder;
    bool leads;
    struct catalogue catalogue;
};

struct sink {
    struct archive archive;
    const struct writing *writing;
    int descriptor;
    struct fingerprint fingerprint;
};

static bool refuse_folder(const char *path, struct error *error)
{
    return error_unmet(error, "cannot write to %s: %s", text_quote(path).text, strerror(errno));
}

/* With its parents, from rank 0's own folder. */
static bool make_folder(const char *path, char *absolute, struct error *error)
{
    descriptors_apply(&this_host.hosting.ranks[0]->resident->descriptors);
    for (size_t length = 0; path[length];) {
        length += 1 + strcspn(path + length + 1, "/");
        snprintf(absolute, PATH_MAX, "%.*s", (int)length, path);
        if (access(absolute, F_OK) != 0 && mkdir(absolute, 0777) != 0 && errno != EEXIST)
            return refuse_folder(path, error);
    }
    return realpath(path, absolute) || refuse_folder(path, error);
}

/* What a job that was killed has left would take room. Where there are no locks, we do without. */
static bool take_folder(const struct writing *writing, struct error *error)
{
    struct catalogue old = {0};
    struct error ignored;

    if (flock(writing->folder, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_unmet(error, "another job is using %s", text_quote(writing->path).text);
    if (catalogue_read(&old, writing->folder, &ignored))
        catalogue_sweep(&old, writing->folder);
    free(old.entries);
    return true;
}

static bool open_folder(struct writing *writing, const char *folder, struct error *error)
{
    int leader = (int)this_host.hosting.homes[0];
    uint64_t *token = &writing->catalogue.summary.token;

    if (!host_agree(!writing->leads || make_folder(folder, writing->path, error), error))
        return false;
    (void)!getrandom(token, sizeof *token, 0);
    PMPI_Bcast(token, 1, MPI_UINT64_T, leader, MPI_COMM_WORLD);
    PMPI_Bcast(writing->path, PATH_MAX, MPI_CHAR, leader, MPI_COMM_WORLD);
    writing->folder = open(writing->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return host_agree(
        writing->folder < 0
            ? error_unmet(error, "process %u cannot open %s: %s. All nodes must share it",
                          this_host.process, text_quote(writing->path).text, strerror(errno))
            : !writing->leads || take_folder(writing, error),
        error);
}

static size_t write_chunk(struct archive *archive, char *bytes, size_t length)
{
    struct sink *sink = OWNER_OF(archive, struct sink, archive);

    if (!file_write_bytes(sink->descriptor, bytes, length))
        refuse_folder(sink->writing->path, &archive->error);
    fingerprint_add(&sink->fingerprint, bytes, length);
    return length;
}

static bool write_records(struct writing *writing, int descriptor, const struct maps *maps,
                          struct error *error)
{
    uint64_t offset = 0;

    FOR_EACH_RESIDENT (resident) {
        struct sink sink = {{.pass_chunk = write_chunk}, writing, descriptor, {0}};
        int rank = resident->rank->world_rank;

        if (!store_save(&sink.archive, resident, maps))
            return error_unmet(error, "rank %d cannot be saved: %s", rank, sink.archive.error.text);
        writing->catalogue.entries[rank] =
            (struct catalogue_entry){this_host.process, offset, sink.fingerprint};
        offset += sink.fingerprint.length;
    }
    return fsync(descriptor) == 0 || refuse_folder(writing->path, error);
}

/* Only for its owner, as it holds all that the ranks know. */
static bool write_ranks(struct writing *writing, const char *name, struct error *error)
{
    int descriptor = openat(writing->folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    struct maps maps;

    if (descriptor < 0)
        return refuse_folder(writing->path, error);
    maps_read(&maps);

    bool is_written = write_records(writing, descriptor, &maps, error);
    maps_clear(&maps);
    return (close(descriptor) == 0 || !is_written || refuse_folder(writing->path, error)) &&
           is_written;
}

static bool commit(struct writing *writing, struct error *error)
{
    struct catalogue *catalogue = &writing->catalogue;

    /* Each process has set its own entries, and left the others zero. */
    PMPI_Reduce(writing->leads ? MPI_IN_PLACE : catalogue->entries, catalogue->entries,
                (int)(catalogue->summary.rank_count * sizeof *catalogue->entries), MPI_BYTE,
                MPI_BOR, (int)this_host.hosting.homes[0], MPI_COMM_WORLD);
    if (!writing->leads)
        return true;
    for (unsigned process = 0; process < this_host.process_count; process++)
        if (faccessat(writing->folder, catalogue_name_file(catalogue, process).name, F_OK, 0) != 0)
            return error_unmet(error,
                               "%s is another folder for process %u. All nodes must share it",
                               text_quote(writing->path).text, process);
    catalogue->summary.program = fingerprint_of_file(this_host.executable.descriptor);
    if (!catalogue_write(catalogue, writing->folder))
        return refuse_folder(writing->path, error);
    catalogue_sweep(catalogue, writing->folder);
    return true;
}

bool checkpoint_write(const char *folder, char *path, struct error *error)
{
    const struct vrun_options *options = &this_host.options;
    struct writing writing = {
        .path = memset(path, 0, PATH_MAX),
        .folder = -1,
        .leads = this_host.hosting.homes[0] == this_host.process,
        .catalogue = {.summary = {.rank_count = options->rank_count,
                                  .stack_size = options->stack_size},
                      host_allocate(options->rank_count, sizeof *writing.catalogue.entries)},
    };
    bool is_written =
        host_agree(store_prepare_all(error), error) && open_folder(&writing, folder, error);

    if (is_written) {
        struct ranks_file file = catalogue_name_file(&writing.catalogue, this_host.process);

        is_written = host_agree(write_ranks(&writing, file.name, error), error) &&
                     host_agree(commit(&writing, error), error);
        if (!is_written)
            unlinkat(writing.folder, file.name, 0);
    }
    if (writing.folder >= 0)
        close(writing.folder);
    free(writing.catalogue.entries);
    return is_written;
}
