#include "affinity/cli/job_record.h"

#include "affinity/cli/slurm_command.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *job_record_get(const struct words *record, const char *name)
{
    const char *value = variables_get(record->items, name);

    return value ? value : "";
}

/* As squeue shows it: 812, or 812_3 in an array, or 812+1 in a heterogeneous job. */
static bool scan_id(const char *id, unsigned *number, bool *is_plain)
{
    if (!text_scan_number(&id, UINT32_MAX, number) || *number == 0)
        return false;
    *is_plain = !*id;
    return *is_plain ||
           (strchr("_+", *id++) && text_scan_number(&id, UINT32_MAX, &(unsigned){0}) && !*id);
}

/* The id of an array's last task stands for all the others too, and so does that of a
 * heterogeneous job's first component. */
bool job_record_load(struct words *record, const char *id, struct error *error)
{
    unsigned number;
    unsigned found_number = 0;
    bool is_plain;

    if (!scan_id(id, &number, &is_plain))
        return error_malformed(error,
                               "--job=%s: give a job's id as squeue shows it, such as 812 or 812_3",
                               text_quote(id).text);

    char *output = scontrol_show("job", id, error);
    bool is_unknown =
        output || strstr(error->text, "Invalid job id") || strstr(error->text, "not found");
    bool found = false;
    for (char *rest = output; !found && scontrol_next_record(&rest, "JobId=", record);)
        found = text_to_number(job_record_get(record, "JobId"), UINT32_MAX, &found_number) &&
                (!is_plain || found_number == number);
    free(output);
    if (!found && is_unknown)
        error_unmet(error, "Slurm knows no job %s, which may have ended. 'squeue --me' lists yours",
                    id);
    else if (!found)
        error_unmet(error, "cannot look up job %s: %s", id, error->text);
    return found;
}

bool job_record_check_running(const struct words *record, const char *id, struct error *error)
{
    const char *state = job_record_get(record, "JobState");
    const char *user = job_record_get(record, "UserId"); /* as in "ada(1000)" */
    const char *user_number = strrchr(user, '(');

    if (!user_number || strtoul(user_number + 1, NULL, 10) != getuid())
        return error_unmet(error, "job %s belongs to %s, and only its owner can ask its nodes", id,
                           text_quote(user).text);
    if (strcmp(state, "PENDING") == 0 || strcmp(state, "CONFIGURING") == 0)
        return error_unmet(error, "job %s is pending, and has no nodes to ask yet", id);
    if (strcmp(state, "SUSPENDED") == 0 || strcmp(state, "STOPPED") == 0)
        return error_unmet(error, "job %s is suspended, so its nodes cannot be asked", id);
    return strcmp(state, "RUNNING") == 0 ||
           error_unmet(error, "job %s has ended or is no longer running (%s)", id,
                       text_quote(state).text);
}
