/* libmpifort's procedures, each of which converts its arguments and calls the C function. */
#include "comm/generator/fortran.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* The attribute of each argument that has it, between two texts. */
static const char *collect(const struct binding *binding, const char *attribute, const char *before,
                           const char *after)
{
    const char *all = "";

    for (const struct argument *each = binding->arguments; each; each = each->next) {
        const char *text = binding_expand(binding, each, attribute);

        if (text)
            all = format_text("%s%s%s%s", all, before, text, after);
    }
    return all;
}

static const char *list_parameters(const struct binding *binding)
{
    const char *list = collect(binding, "takes", ", ", "");

    if (binding->has_error)
        list = format_text("%s, int *ierror", list);
    for (const struct argument *each = binding->arguments; each; each = each->next)
        if (entry_attribute(each->rule, "length"))
            list = format_text("%s, size_t %s_length", list, each->parameter->name);
    return *list ? list + strlen(", ") : "void";
}

/* All that follows its name. */
static const char *define(const struct binding *binding)
{
    const char *ending = binding->has_error       ? "if (ierror)\n        *ierror = outcome"
                         : binding->is_subroutine ? "(void)outcome"
                                                  : "return outcome";

    return format_text("(%s)\n{\n%s%s    %s outcome = %s;\n%s    %s;\n}\n",
                       list_parameters(binding), collect(binding, "local", "    ", ";\n"),
                       collect(binding, "before", "    ", ";\n"), binding->function->result,
                       binding_call(binding), collect(binding, "after", "    ", ";\n"), ending);
}

/* Returns its name in C. */
static const char *write_wrapper(const struct binding *binding)
{
    const char *name = format_text("wrap_%s%s", binding->function->name, binding->suffix);

    printf("\nstatic %s %s%s", binding->is_subroutine ? "void" : binding->function->result, name,
           define(binding));
    return name;
}

static void write_f77_names(const char *wrapper, const char *name)
{
    printf("F77_NAMES(%s, \"%s\", \"%s\");\n", wrapper, fortran_change_case(name, tolower),
           fortran_change_case(name, toupper));
}

static void write_f08_names(const char *wrapper, const struct binding *binding)
{
    const char *name = fortran_change_case(binding->function->name, tolower);
    const char *stem = strchr(name, '_');
    int prefix_length = (int)(stem - name);

    printf("F08_NAMES(%s, \"%.*s\", \"%s%s\");\n", wrapper, prefix_length, name, stem,
           binding->suffix);
    if (binding->function->is_large) /* as MPICH 4.0 calls it */
        printf("F08_NAMES(%s, \"%.*s\", \"%.*s%s_large\");\n", wrapper, prefix_length, name,
               (int)(strlen(stem) - strlen("_c")), stem, binding->suffix);
}

/* It goes on under the specific name, which a tool may have replaced. All arguments are addresses.
 */
static void write_standard_form(const struct binding *binding, const char *wrapper,
                                const char *prefix)
{
    const char *name = format_text("%s%s", prefix, binding_name_standard_form(binding));
    const char *specific = fortran_change_case(
        format_text("%s%s%s_", prefix, binding->function->name, binding->suffix), tolower);
    const char *parameters = "", *locals = "", *arguments = "";

    for (const struct argument *each = binding->arguments; each; each = each->next) {
        const char *passed = each->parameter->name;

        parameters = format_text("%svoid *%s, ", parameters, passed);
        if (argument_is_buffer(each)) {
            locals = format_text("%s    struct descriptor own_%s;\n", locals, passed);
            passed = format_text("descriptor_convert(%s, &own_%s)", passed, passed);
        }
        arguments = format_text("%s%s, ", arguments, passed);
    }
    printf("extern __typeof__(%s) %s;\nvoid %s(%sint *ierror)\n{\n%s    %s(%sierror);\n}\n",
           wrapper, specific, name, parameters, locals, specific, arguments);
}

/* Without a buffer, the dialects mostly pass the same, and share a wrapper. */
static void write_function(const struct entry *entries, const struct function *function)
{
    const struct binding *f77 = binding_make(entries, function, F77);
    const struct binding *f08 = binding_make(entries, function, F08);
    const char *wrapper = NULL;

    if (f77) {
        wrapper = write_wrapper(f77);
        write_f77_names(wrapper, function->name);
        if (binding_has_pointer_form(f77))
            write_f77_names(wrapper, format_text("%s_cptr", function->name));
    }
    if (f08) {
        if (!f77 || strcmp(define(f77), define(f08)) != 0)
            wrapper = write_wrapper(f08);
        write_f08_names(wrapper, f08);
    }
    if (f08 && binding_name_standard_form(f08)) {
        write_standard_form(f08, wrapper, "");
        write_standard_form(f08, wrapper, "P");
    }
}

void write_fortran_wrappers(const struct entry *entries)
{
    static const char *const headers[] = {"fortran/callbacks", "fortran/failure", "fortran/section",
                                          "fortran/sentinels", "fortran/texts",   "mpi/fortran"};

    puts("/* Generated from comm/table and comm/fortran/bindings.table. */");
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        printf("#include \"comm/%s.h\"\n", headers[i]);
    puts("\n#include <stdlib.h>");
    for (const struct function *function = functions_list(entries); function;
         function = function->next)
        write_function(entries, function);
}
