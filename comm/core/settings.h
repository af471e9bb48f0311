/* The LAMA_MPI_ variables. One table defines their names, values, defaults and help. */
#ifndef COMM_CORE_SETTINGS_H
#define COMM_CORE_SETTINGS_H

#include "common/error.h"

#include <stdint.h>
#include <stdio.h>

enum link_choice {
    CHOOSE_LINK_AUTO,
    CHOOSE_LINK_UCX
};

enum rendezvous_choice {
    RENDEZVOUS_AUTO,
    RENDEZVOUS_GET,
    RENDEZVOUS_PUT,
    RENDEZVOUS_FRAGMENTS
};

enum atomics_choice {
    ATOMICS_AUTO,
    ATOMICS_CPU,
    ATOMICS_NETWORK
};

/* In the order of their words. */
enum initial_handler {
    INITIAL_HANDLER_FATAL,
    INITIAL_HANDLER_ABORT,
    INITIAL_HANDLER_RETURN
};

#define INITIAL_HANDLER_WORDS "mpi_errors_are_fatal", "mpi_errors_abort", "mpi_errors_return"

/* For a size that each endpoint may choose. */
#define SETTING_AUTO SIZE_MAX

/* A word is held as its place among the setting's words; "no" is 0 and "yes" 1. */
struct settings {
    size_t link;
    size_t eager_limit;
    size_t credits;
    size_t rendezvous;
    size_t fragment;
    size_t rdma_fragment;
    size_t registration_cache;
    size_t cross_memory;
    size_t spin_microseconds;
    size_t awake_microseconds;
    size_t peer_timeout;
    size_t counters;
    size_t print_settings;
    size_t connect_timeout;
    size_t initial_handler;
    size_t progress_thread;
    size_t atomics;
    size_t idle_timeout;
    size_t rdma_rings;

    uint64_t written; /* a bit for each that the program has set, whatever its variable says */
};

/* A setting takes one of `words`, or else a number up to `most`, with k, M or G. */
struct setting {
    const char *name;
    size_t field;
    const char *default_value;
    const char *words[5];
    size_t least;
    size_t most;
    bool may_change; /* at any time, and in one process alone */
    const char *help;
};

int settings_count(void);

/* NULL outside the table. */
const struct setting *settings_get(int index);

int setting_count_words(const struct setting *setting);

static inline size_t *setting_place(const struct setting *setting, struct settings *settings)
{
    return (size_t *)(void *)((char *)settings + setting->field);
}

/* These read the variables of all settings or of one, unless it has been written. The settings
 * start as {0}. The error names the variable: one with a wrong value, or one that is not in the
 * table. */
bool settings_read(struct settings *settings, char *const *variables, struct error *error);
bool setting_read(const struct setting *setting, struct settings *settings, char *const *variables,
                  struct error *error);

/* False for a value that the setting does not take. */
bool setting_write(const struct setting *setting, struct settings *settings, size_t value);

void settings_print(FILE *stream, struct settings *settings, char *const *variables);

/* A number, with k, M or G if you like. */
bool settings_read_size(const char *text, size_t *value);

/* Credit goes back once more than this is owed. */
static inline size_t settings_credit_lump(const struct settings *settings)
{
    return settings->credits / 4;
}

/* Whether a receiver that holds so much of a sender's has room for a short message. */
static inline bool settings_have_room(const struct settings *settings, size_t held, size_t size)
{
    return held + size <= settings->credits || (held == 0 && settings->credits > 0);
}

#endif
