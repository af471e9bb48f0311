/* Reading whole files, always within a limit. Results end in a NUL, and the caller frees them. */
#ifndef COMMON_FILE_H
#define COMMON_FILE_H

#include "common/error.h"
#include "common/words.h"

#include <stddef.h>

#define MEBIBYTE ((size_t)1 << 20)

/* Reads a descriptor to its end. NULL with errno set on failure: EFBIG beyond `limit` bytes, and
 * ETIMEDOUT after `seconds`, unless that is 0. `length` may be NULL. */
char *file_read_descriptor(int descriptor, size_t limit, unsigned seconds, size_t *length);

/* The same for a path, without a time limit. */
char *file_read(const char *path, size_t limit, size_t *length);

/* Reads a file that a person saved: a byte-order mark is dropped, UTF-16 becomes UTF-8, and every
 * line ends in a plain newline. The error is ERROR_MALFORMED and names the path. */
char *file_read_text(const char *path, size_t limit, struct error *error);

/* The same for `length` bytes and a NUL from malloc(), which it takes over. */
char *file_decode_text(char *bytes, size_t length, const char *path, struct error *error);

/* Adds this program's own arguments, as it was started with them. */
bool file_read_own_arguments(struct words *arguments, struct error *error);

/* The real path of a program; NULL with errno set if there is none. Like srun, this also looks in
 * the present folder. `search_path` may be NULL. */
char *file_find_program(const char *name, const char *search_path);

/* Whether the bytes start with the byte-order mark of UTF-16. */
bool file_is_utf16(const char *bytes);

/* Write all of the bytes, or of a string. False with errno set on failure. */
bool file_write_bytes(int descriptor, const void *bytes, size_t length);
bool file_write_descriptor(int descriptor, const char *text);

#endif
