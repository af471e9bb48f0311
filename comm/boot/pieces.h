/* PMI's values are short texts, so ours go in hexadecimal, in pieces of which only the last is
 * not full. */
#ifndef COMM_BOOT_PIECES_H
#define COMM_BOOT_PIECES_H

#include "comm/boot/boot.h"

enum {
    PIECE_BYTES = 480
};

struct piece {
    char key[64];
    char value[1024]; /* a dot, so that it is never empty, and the digits */
};

typedef bool piece_function(struct boot *boot, enum boot_scope scope, struct piece *piece);

/* As the operations of struct boot. `get` fills in the value for a key. */
bool pieces_publish(struct boot *boot, enum boot_scope scope, const void *bytes, size_t length,
                    piece_function *put);
void *pieces_fetch(struct boot *boot, enum boot_scope scope, unsigned process, size_t *length,
                   piece_function *get);

#endif
