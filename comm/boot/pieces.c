#include "comm/boot/pieces.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_PIECES = 64
};

static struct piece name_piece(const struct boot *boot, enum boot_scope scope, unsigned process,
                               size_t number)
{
    struct piece piece = {.value = "."};

    snprintf(piece.key, sizeof piece.key, "lama-%u-%d-%u-%zu", boot->round, (int)scope, process,
             number);
    return piece;
}

bool pieces_publish(struct boot *boot, enum boot_scope scope, const void *bytes, size_t length,
                    piece_function *put)
{
    for (size_t start = 0; start <= length; start += PIECE_BYTES) {
        struct piece piece = name_piece(boot, scope, boot->process, start / PIECE_BYTES);

        for (size_t i = 0; i < PIECE_BYTES && start + i < length; i++)
            snprintf(&piece.value[1 + 2 * i], 3, "%02x", ((const unsigned char *)bytes)[start + i]);
        if (!put(boot, scope, &piece))
            return false;
    }
    return true;
}

void *pieces_fetch(struct boot *boot, enum boot_scope scope, unsigned process, size_t *length,
                   piece_function *get)
{
    unsigned char *bytes = malloc((size_t)MOST_PIECES * PIECE_BYTES);

    *length = 0;
    for (size_t number = 0; bytes && number < MOST_PIECES; number++) {
        struct piece piece = name_piece(boot, scope, process, number);

        if (!get(boot, scope, &piece))
            break;

        size_t count = strnlen(piece.value + 1, (size_t)2 * PIECE_BYTES) / 2;
        for (size_t i = 0; i < count; i++) {
            const char digits[] = {piece.value[1 + 2 * i], piece.value[2 + 2 * i], '\0'};

            bytes[(*length)++] = (unsigned char)strtoul(digits, NULL, 16);
        }
        if (count < PIECE_BYTES)
            return bytes;
    }
    free(bytes);
    return NULL;
}
