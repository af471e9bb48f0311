#include "comm/mpi/file_views.h"

#include "comm/io/shared_pointer.h"
#include "comm/mpi/file_hints.h"
#include "comm/mpi/representation.h"
#include "comm/mpi/type_use.h"
#include "common/text.h"

/* The class is ROMIO's. */
static bool check_displacements(struct call *call, const struct mpi_file *file,
                                const struct datatype *type)
{
    bool may_overlap = file->mode & MPI_MODE_RDONLY;

    return call_check(call, type->size == 0 || type->true_lower_bound >= 0, MPI_ERR_IO,
                      "a type of the view has a negative displacement") &&
           call_check(call, datatype_is_ascending(type, may_overlap), MPI_ERR_IO,
                      may_overlap ? "the displacements of a type of the view decrease"
                                  : "the displacements of a type of the view decrease or overlap");
}

static bool check_view(struct call *call, const struct mpi_file *file,
                       const struct view_arguments *view)
{
    bool is_current = view->displacement == MPI_DISPLACEMENT_CURRENT;
    bool is_sequential = file->mode & MPI_MODE_SEQUENTIAL;

    return call_check_no_split(call, file) &&
           call_check(call, view->displacement >= 0 || is_current, MPI_ERR_ARG,
                      "the displacement is negative") &&
           call_check(call, is_current == is_sequential, MPI_ERR_ARG,
                      "MPI_DISPLACEMENT_CURRENT and MPI_MODE_SEQUENTIAL go only together") &&
           call_check(call, view->etype->is_committed && view->filetype->is_committed, MPI_ERR_TYPE,
                      "it is not committed") &&
           call_check(call,
                      view->etype->size ? view->filetype->size % view->etype->size == 0
                                        : view->filetype->size == 0,
                      MPI_ERR_TYPE, "the filetype is not made of etypes") &&
           check_displacements(call, file, view->etype) &&
           check_displacements(call, file, view->filetype) &&
           call_check(call, representation_find(call->rank, view->representation),
                      MPI_ERR_UNSUPPORTED_DATAREP, text_quote(view->representation).text);
}

/* The hints come from the first member, so nobody goes on before that has reset the shared pointer.
 */
static void change_view(struct mpi_file *file, const struct view_arguments *arguments,
                        struct view view, const struct info *info)
{
    file_barrier(&file->io);
    if (arguments->displacement == MPI_DISPLACEMENT_CURRENT) {
        uint64_t pointer = file->io.shared_pointer;

        file_broadcast(&file->io, &pointer, sizeof pointer);
        view.displacement = view_locate(&file->io.view, pointer * file->io.view.unit);
    }
    datatype_release(file->io.view.type);
    datatype_release(file->etype);
    datatype_release(file->filetype);
    file->io.view = view;
    file->etype = datatype_hold(arguments->etype);
    file->filetype = datatype_hold(arguments->filetype);
    file->io.shared_pointer = 0;
    file->pointer = 0;
    file_take_hints(&file->io, info);
}

void views_set(struct call *call, struct mpi_file *file, const struct view_arguments *arguments,
               const struct info *info)
{
    if (!check_view(call, file, arguments))
        return;

    const struct representation *representation =
        representation_find(call->rank, arguments->representation);
    struct datatype *etype = representation_find_type(call, representation, arguments->etype);
    struct datatype *filetype =
        etype ? representation_find_type(call, representation, arguments->filetype) : NULL;
    if (filetype) {
        change_view(file, arguments,
                    view_make(arguments->displacement, filetype, etype->size ? etype->size : 1),
                    info);
        file->representation = representation;
    }
    datatype_release(etype);
}

void views_get(struct call *call, const struct mpi_file *file, MPI_Offset *displacement,
               MPI_Datatype *etype, MPI_Datatype *filetype, char *representation)
{
    *displacement = file->io.view.displacement;
    *etype = type_share_handle(call, file->etype);
    *filetype = type_share_handle(call, file->filetype);
    memcpy(representation, file->representation->name, strlen(file->representation->name) + 1);
}

MPI_Aint views_find_extent(struct call *call, const struct mpi_file *file, struct datatype *type)
{
    struct datatype *converted = representation_find_type(call, file->representation, type);
    MPI_Aint extent = converted ? converted->extent : 0;

    datatype_release(converted);
    return extent;
}

bool views_select(const struct mpi_file *file, MPI_Offset offset, size_t size,
                  struct selection *selection)
{
    *selection = (struct selection){.view = &file->io.view, .size = size};
    return !__builtin_mul_overflow(offset, file->io.view.unit, &selection->position) &&
           selection_fits(selection);
}

void views_locate(struct call *call, const struct mpi_file *file, MPI_Offset offset,
                  MPI_Offset *bytes)
{
    struct selection selection;

    if (call_check(call, views_select(file, offset, 1, &selection), MPI_ERR_ARG,
                   "the offset is too large"))
        *bytes = view_locate(selection.view, selection.position);
}

static bool check_seek(struct call *call, const struct mpi_file *file, int whence)
{
    return call_check(
               call, whence == MPI_SEEK_SET || whence == MPI_SEEK_CUR || whence == MPI_SEEK_END,
               MPI_ERR_ARG, "whence is none of MPI_SEEK_SET, MPI_SEEK_CUR and MPI_SEEK_END") &&
           call_check_not_sequential(call, file);
}

/* Where a seek leads. It is negative if that is outside any file. */
struct destination {
    MPI_Offset offset;
    struct failure failure;
};

static struct destination find_destination(const struct file *file, MPI_Offset current,
                                           MPI_Offset offset, int whence)
{
    MPI_Offset base = whence == MPI_SEEK_CUR ? current : 0;
    off_t size = 0;
    int error = whence == MPI_SEEK_END ? file_find_size(file, &size) : 0;

    if (whence == MPI_SEEK_END)
        base = (MPI_Offset)((view_find_position(&file->view, size) + file->view.unit - 1) /
                            file->view.unit);
    return (struct destination){__builtin_add_overflow(base, offset, &offset) ? -1 : offset,
                                file_failure(file, error)};
}

static bool check_destination(struct call *call, const struct mpi_file *file,
                              struct destination destination)
{
    return call_check_failure(call, file, destination.failure) &&
           call_check(call, destination.offset >= 0, MPI_ERR_ARG, "the position would be negative");
}

void views_seek(struct call *call, struct mpi_file *file, MPI_Offset offset, int whence)
{
    struct destination destination = find_destination(&file->io, file->pointer, offset, whence);

    if (check_seek(call, file, whence) && check_destination(call, file, destination))
        file->pointer = destination.offset;
}

void views_seek_shared(struct call *call, struct mpi_file *file, MPI_Offset offset, int whence)
{
    struct file *io = &file->io;
    struct destination destination = {0};

    if (!check_seek(call, file, whence) ||
        !call_check_failure(call, file, file_meet(io, (uint64_t)offset, 0)) ||
        !call_check_failure(call, file, file_meet(io, (uint64_t)whence, 0)))
        return;
    if (file_is_first(io))
        destination = find_destination(io, (MPI_Offset)io->shared_pointer, offset, whence);
    if (destination.offset >= 0 && !destination.failure.number)
        io->shared_pointer = (uint64_t)destination.offset;
    file_broadcast(io, &destination, sizeof destination);
    check_destination(call, file, destination);
}
