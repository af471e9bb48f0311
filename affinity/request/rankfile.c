#include "affinity/request/rankfile.h"

#include "affinity/bounds.h"
#include "affinity/request/cpulist.h"
#include "affinity/request/slots.h"
#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Open MPI has C's two kinds of comment, and the shell's. Their newlines stay, to count lines. */
static void blank_comments(char *text)
{
    while (*(text += strcspn(text, "#/"))) {
        char *block_end = text_after(text, "/*") ? strstr(text + 2, "*/") : NULL;
        const char *end = block_end ? block_end + 2 : strchrnul(text, '\n');

        if (*text != '#' && !text_after(text, "//") && !block_end)
            text++;
        else
            for (; text < end; text++)
                *text = *text == '\n' ? '\n' : ' ';
    }
}

/* Moves past a word in any letter case, and past the blanks behind it. */
static bool skip_word(const char **cursor, const char *word)
{
    bool is_there = strncasecmp(*cursor, word, strlen(word)) == 0;

    if (is_there)
        *cursor = text_skip_blanks(*cursor + strlen(word));
    return is_there;
}

static bool refuse_form(const char *fault, struct error *error)
{
    return error_malformed(
        error, "%s. Write a line as in 'rank 0=host slot=1:0-2' or 'rank 1=+n0 cpus=4,20'", fault);
}

static bool parse_host(struct rankfile_entry *entry, const char *host, struct error *error)
{
    const char *after_user = strchr(host, '@');
    const char *relative = text_after(host, "+n");

    entry->host = relative ? NULL : after_user ? after_user + 1 : host;
    return !relative || text_to_number(relative, MOST_NODES, &entry->node) ||
           error_malformed(error, "'%s' is no relative host. Write +n0 for the job's first node",
                           text_quote(host).text);
}

static bool parse_slots(struct rankfile_entry *entry, const char *text, struct error *error)
{
    entry->has_os_numbers = skip_word(&text, "cpus");
    if ((!entry->has_os_numbers && !skip_word(&text, "slots") && !skip_word(&text, "slot")) ||
        !skip_word(&text, "="))
        return refuse_form("'slot=' or 'cpus=' must follow the host", error);
    entry->slots = text;
    if (!entry->has_os_numbers)
        return slots_read(text, NULL, NULL, error);

    hwloc_bitmap_t cpus = cpulist_parse(text, error);
    bool parsed = cpus != NULL;
    hwloc_bitmap_free(cpus);
    return parsed;
}

static bool parse_entry(struct rankfile_entry *entry, char *line, struct error *error)
{
    char *rest = line;
    const char *head = strsep(&rest, "=");

    if (!skip_word(&head, "rank") || !rest || !text_to_number(head, MOST_RANKS - 1, &entry->rank))
        return refuse_form("it does not start with 'rank', a number and '='", error);
    rest = text_trim(rest);

    const char *host = strsep(&rest, " \t");
    if (!*host || strchr(host, '='))
        return refuse_form("a host and a blank must follow the rank", error);
    return parse_host(entry, host, error) && parse_slots(entry, rest ? text_trim(rest) : "", error);
}

static int compare_entries(const void *left_pointer, const void *right_pointer)
{
    const struct rankfile_entry *left = left_pointer;
    const struct rankfile_entry *right = right_pointer;

    return left->rank != right->rank ? (int)left->rank - (int)right->rank
                                     : (int)left->line - (int)right->line;
}

static bool check_ranks(const struct rankfile *rankfile, struct error *error)
{
    for (unsigned rank = 0; rank < rankfile->rank_count; rank++) {
        const struct rankfile_entry *entry = &rankfile->entries[rank];

        if (entry->rank == rank)
            continue;
        if (entry->rank < rank)
            error_malformed(error, "rank %u is on line %u already. Remove one of the two",
                            entry->rank, entry[-1].line);
        else
            error_malformed(
                error, "here is rank %u, but rank %u is missing. Give every rank from 0 a line",
                entry->rank, rank);
        return rankfile_blame(rankfile, entry, error);
    }
    return rankfile->rank_count > 0 ||
           error_malformed(error, "%s has no rank. Give each a line, as in 'rank 0=+n0 slot=0'",
                           text_quote(rankfile->path).text);
}

bool rankfile_parse(struct rankfile *rankfile, const char *path, char *text, struct error *error)
{
    size_t most_entries = 1;

    for (const char *byte = text; *byte; byte++)
        most_entries += *byte == '=';
    *rankfile = (struct rankfile){
        .path = path,
        .entries = calloc(most_entries, sizeof *rankfile->entries),
        .counts_threads = text_after(text + strspn(text, " \t\n"), RANKFILE_THREADS_LINE) != NULL,
        .text = text,
    };
    if (!rankfile->entries)
        return error_no_memory(error);

    blank_comments(text);
    for (unsigned number = 1; text; number++) {
        struct rankfile_entry entry = {.line = number};
        char *line = text_trim(strsep(&text, "\n"));

        if (!*line)
            continue;
        if (!parse_entry(&entry, line, error))
            return rankfile_blame(rankfile, &entry, error);
        rankfile->entries[rankfile->rank_count++] = entry;
    }
    qsort(rankfile->entries, rankfile->rank_count, sizeof *rankfile->entries, compare_entries);
    return check_ranks(rankfile, error);
}

bool rankfile_load(struct rankfile *rankfile, const char *path, struct error *error)
{
    char *text = file_read_text(path, MOST_RANKFILE_MEBIBYTES * MEBIBYTE, error);

    *rankfile = (struct rankfile){0};
    return text && rankfile_parse(rankfile, path, text, error);
}

void rankfile_clear(struct rankfile *rankfile)
{
    free(rankfile->entries);
    free(rankfile->text);
    *rankfile = (struct rankfile){0};
}

bool rankfile_check_count(const struct rankfile *rankfile, unsigned rank_count, struct error *error)
{
    if (rank_count <= rankfile->rank_count)
        return true;
    error_unmet(
        error,
        "here is the last rank, so rank %u of the %u is missing. Add lines, or ask for fewer ranks",
        rankfile->rank_count, rank_count);
    return rankfile_blame(rankfile, &rankfile->entries[rankfile->rank_count - 1], error);
}

bool rankfile_blame(const struct rankfile *rankfile, const struct rankfile_entry *entry,
                    struct error *error)
{
    error_format(error, error->kind, "%s, line %u: %s", text_quote(rankfile->path).text,
                 entry->line, error->text);
    return false;
}
