#include "affinity/traffic/files.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"
#include "common/file.h"
#include "common/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* Whether the bytes from `first` on have a NUL character, as no text has. In UTF-16, three zero
 * bytes in a row hold one. */
static bool has_nul(const char *bytes, size_t first, size_t length)
{
    return memmem(bytes + first, length - first, "\0\0", file_is_utf16(bytes) ? 3 : 1) != NULL;
}

/* Reading stops at the first sign of a binary file, which decoding then refuses.
 * zlib passes on what is not compressed. */
static char *read_text(const char *path, struct error *error)
{
    gzFile file = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "r") : gzopen(path, "re");
    size_t room = 2 * MEBIBYTE;
    char *bytes = allocate(room, 1);
    size_t length = 0;
    int status = Z_ERRNO;

    for (int got; file && length <= MOST_TRAFFIC_MEBIBYTES * MEBIBYTE &&
                  (got = gzread(file, bytes + length, MEBIBYTE)) > 0;) {
        length += (size_t)got;
        if (has_nul(bytes, length - (size_t)got, length))
            break;
        if (length + MEBIBYTE >= room)
            bytes = allocated(realloc(bytes, room *= 2));
    }
    bytes[length] = '\0';
    if (file)
        gzerror(file, &status);
    if (status != Z_OK)
        error_malformed(error, "cannot read %s: %s", text_quote(path).text,
                        status == Z_ERRNO ? strerror(errno)
                                          : "its compression is damaged, or cut short");
    else if (length > MOST_TRAFFIC_MEBIBYTES * MEBIBYTE)
        error_malformed(error, "%s is larger than the limit of %d MiB", text_quote(path).text,
                        MOST_TRAFFIC_MEBIBYTES);
    gzclose(file);
    if (status == Z_OK && length <= MOST_TRAFFIC_MEBIBYTES * MEBIBYTE)
        return file_decode_text(bytes, length, path, error);
    free(bytes);
    return NULL;
}

/* Runs add their times too, so their rates are averaged. */
static bool add_part(struct traffic *traffic, const struct traffic *part, const char *path,
                     struct error *error)
{
    if ((traffic->states_rank_count && part->rank_count > traffic->rank_count) ||
        (part->states_rank_count && traffic->rank_count > part->rank_count))
        return error_malformed(
            error, "%s has %u ranks, and the files before it %u. Give only files of one job",
            text_quote(path).text, part->rank_count, traffic->rank_count);
    if (part->rank_count > traffic->rank_count)
        traffic->rank_count = part->rank_count;
    traffic->states_rank_count |= part->states_rank_count;
    traffic->seconds += part->seconds;
    traffic->collective_bytes += part->collective_bytes;
    for (size_t i = 0; i < part->flow_count; i++)
        traffic_add(traffic, part->flows[i]);
    return true;
}

static bool add_file(struct traffic *traffic, const char *path, const struct read_options *options,
                     struct error *error)
{
    char *text = read_text(path, error);
    struct traffic part = {0};
    bool is_read = text && (forms_read(&part, text, options, error) ||
                            error_malformed(error, "%s, %s", text_quote(path).text, error->text));

    free(text);
    is_read = is_read && add_part(traffic, &part, path, error);
    traffic_clear(&part);
    return is_read;
}

static int is_profile(const struct dirent *entry)
{
    return fnmatch("*.prof", entry->d_name, FNM_PERIOD) == 0;
}

static bool add_path(struct traffic *traffic, const char *path, const struct read_options *options,
                     struct error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_profile, versionsort);

    if (count < 0)
        return add_file(traffic, path, options, error);

    bool is_added =
        count > 0 || error_malformed(error, "the folder %s has no .prof file. Name a file",
                                     text_quote(path).text);
    for (int i = 0; i < count; i++) {
        char *inner = allocated(text_format("%s/%s", path, entries[i]->d_name));

        is_added = is_added && add_file(traffic, inner, options, error);
        free(inner);
        free(entries[i]);
    }
    free(entries);
    return is_added;
}

bool traffic_load(struct traffic *traffic, const char *const *paths, size_t path_count,
                  const struct read_options *options, struct error *error)
{
    *traffic = (struct traffic){0};
    for (size_t i = 0; i < path_count; i++)
        if (!add_path(traffic, paths[i], options, error))
            return false;
    traffic_sort(traffic);
    return true;
}
