/* A rank's open files, its folder and its umask. Its descriptors are indexes into its own table, so
 * they stay the same when it moves. The functions that stand for system calls return what those
 * would: a result, or minus the error. */
#ifndef COMM_VRUN_SYSTEM_DESCRIPTORS_H
#define COMM_VRUN_SYSTEM_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Those that all ranks of a process share. Checkpoints hold these values. */
enum stream {
    STREAM_INPUT,
    STREAM_OUTPUT,
    STREAM_ERRORS,
    STREAM_EMPTY, /* the input of all ranks but 0 */
    STREAM_COUNT,
    STREAM_NONE = STREAM_COUNT
};

/* Shared by a descriptor and its duplicates. */
struct open_file {
    int host_descriptor;
    enum stream stream;
    unsigned references;
    bool was_written;
    bool was_positioned; /* by a seek from its start, or a write at an offset */
    off_t stored_size;   /* after a restart, of a file that is to be cut back; else -1 */
};

struct descriptor {
    struct open_file *file; /* NULL if it is free */
    bool closes_on_exec;
};

struct descriptors {
    struct descriptor *table;
    int count;
    int folder; /* the host's descriptor; -1 for the one in which the host has started */
    mode_t umask;
    uint64_t input_read; /* bytes */
};

void descriptors_prepare_process(void);

void descriptors_init(struct descriptors *descriptors);
void descriptors_open_standard(struct descriptors *descriptors, bool has_input);
void descriptors_clear(struct descriptors *descriptors);

/* The host's descriptor. */
int stream_descriptor(enum stream stream);

/* The path that leads to what the host has open. */
struct descriptor_link {
    char text[sizeof "/proc/self/fd/-2147483648"];
};
struct descriptor_link descriptor_link(int host_descriptor);

/* Without a reference yet. The first takes over the host's descriptor. */
struct open_file *open_file_create(int host_descriptor);
struct open_file *open_file_of_stream(enum stream stream);

/* NULL for a number that is not open. */
struct open_file *descriptors_find(const struct descriptors *descriptors, long number);

/* -1 for such a number. One that is negative, as AT_FDCWD, stays as it is. */
int descriptors_translate(const struct descriptors *descriptors, long number);

/* Gives the file that number, and closes what had it. */
long descriptors_set(struct descriptors *descriptors, long number, struct open_file *file,
                     bool closes_on_exec);

/* Gives it the lowest free one from `least` on. */
long descriptors_add(struct descriptors *descriptors, long least, struct open_file *file,
                     bool closes_on_exec);

/* The same for the result of a system call of the host's, which may be an error. */
long descriptors_adopt(struct descriptors *descriptors, long host_descriptor);

long descriptors_close(struct descriptors *descriptors, long number);
long descriptors_control(struct descriptors *descriptors, long number, int command, long argument);

/* Whether it has the job's input open; and whether that has not ended either. */
bool descriptors_have_input(const struct descriptors *descriptors);
bool descriptors_await_input(const struct descriptors *descriptors);

/* Waits, for a tenth of a second at most, until the launcher has read what the ranks have printed.
 */
void descriptors_await_output(void);

/* Gives the process the rank's folder and umask. */
void descriptors_apply(const struct descriptors *descriptors);

/* Takes over the host's descriptor of a folder, which may be minus an error. */
long descriptors_set_folder(struct descriptors *descriptors, long host_descriptor);

/* In the child of a fork: gives each file its number in the kernel too, and closes all others. */
void descriptors_make_real(const struct descriptors *descriptors);

#endif
