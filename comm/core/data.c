#include "comm/core/data.h"

struct data data_part_of_elements(const struct data *data, size_t offset, size_t size)
{
    struct datatype *type = data->type;

    return data_describe(address_add(data->buffer, (ptrdiff_t)(offset / type->size) * type->extent),
                         size / type->size, type);
}

void data_copy(const struct data *from, const struct data *to)
{
    size_t size = from->size < to->size ? from->size : to->size;
    char packed[8192];

    if (size == 0 || data_is_same(from, to) ||
        (to->contiguous && to->contiguous == from->contiguous))
        return;
    if (to->contiguous) {
        data_read(from, 0, size, to->contiguous);
    } else if (from->contiguous) {
        data_write(to, 0, size, from->contiguous);
    } else {
        for (size_t done = 0; done < size; done += sizeof packed) {
            size_t length = size - done < sizeof packed ? size - done : sizeof packed;

            data_read(from, done, length, packed);
            data_write(to, done, length, packed);
        }
    }
}
