#include "comm/mpi/packing.h"

#include "comm/datatype/external.h"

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

void packing_copy(struct call *call, bool packs, const struct data *data, char *packed,
                  MPI_Aint room, MPI_Aint *position)
{
    if (!check_room(call, packed, room, *position, data->size) || data->size == 0)
        return;
    if (packs)
        data_read(data, 0, data->size, packed + *position);
    else
        data_write(data, 0, data->size, packed + *position);
    *position += (MPI_Aint)data->size;
}

MPI_Count packing_measure(size_t element_size, MPI_Count count)
{
    MPI_Count size;

    return __builtin_mul_overflow(element_size, count, &size) ? MPI_UNDEFINED : size;
}

int packing_convert(struct call *call, bool encodes, const struct data *data, char *external,
                    MPI_Aint room, MPI_Aint *position)
{
    size_t count = data->size ? data->size / data->type->size : 0;
    size_t size = count * external_size(data->type);

    if (!check_room(call, external, room, *position, size) || size == 0)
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
