#include "tests/unit/support.h"

#include "affinity/request/cpulist.h"

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}

void assert_and_free(char *owned, const char *expected)
{
    assert_string_equal(owned ? owned : "(null)", expected);
    free(owned);
}

struct discovery discover(const char *synthetic)
{
    struct discovery discovery;
    struct error error;

    if (!discovery_run(synthetic, false, &discovery, &error))
        fail_msg("%s: %s", synthetic, error.text);
    return discovery;
}

struct request make_request(const struct options *options)
{
    struct request request;
    struct error error;

    if (!options_parse(options, "--", &request, &error))
        fail_msg("%s", error.text);
    return request;
}

struct words split(const char *text)
{
    struct words words = {0};

    while (*text) {
        size_t length = strcspn(text, " ");

        words_add_format(&words, "%.*s", (int)length, text);
        text += length + (text[length] == ' ');
    }
    return words;
}

char *join(const struct words *words)
{
    struct text_builder builder;

    assert_true(text_begin(&builder));
    for (size_t i = 0; i < words->count; i++)
        fprintf(builder.stream, "%s%s", i ? " " : "", words->items[i]);
    return text_end(&builder);
}

char *describe_layout(const struct layout *layout)
{
    struct words ranks = {0};

    for (unsigned rank = 0; rank < layout->rank_count; rank++) {
        char *cpus = cpulist_format(layout_binding(layout, rank)->cpus);

        words_add_format(&ranks, "%u:%s", layout->ranks[rank].node, cpus);
        free(cpus);
    }

    char *text = join(&ranks);
    words_clear(&ranks);
    return text;
}
