/* The options, defined once for srun, `lama`, site files and the help texts; and a set of their
 * values as people wrote them. */
#ifndef AFFINITY_REQUEST_OPTIONS_H
#define AFFINITY_REQUEST_OPTIONS_H

#include "affinity/request/grammar.h"
#include "common/words.h"

enum option_id {
    OPTION_MAP,
    OPTION_MPPR,
    OPTION_BIND,
    OPTION_ORDER,
    OPTION_OVERSUBSCRIBE,
    OPTION_SMT,
    OPTION_CPUS,
    OPTION_SPARE,
    OPTION_PART,
    OPTION_ROLES,
    OPTION_MEMBIND,
    OPTION_GPU,
    OPTION_NIC,
    OPTION_OMP,
    OPTION_TORCH,
    OPTION_MPI,
    OPTION_RECORD,
    OPTION_TIMELINE,
    OPTION_RANKFILE,
    OPTION_GRID,
    OPTION_TRAFFIC,
    OPTION_REPORT,
    OPTION_COUNT
};

struct option_definition {
    const char *name;
    const char *argument; /* for the help text; NULL for a flag, whose value is "yes" or "no" */
    const char *help;
    grammar_parser *parse; /* NULL for the roles, which are options themselves */
};

extern const struct option_definition option_definitions[OPTION_COUNT];

bool option_find(const char *name, enum option_id *id);

/* NULL where an option is not given. The texts are borrowed. */
struct options {
    const char *values[OPTION_COUNT];
};

/* Takes from `weaker` each option that `options` lacks, unless it cannot stand beside them. */
void options_fill(struct options *options, const struct options *weaker);

/* Adds a word for each, as in "--lama-map=even". */
void options_spell_for_srun(const struct options *options, struct words *words);

bool options_are_empty(const struct options *options);

/* Whether any option is given that places or binds; `report`, `torch`, `mpi`, `record` and
 * `timeline` do neither. */
bool options_place(const struct options *options);

/* Whether any option is given that has to do with which CPUs a rank gets. */
bool options_choose_cpus(const struct options *options);

/* Whether an option is given that no node can follow by itself, so that srun must plan. */
bool options_choose_nodes(const struct options *options);

/* Makes a request of the options, to be freed by request_clear(). The error names the option, with
 * `prefix` before it, and leaves nothing to free. */
bool options_parse(const struct options *options, const char *prefix, struct request *request,
                   struct error *error);

/* The same checks, without the request. */
bool options_check(const struct options *options, const char *prefix, struct error *error);

#endif
