/* What `scontrol show job` says of one job, as NAME=VALUE words. */
#ifndef AFFINITY_CLI_JOB_RECORD_H
#define AFFINITY_CLI_JOB_RECORD_H

#include "common/error.h"
#include "common/words.h"

/* `id` is as the user wrote it. Clear the record either way. */
bool job_record_load(struct words *record, const char *id, struct error *error);

/* "" if the record lacks it. */
const char *job_record_get(const struct words *record, const char *name);

/* Whether the job is the user's own, and can take a step now. */
bool job_record_check_running(const struct words *record, const char *id, struct error *error);

#endif
