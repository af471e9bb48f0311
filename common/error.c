#include "common/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct error *error_format(struct error *error, enum error_kind kind, const char *format, ...)
{
    struct error formatted = {.kind = kind};
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(formatted.text, sizeof formatted.text, format, arguments);
    va_end(arguments);
    *error = formatted;
    return error;
}

void error_append(struct error *error, const char *format, ...)
{
    size_t used = strlen(error->text);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->text + used, sizeof error->text - used, format, arguments);
    va_end(arguments);
}
