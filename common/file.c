#include "common/file.h"

#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static long long now_in_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* One read() that outlasts signals, and gives up at the deadline if there is one. */
static ssize_t read_before(int descriptor, char *buffer, size_t size, long long deadline)
{
    for (;;) {
        struct pollfd readable = {.fd = descriptor, .events = POLLIN};
        long long left = deadline - now_in_milliseconds();

        if (deadline && left <= 0) {
            errno = ETIMEDOUT;
            return -1;
        }
        if (deadline && poll(&readable, 1, (int)left) <= 0)
            continue;
        ssize_t got = read(descriptor, buffer, size);
        if (got >= 0 || errno != EINTR)
            return got;
    }
}

char *file_read_descriptor(int descriptor, size_t limit, unsigned seconds, size_t *length)
{
    long long deadline = seconds ? now_in_milliseconds() + seconds * 1000LL : 0;
    char *bytes = NULL;
    size_t size = 0;
    size_t used = 0;

    while (used <= limit) {
        if (used == size) {
            size = size ? 2 * size : 4096;
            size = size > limit ? limit + 1 : size;
            char *larger = realloc(bytes, size + 1);
            if (!larger)
                break;
            bytes = larger;
        }
        ssize_t got = read_before(descriptor, bytes + used, size - used, deadline);
        if (got < 0)
            break;
        if (got == 0) {
            bytes[used] = '\0';
            if (length)
                *length = used;
            return bytes;
        }
        used += (size_t)got;
    }
    int cause = used > limit ? EFBIG : errno;
    free(bytes);
    errno = cause;
    return NULL;
}

char *file_read(const char *path, size_t limit, size_t *length)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        return NULL;
    char *bytes = file_read_descriptor(descriptor, limit, 0, length);
    int cause = errno;
    close(descriptor);
    errno = cause;
    return bytes;
}

/* Frees `bytes` and returns them as UTF-8, or NULL if they are no UTF-16. */
static char *convert_from_utf16(char *bytes, size_t *length)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    size_t room = 2 * *length;
    char *text = calloc(room + 1, 1);
    char *from = bytes;
    char *to = text;
    bool opened = (intptr_t)converter != -1;

    if (opened && text && iconv(converter, &from, length, &to, &room) != (size_t)-1) {
        *length = (size_t)(to - text);
    } else {
        free(text);
        text = NULL;
    }
    if (opened)
        iconv_close(converter);
    free(bytes);
    return text;
}

static void drop_mark_and_carriage_returns(char *text)
{
    const char *after_mark = text_after(text, "\xef\xbb\xbf");

    for (const char *from = after_mark ? after_mark : text; *from; from++) {
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n')
            *text++ = '\n';
    }
    *text = '\0';
}

char *file_read_text(const char *path, size_t limit, struct error *error)
{
    size_t length;
    char *text = file_read(path, limit, &length);

    if (!text) {
        if (errno == EFBIG)
            error_malformed(error, "%s is larger than the limit of %zu MiB", text_quote(path).text,
                            limit / MEBIBYTE);
        else
            error_malformed(error, "cannot read %s: %s", text_quote(path).text, strerror(errno));
        return NULL;
    }
    return file_decode_text(text, length, path, error);
}

bool file_is_utf16(const char *bytes)
{
    return text_after(bytes, "\xff\xfe") || text_after(bytes, "\xfe\xff");
}

char *file_decode_text(char *bytes, size_t length, const char *path, struct error *error)
{
    char *text = bytes;

    if (file_is_utf16(text))
        text = convert_from_utf16(text, &length);
    if (!text || strlen(text) != length) {
        free(text);
        error_malformed(error, "%s is not a text file. Save it as plain text, in UTF-8",
                        text_quote(path).text);
        return NULL;
    }
    drop_mark_and_carriage_returns(text);
    return text;
}

bool file_read_own_arguments(struct words *arguments, struct error *error)
{
    size_t length;
    char *bytes = file_read("/proc/self/cmdline", 1024 * MEBIBYTE, &length);

    if (!bytes)
        return error_unmet(error, "cannot read the command line: %s", strerror(errno));
    for (size_t at = 0; at < length; at += strlen(bytes + at) + 1)
        words_add(arguments, bytes + at);
    free(bytes);
    return (arguments->count > 0 && !arguments->incomplete) || error_no_memory(error);
}

static char *resolve_if_runnable(const char *path)
{
    struct stat status;

    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return NULL;
    errno = EISDIR;
    return S_ISDIR(status.st_mode) ? NULL : realpath(path, NULL);
}

char *file_find_program(const char *name, const char *search_path)
{
    for (const char *folder = strchr(name, '/') ? NULL : search_path; folder && *folder;) {
        int length = (int)strcspn(folder, ":");
        char *candidate = text_format("%.*s/%s", length, folder, name);
        char *path = candidate ? resolve_if_runnable(candidate) : NULL;

        free(candidate);
        if (path)
            return path;
        folder += length + (folder[length] == ':');
    }
    return resolve_if_runnable(name);
}

bool file_write_bytes(int descriptor, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, length - done);

        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

bool file_write_descriptor(int descriptor, const char *text)
{
    return file_write_bytes(descriptor, text, strlen(text));
}
