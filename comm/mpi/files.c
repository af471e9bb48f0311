#include "comm/mpi/files.h"

#include "comm/mpi/file_hints.h"
#include "comm/mpi/representation.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

enum {
    DIRECTIONS = MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR,
    KNOWN_MODES = DIRECTIONS | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE |
                  MPI_MODE_UNIQUE_OPEN | MPI_MODE_APPEND | MPI_MODE_SEQUENTIAL
};

void files_set_up(struct rank *rank)
{
    rank->no_file = communicator_create(rank, rank->self->group, rank->self->group, 0);
    rank->no_file->handle = handle_make(HANDLE_FILE, 0);
    rank->no_file->error_handler.handle = MPI_ERRORS_RETURN;
}

static void drop(void *object)
{
    struct mpi_file *file = object;

    file_release(&file->io);
    datatype_release(file->etype);
    datatype_release(file->filetype);
    free(file->name);
    free(file);
}

void files_clear(struct rank *rank)
{
    table_clear(&rank->files, drop);
    table_clear(&rank->representations, free);
    communicator_release(rank->no_file);
}

bool call_find_file(struct call *call, MPI_File handle, struct mpi_file **file)
{
    uintptr_t index = (uintptr_t)handle - 1;

    *file = index < TABLE_MOST ? table_get(&call->rank->files, (uint32_t)index) : NULL;
    call->communicator = *file ? (*file)->io.communicator : call->rank->no_file;
    call_check(call, *file != NULL, MPI_ERR_FILE, "the handle names none");
    return *file != NULL;
}

bool call_find_file_or_null(struct call *call, MPI_File handle)
{
    call->communicator = call->rank->no_file;
    return handle == MPI_FILE_NULL || call_find_file(call, handle, &(struct mpi_file *){NULL});
}

