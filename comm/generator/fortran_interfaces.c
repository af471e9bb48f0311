/* The interfaces in the modules mpi and mpi_f08. */
#include "comm/generator/fortran.h"

#include <stdio.h>
#include <string.h>

static const char *const prefixes[] = {"", "P"};

enum variant {
    PLAIN,
    POINTER_FORM,
    STANDARD_FORM,
};

static const char *declare(const struct binding *binding, const struct argument *argument,
                           enum variant variant)
{
    const char *own = binding_expand(binding, argument, "declared_f77");

    if (variant == POINTER_FORM && argument_is_pointer(argument))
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
    printf("%s%s)", binding->has_error ? separator : "", binding->has_error ? " ierror" : "");
}

static const char *name_specific(const struct binding *binding, enum variant variant)
{
    if (variant == STANDARD_FORM)
        return binding_name_standard_form(binding);
    return format_text("%s%s", binding->function->name,
                       variant == POINTER_FORM ? "_cptr" : binding->suffix);
}

static void write_specific(const struct binding *binding, const char *prefix, enum variant variant)
{
    const struct function *function = binding->function;
    const char *name = format_text("%s%s", prefix, name_specific(binding, variant));

    write_head(binding, name);
    if (variant == STANDARD_FORM)
        printf(" &\n            bind(C, name='%s')", name);
    puts("\n        import");
    for (const struct argument *each = binding->arguments; each; each = each->next) {
        if (entry_attribute(each->rule, "unchecked"))
            printf("        !GCC$ ATTRIBUTES NO_ARG_CHECK :: %s\n", each->parameter->name);
        if (entry_attribute(each->rule, "takes"))
            printf("        %s\n", declare(binding, each, variant));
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
    write_specific(binding, prefix, PLAIN);
    if (is_generic)
        write_specific(binding, prefix, POINTER_FORM);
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

/* A standard form takes the plain one's place under the generic name. */
static void write_f08_interface(const struct binding *binding, const char *prefix,
                                const char *generic)
{
    printf("interface %s%s\n", prefix, generic);
    if (binding_name_standard_form(binding)) {
        puts("#if HAS_STANDARD_DESCRIPTORS");
        write_specific(binding, prefix, STANDARD_FORM);
        puts("end interface\ninterface\n#endif");
    }
    write_specific(binding, prefix, PLAIN);
    puts("end interface");
}

void write_f08_interfaces(const struct entry *entries)
{
    const struct function *functions = functions_list(entries);

    for (const struct function *function = functions; function; function = function->next) {
        const struct binding *binding = binding_make(entries, function, F08);
        const char *generic = binding ? name_generic(entries, functions, binding) : NULL;

        for (size_t i = 0; generic && i < 2; i++)
            write_f08_interface(binding, prefixes[i], generic);
    }
}
