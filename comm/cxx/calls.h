/* libmpicxx serves programs that were built with MPICH's header for MPI 2.2's C++ binding. Such a
 * program has its own copies of most methods. But it takes the constants from the library, and
 * calls the virtual methods of any object through the library's tables.
 *
 * So each class here has the size and the bases of MPICH's, and its virtual methods in MPICH's
 * order. Do not sort them. Other methods are here only if programs import them.
 *
 * This file has what turns a call of the C function into a method. */
#ifndef COMM_CXX_CALLS_H
#define COMM_CXX_CALLS_H

#include "comm/include/mpi.h"

#include <type_traits>
#include <vector>

namespace MPI {

using Aint = MPI_Aint;
using Offset = MPI_Offset;

struct Comm;
struct File;
struct Win;

void MPIR_Call_world_errhand(int code);
void MPIR_CXX_InitDatatypeNames();

/* The object of a call that belongs to none. */
constexpr const void *no_object = nullptr;

/* Unless the code is MPI_SUCCESS, these pass it to the object's error handler, which may throw. */
void check(const Comm *comm, int code);
void check(const File *file, int code);
void check(const Win *win, int code);
void check(const void *other, int code); /* which has none, and borrows that of COMM_WORLD */

/* MPICH's header follows each failure with Call_errhandler(), and the C library has by then called
 * a handler of the program's. This keeps it from being called twice. */
extern thread_local bool has_handled_failure;

/* Calls a C function whose last parameter takes a number or a handle, and returns that. */
template <class Result, class Object, class Function, class... Arguments>
static Result ask(const Object *object, Function function, const Arguments &...arguments)
{
    Result result{};

    if constexpr (std::is_class_v<Result>)
        check(object, function(arguments..., &result.handle));
    else
        check(object, function(arguments..., &result));
    return result;
}

/* An array of objects as handles, or of bools as flags. */
template <class Item> static std::vector<int> as_integers(const Item items[], int count)
{
    return {items, items + (count > 0 ? count : 0)};
}

} // namespace MPI

#endif
