/* What the unit tests share. Helpers fail the test themselves, so their results need no check. */
#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "affinity/layout/engine.h"
#include "affinity/machine/discovery.h"
#include "affinity/request/options.h"
#include "common/text.h"
#include "common/words.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

/* As in OPTIONS([OPTION_MAP] = "csnh"). */
#define OPTIONS(...) (&(struct options){.values = {__VA_ARGS__}})

void assert_contains(const char *text, const char *part);

/* Compares, and frees `owned`. */
void assert_and_free(char *owned, const char *expected);

struct discovery discover(const char *synthetic);
struct request make_request(const struct options *options);

/* Splits at single blanks. */
struct words split(const char *text);

/* Joins with single blanks. The caller frees the text. */
char *join(const struct words *words);

/* Each rank as NODE:CPUS, joined by blanks. The caller frees the text. */
char *describe_layout(const struct layout *layout);

#endif
