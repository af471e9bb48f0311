/* The names under which Fortran programs look for the library's procedures. Each is weak, so that a
 * profiling tool can replace it. */
#ifndef COMM_FORTRAN_NAMES_H
#define COMM_FORTRAN_NAMES_H

#define NAME_NUMBERED(target, symbol, number)                                                      \
    extern __typeof__(target) name_##number __asm__(symbol) __attribute__((weak, alias(#target)))
#define NAME_EXPANDED(target, symbol, number) NAME_NUMBERED(target, symbol, number)

/* Exports something that this file defines. The symbol is a string. */
#define NAME(target, symbol) NAME_EXPANDED(target, symbol, __COUNTER__)

/* A procedure of mpif.h, as compilers spell it, each with its name for profiling. */
#define F77_NAMES(target, lower, upper)                                                            \
    NAME(target, lower);                                                                           \
    NAME(target, lower "_");                                                                       \
    NAME(target, lower "__");                                                                      \
    NAME(target, upper);                                                                           \
    NAME(target, "p" lower);                                                                       \
    NAME(target, "p" lower "_");                                                                   \
    NAME(target, "p" lower "__");                                                                  \
    NAME(target, "P" upper)

/* A procedure of mpi_f08: its prefix is mpi or mpix. MPICH's names for profiling have an r there.
 */
#define F08_NAMES(target, prefix, rest)                                                            \
    NAME(target, prefix rest "_");                                                                 \
    NAME(target, "p" prefix rest "_");                                                             \
    NAME(target, "p" prefix "r" rest "_")

/* What gfortran calls a module's procedure or variable. */
#define IN_MODULE(module, name) "__" module "_MOD_" name

#endif
