/* What gfortran would compile from a module that defines MPI's types. Only the generated file of
 * types includes this. */
#ifndef COMM_FORTRAN_DERIVED_TYPES_H
#define COMM_FORTRAN_DERIVED_TYPES_H

#include "comm/fortran/names.h"
#include "comm/include/mpi.h"

#include <stddef.h>

static int handles_are_equal(const int *left, const int *right)
{
    return *left == *right;
}

static int handles_differ(const int *left, const int *right)
{
    return *left != *right;
}

/* mpi_f08 also compares a handle with an INTEGER. */
#define COMPARISON(target, handle, relation)                                                       \
    NAME(target, IN_MODULE("mpi_constants", handle relation));                                     \
    NAME(target, IN_MODULE("mpi_f08_types", "mpi_" handle "_" relation));                          \
    NAME(target, IN_MODULE("mpi_f08_types", "mpi_" handle "_f08_" relation "_f"));                 \
    NAME(target, IN_MODULE("mpi_f08_types", "mpi_" handle "_f_" relation "_f08"))

#define COMPARISONS(handle)                                                                        \
    COMPARISON(handles_are_equal, handle, "eq");                                                   \
    COMPARISON(handles_differ, handle, "neq")

/* A polymorphic variable points to this. The hash tells the types apart. */
struct type_table {
    int hash;
    size_t size;
    const struct type_table *parent;
    const void *initial_value;
    void (*copy)(const void *from, void *to);
    void (*finalise)(void);
    void (*deallocate)(void);
};

#define DERIVED_TYPE(module, name, type, hash)                                                     \
    static type module##_##name##_initial;                                                         \
    static void module##_##name##_copy(const void *from, void *to)                                 \
    {                                                                                              \
        *(type *)to = *(const type *)from;                                                         \
    }                                                                                              \
    static struct type_table module##_##name = {hash, sizeof(type),                                \
                                                .initial_value = &module##_##name##_initial,       \
                                                .copy = module##_##name##_copy};                   \
    NAME(module##_##name, IN_MODULE(#module, "__vtab_" #module "_Mpi_" #name));                    \
    NAME(module##_##name##_copy, IN_MODULE(#module, "__copy_" #module "_Mpi_" #name));             \
    NAME(module##_##name##_initial, IN_MODULE(#module, "__def_init_" #module "_Mpi_" #name))

#define HANDLE_CONSTANT(name, value)                                                               \
    const int constant_##name __asm__(IN_MODULE("mpi_f08_compile_constants", #name)) = value

#endif
