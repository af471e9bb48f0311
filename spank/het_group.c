#include "spank/het_group.h"

#include "common/text.h"
#include "spank/ticket.h"

#include <stdlib.h>
#include <string.h>

#define GROUP_FORMAT VARIABLE_PREFIX "GROUP_%u_"

/* Its value is "JOB", or "JOB,NODE,NODE,...". */
#define PLACE "PLACE"

void het_group_add_variable(struct words *variables, unsigned group, const char *variable)
{
    words_add_format(variables, GROUP_FORMAT "%s", group, variable + strlen(VARIABLE_PREFIX));
}

void het_group_add_place(struct words *variables, unsigned group, uint32_t job_id,
                         const struct words *nodes)
{
    char *list = words_join(nodes, ",");

    variables->incomplete |= !list;
    if (list)
        words_add_format(variables, GROUP_FORMAT PLACE "=%u%s%s", group, job_id, *list ? "," : "",
                         list);
    free(list);
}

/* Reads the group's job, and returns what follows that. NULL if the step has no such group. */
static const char *read_place(char *const *variables, unsigned group, uint32_t *job_id)
{
    char name[sizeof GROUP_FORMAT PLACE "4294967295"];

    snprintf(name, sizeof name, GROUP_FORMAT PLACE, group);

    const char *place = variables_get(variables, name);
    return place && text_scan_number(&place, UINT32_MAX, job_id) ? place : NULL;
}

static bool runs_here(char *const *variables, unsigned group, uint32_t own_job_id, const char *node)
{
    uint32_t job_id;
    const char *nodes = read_place(variables, group, &job_id);

    if (!nodes || job_id != own_job_id)
        return false;
    for (const char *comma = strchr(nodes, ','); comma; comma = strchr(comma + 1, ',')) {
        const char *end = text_after(comma + 1, node);

        if (end && (*end == ',' || !*end))
            return true;
    }
    return !*nodes;
}

void het_group_find_own(struct words *own, char *const *variables, uint32_t job_id,
                        const char *node)
{
    char prefix[sizeof GROUP_FORMAT "4294967295"];
    unsigned group = 0;

    while (group < MOST_HET_GROUPS && !runs_here(variables, group, job_id, node))
        group++;
    snprintf(prefix, sizeof prefix, GROUP_FORMAT, group);
    for (; group < MOST_HET_GROUPS && *variables; variables++)
        if (text_after(*variables, prefix))
            words_add_format(own, VARIABLE_PREFIX "%s", text_after(*variables, prefix));
}

bool het_group_find_first(char *const *variables, uint32_t *job_id, bool *shares_job)
{
    for (unsigned group = 0; group < MOST_HET_GROUPS; group++) {
        const char *nodes = read_place(variables, group, job_id);

        if (nodes) {
            *shares_job = *nodes != '\0';
            return true;
        }
    }
    return false;
}
