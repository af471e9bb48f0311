#include "comm/datatype/external.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are turned round below");

struct conversion {
    bool encodes;
    const unsigned char *from;
    unsigned char *to;
};

/* One real or integer. Its external form has the lower bytes, and reading it extends the sign. */
static void convert_number(struct conversion *conversion, enum number number, size_t size,
                           size_t external)
{
    bool is_extended = number == NUMBER_LONG_DOUBLE || number == NUMBER_LONG_DOUBLE_COMPLEX;
    union {
        unsigned char bytes[sizeof(quad)];
        long double extended;
        quad wide;
    } value;

    if (conversion->encodes) {
        memcpy(value.bytes, conversion->from, size);
        if (is_extended)
            value.wide = value.extended;
        for (size_t i = 0; i < external; i++)
            conversion->to[i] = value.bytes[external - 1 - i];
    } else {
        memset(value.bytes, number == NUMBER_INT64 && *conversion->from >> 7 ? 0xff : 0,
               sizeof value);
        for (size_t i = 0; i < external; i++)
            value.bytes[i] = conversion->from[external - 1 - i];
        if (is_extended)
            value.extended = (long double)value.wide;
        memcpy(conversion->to, value.bytes, size);
    }
    conversion->from += conversion->encodes ? size : external;
    conversion->to += conversion->encodes ? external : size;
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the user has nested types */
size_t external_size(const struct datatype *type)
{
    size_t size = type->part_count ? 0 : type->is_halved_outside ? type->size / 2 : type->size;

    for (size_t i = 0; i < type->part_count; i++)
        size += type->parts[i].block_count * type->parts[i].block_length *
                external_size(type->parts[i].type);
    return size;
}

static void convert(struct conversion *conversion, const struct datatype *type, size_t count)
{
    size_t numbers = number_is_complex(type->number) ? 2 : 1;

    if (type->part_count == 0 && type->size > 0) {
        for (size_t i = 0; i < count * numbers; i++)
            convert_number(conversion, type->number, type->size / numbers,
                           external_size(type) / numbers);
        return;
    }
    while (type->size > 0 && count-- > 0)
        for (size_t i = 0; i < type->part_count; i++)
            convert(conversion, type->parts[i].type,
                    type->parts[i].block_count * type->parts[i].block_length);
}
/* NOLINTEND(misc-no-recursion) */

void external_encode(const struct datatype *type, size_t count, const void *packed, void *external)
{
    convert(&(struct conversion){true, packed, external}, type, count);
}

void external_decode(const struct datatype *type, size_t count, const void *external, void *packed)
{
    convert(&(struct conversion){false, external, packed}, type, count);
}
