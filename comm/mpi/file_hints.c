#include "comm/mpi/file_hints.h"

#include "comm/io/domains.h"
#include "comm/mpi/info_environment.h"
#include "common/file.h"
#include "common/text.h"

#include <stdlib.h>
#include <unistd.h>

#define SITE_HINTS "/etc/romio-hints"

static const char *const choices[] = {
    [CHOICE_AUTOMATIC] = "automatic", [CHOICE_ENABLE] = "enable", [CHOICE_DISABLE] = "disable"};

static bool take_number(const struct info *info, const char *key, size_t *place)
{
    const char *value = info_find(info, key);
    unsigned number;

    if (!value || !text_to_number(value, INT_MAX, &number) || number == 0)
        return false;
    *place = number;
    return true;
}

static void take_choice(const struct info *info, const char *key, enum choice *place)
{
    const char *value = info_find(info, key);

    for (enum choice choice = 0; value && choice < ARRAY_LENGTH(choices); choice++)
        if (text_is_word(value, choices[choice]))
            *place = choice;
}

static bool take_flag(const struct info *info, const char *key, bool *place)
{
    const char *value = info_find(info, key);

    if (!value || !(text_is_word(value, "true") || text_is_word(value, "false")))
        return false;
    *place = text_is_word(value, "true");
    return true;
}

static void take_hints(struct file_hints *hints, const struct info *info)
{
    bool buffers;

    if (take_flag(info, "collective_buffering", &buffers))
        hints->aggregates_reads = hints->aggregates_writes =
            buffers ? CHOICE_AUTOMATIC : CHOICE_DISABLE;
    take_number(info, "cb_nodes", &hints->aggregator_count);
    take_number(info, "ind_rd_buffer_size", &hints->sieve_size);
    take_number(info, "striping_unit", &hints->stripe_size);
    /* The small default window is for a local file system. */
    if (take_number(info, "cb_buffer_size", &hints->buffer_size) ||
        hints->window_size < hints->stripe_size)
        hints->window_size = hints->buffer_size;
    take_number(info, "striping_factor", &hints->stripe_count);
    take_choice(info, "romio_cb_read", &hints->aggregates_reads);
    take_choice(info, "romio_cb_write", &hints->aggregates_writes);
    take_choice(info, "romio_ds_read", &hints->sieves);
    if (take_flag(info, "romio_no_indep_rw", &hints->has_only_collectives) &&
        hints->has_only_collectives)
        hints->aggregates_reads = hints->aggregates_writes = CHOICE_ENABLE;
}

void file_take_hints(struct file *file, const struct info *info)
{
    take_hints(&file->hints, info);
    domains_apply_hints(file);
}

/* Each line has a key and a value. Of two with one key, the first counts. */
static struct info *parse_hints(struct rank *rank, char *text)
{
    struct info *info = info_copy(rank, NULL);

    for (char *line; (line = strsep(&text, "\n"));) {
        const char *key = strtok_r(line, " \t", &line);
        const char *value = key ? strtok_r(NULL, " \t#", &line) : NULL;

        if (value && *key != '#' && !info_find(info, key))
            info_set(rank, info, key, value);
    }
    return info;
}

static void take_stored_hints(struct file *file)
{
    const char *path = getenv("ROMIO_HINTS");
    struct error error;

    if ((!path || !*path) && access(path = SITE_HINTS, F_OK) != 0)
        return;

    char *text = file_read_text(path, MEBIBYTE, &error);
    if (!text) {
        fprintf(stderr, "lama-mpi: the stored hints are left out: %s\n", error.text);
        return;
    }

    struct info *info = parse_hints(file->rank, text);
    take_hints(&file->hints, info);
    info_destroy(info);
    free(text);
}

void file_take_first_hints(struct file *file, const struct info *info)
{
    take_hints(&file->hints, info);
    if (file_is_first(file))
        take_stored_hints(file);
    domains_apply_hints(file);
}

struct info *file_list_hints(const struct file *file, const char *name)
{
    const struct file_hints *hints = &file->hints;
    struct rank *rank = file->rank;
    struct info *info = info_copy(rank, NULL);

    info_set_number(rank, info, "cb_buffer_size", (int)hints->buffer_size);
    info_set_number(rank, info, "cb_nodes", (int)file->aggregator_count);
    info_set_number(rank, info, "ind_rd_buffer_size", (int)hints->sieve_size);
    info_set_number(rank, info, "striping_unit", (int)hints->stripe_size);
    if (hints->stripe_count)
        info_set_number(rank, info, "striping_factor", (int)hints->stripe_count);
    info_set(rank, info, "collective_buffering",
             hints->aggregates_reads == CHOICE_DISABLE && hints->aggregates_writes == CHOICE_DISABLE
                 ? "false"
                 : "true");
    info_set(rank, info, "romio_cb_read", choices[hints->aggregates_reads]);
    info_set(rank, info, "romio_cb_write", choices[hints->aggregates_writes]);
    info_set(rank, info, "romio_ds_read", choices[hints->sieves]);
    info_set(rank, info, "romio_ds_write", choices[CHOICE_DISABLE]);
    info_set(rank, info, "romio_no_indep_rw", hints->has_only_collectives ? "true" : "false");
    if (strlen(name) < MPI_MAX_INFO_VAL)
        info_set(rank, info, "filename", name);
    info_set(rank, info, "mpi_memory_alloc_kinds", MEMORY_KINDS);
    return info;
}
