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
};

/* The error names the variable: one with a wrong value, or one that is not in the table. */
bool settings_read(struct settings *settings, char *const *variables, struct error *error);

void settings_print(FILE *stream, char *const *variables);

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
