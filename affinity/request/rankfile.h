/* A rankfile, in Open MPI's format (docs/guide.md, "Rankfiles"). Reading it needs no machine: what
 * its hosts and slots stand for is found out when it is placed. */
#ifndef AFFINITY_REQUEST_RANKFILE_H
#define AFFINITY_REQUEST_RANKFILE_H

#include "common/error.h"

/* mpirun takes this for a comment, and needs the option. For us the line is enough. */
#define RANKFILE_THREADS_LINE "# mpirun --use-hwthread-cpus"

struct rankfile_entry {
    unsigned rank;
    unsigned line;
    const char *host; /* NULL for +nN */
    unsigned node;    /* that N */
    const char *slots;
    bool has_os_numbers;
};

struct rankfile {
    const char *path;               /* borrowed */
    struct rankfile_entry *entries; /* by rank, with none missing */
    unsigned rank_count;
    bool counts_threads; /* where a slot would be a core */
    char *text;
};

/* Errors name the file and the line. Clear the rankfile either way. */
bool rankfile_load(struct rankfile *rankfile, const char *path, struct error *error);

/* The same for a text from malloc(), which the rankfile takes over. */
bool rankfile_parse(struct rankfile *rankfile, const char *path, char *text, struct error *error);

void rankfile_clear(struct rankfile *rankfile);

/* Whether it has a line for each of so many ranks. */
bool rankfile_check_count(const struct rankfile *rankfile, unsigned rank_count,
                          struct error *error);

/* Puts the file and the entry's line before the error, and returns false. */
bool rankfile_blame(const struct rankfile *rankfile, const struct rankfile_entry *entry,
                    struct error *error);

#endif
