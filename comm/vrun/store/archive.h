/* A stream of numbers, texts and objects. Every function here both stores and loads, by the
 * archive's direction, so a format is written down once and cannot disagree with itself.
 *
 * A number takes eight bytes, the lowest first. After a failure nothing more is stored, and all
 * that is loaded is zero. */
#ifndef COMM_VRUN_STORE_ARCHIVE_H
#define COMM_VRUN_STORE_ARCHIVE_H

#include "comm/core/table.h"
#include "common/error.h"

enum {
    ARCHIVE_CHUNK = 1 << 20,
    CHECKPOINT_VERSION = 3
};

enum archive_purpose {
    ARCHIVE_FOR_FILE,   /* a checkpoint, for any later job */
    ARCHIVE_FOR_MEMORY, /* a checkpoint, for this job */
    ARCHIVE_FOR_MOVE
};

struct archive {
    bool is_loading;
    enum archive_purpose purpose;
    bool has_own_chunk;   /* its owner sets `chunk`, and may do so again in pass_chunk */
    unsigned old_version; /* of a checkpoint that is being loaded; else 0 */
    struct rank *rank;

    /* Takes a chunk, or gives one of up to that length. Returns its length, or 0 on failure. */
    size_t (*pass_chunk)(struct archive *archive, char *bytes, size_t length);

    long long date;     /* of the record, in nanoseconds */
    struct error error; /* the first; of ERROR_NONE until then */
    bool must_not_fail; /* a failure ends the job */

    char *chunk;
    size_t position;
    size_t end;
    void *numbers;        /* of the objects that are stored, as a tree for tsearch() */
    struct table objects; /* by number */
};

/* With the members up to `pass_chunk` set. Ending passes the last chunk, and is false after any
 * failure. */
void archive_begin(struct archive *archive);
bool archive_end(struct archive *archive);

/* Whether the record has what that version of the format added. */
static inline bool archive_is_since(const struct archive *archive, unsigned version)
{
    return archive->old_version == 0 || archive->old_version >= version;
}

static inline bool archive_has_failed(const struct archive *archive)
{
    return archive->error.kind != ERROR_NONE;
}

void archive_fail(struct archive *archive, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void archive_bytes(struct archive *archive, void *bytes, size_t length);

/* Returns the one that it is given, or the one that it loads. */
uint64_t archive_number(struct archive *archive, uint64_t number);

/* The same in place, for an integer of any type or an address in the rank's own memory. */
#define ARCHIVE_FIELD(archive, field)                                                              \
    ((field) = (__typeof__(field))archive_number(archive, (uint64_t)(field)))

/* The text may be NULL. Loading frees it, and allocates another. */
void archive_text(struct archive *archive, char **text);

/* Returns the array. Loading allocates it. */
void *archive_array(struct archive *archive, void *array, size_t count, size_t size);

/* Which object a pointer names, for those that several may share. `place` is the pointer's address,
 * and the pointer may be NULL. True at an object's first mention, which its contents must follow;
 * loading has then allocated it, zeroed. */
bool archive_object(struct archive *archive, void *place, size_t size);

/* For an object that both sides have beforehand. */
void archive_presume(struct archive *archive, void *object);

/* Each object keeps its index. `describe` returns the object, and gets NULL when it is to load one.
 * Loading needs an empty table. */
void archive_table(struct archive *archive, struct table *table,
                   void *(*describe)(struct archive *archive, void *object));

/* The object, or for NULL a new one, zeroed. */
void *archive_provide(void *object, size_t size);

#endif
