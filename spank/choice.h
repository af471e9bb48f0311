/* Which options apply to a step. From the strongest: srun's command line, its preset, the options
 * of sbatch or salloc, their preset, the site's default. */
#ifndef SPANK_CHOICE_H
#define SPANK_CHOICE_H

#include "affinity/request/site.h"
#include "common/words.h"

#define OPTION_PREFIX "--lama-"

/* The --lama options of one command. */
struct given {
    struct options options;
    const char *preset;
};

/* SPANK passes one set of options from a job to its steps. Where a later component of a
 * heterogeneous job has some, those of all are in variables too, such as
 * SLURM_JOB_LAMA_map_HET_GROUP_1; and this one is set. */
#define JOB_OPTIONS_VARIABLE "SLURM_JOB_LAMA"

/* Sets or removes those of a component; and reads them, borrowing the values. */
void given_export(const struct given *given, unsigned het_group, struct words *variables);
struct given given_import(char *const *variables, unsigned het_group);

/* The options, filled up from their preset, and checked. */
bool given_expand(const struct given *given, const struct site *site, struct options *options,
                  struct error *error);

struct choice {
    struct options options; /* all that the user asked for */
    bool default_is_off;
};

/* --lama=off on the step also sets aside what the job asked for. */
bool choice_make(struct choice *choice, const struct given *step, const struct given *job,
                 const struct site *site, struct error *error);

#endif
