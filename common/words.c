#include "common/words.h"

#include "common/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void take(struct words *words, char *word)
{
    /* The array doubles whenever the count reaches a power of two. */
    bool is_full = (words->count & (words->count - 1)) == 0;
    char **items = words->items;

    if (word && is_full)
        items = reallocarray(items, 2 * words->count + 2, sizeof *items);
    if (!word || !items) {
        free(word);
        words->incomplete = true;
        return;
    }
    words->items = items;
    items[words->count++] = word;
    items[words->count] = NULL;
}

void words_add(struct words *words, const char *word)
{
    take(words, strdup(word));
}

void words_add_format(struct words *words, const char *format, ...)
{
    char *word;
    va_list arguments;

    va_start(arguments, format);
    int length = vasprintf(&word, format, arguments);
    va_end(arguments);
    take(words, length < 0 ? NULL : word);
}

void words_add_all(struct words *words, char *const *list)
{
    for (; list && *list; list++)
        words_add(words, *list);
}

char *words_join(const struct words *words, const char *separator)
{
    struct text_builder builder;

    if (words->incomplete || !text_begin(&builder))
        return NULL;
    for (size_t i = 0; i < words->count; i++)
        fprintf(builder.stream, "%s%s", i ? separator : "", words->items[i]);
    return text_end(&builder);
}

void words_remove(struct words *words, size_t index)
{
    free(words->items[index]);
    memmove(&words->items[index], &words->items[index + 1],
            (words->count - index) * sizeof *words->items);
    words->count--;
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void words_sort(struct words *words)
{
    if (words->count > 0)
        qsort(words->items, words->count, sizeof *words->items, compare_words);
    for (size_t i = words->count; i-- > 1;)
        if (strcmp(words->items[i], words->items[i - 1]) == 0)
            words_remove(words, i);
}

bool words_hold(const struct words *sorted, const char *word)
{
    return sorted->count > 0 &&
           bsearch(&word, sorted->items, sorted->count, sizeof word, compare_words);
}

void words_clear(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

static const char *value_if_named(const char *variable, const char *name)
{
    const char *rest = text_after(variable, name);

    return rest && *rest == '=' ? rest + 1 : NULL;
}

const char *variables_get(char *const *variables, const char *name)
{
    for (; variables && *variables; variables++) {
        const char *value = value_if_named(*variables, name);

        if (value)
            return value;
    }
    return NULL;
}

void variables_set(struct words *variables, const char *name, const char *value)
{
    for (size_t i = variables->count; i-- > 0;)
        if (value_if_named(variables->items[i], name))
            words_remove(variables, i);
    if (value)
        words_add_format(variables, "%s=%s", name, value);
}
