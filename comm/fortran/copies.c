#include "comm/fortran/copies.h"

#include "comm/fortran/failure.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct copy {
    struct shape shape;
    char *bytes;
    char *original; /* NULL if MPI only reads. Another request may fill the rest of the section. */
    bool is_active;
    MPI_Request request;
    const MPI_Request *variable; /* the program's, while the copy is taken */
    struct copy *next;
};

/* Those that belong to requests. */
static struct copy *_Atomic pending;
static pthread_mutex_t pending_lock = PTHREAD_MUTEX_INITIALIZER;

static void fill(struct copy *copy)
{
    size_t runs = shape_count_runs(&copy->shape), run = copy->shape.run;

    for (size_t i = 0; i < runs; i++)
        memcpy(copy->bytes + i * run, shape_find_run(&copy->shape, i), run);
    if (copy->original)
        memcpy(copy->original, copy->bytes, runs * run);
    copy->is_active = true;
}

static void write_back(struct copy *copy)
{
    size_t runs = copy->is_active && copy->original ? shape_count_runs(&copy->shape) : 0;

    for (size_t i = 0, at = 0; i < runs; i++) {
        char *run = shape_find_run(&copy->shape, i);

        for (size_t byte = 0; byte < copy->shape.run; byte++, at++)
            if (copy->bytes[at] != copy->original[at])
                run[byte] = copy->bytes[at];
    }
    copy->is_active = false;
}

struct copy *copy_create(const struct shape *shape, bool is_written)
{
    struct copy *copy = fortran_allocate(1, sizeof *copy);

    copy->shape = *shape;
    copy->bytes = fortran_allocate(shape_count_runs(shape), shape->run);
    copy->original = is_written ? fortran_allocate(shape_count_runs(shape), shape->run) : NULL;
    fill(copy);
    return copy;
}

void *copy_bytes(struct copy *copy)
{
    return copy->bytes;
}

void copy_finish(struct copy *copy)
{
    write_back(copy);
    free(copy->original);
    free(copy->bytes);
    free(copy);
}

static void add_pending(struct copy *copy)
{
    pthread_mutex_lock(&pending_lock);
    copy->next = pending;
    pending = copy;
    pthread_mutex_unlock(&pending_lock);
}

void copy_hand_over(struct copy *copy, MPI_Request request, bool is_persistent)
{
    copy->request = request;
    copy->is_active = !is_persistent;
    add_pending(copy);
}

/* They leave the list, since another thread may get a handle as soon as its request is complete. */
struct copy *copies_take(int count, const MPI_Request *requests)
{
    struct copy *taken = NULL, *kept = NULL;

    if (!pending)
        return NULL;
    pthread_mutex_lock(&pending_lock);
    for (struct copy *copy = pending, *next; copy; copy = next) {
        copy->variable = NULL;
        for (int i = 0; i < count && !copy->variable; i++)
            if (requests[i] == copy->request)
                copy->variable = &requests[i];

        struct copy **list = copy->variable ? &taken : &kept;
        next = copy->next;
        copy->next = *list;
        *list = copy;
    }
    pending = kept;
    pthread_mutex_unlock(&pending_lock);
    return taken;
}

void copies_settle(struct copy *taken)
{
    for (struct copy *copy = taken, *next; copy; copy = next) {
        int is_complete = false;

        next = copy->next;
        if (*copy->variable == MPI_REQUEST_NULL) {
            copy_finish(copy);
            continue;
        }
        PMPI_Request_get_status(copy->request, &is_complete, MPI_STATUS_IGNORE);
        if (is_complete)
            write_back(copy);
        add_pending(copy);
    }
}

void copies_start(int count, const MPI_Request *requests)
{
    for (struct copy *copy = copies_take(count, requests), *next; copy; copy = next) {
        next = copy->next;
        if (!copy->is_active)
            fill(copy);
        add_pending(copy);
    }
}

void copies_abandon(const MPI_Request *request)
{
    for (struct copy *copy = copies_take(1, request), *next; copy; copy = next) {
        next = copy->next;
        if (copy->is_active)
            fortran_fail("MPI_Request_free", "the request still uses a copy of an array section. "
                                             "Wait for it, or give it a contiguous array");
        copy_finish(copy);
    }
}
