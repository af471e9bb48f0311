#include "comm/generator/fortran.h"

#include "comm/generator/rules.h"

#include <fnmatch.h>
#include <string.h>

const char *const handle_classes[] = {"Comm",    "Datatype", "Errhandler", "File",
                                      "Group",   "Info",     "Message",    "Op",
                                      "Request", "Session",  "Win",        NULL};

const char *fortran_type(const char *type, enum dialect dialect)
{
    static const char *const numbers[][2] = {
        {"int", "integer"},
        {"MPI_Fint", "integer"},
        {"MPI_Aint", "integer(MPI_ADDRESS_KIND)"},
        {"MPI_Count", "integer(MPI_COUNT_KIND)"},
        {"MPI_Offset", "integer(MPI_OFFSET_KIND)"},
        {"double", "real(8)"},
    };

    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (strcmp(type, numbers[i][0]) == 0)
            return numbers[i][1];
    for (const char *const *each = handle_classes; *each; each++)
        if (strncmp(type, "MPI_", 4) == 0 && strcmp(type + 4, *each) == 0)
            return dialect == F77 ? "integer" : format_text("type(%s)", type);
    return NULL;
}

char *fortran_change_case(const char *text, int (*change)(int))
{
    char *changed = format_text("%s", text);

    for (char *letter = changed; *letter; letter++)
        *letter = (char)change((unsigned char)*letter);
    return changed;
}

static bool fits(const char *pattern, const char *text)
{
    return fnmatch(pattern, text, 0) == 0;
}

/* For a parameter that no rule names. `rest` is what follows the type in its declaration. */
static const char *name_default_rule(const char *type, const char *rest)
{
    if (fits("MPI_*_function*", type))
        return "procedure";
    if (!fortran_type(type, F77))
        return "";
    if (strcmp(rest, "$") == 0)
        return "value";
    if (strcmp(rest, "*$") == 0)
        return "reference";
    return strcmp(rest, "$[]") == 0 ? "array" : "";
}

static const struct entry *find_rule(const struct entry *entries, const struct binding *binding,
                                     const struct parameter *parameter)
{
    const char *keywords[] = {"fortran_parameter",
                              binding->dialect == F77 ? "f77_parameter" : "f08_parameter"};
    const char *name = format_text("%s.%s", binding->function->name, parameter->name);
    const struct entry *rule = NULL;

    for (size_t i = 0; i < 2 && !rule; i++)
        rule = rule_find(entries, keywords[i], name);
    for (size_t i = 0; i < 2 && !rule; i++)
        rule = rule_find_for_parameter(entries, keywords[i], binding->function, parameter);
    return rule;
}

static struct argument *make_argument(const struct entry *entries, const struct binding *binding,
                                      const struct parameter *parameter)
{
    struct argument *argument = allocate(sizeof *argument);
    char *rest = parameter->kind->head.text;

    argument->parameter = parameter;
    argument->type = take_word(&rest);
    argument->is_input = strcmp(argument->type, "const") == 0;
    if (argument->is_input)
        argument->type = take_word(&rest);
    argument->rule = find_rule(entries, binding, parameter);
    if (!argument->rule)
        argument->rule =
            entry_find(entries, "fortran_parameter", name_default_rule(argument->type, rest));
    return argument;
}

static const char *find_attribute(const struct binding *binding, const char *keyword)
{
    const struct line *line = binding->rule ? entry_attribute(binding->rule, keyword) : NULL;

    return line ? line->text : NULL;
}

bool argument_is_buffer(const struct argument *argument)
{
    const struct line *declared = entry_attribute(argument->rule, "declared");

    return declared && strstr(declared->text, "(..)");
}

static bool has_argument(const struct binding *binding, bool (*is_wanted)(const struct argument *))
{
    const struct argument *argument = binding->arguments;

    while (argument && !is_wanted(argument))
        argument = argument->next;
    return argument != NULL;
}

const struct binding *binding_make(const struct entry *entries, const struct function *function,
                                   enum dialect dialect)
{
    struct binding *binding = allocate(sizeof *binding);
    struct argument **end = &binding->arguments;

