#include "affinity/traffic/files.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"
#include "affinity/traffic/dumpi.h"
#include "common/file.h"
#include "common/text.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#define DUMPI_MAGIC                                                                                \
    "\xff\xaa\xdd"                                                                                 \
    "DUMPI"

struct loading {
    struct records *records;
    const struct table_shape *columns;
    struct dumpi_job dumpi;
};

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
    bool is_read = false;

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
    else if (text_after(bytes, DUMPI_MAGIC))
        error_malformed(error,
                        "%s is a binary trace of DUMPI's. Give the output of 'dumpi2ascii -SX'",
                        text_quote(path).text);
    else
        is_read = true;
    gzclose(file);
    if (is_read)
        return file_decode_text(bytes, length, path, error);
    free(bytes);
    return NULL;
}

static bool add_file(struct loading *loading, const char *path, struct error *error)
{
    char *text = read_text(path, error);
    struct records part = {0};
    bool is_trace = text && dumpi_is_trace(text);
    bool is_read = text && ((is_trace ? dumpi_read(&loading->dumpi, text, path, error)
                                      : forms_read(&part, text, loading->columns, error)) ||
                            error_malformed(error, "%s, %s", text_quote(path).text, error->text));

    free(text);
    is_read = is_read && (is_trace || records_add(loading->records, &part, path, error));
    records_clear(&part);
    return is_read;
}

static int is_profile(const struct dirent *entry)
{
    return fnmatch("*.prof", entry->d_name, FNM_PERIOD) == 0;
}

static int is_printed_trace(const struct dirent *entry)
{
    return fnmatch("*[0-9]?(.bin).@(txt|ascii)?(.gz)", entry->d_name, FNM_PERIOD | FNM_EXTMATCH) ==
           0;
}

static bool add_path(struct loading *loading, const char *path, struct error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_profile, versionsort);

    if (count == 0) {
        free(entries);
        count = scandir(path, &entries, is_printed_trace, versionsort);
    }
    if (count < 0)
        return add_file(loading, path, error);

    bool is_added =
        count > 0 ||
        error_malformed(error,
                        "the folder %s has no .prof file, and no numbered .txt file. Name a file",
                        text_quote(path).text);
    for (int i = 0; i < count; i++) {
        char *inner = allocated(text_format("%s/%s", path, entries[i]->d_name));

        is_added = is_added && add_file(loading, inner, error);
        free(inner);
        free(entries[i]);
    }
    free(entries);
    return is_added;
}

bool records_load(struct records *records, const char *const *paths, size_t path_count,
                  const struct table_shape *columns, struct error *error)
{
    struct loading loading = {.records = records, .columns = columns};
    struct records traced = {0};
    bool is_loaded = true;

    *records = (struct records){0};
    for (size_t i = 0; is_loaded && i < path_count; i++)
        is_loaded = add_path(&loading, paths[i], error);
    if (is_loaded && loading.dumpi.count > 0)
        is_loaded = dumpi_finish(&loading.dumpi, &traced, error) &&
                    records_add(records, &traced, "DUMPI's run", error);
    records_clear(&traced);
    dumpi_clear(&loading.dumpi);
    return is_loaded;
}
