/* Keys and attributes, of communicators, datatypes and windows. */
#ifndef COMM_MPI_ATTRIBUTE_CALLS_H
#define COMM_MPI_ATTRIBUTE_CALLS_H

#include "comm/mpi/attributes.h"

struct owner {
    enum owner_kind kind;
    int handle;
    struct attribute **attributes;
    struct window *window;
};

/* From its kind and its handle. */
bool call_find_owner(struct call *call, struct owner *owner);

int key_create(struct call *call, enum owner_kind owner_kind, MPI_Copy_function *copy,
               MPI_Delete_function *delete, void *state);
void key_free(struct call *call, enum owner_kind owner_kind, int *handle);
void owner_set(struct call *call, const struct owner *owner, int key, void *value,
               enum attribute_kind kind);
void owner_delete(struct call *call, const struct owner *owner, int handle);

/* Whether the attribute is set. */
bool owner_get(struct call *call, const struct owner *owner, int handle, void *value,
               enum attribute_kind kind);

#endif
