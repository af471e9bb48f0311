#include "comm/vrun/recovery/stash.h"

#include "comm/vrun/host.h"
#include "comm/vrun/scheduler.h"
#include "comm/vrun/store/store.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The archives work in the stash's own memory, so a rank's bytes are copied only once. */
struct sink {
    struct archive archive;
    struct stash *stash;
    size_t length;
};

struct source {
    struct archive archive;
    size_t length;
};

/* UCX sees an unmapping, but not an mremap. */
static bool map(struct stash *stash, size_t room)
{
    void *contents =
        ftruncate(stash->descriptor, (off_t)room) != 0
            ? MAP_FAILED
            : mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_SHARED, stash->descriptor, 0);

    if (contents == MAP_FAILED)
        return false;
    if (stash->contents)
        munmap(stash->contents, stash->room);
    stash->contents = contents;
    stash->room = room;
    return true;
}

struct stash *stash_find(unsigned index)
{
    static struct stash stashes[2];
    struct stash *stash = &stashes[index];

    if (stash->contents)
        return stash;
    stash->descriptor = ledger->descriptors[KEPT_FIRST_STASH + index];

    off_t size = lseek(stash->descriptor, 0, SEEK_END);
    if (!map(stash, size > 0 ? (size_t)size : PAGE_BYTES))
        host_fail("cannot map a checkpoint in memory: %s", strerror(errno));
    return stash;
}

void stash_begin(struct stash *stash, checkpoint_number number)
{
    stash->contents->length = 0;
    stash->contents->number = number;
}

/* Only the pages that are used take memory. */
char *stash_make_room(struct stash *stash, size_t length)
{
    size_t needed = sizeof *stash->contents + stash->contents->length + length;

    return needed <= stash->room || map(stash, page_up(2 * needed))
               ? stash->contents->records + stash->contents->length
               : NULL;
}

static size_t measure(const struct stashed_record *record)
{
    return sizeof *record + (record->length + 7) / 8 * 8;
}

static size_t pass_on(struct archive *archive, char *bytes, size_t length)
{
    struct sink *sink = OWNER_OF(archive, struct sink, archive);
    size_t used = sizeof(struct stashed_record) + (sink->length += length);
    char *record = stash_make_room(sink->stash, used + ARCHIVE_CHUNK);

    if (!record)
        archive_fail(archive, "there is no memory for it: %s", strerror(errno));
    archive->chunk = record ? record + used : bytes;
    return length;
}

bool stash_save(struct stash *stash, struct resident *resident, const struct maps *maps,
                struct error *error)
{
    struct sink sink = {
        {.purpose = ARCHIVE_FOR_MEMORY, .has_own_chunk = true, .pass_chunk = pass_on}, stash, 0};
    int rank = resident->rank->world_rank;

    pass_on(&sink.archive, NULL, 0);
    if (!store_save(&sink.archive, resident, maps))
        return error_unmet(error, "rank %d cannot be saved: %s", rank, sink.archive.error.text);

    struct stashed_record *record = (void *)(stash->contents->records + stash->contents->length);
    *record = (struct stashed_record){rank, ledger->task, scheduler_measure_work(resident),
                                      resident->rank->load.is_pinned, sink.length};
    stash->contents->length += measure(record);
    return true;
}

const struct stashed_record *stash_next(const struct stash *stash,
                                        const struct stashed_record *record)
{
    const char *next = record ? (const char *)record + measure(record) : stash->contents->records;

    return next < stash->contents->records + stash->contents->length ? (const void *)next : NULL;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is an archive's pass_chunk */
static size_t give_all(struct archive *archive, char *bytes, size_t room)
{
    struct source *source = OWNER_OF(archive, struct source, archive);
    size_t length = source->length;

    (void)bytes;
    (void)room;
    source->length = 0;
    return length;
}

bool stash_load(int rank, const char *bytes, size_t length, struct error *error)
{
    struct source source = {{.purpose = ARCHIVE_FOR_MEMORY,
                             .has_own_chunk = true,
                             .pass_chunk = give_all,
                             .chunk = (char *)bytes},
                            length};

    return store_load(&source.archive, rank) ||
           error_unmet(error, "rank %d: %s", rank, source.archive.error.text);
}
