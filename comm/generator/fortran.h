/* The Fortran bindings: their outputs, and the functions as Fortran sees them, from which those are
 * made. The rules are in comm/fortran/bindings.table. */
#ifndef COMM_GENERATOR_FORTRAN_H
#define COMM_GENERATOR_FORTRAN_H

#include "comm/generator/function.h"

/* fortran_wrappers.c, in C. */
void write_fortran_wrappers(const struct entry *entries);

/* fortran_interfaces.c, for the modules. */
void write_f77_interfaces(const struct entry *entries);
void write_f08_interfaces(const struct entry *entries);

/* fortran_constants.c, which reads mpi.h. The first is in C, and the others are in Fortran. */
void write_fortran_types(const struct entry *entries);
void write_fortran_handles(const struct entry *entries);
void write_f77_constants(const struct entry *entries);
void write_f08_constants(const struct entry *entries);

enum dialect {
    F77, /* mpif.h and the module mpi */
    F08,
};

struct argument {
    const struct parameter *parameter;
    const struct entry *rule;
    const char *type; /* in C, without const, * and [] */
    bool is_input;
    struct argument *next;
};

struct binding {
    const struct function *function;
    enum dialect dialect;
    const struct entry *rule; /* or NULL */
    struct argument *arguments;
    bool is_subroutine;
    bool has_error;
    const char *suffix; /* of its specific name */
};

/* NULL if the function has none in that dialect, or if no rule fits one of its parameters. */
const struct binding *binding_make(const struct entry *entries, const struct function *function,
                                   enum dialect dialect);

/* An attribute of an argument's rule with its placeholders filled in, or NULL if it has none. */
const char *binding_expand(const struct binding *binding, const struct argument *argument,
                           const char *attribute);

/* The call of the C function. */
const char *binding_call(const struct binding *binding);

/* In f77, a function that gives memory has a second form, NAME_cptr, where that is a TYPE(C_PTR).
 */
bool argument_is_pointer(const struct argument *argument);
bool binding_has_pointer_form(const struct binding *binding);

/* In f08, whether it is an array of assumed rank. */
bool argument_is_buffer(const struct argument *argument);

/* In f08, a function that keeps a buffer's address is reached through a BIND(C) procedure. See
 * comm/fortran/descriptor.h. This is that procedure's name, or NULL if there is none. */
const char *binding_name_standard_form(const struct binding *binding);

/* The names after MPI_ of the handles' types, up to a NULL. */
extern const char *const handle_classes[];

/* Fortran's for a type in C, or NULL if it has none. */
const char *fortran_type(const char *type, enum dialect dialect);

/* With tolower or toupper. */
char *fortran_change_case(const char *text, int (*change)(int));

#endif
