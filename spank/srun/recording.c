#include "spank/srun/recording.h"

#include "affinity/bind/record.h"
#include "common/variables.h"
#include "spank/choice.h"
#include "spank/compat.h"
#include "spank/ticket.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* SPANK's hooks get no context of their own. */
static struct {
    char *path; /* NULL if nothing is expected */
    bool is_by_option;
    struct stat before;
    pid_t srun; /* and not a child of its */
} expected;

/* A heterogeneous step has one for each component, and they record together. */
static const char *find_ticket(void)
{
    for (char **variable = environ; *variable; variable++)
        if (fnmatch(VARIABLE_PREFIX "?(GROUP_+([0-9])_)TICKET=*", *variable, FNM_EXTMATCH) == 0)
            return strchr(*variable, '=') + 1;
    return NULL;
}

void recording_expect(void)
{
    const char *given = find_ticket();
    const char *variable = getenv(RECORDING_VARIABLE);
    char *text = given ? strdup(given) : NULL;
    struct ticket ticket = {0};
    struct error ignored;

    if (text && !ticket_decode(text, &ticket, &ignored))
        ticket = (struct ticket){0};

    const char *option = ticket.options.values[OPTION_RECORD];
    if (ticket.kind != TICKET_PROBE && (option || (variable && *variable)))
        expected.path = strdup(option ? option : variable);
    expected.is_by_option = option != NULL;
    expected.srun = getpid();
    if (expected.path)
        expected.before = record_look(expected.path);
    free(text);
}

void recording_check(void)
{
    struct error warning;

    if (expected.path && expected.srun == getpid() &&
        !record_check(expected.path, &expected.before, expected.is_by_option ? OPTION_PREFIX : NULL,
                      &warning))
        slurm_spank_log("lama: warning: %s", warning.text);
    free(expected.path);
    expected.path = NULL;
}
