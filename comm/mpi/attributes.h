/* Between the list of attributes (attributes.c) and the calls on it (attribute_calls.c). */
#ifndef COMM_MPI_ATTRIBUTES_H
#define COMM_MPI_ATTRIBUTES_H

#include "comm/mpi/fortran.h"
#include "comm/mpi/objects.h"

enum owner_kind {
    OWNER_COMMUNICATOR,
    OWNER_TYPE,
    OWNER_WINDOW
};

struct key {
    int handle;
    enum owner_kind owner_kind;
    size_t references; /* the program's, and each attribute's */
    bool is_freed;
    program_function *copy; /* either may be NULL */
    program_function *delete;
    program_function *copy_proxy; /* NULL for C's functions */
    program_function *delete_proxy;
    void *state;
};

struct attribute {
    struct attribute *older;
    struct key *key;
    enum attribute_kind kind;
    union {
        void *value;
        int integer; /* the same, for C to look at; the machine is little-endian */
    };
    void *deleter; /* the thread that is in its function for deleting, or NULL */
};

void key_release(struct rank *rank, struct key *key);

/* NULL if there is none. */
struct attribute *attribute_find(struct attribute *attributes, const struct key *key);

/* Both are false if the program refuses to delete the old value, which then stays. */
bool attribute_set(struct call *call, struct attribute **attributes, int handle,
                   struct attribute attribute);
bool attribute_delete(struct call *call, struct attribute **attributes, int handle,
                      struct key *key);

#endif
