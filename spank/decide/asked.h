/* What has been asked of one srun: by its user, by its job, by the site, and by an earlier srun. */
#ifndef SPANK_DECIDE_ASKED_H
#define SPANK_DECIDE_ASKED_H

#include "spank/choice.h"
#include "spank/decide/command_line.h"

/* Why this srun runs, as relaunch.h's ORIGIN_VARIABLE tells it. */
struct srun_origin {
    bool is_inner;          /* it launches with the ticket that it was given, and decides nothing */
    bool is_outer;          /* it asks for a stand-alone srun's job */
    bool yields;            /* and its own step holds nothing: see stand_alone_must_yield() */
    unsigned added_options; /* how many of its last options are ours, and size the job */
};

struct asked {
    struct command_line line; /* with the variables as the user had them */
    struct given given;       /* the --lama options, of srun and of its job alike */
    struct site site;
    struct srun_origin origin;
    bool is_component; /* of a heterogeneous step or job: see components.h */
    unsigned het_group;
};

/* `text` is NULL for an srun that the user has started. */
struct srun_origin srun_origin_parse(const char *text, unsigned het_group);

/* Whether there is any option of ours, or a site default. If not, the line need not be read. */
bool asked_concerns_us(const struct asked *asked);

/* Merges the options of the step, of its job and of their presets. */
bool asked_choose(const struct asked *asked, struct choice *choice, struct error *error);

#endif
