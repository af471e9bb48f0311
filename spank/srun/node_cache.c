#include "spank/srun/node_cache.h"

#include "common/file.h"
#include "common/text.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* The first line. The digest covers the job's identity and the rest of the file. */
#define HEAD_FORMAT "lama survey 2 %08x\n"
#define HEAD_SIZE sizeof "lama survey 2 12345678\n"

enum {
    KEPT_SECONDS = 24 * 60 * 60,
    NAME_SIZE = sizeof "12345678-4294967295.1.4294967295"
};

/* -1 unless the folder is this user's alone: /tmp is open to everyone. */
static int open_folder(void)
{
    const char *parent = getenv("TMPDIR");
    char *path = text_format("%s/lama-%u", parent && *parent ? parent : "/tmp", geteuid());
    struct stat status;

    if (!path)
        return -1;
    mkdir(path, 0700);

    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    free(path);
    if (folder >= 0 && (fstat(folder, &status) != 0 || status.st_uid != geteuid() ||
                        (status.st_mode & (S_IWGRP | S_IWOTH)))) {
        close(folder);
        return -1;
    }
    return folder;
}

static void name_entry(char name[NAME_SIZE], const struct job *job, bool has_devices)
{
    const char *cluster = getenv("SLURM_CLUSTER_NAME");

    snprintf(name, NAME_SIZE, "%08x-%u.%d", text_digest(TEXT_DIGEST_START, cluster ? cluster : ""),
             job->id, has_devices);
}

static void format_head(char head[HEAD_SIZE], const struct job *job, const char *body)
{
    snprintf(head, HEAD_SIZE, HEAD_FORMAT,
             text_digest(text_digest(TEXT_DIGEST_START, job->identity), body));
}

static char *read_entry(const struct job *job, bool has_devices)
{
    char name[NAME_SIZE];
    int folder = open_folder();

    if (folder < 0)
        return NULL;
    name_entry(name, job, has_devices);

    int file = openat(folder, name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    char *text = file >= 0 ? file_read_descriptor(file, 256 * MEBIBYTE, 0, NULL) : NULL;
    if (file >= 0)
        close(file);
    close(folder);
    return text;
}

void node_cache_read(const struct job *job, struct survey *survey)
{
    char *text = read_entry(job, survey->has_devices);
    char *line_end = text ? strchr(text, '\n') : NULL;
    char head[HEAD_SIZE];

    if (line_end) {
        format_head(head, job, line_end + 1);
        if (text_after(text, head) && !survey_decode(survey, line_end + 1))
            survey_clear(survey);
    }
    free(text);
}

/* Steps that start together may all write; the rename keeps each file whole. */
static void write_entry(int folder, const struct job *job, bool has_devices, const char *body)
{
    char name[NAME_SIZE];
    char draft[2 * NAME_SIZE];
    char head[HEAD_SIZE];

    name_entry(name, job, has_devices);
    snprintf(draft, sizeof draft, "%s.%d", name, getpid());
    format_head(head, job, body);

    int file = openat(folder, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    bool written = file_write_descriptor(file, head) && file_write_descriptor(file, body);
    if (close(file) != 0 || !written || renameat(folder, draft, folder, name) != 0)
        unlinkat(folder, draft, 0);
}

static bool is_named_like_an_entry(const char *name)
{
    return strspn(name, "0123456789abcdef") == 8 && name[8] == '-' &&
           !name[9 + strspn(name + 9, "0123456789.")];
}

static void remove_old_caches(DIR *folder)
{
    struct stat status;

    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_named_like_an_entry(entry->d_name) &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime + KEPT_SECONDS < time(NULL))
            unlinkat(dirfd(folder), entry->d_name, 0);
}

void node_cache_write(const struct job *job, const struct survey *survey)
{
    char *body = survey_encode(survey);
    int folder = body ? open_folder() : -1;
    DIR *listing = folder >= 0 ? fdopendir(folder) : NULL;

    if (listing) {
        write_entry(folder, job, survey->has_devices, body);
        remove_old_caches(listing);
        closedir(listing);
    } else if (folder >= 0) {
        close(folder);
    }
    free(body);
}
