#include "affinity/traffic/dumpi_types.h"

#include "common/text.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SIZE_LINE "\nDatatype "

struct type {
    bool is_known;
    double size;
};

static struct type *find(struct dumpi_table *types, struct dumpi_call *call, int handle)
{
    return dumpi_entry(types, handle, sizeof(struct type), call);
}

void dumpi_types_start(struct dumpi_table *types, struct dumpi_call *call)
{
    /* In the order of DUMPI's constants, from the error and MPI_DATATYPE_NULL on. */
    static const int sizes[] = {0, 0,  1, 1, 1, 1, 4, 2, 2, 4,  4,  8, 8, 4,
                                8, 16, 8, 8, 8, 1, 0, 0, 8, 12, 12, 6, 8, 20};
    const char *line = strstr(call->rest, SIZE_LINE);

    for (int i = 2; i < (int)ARRAY_LENGTH(sizes); i++)
        *find(types, call, i) = (struct type){true, sizes[i]};
    for (unsigned handle; line && (line = text_after(line, SIZE_LINE)); line = strchr(line, '\n')) {
        const char *size =
            text_scan_number(&line, INT_MAX, &handle) ? strstr(line, " has size ") : NULL;

        if (size)
            *find(types, call, (int)handle) =
                (struct type){true, fabs(strtod(size + strlen(" has size "), NULL))};
    }
}

/* NAN if it is not known. */
static double size_of(struct dumpi_table *types, struct dumpi_call *call, int handle)
{
    const struct type *type = find(types, call, handle);

    return type->is_known ? type->size : NAN;
}

/* Blocks of several lengths, and in a struct of several types. */
static double add_blocks(struct dumpi_table *types, struct dumpi_call *call, const char *name)
{
    bool is_struct = dumpi_has(call, "oldtypes");
    struct numbers lengths = dumpi_numbers(call, name);
    struct numbers parts = is_struct ? dumpi_numbers(call, "oldtypes") : (struct numbers){0};
    int single = is_struct ? 0 : dumpi_number(call, "oldtype");
    double size = 0;

    for (unsigned i = 0; i < lengths.count; i++)
        if (lengths.items[i] > 0)
            size +=
                lengths.items[i] * size_of(types, call, i < parts.count ? parts.items[i] : single);
    free(lengths.items);
    free(parts.items);
    return size;
}

/* The constructors are told apart by their arguments. */
static double find_new_size(struct dumpi_table *types, struct dumpi_call *call)
{
    static const char *const factors[] = {"count", "blocklength"};

    if (dumpi_has(call, "lengths") || dumpi_has(call, "blocklengths"))
        return add_blocks(types, call, dumpi_has(call, "lengths") ? "lengths" : "blocklengths");
    if (!dumpi_has(call, "oldtype") || dumpi_has(call, "distribs"))
        return NAN;

    double size = size_of(types, call, dumpi_number(call, "oldtype"));
    for (size_t i = 0; i < ARRAY_LENGTH(factors); i++)
        size *= dumpi_has(call, factors[i]) ? dumpi_number(call, factors[i]) : 1;
    if (dumpi_has(call, "subsizes")) {
        struct numbers extents = dumpi_numbers(call, "subsizes");

        for (unsigned i = 0; i < extents.count; i++)
            size *= extents.items[i];
        free(extents.items);
    }
    return size;
}

void dumpi_types_follow(struct dumpi_table *types, struct dumpi_call *call)
{
    bool is_query = strcmp(call->name, "Type_size") == 0;

    if (!is_query && !dumpi_has(call, "newtype"))
        return;

    double size = is_query ? dumpi_number(call, "size") : find_new_size(types, call);
    if (size >= 0 && size < 1e19)
        *find(types, call, dumpi_number(call, is_query ? "datatype" : "newtype")) =
            (struct type){true, size};
}

double dumpi_types_measure(struct dumpi_table *types, struct dumpi_call *call, int count, int type)
{
    double size = count > 0 ? size_of(types, call, type) : 0;

    if (size >= 0 && size < 1e19)
        return count * size;
    dumpi_fail(call, "the size of datatype %d is not known. Print the trace with 'dumpi2ascii -SX'",
               type);
    return 0;
}
