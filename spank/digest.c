#include "spank/digest.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    DIGITS = 8
};

static uint32_t begin_digest(struct digest_scope scope, const struct machine *machine)
{
    return text_digest(TEXT_DIGEST_START, scope.has_host ? machine->name : "");
}

static uint32_t add_rank(uint32_t digest, struct digest_scope scope, unsigned rank,
                         const struct binding *binding)
{
    char number[sizeof ";4294967295"];

    snprintf(number, sizeof number, ";%u", rank);
    digest = text_digest(digest, number);
    for (int cpu = -1; !scope.lacks_cpus && (cpu = hwloc_bitmap_next(binding->cpus, cpu)) >= 0;) {
        snprintf(number, sizeof number, ",%d", cpu);
        digest = text_digest(digest, number);
    }
    return digest;
}

char *digests_format(const struct layout *layout, struct digest_scope scope)
{
    uint32_t *digests = calloc(layout->node_count, sizeof *digests);
    char *text = digests ? calloc((size_t)layout->node_count * DIGITS + 1, 1) : NULL;

    for (unsigned node = 0; text && node < layout->node_count; node++)
        digests[node] = begin_digest(scope, &layout->machines[node]);
    for (unsigned rank = 0; text && rank < layout->rank_count; rank++) {
        uint32_t *digest = &digests[layout->ranks[rank].node];

        *digest = add_rank(*digest, scope, rank, layout_binding(layout, rank));
    }
    for (size_t node = 0; text && node < layout->node_count; node++)
        snprintf(text + node * DIGITS, DIGITS + 1, "%08x", digests[node]);
    free(digests);
    return text;
}

bool digests_hold(const char *digests, struct digest_scope scope, const struct layout *layout,
                  const unsigned *ranks)
{
    size_t length = strnlen(digests, (size_t)MOST_PLANNED_NODES * DIGITS);
    uint32_t digest = begin_digest(scope, layout->machines);
    char own[DIGITS + 1];

    for (unsigned task = 0; task < layout->rank_count; task++)
        digest = add_rank(digest, scope, ranks[task], layout_binding(layout, task));
    snprintf(own, sizeof own, "%08x", digest);
    for (size_t at = 0; at + DIGITS <= length; at += DIGITS)
        if (memcmp(digests + at, own, DIGITS) == 0)
            return true;
    return false;
}
