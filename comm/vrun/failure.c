#include "comm/vrun/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void *host_allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);

    if (!memory)
        host_fail("out of memory for %zu bytes", count * size);
    return memory;
}

void host_say(const char *format, ...)
{
    char message[sizeof(struct error)];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "lama-vrun: %s\n", message);
}
