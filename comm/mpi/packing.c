/* Packing by hand, as this machine has the data or in the external32 format. */
#include "comm/datatype/external.h"
#include "comm/mpi/entry.h"

#include <stdlib.h>

/* Checks that `size` bytes from `position` lie within the packed buffer. */
static bool check_room(struct call *call, const void *packed, MPI_Aint room, MPI_Aint position,
                       size_t size)
{
    return call_check(call, position >= 0 && position <= room, MPI_ERR_ARG,
                      "the position is outside the buffer") &&
           call_check(call, size <= (size_t)(room - position), MPI_ERR_TRUNCATE,
                      "the packed buffer is too short") &&
           call_check(call, packed || size == 0, MPI_ERR_BUFFER, "it is null");
}

int PMPI_Pack(const void *inbuf, int incount, MPI_Datatype datatype, void *outbuf, int outsize,
              int *position, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();
    struct data data;

    if (call_find_communicator(&call, comm) &&
        call_find_data(&call, inbuf, incount, datatype, &data) &&
        call_check_pointer(&call, position) &&
        check_room(&call, outbuf, outsize, *position, data.size) && data.size > 0) {
        data_read(&data, 0, data.size, (char *)outbuf + *position);
        *position += (int)data.size;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Pack);

int PMPI_Unpack(const void *inbuf, int insize, int *position, void *outbuf, int outcount,
                MPI_Datatype datatype, MPI_Comm comm)
{
    struct call call = CALL_BEGIN();
    struct data data;

    if (call_find_communicator(&call, comm) &&
        call_find_data(&call, outbuf, outcount, datatype, &data) &&
        call_check_pointer(&call, position) &&
        check_room(&call, inbuf, insize, *position, data.size) && data.size > 0) {
        data_write(&data, 0, data.size, (const char *)inbuf + *position);
        *position += (int)data.size;
    }
    return call.result;
}
PUBLIC_NAME(MPI_Unpack);

int PMPI_Pack_size(int incount, MPI_Datatype datatype, MPI_Comm comm, int *size)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (call_find_communicator(&call, comm) && call_check_count(&call, incount) &&
        call_find_type(&call, datatype, &type) && call_check_pointer(&call, size) &&
        __builtin_mul_overflow(type->size, incount, size))
        *size = MPI_UNDEFINED;
    return call.result;
}
PUBLIC_NAME(MPI_Pack_size);

static bool check_representation(struct call *call, const char *name)
{
    return call_check(call, name && strcmp(name, "external32") == 0, MPI_ERR_UNSUPPORTED_DATAREP,
                      "only external32 is known");
}

static int convert(struct call *call, bool encodes, const struct data *data, char *external,
                   MPI_Aint room, MPI_Aint *position)
{
    size_t count = data->size ? data->size / data->type->size : 0;
    size_t size = count * external_size(data->type);

    if (!call_check_pointer(call, position) || !check_room(call, external, room, *position, size) ||
        size == 0)
        return call->result;

    char *packed = malloc(data->size);
    if (!call_check(call, packed != NULL, MPI_ERR_NO_MEM, "the data must be copied"))
        return call->result;
    if (encodes) {
        data_read(data, 0, data->size, packed);
        external_encode(data->type, count, packed, external + *position);
    } else {
        external_decode(data->type, count, external + *position, packed);
        data_write(data, 0, data->size, packed);
    }
    *position += (MPI_Aint)size;
    free(packed);
    return MPI_SUCCESS;
}

int PMPI_Pack_external(const char *datarep, const void *inbuf, int incount, MPI_Datatype datatype,
                       void *outbuf, MPI_Aint outsize, MPI_Aint *position)
{
    struct call call = CALL_BEGIN();
    struct data data;

    return check_representation(&call, datarep) &&
                   call_find_data(&call, inbuf, incount, datatype, &data)
               ? convert(&call, true, &data, outbuf, outsize, position)
               : call.result;
}
PUBLIC_NAME(MPI_Pack_external);

int PMPI_Unpack_external(const char datarep[], const void *inbuf, MPI_Aint insize,
                         MPI_Aint *position, void *outbuf, int outcount, MPI_Datatype datatype)
{
    struct call call = CALL_BEGIN();
    struct data data;

    return check_representation(&call, datarep) &&
                   call_find_data(&call, outbuf, outcount, datatype, &data)
               ? convert(&call, false, &data, (char *)inbuf, insize, position)
               : call.result;
}
PUBLIC_NAME(MPI_Unpack_external);

int PMPI_Pack_external_size(const char *datarep, int incount, MPI_Datatype datatype, MPI_Aint *size)
{
    struct call call = CALL_BEGIN();
    struct datatype *type;

    if (check_representation(&call, datarep) && call_check_count(&call, incount) &&
        call_find_type(&call, datatype, &type) && call_check_pointer(&call, size) &&
        __builtin_mul_overflow(external_size(type), incount, size))
        *size = MPI_UNDEFINED;
    return call.result;
}
PUBLIC_NAME(MPI_Pack_external_size);
