#include "comm/boot/hydra.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>

bool hydra_read_line(struct hydra_boot *hydra)
{
    while (getline(&hydra->line, &hydra->line_room, hydra->answers) < 0) {
        if (feof(hydra->answers) || errno != EINTR)
            return false;
        clearerr(hydra->answers);
    }
    return true;
}

bool hydra_find_field(const struct hydra_boot *hydra, const char *field, char *value, size_t room)
{
    const char *start = strstr(hydra->line, field);

    if (!start)
        return false;
    start += strlen(field);
    return (size_t)snprintf(value, room, "%.*s", (int)strcspn(start, " \n"), start) < room;
}

bool hydra_ask(struct hydra_boot *hydra, const char *format, ...)
{
    char *request;
    char code[16];
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&request, format, arguments);
    va_end(arguments);
    if (length < 0)
        return false;

    ssize_t sent =
        TEMP_FAILURE_RETRY(send(fileno(hydra->answers), request, (size_t)length, MSG_NOSIGNAL));
    free(request);
    return sent == length && hydra_read_line(hydra) &&
           (!hydra_find_field(hydra, " rc=", code, sizeof code) || strcmp(code, "0") == 0);
}
