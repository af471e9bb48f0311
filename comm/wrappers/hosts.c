/* Deals ranks to the hosts of a command line as Hydra does: so many to each in turn, and then round
 * again. */
#include "comm/wrappers/launch.h"

#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

/* Reads NAME, NAME:COUNT or NAME slots=COUNT, and adds the name so many times. */
static bool add_slots(struct words *slots, const char *entry, unsigned per_node,
                      struct error *error)
{
    size_t length = strcspn(entry, ": \t,[]/*");
    const char *rest = entry + length;
    const char *number = *rest == ':' ? rest + 1 : text_after(text_skip_blanks(rest), "slots=");
    unsigned count = 1;

    if (length == 0 ||
        (*rest && !(number && text_to_number(number, MOST_RANKS, &count) && count > 0)))
        return error_malformed(error, "'%s' is not a host. Write NAME or NAME:COUNT for each",
                               text_quote(entry).text);
    for (count = per_node ? per_node : count; count > 0 && slots->count < MOST_RANKS; count--)
        words_add_format(slots, "%.*s", (int)length, entry);
    return true;
}

/* Adds hosts for `count` ranks, or for one round if that is 0. Frees `list`, which may be NULL. */
static bool deal(char *list, const char *separator, unsigned count, unsigned per_node,
                 struct words *hosts, struct error *error)
{
    struct words slots = {0};
    bool is_read = list || error_no_memory(error);

    for (char *rest = list; is_read && rest;) {
        char *entry = strsep(&rest, separator);

        entry = text_trim(strsep(&entry, "#"));
        is_read = !*entry || add_slots(&slots, entry, per_node, error);
    }
    if (is_read && slots.count == 0)
        is_read = error_malformed(
            error, "the list of hosts is empty. Name a host, or leave the option out");
    for (size_t i = 0; is_read && i < (count ? count : slots.count); i++)
        words_add(hosts, slots.items[i % slots.count]);
    if (slots.incomplete || hosts->incomplete)
        is_read = error_no_memory(error);
    words_clear(&slots);
    free(list);
    return is_read;
}

bool launch_list_hosts(const struct launch *launch, struct words *hosts, struct error *error)
{
    const char *common = launch->hosts;
    size_t with_hosts = 0;

    for (size_t i = 0; i < launch->component_count; i++)
        with_hosts += launch->components[i].hosts != NULL;
    if ((with_hosts > 0) + (launch->hosts != NULL) + (launch->host_file != NULL) > 1)
        return error_malformed(error,
                               "-host, -hosts and -f each name the hosts. Give only one of them");

    /* Hydra lets a -host before the first program stand for all. */
    if (with_hosts == 1 && launch->components[0].hosts)
        common = launch->components[0].hosts;
    if (common)
        return deal(strdup(common), ",", launch_count_ranks(launch), launch->per_node, hosts,
                    error);
    if (launch->host_file) {
        char *text = file_read_text(launch->host_file, 64 * MEBIBYTE, error);

        return text && deal(text, "\n", launch_count_ranks(launch), launch->per_node, hosts, error);
    }
    for (size_t i = 0; with_hosts > 0 && i < launch->component_count; i++) {
        const struct component *component = &launch->components[i];

        if (!component->hosts)
            return error_malformed(error,
                                   "'%s' has no -host, and another program has. Give one to each",
                                   text_quote(component->program.items[0]).text);
        if (!deal(strdup(component->hosts), ",", component->count, launch->per_node, hosts, error))
            return false;
    }
    return true;
}
