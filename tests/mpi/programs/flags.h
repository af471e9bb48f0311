/* A rank that "computes" stays outside MPI until another has made a file in the folder FLAGS. */
#ifndef TESTS_MPI_FLAGS_H
#define TESTS_MPI_FLAGS_H

#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int flag_number; /* all ranks raise it for each new use */

static const char *name_flag(int owner)
{
    static char path[4096];

    snprintf(path, sizeof path, "%s/%d-%d", getenv("FLAGS"), flag_number, owner);
    return path;
}

static void raise_flag(void)
{
    FILE *file = fopen(name_flag(rank), "w");

    CHECK(file && fclose(file) == 0);
}

static void compute_until_flag_of(int owner)
{
    for (int turn = 0; access(name_flag(owner), F_OK) != 0; turn++) {
        CHECK(turn < 20000);
        usleep(1000);
    }
}

#endif
