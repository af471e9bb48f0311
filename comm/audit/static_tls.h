/* Without an auditor, glibc sizes the static thread-local storage after it has loaded a program's
 * libraries. With one it does so before, and a program that has jemalloc or ThreadSanitizer then
 * "cannot allocate memory in static TLS block". We start such a program again, with more room,
 * before any of its code has run. */
#ifndef COMM_AUDIT_STATIC_TLS_H
#define COMM_AUDIT_STATIC_TLS_H

#include <link.h>
#include <stddef.h>

struct static_tls {
    size_t room;
    size_t used;
};

/* Finds out how much room this start has, and keeps that from the program's children. */
struct static_tls static_tls_start(void);

/* For each library that the program starts with. It may not return. */
void static_tls_reserve(struct static_tls *tls, const struct link_map *library);

#endif
