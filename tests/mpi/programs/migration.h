/* For the programs that call AMPI_Migrate. */
#ifndef TESTS_MPI_MIGRATION_H
#define TESTS_MPI_MIGRATION_H

#include "harness.h"

#include <ampi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static inline int migrate_with(const char *key, const char *value)
{
    MPI_Info info;

    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);

    int result = AMPI_Migrate(info);
    MPI_Info_free(&info);
    return result;
}

/* With SAVE set, each call writes a checkpoint: saved/1, saved/2, ... Otherwise every rank must
 * move. */
static inline void move_or_save(void)
{
    static int count;
    pid_t process = getpid();
    char value[32];

    snprintf(value, sizeof value, "to_file=saved/%d", ++count);
    if (getenv("SAVE"))
        CHECK(migrate_with("ampi_checkpoint", value) == MPI_SUCCESS);
    else
        CHECK(AMPI_Migrate(AMPI_INFO_LB_SYNC) == MPI_SUCCESS && getpid() != process);
}

#endif
