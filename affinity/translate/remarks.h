/* What is doubtful about an old line's layout. */
#ifndef AFFINITY_TRANSLATE_REMARKS_H
#define AFFINITY_TRANSLATE_REMARKS_H

#include "affinity/translate/old_job.h"

/* Adds notes to the job: on ranks that are not bound, cross a socket or lie far from their GPUs. */
bool remarks_add(struct old_job *job, struct error *error);

#endif
