/* Datatypes: where the bytes of one element lie, and in which order they are sent.
 *
 * Every derived type is a list of parts, and a part is so many equally spaced blocks of another
 * type. A type is never flattened, so its description is as small as the calls that made it. */
#ifndef COMM_DATATYPE_DATATYPE_H
#define COMM_DATATYPE_DATATYPE_H

#include "comm/datatype/number.h"

#include <stdbool.h>
#include <stddef.h>

struct part {
    struct datatype *type;
    ptrdiff_t displacement;
    size_t block_count;
    ptrdiff_t stride;    /* between blocks, in bytes */
    size_t block_length; /* in elements of the type */
    size_t packed_start; /* set by datatype_create(): the size of the parts before it */
};

/* The arguments that made a type, for MPI_Type_get_contents. */
struct recipe {
    int combiner;
    int integer_count;
    int address_count;
    int large_count;
    int type_count;
    int *integers;
    ptrdiff_t *addresses;
    ptrdiff_t *large; /* the counts and addresses of a large-count form */
    struct datatype **types;
};

struct datatype {
    size_t size;
    ptrdiff_t lower_bound;
    ptrdiff_t extent;
    ptrdiff_t true_lower_bound;
    ptrdiff_t true_extent;
    bool is_dense; /* one element's bytes are a single run, from its true lower bound */
    bool is_committed;
    bool is_halved_outside;   /* in the external32 format, as long and wchar_t are */
    bool has_set_lower_bound; /* by resizing or by MPI_LB, in it or in a part */
    bool has_set_upper_bound;
    size_t alignment;
    size_t basic_count; /* of basic elements in one element */
    enum number number; /* what all its data is, or NUMBER_NONE */
    size_t references;

    size_t part_count; /* of those with data; 0 for a basic type */
    struct part *parts;
    struct recipe recipe;

    int handle; /* the layer above keeps these */
    size_t handle_holders;
    size_t handle_borrowers;
    struct attribute *attributes;
    char *name;
    bool is_permanent;
};

/* All constructors return one reference, and take their own to the types that they use. NULL means
 * that there is no memory, or that the type would not fit the address space. */
struct datatype *datatype_create_basic(size_t size, size_t alignment);

/* A struct's extent is padded, as the compiler would pad it. */
struct datatype *datatype_create(const struct part *parts, size_t part_count, bool is_struct);

struct datatype *datatype_create_resized(struct datatype *type, ptrdiff_t lower_bound,
                                         ptrdiff_t extent);

/* One dimension of an array, of which the type selects blocks: `block_length` elements from `start`
 * on, and again every `period` elements for as far as the dimension goes. */
struct dimension {
    size_t size;
    size_t start;
    size_t block_length;
    size_t period;
};

/* For subarrays and distributed arrays. The first dimension is the one that changes fastest. */
struct datatype *datatype_create_array(struct datatype *element, const struct dimension *dimensions,
                                       size_t dimension_count);

static inline struct datatype *datatype_hold(struct datatype *type)
{
    type->references++;
    return type;
}

void datatype_destroy(struct datatype *type);

static inline void datatype_release(struct datatype *type)
{
    if (type && --type->references == 0)
        datatype_destroy(type);
}

/* Whether the bytes of `count` elements are a single run. */
static inline bool datatype_is_contiguous(const struct datatype *type, size_t count)
{
    return type->is_dense && (count <= 1 || type->extent == (ptrdiff_t)type->size);
}

/* Copy `length` bytes, from `offset` in the packed form of the elements at `buffer`. They keep no
 * state, so a message can be packed a fragment at a time, in any order. */
void datatype_pack(const struct datatype *type, const void *buffer, size_t offset, size_t length,
                   void *packed);
void datatype_unpack(const struct datatype *type, void *buffer, size_t offset, size_t length,
                     const void *packed);

struct run {
    ptrdiff_t start;
    size_t length;
};

/* Where those bytes lie, for elements at `start`. Fills at most `*count` runs and sets `*count`;
 * returns how many of the bytes they hold. */
size_t datatype_list_runs(const struct datatype *type, ptrdiff_t start, size_t offset,
                          size_t length, struct run *runs, size_t *count);

/* So many runs of one length, equally spaced. */
struct strided_runs {
    ptrdiff_t start;
    size_t length;
    size_t count;
    ptrdiff_t stride;
};

/* The same in that shorter form. Runs that touch are mostly joined. */
size_t datatype_list_strided(const struct datatype *type, ptrdiff_t start, size_t offset,
                             size_t length, struct strided_runs *runs, size_t *count);

/* Whether each byte of an element lies above the one before it. If it may overlap, only the starts
 * of its blocks count. */
bool datatype_is_ascending(const struct datatype *type, bool may_overlap);

/* How many basic elements the first `length` packed bytes hold; false if they end inside one. */
bool datatype_count_basics(const struct datatype *type, size_t length, size_t *count);

/* The reverse: the packed size of the first `count` basic elements. */
size_t datatype_measure_basics(const struct datatype *type, size_t count);

#endif