bool call_check_not_sequential(struct call *call, const struct mpi_file *file)
{
    return call_check(call, !(file->mode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION,
                      "the file is open with MPI_MODE_SEQUENTIAL");
}

bool call_check_writable(struct call *call, const struct mpi_file *file)
{
    return call_check(call, !(file->mode & MPI_MODE_RDONLY), MPI_ERR_READ_ONLY,
                      "it is open with MPI_MODE_RDONLY");
}

bool call_check_no_split(struct call *call, const struct mpi_file *file)
{
    return call_check(call, !file->split, MPI_ERR_IO, "a split collective has not been ended");
}

static int classify(uint32_t number)
{
    static const int classes[][2] = {
        {EACCES, MPI_ERR_ACCESS},
        {EPERM, MPI_ERR_ACCESS},
        {ENOENT, MPI_ERR_NO_SUCH_FILE},
        {EEXIST, MPI_ERR_FILE_EXISTS},
        {ENOTDIR, MPI_ERR_BAD_FILE},
        {EISDIR, MPI_ERR_BAD_FILE},
        {ENAMETOOLONG, MPI_ERR_BAD_FILE},
        {ELOOP, MPI_ERR_BAD_FILE},
        {ENOSPC, MPI_ERR_NO_SPACE},
        {EDQUOT, MPI_ERR_QUOTA},
        {EROFS, MPI_ERR_READ_ONLY},
        {EBUSY, MPI_ERR_FILE_IN_USE},
        {ETXTBSY, MPI_ERR_FILE_IN_USE},
        {ENOMEM, MPI_ERR_NO_MEM},
        {FAILURE_NOT_SAME, MPI_ERR_NOT_SAME},
        {FAILURE_CONVERSION, MPI_ERR_CONVERSION},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(classes); i++)
        if (classes[i][0] == (int)number)
            return classes[i][1];
    return MPI_ERR_IO;
}

static const char *describe(uint32_t number)
{
    switch (number) {
    case FAILURE_NOT_SAME:
        return "all ranks must give the same";
    case FAILURE_CONVERSION:
        return "the representation's function has failed";
    case FAILURE_OVERLAP:
        return "the filetype's extent is less than its size";
    case FAILURE_NO_DRIVER:
        return "its prefix, or ROMIO_FSTYPE_FORCE, names a store that is no POSIX file system";
    default:
        return strerror((int)number);
    }
}

/* `own` is this member. */
static int note_failure(struct rank *rank, const char *name, int own, struct failure failure)
{
    char cause[MPI_MAX_ERROR_STRING];
    char place[sizeof " on rank 4294967295"] = "";

    if (failure.number == 0)
        return MPI_SUCCESS;
    if ((int)failure.member != own && failure.number != FAILURE_NOT_SAME)
        snprintf(place, sizeof place, " on rank %u", failure.member);
    snprintf(cause, sizeof cause, "%s: %s%s", text_quote(name).text, describe(failure.number),
             place);
    code_note_cause(rank, classify(failure.number), cause);
    return classify(failure.number);
}

int files_note_failure(const struct mpi_file *file, struct failure failure)
{
    return note_failure(file->io.rank, file->name, file->io.communicator->group->own, failure);
}

void files_report_failure(struct request *request)
{
    struct communicator *own = request->communicator;
    struct mpi_file *file =
        table_get(&request->rank->files, handle_index(HANDLE_FILE, own->handle) - 1);
    struct failure failure = {request->file_failure.member, request->file_failure.number};

    if (!file || file->io.communicator != own || !failure.number)
        return;
    files_note_failure(file, failure);
    file->io.loss_count -= request->file_failure.writes;
    request->file_failure.number = 0;
}

static bool check_noted(struct call *call, int error)
{
    return call_check(call, error == MPI_SUCCESS, error, NULL);
}

bool call_check_failure(struct call *call, const struct mpi_file *file, struct failure failure)
{
    return check_noted(call, files_note_failure(file, failure));
}

/* With a prefix, ROMIO's users choose its driver. One serves all file systems here. */
static const struct prefix {
    const char *text;
    bool is_posix;
} prefixes[] = {
    {"ufs:", true},  {"nfs:", true},      {"lustre:", true},  {"gpfs:", true},
    {"xfs:", true},  {"panfs:", true},    {"pvfs2:", false},  {"daos:", false},
    {"ime:", false}, {"quobyte:", false}, {"testfs:", false},
};

static const struct prefix *find_prefix(const char *name)
{
    for (size_t i = 0; name && i < ARRAY_LENGTH(prefixes); i++)
        if (strncasecmp(name, prefixes[i].text, strlen(prefixes[i].text)) == 0)
            return &prefixes[i];
    return NULL;
}

/* NULL after it has raised an error. */
static const char *find_path(struct call *call, const char *name)
{
    const struct prefix *own = find_prefix(name);
    const struct prefix *chosen = own ? own : find_prefix(getenv("ROMIO_FSTYPE_FORCE"));
    struct failure failure = {.number = chosen && !chosen->is_posix ? FAILURE_NO_DRIVER : 0};

    if (!check_noted(call, note_failure(call->rank, name, 0, failure)))
        return NULL;
    return own ? name + strlen(own->text) : name;
}

static bool check_mode(struct call *call, int mode)
{
    return call_check(call, !(mode & ~KNOWN_MODES), MPI_ERR_AMODE, "it has unknown bits") &&
           call_check(call, __builtin_popcount(mode & DIRECTIONS) == 1, MPI_ERR_AMODE,
                      "it needs just one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR") &&
           call_check(call,
                      !(mode & MPI_MODE_RDONLY) || !(mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)),
                      MPI_ERR_AMODE, "a file cannot be created with MPI_MODE_RDONLY") &&
           call_check(call, !(mode & MPI_MODE_RDWR) || !(mode & MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE,
                      "MPI_MODE_SEQUENTIAL does not go with MPI_MODE_RDWR");
}

static int find_flags(int mode)
{
    int flags = mode & MPI_MODE_RDONLY ? O_RDONLY : mode & MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;

    return mode & MPI_MODE_CREATE ? flags | O_CREAT | (mode & MPI_MODE_EXCL ? O_EXCL : 0) : flags;
}

void files_open(struct call *call, const char *name, int mode, const struct info *info,
                MPI_File *handle)
{
    struct communicator *members = call->communicator;
    struct rank *rank = call->rank;
    struct opening opening = {.flags = find_flags(mode), .mode = mode};

    call->communicator = rank->no_file;

    const char *path = check_mode(call, mode) ? find_path(call, name) : NULL;
    if (!path)
        return;

    struct mpi_file *file = memset(process_allocate(rank->process, sizeof *file), 0, sizeof *file);
    struct failure failure = file_open(&file->io, rank, members, path, &opening);
    if (!check_noted(call, note_failure(rank, name, members->group->own, failure))) {
        free(file);
        return;
    }
    file->name = memcpy(process_allocate(rank->process, strlen(name) + 1), name, strlen(name) + 1);
    file->mode = mode;
    file->etype = datatype_hold(handle_type(rank, MPI_BYTE));
    file->filetype = datatype_hold(file->etype);
    file->representation = representation_find(rank, "native");
    if (mode & MPI_MODE_APPEND)
        file->io.shared_pointer = (uint64_t)(file->pointer = opening.size);
    file_take_first_hints(&file->io, info);
    file->io.communicator->error_handler = rank->no_file->error_handler;
    file->io.communicator->handle = call_add_handle(call, &rank->files, HANDLE_FILE, file) + 1;
    *handle = handle_to_file(file->io.communicator->handle);
}

/* The file is closed even if that fails. Its handler still gets a valid handle, and may close it
 * too. */
void files_close(struct call *call, MPI_File *handle)
{
    struct mpi_file *file;

    if (!call_find_file(call, *handle, &file) || !call_check_no_split(call, file))
        return;
    if (file->io.descriptor < 0) {
        *handle = MPI_FILE_NULL;
        return;
    }
    call_check_failure(call, file, file_close(&file->io, file->mode & MPI_MODE_DELETE_ON_CLOSE));
    table_remove(&call->rank->files, handle_index(HANDLE_FILE, file->io.communicator->handle) - 1);
    drop(file);
    *handle = MPI_FILE_NULL;
}

void files_delete(struct call *call, const char *name)
{
    call->communicator = call->rank->no_file;

    const char *path = find_path(call, name);
    if (path)
        check_noted(call, note_failure(
                              call->rank, name, 0,
                              (struct failure){.number = (uint32_t)file_delete(call->rank, path)}));
}

void files_resize(struct call *call, struct mpi_file *file, MPI_Offset size, bool only_allocates)
{
    if (call_check_writable(call, file) && call_check_no_split(call, file))
        call_check_failure(call, file, file_resize(&file->io, size, only_allocates));
}

bool files_find_size(struct call *call, const struct mpi_file *file, MPI_Offset *size)
{
    return call_check_failure(call, file, file_failure(&file->io, file_find_size(&file->io, size)));
}

void files_set_atomicity(struct call *call, struct mpi_file *file, bool is_atomic)
{
    if (call_check_failure(call, file, file_meet(&file->io, is_atomic, 0)))
        file->io.is_atomic = is_atomic;
}
