/* Runs some variants of a command in turns, and ranks them. */
#ifndef AFFINITY_EXPLORE_CONTEST_H
#define AFFINITY_EXPLORE_CONTEST_H

#include "common/words.h"

#include <regex.h>
#include <stdio.h>

struct contender {
    struct words command;
    char *options; /* what sets it apart, ready to paste */
    double *scores;
    unsigned score_count;
    unsigned failure_count;
    double longest_seconds; /* of a run with a score */
};

struct contest {
    struct contender *contenders; /* the first is Slurm's default */
    unsigned count;
    unsigned rounds;
    double budget_seconds;
    const regex_t *metric; /* what precedes the score in the output; NULL for the wall time */
    bool maximises;
};

/* Shows its progress and any failures on standard error. It stops early when the time is up, or on
 * a signal (run.h). */
void contest_run(struct contest *contest);

/* The table, and last the options of the best. False if no run gave a score. */
bool contest_write_verdict(FILE *stream, struct contest *contest);

void contest_clear(struct contest *contest);

#endif