    binding->function = function;
    binding->dialect = dialect;
    binding->rule = rule_find(entries, "fortran_function", function->name);

    const char *only = find_attribute(binding, "only");
    if ((only && (dialect != F77 || strcmp(only, "f77") != 0)) ||
        (function->is_large && dialect == F77) || !fortran_type(function->result, dialect))
        return NULL;
    for (const struct parameter *each = function->parameters; each; each = each->next) {
        *end = make_argument(entries, binding, each);
        if (!(*end)->rule)
            return NULL;
        end = &(*end)->next;
    }
    binding->is_subroutine = strcmp(function->result, "int") == 0;
    binding->has_error =
        binding->is_subroutine && !(dialect == F77 && find_attribute(binding, "no_error"));
    binding->suffix = dialect == F77                              ? ""
                      : has_argument(binding, argument_is_buffer) ? "_f08ts"
                                                                  : "_f08";
    return binding;
}

static const char *find_parameter(const struct function *function, const char *declaration)
{
    for (const struct parameter *each = function->parameters; each; each = each->next)
        if (strcmp(each->kind->head.text, declaration) == 0)
            return each->name;
    return NULL;
}

/* An enum span of comm/fortran/section.h. */
static const char *find_span(const struct function *function)
{
    if (find_parameter(function, "MPI_Request *$"))
        return strstr(function->name, "_init") ? "SPAN_PERSISTENT" : "SPAN_REQUEST";
    return find_parameter(function, "MPI_Win $") || strstr(function->name, "_begin") ? "SPAN_EPOCH"
                                                                                     : "SPAN_CALL";
}

static const char *expand_for_function(const struct function *function, const char *text)
{
    const char *request = find_parameter(function, "MPI_Request *$");
    const char *family = strchr(function->name, '_') + 1;
    const char *span = find_span(function);

    text = replace(text, "$FUNCTION", function->name);
    text = replace(text, "$CLASS", format_text("%.*s", (int)strcspn(family, "_"), family));
    text = replace(text, "$SPAN", span);
    text = replace(text, "$ASYNCHRONOUS", strcmp(span, "SPAN_CALL") == 0 ? "" : ", asynchronous");
    return replace(text, "$REQUEST", request ? request : "NULL");
}

const char *binding_expand(const struct binding *binding, const struct argument *argument,
                           const char *attribute)
{
    const struct line *line = entry_attribute(argument->rule, attribute);
    const char *type = fortran_type(argument->type, binding->dialect);

    if (!line)
        return NULL;

    const char *text = expand_for_function(binding->function, line->text);
    text = replace(text, "$CTYPE", argument->type);
    text = replace(text, "$TYPE", type ? type : "");
    text = replace(text, "$INTENT", argument->is_input ? ", intent(in)" : "");
    text = replace(text, "$WRITES", argument->is_input ? "false" : "true");
    return parameter_fill(argument->parameter, text);
}

const char *binding_call(const struct binding *binding)
{
    const char *calls = find_attribute(binding, "calls");
    const char *list = "";

    for (const struct argument *each = binding->arguments; each; each = each->next) {
        const char *passed = binding_expand(binding, each, "passes");

        list =
            format_text("%s%s%s", list, *list ? ", " : "", passed ? passed : each->parameter->name);
    }
    return replace(expand_for_function(binding->function, calls ? calls : "$FUNCTION($)"), "$",
                   list);
}

bool argument_is_pointer(const struct argument *argument)
{
    return strcmp(argument->rule->name, "pointer_out") == 0;
}

bool binding_has_pointer_form(const struct binding *binding)
{
    return has_argument(binding, argument_is_pointer);
}

const char *binding_name_standard_form(const struct binding *binding)
{
    for (const struct argument *each = binding->arguments; each; each = each->next)
        if (argument_is_buffer(each) &&
            strstr(binding_expand(binding, each, "declared"), "asynchronous"))
            return format_text("%s_cfi", binding->function->name);
    return NULL;
}
