#include "comm/mpi/file_access.h"

#include "comm/io/shared_pointer.h"
#include "comm/io/transfer.h"
#include "comm/mpi/file_views.h"
#include "comm/mpi/representation.h"

#include <errno.h>
#include <stdlib.h>

struct file_request {
    struct file_transfer transfer;
    struct request *request;
    struct conversion conversion; /* its representation is NULL if there is none to do */
};

static void finish(struct file_transfer *transfer)
{
    struct file_request *whole = OWNER_OF(transfer, struct file_request, transfer);
    const struct mpi_file *file = OWNER_OF(transfer->file, struct mpi_file, io);
    struct outcome *outcome = &whole->request->outcome;
    struct conversion *conversion = &whole->conversion;

    outcome->size = transfer->failure.number && transfer->is_collective ? 0 : transfer->access.done;
    if (conversion->representation) {
        if (!transfer->access.writes && !transfer->failure.number)
            transfer->failure =
                file_failure(&file->io, conversion_decode(conversion, outcome->size));
        outcome->size = conversion_measure(conversion, outcome->size);
        conversion_end(file->io.rank, conversion);
    }
    outcome->error = (uint8_t)files_note_failure(file, transfer->failure);
    whole->request->file_failure.member = transfer->failure.member;
    whole->request->file_failure.number = transfer->failure.number;
    whole->request->file_failure.writes = transfer->access.writes;
    if (transfer->failure.number && transfer->access.writes)
        file_add_loss(transfer->file, (int)transfer->failure.number);
    request_end_protocol(whole->request);
    free(whole);
}

static bool check_access(struct call *call, const struct mpi_file *file,
                         const struct access_arguments *given)
{
    bool is_shared = given->pointer == POINTER_SHARED || given->pointer == POINTER_ORDERED;

    return (given->direction == FILE_WRITE
                ? call_check_writable(call, file)
                : call_check(call, !(file->mode & MPI_MODE_WRONLY), MPI_ERR_ACCESS,
                             "the file is open with MPI_MODE_WRONLY")) &&
           (is_shared || call_check_not_sequential(call, file)) &&
           call_check(call, file->etype->size == 0 || given->data.size % file->etype->size == 0,
                      MPI_ERR_IO, "the data is not a whole number of etypes") &&
           call_check(call,
                      given->direction == FILE_READ || given->data.size == 0 ||
                          file->filetype->size > 0,
                      MPI_ERR_IO, "the view has no room for data");
}

/* Returns where it was. */
static MPI_Offset advance_pointer(struct mpi_file *file, const struct access_arguments *given,
                                  size_t size)
{
    uint64_t count = size / file->io.view.unit;

    switch (given->pointer) {
    case POINTER_INDIVIDUAL:
        file->pointer += (MPI_Offset)count;
        return file->pointer - (MPI_Offset)count;
    case POINTER_SHARED:
        return count ? (MPI_Offset)shared_pointer_add(&file->io, count) : 0;
    case POINTER_ORDERED:
        return (MPI_Offset)shared_pointer_add_in_order(&file->io, count);
    default:
        return given->offset;
    }
}

/* What goes wrong from here on is the transfer's failure, so that a collective still takes place.
 */
static struct file_access plan_access(struct mpi_file *file, const struct access_arguments *given,
                                      struct conversion *conversion)
{
    struct file_access access = {.writes = given->direction == FILE_WRITE, .data = given->data};

    if (conversion->representation) {
        access.error = conversion_prepare(conversion, access.writes);
        access.data = conversion->converted;
    }
    if (access.error || file->filetype->size == 0)
        access.data.size = 0;
    if (!views_select(file, advance_pointer(file, given, access.data.size), access.data.size,
                      &access.selection))
        access.error = EOVERFLOW;
    else if (access.writes && selection_has_overlapping_filetypes(&access.selection))
        access.error = FAILURE_OVERLAP;
    if (access.error)
        access.data.size = access.selection.size = 0;
    return access;
}

/* NULL if a check has failed. The request holds the data's type. */
static struct request *start(struct call *call, struct mpi_file *file,
                             const struct access_arguments *given, bool is_collective,
                             bool is_blocking)
{
    struct conversion conversion = {0};

    if (!check_access(call, file, given) ||
        (!file->representation->is_native &&
         !conversion_start(call, &conversion, file->representation, &given->data)))
        return NULL;

    struct file_access access = plan_access(file, given, &conversion);
    struct request *request =
        request_create(call->rank, REQUEST_FILE, file->io.communicator, &given->data);
    struct file_request *whole = process_allocate(call->rank->process, sizeof *whole);
    *whole = (struct file_request){
        .transfer = {&file->io, access, is_collective, is_blocking, .at_end = finish},
        .request = request,
        .conversion = conversion,
    };
    request_begin(request);
    transfer_start(&whole->transfer);
    return request;
}

int file_access_now(struct call *call, struct mpi_file *file, bool is_collective,
                    struct access_arguments given, MPI_Status *status)
{
    struct request *request =
        start(call, file, &given, is_collective || given.pointer == POINTER_ORDERED, true);

    return request ? call_finish(call, request, status) : call->result;
}

int file_access_later(struct call *call, struct mpi_file *file, bool is_collective,
                      struct access_arguments given, MPI_Request *handle)
{
    struct request *request = start(call, file, &given, is_collective, false);

    *handle = request ? handle_make(HANDLE_REQUEST, request->index) : MPI_REQUEST_NULL;
    return call->result;
}

int file_access_begin(struct call *call, struct mpi_file *file, struct access_arguments given)
{
    if (!call_check_no_split(call, file))
        return call->result;

    struct request *request = start(call, file, &given, true, false);
    if (request) {
        file->split = request;
        file->split_writes = given.direction == FILE_WRITE;
    }
    return call->result;
}

int file_access_end(struct call *call, struct mpi_file *file, enum file_direction direction,
                    MPI_Status *status)
{
    struct request *request = file->split;

    if (!request || file->split_writes != (direction == FILE_WRITE))
        return call_raise(*call, MPI_ERR_IO, "no such split collective has begun");
    file->split = NULL;
    return call_finish(call, request, status);
}
