#include "affinity/request/level.h"

#include "common/text.h"

static const struct {
    const char *token;
    const char *other_token;
    const char *word;
    const char *other_word;
    const char *noun;
} levels[LEVEL_COUNT] = {
    [LEVEL_NODE] = {"n", NULL, "node", NULL, "node"},
    [LEVEL_BOARD] = {"b", NULL, "board", NULL, "board"},
    [LEVEL_NUMA] = {"N", NULL, "numa", NULL, "NUMA domain"},
    [LEVEL_SOCKET] = {"s", NULL, "socket", "package", "socket"},
    [LEVEL_L3] = {"L3", "l3", "l3cache", NULL, "L3 cache"},
    [LEVEL_L2] = {"L2", "l2", "l2cache", NULL, "L2 cache"},
    [LEVEL_L1] = {"L1", "l1", "l1cache", NULL, "L1 cache"},
    [LEVEL_CORE] = {"c", NULL, "core", NULL, "core"},
    [LEVEL_THREAD] = {"h", NULL, "hwthread", NULL, "hardware thread"},
};

const char *level_token(enum level level)
{
    return levels[level].token;
}

const char *level_noun(enum level level)
{
    return levels[level].noun;
}

bool level_scan_token(const char **cursor, enum level *level)
{
    for (enum level each = 0; each < LEVEL_COUNT; each++) {
        const char *rest = text_after(*cursor, levels[each].token);

        if (!rest && levels[each].other_token)
            rest = text_after(*cursor, levels[each].other_token);
        if (rest) {
            *cursor = rest;
            *level = each;
            return true;
        }
    }
    return false;
}

bool level_from_word(const char *text, enum level *level)
{
    for (enum level each = 0; each < LEVEL_COUNT; each++) {
        const char *other_word = levels[each].other_word;

        if (text_is_word(text, levels[each].word) ||
            (other_word && text_is_word(text, other_word))) {
            *level = each;
            return true;
        }
    }
    return false;
}

bool level_from_text(const char *text, enum level *level)
{
    if (level_from_word(text, level))
        return true;
    text = text_skip_blanks(text);
    return level_scan_token(&text, level) && !*text_skip_blanks(text);
}
