/* The interfaces in the modules mpi and mpi_f08. */
#include "comm/generator/fortran.h"

#include <stdio.h>
#include <string.h>

static const char *const prefixes[] = {"", "P"};

static const char *declare(const struct binding *binding, const struct argument *argument,
                           bool takes_pointer)
{
    const char *own = binding_expand(binding, argument, "declared_f77");

    if (takes_pointer && argument_is_pointer(argument))
        own = NULL;
    return own && binding->dialect == F77 ? own : binding_expand(binding, argument, "declared");
}

static void write_head(const struct binding *binding, const char *name)
{
    const char *separator = "";

    if (binding->is_subroutine)
        printf("    subroutine %s(", name);
    else
        printf("    function %s(", name);
    for (const struct argument *each = binding->arguments; each; each = each->next)
        if (entry_attribute(each->rule, "takes")) {
            printf("%s &\n            %s", separator, each->parameter->name);
            separator = ",";
        }
    printf("%s%s)\n", binding->has_error ? separator : "", binding->has_error ? " ierror" : "");
}

/* With takes_pointer, it is the form that gives memory as a TYPE(C_PTR). */
static void write_specific(const struct binding *binding, const char *prefix, bool takes_pointer)
{
    const struct function *function = binding->function;
    const char *name =
        format_text("%s%s%s", prefix, function->name, takes_pointer ? "_cptr" : binding->suffix);

    write_head(binding, name);
    puts("        import");
    for (const struct argument *each = binding->arguments; each; each = each->next) {
        if (entry_attribute(each->rule, "unchecked"))
            printf("        !GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n", each->parameter->name);
        if (entry_attribute(each->rule, "takes"))
            printf("        %s\n", declare(binding, each, takes_pointer));
    }
    if (binding->has_error)
        printf("        integer%s :: ierror\n", binding->dialect == F08 ? ", optional" : "");
    if (!binding->is_subroutine)
        printf("        %s :: %s\n", fortran_type(function->result, binding->dialect), name);
    printf("    end %s\n", binding->is_subroutine ? "subroutine" : "function");
}

static void write_f77_interface(const struct binding *binding, const char *prefix)
{
    bool is_generic = binding_has_pointer_form(binding);

    printf("interface %s%s\n", is_generic ? prefix : "", is_generic ? binding->function->name : "");
    write_specific(binding, prefix, false);
    if (is_generic)
        write_specific(binding, prefix, true);
    puts("end interface");
}

void write_f77_interfaces(const struct entry *entries)
{
    for (const struct function *function = functions_list(entries); function;
         function = function->next) {
        const struct binding *binding = binding_make(entries, function, F77);

        for (size_t i = 0; binding && i < 2; i++)
            write_f77_interface(binding, prefixes[i]);
    }
}

/* Whether a call would tell the two apart. Addresses and large counts are of the same kind. */
static bool differ(const struct binding *small, const struct binding *large)
{
    const struct argument *left = small->arguments, *right = large->arguments;

    for (; left && right; left = left->next, right = right->next)
        if ((strcmp(left->type, "int") == 0) != (strcmp(right->type, "int") == 0))
            return true;
    return left != right;
}

/* A large-count form joins the other's generic name. If only its callback differs it has a name of
 * its own, and if nothing does it is left out: NULL. */
static const char *name_generic(const struct entry *entries, const struct function *functions,
                                const struct binding *binding)
{
    const char *name = binding->function->name;

    if (!binding->function->is_large)
        return name;
    for (const struct argument *each = binding->arguments; each; each = each->next)
        if (strcmp(each->rule->name, "procedure") == 0)
            return name;

    const char *stem = format_text("%.*s", (int)(strlen(name) - strlen("_c")), name);
    while (functions && strcmp(functions->name, stem) != 0)
        functions = functions->next;

    const struct binding *small = functions ? binding_make(entries, functions, F08) : NULL;
    return !small || differ(small, binding) ? stem : NULL;
}

void write_f08_interfaces(const struct entry *entries)
{
    const struct function *functions = functions_list(entries);

    for (const struct function *function = functions; function; function = function->next) {
        const struct binding *binding = binding_make(entries, function, F08);
        const char *generic = binding ? name_generic(entries, functions, binding) : NULL;

        for (size_t i = 0; generic && i < 2; i++) {
            printf("interface %s%s\n", prefixes[i], generic);
            write_specific(binding, prefixes[i], false);
            puts("end interface");
        }
    }
}
