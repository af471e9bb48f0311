#include "spank/srun/job.h"

#include "common/text.h"
#include "spank/compat.h"
#include "spank/gres.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Adds the names in a list such as "n[1-4],m7". As for srun, a list with a slash is a file. */
static void hosts_expand(struct words *names, const char *list)
{
    char *from_file = strchr(list, '/') ? slurm_read_hostfile(list, (int)NO_VAL) : NULL;
    compat_hostlist hosts = slurm_hostlist_create(from_file ? from_file : list);

    for (char *name; hosts && (name = slurm_hostlist_shift(hosts)); free(name))
        words_add(names, name);
    if (hosts)
        slurm_hostlist_destroy(hosts);
    free(from_file);
}

static bool asks_for_gpus(const slurm_job_info_t *record)
{
    const char *const requests[] = {record->tres_per_job, record->tres_per_node,
                                    record->tres_per_socket, record->tres_per_task};

    for (size_t i = 0; i < ARRAY_LENGTH(requests); i++)
        if (requests[i] && strstr(requests[i], "gpu"))
            return true;
    return false;
}

static bool read_record(struct job *job, const slurm_job_info_t *record, struct error *error)
{
    if (!record || !record->nodes || !*record->nodes ||
        (record->job_state & JOB_STATE_BASE) > JOB_SUSPENDED)
        return error_unmet(error, "job %u is not running. Check SLURM_JOB_ID and --jobid", job->id);

    job->gpus_asked_per_node = gres_count_gpus(record->tres_per_node);
    job->asks_for_gpus = asks_for_gpus(record);
    job->het_job_id = record->het_job_id;
    job->het_group = record->het_job_offset;
    job->cpu_count = record->num_cpus;
    job->partition = strdup(record->partition ? record->partition : "");
    job->identity = text_format("%u %lld %u %u %s", job->id, (long long)record->start_time,
                                record->restart_cnt, record->num_cpus, record->nodes);
    hosts_expand(&job->nodes, record->nodes);
    job->gpus = calloc(job->nodes.count + 1, sizeof(hwloc_bitmap_t));
    if (!job->partition || !job->identity || job->nodes.incomplete || !job->gpus)
        return error_no_memory(error);
    for (size_t i = 0; i < job->nodes.count; i++)
        if (!(job->gpus[i] =
                  gres_read_gpus(i < record->gres_detail_cnt ? record->gres_detail_str[i] : NULL)))
            return error_no_memory(error);
    return true;
}

bool job_load(struct job *job, unsigned id, unsigned het_group, struct error *error)
{
    job_info_msg_t *answer;
    const slurm_job_info_t *record = NULL;

    *job = (struct job){.id = id};
    if (compat_load_job(&answer, id) != SLURM_SUCCESS)
        return error_unmet(error, "cannot look up job %u: %s", id, slurm_strerror(errno));

    /* The id of a job array's last task also stands for all the others. */
    for (uint32_t i = 0; i < answer->record_count; i++) {
        const slurm_job_info_t *listed = &answer->job_array[i];

        if (listed->het_job_id == id ? listed->het_job_offset == het_group
                                     : compat_job_id(listed) == id)
            record = listed;
    }
    job->id = record ? compat_job_id(record) : id;

    bool loaded =
        record || het_group == 0
            ? read_record(job, record, error)
            : error_unmet(error,
                          "job %u has no component %u. Check --het-group, which counts from 0", id,
                          het_group);
    slurm_free_job_info_msg(answer);
    return loaded;
}

static void read_sorted(struct words *names, const char *list)
{
    if (list)
        hosts_expand(names, list);
    words_sort(names);
}

bool host_lists_read(struct words *required, struct words *excluded,
                     const struct command_line *line)
{
    const char *nodefile = command_line_typed(line, SRUN_NODEFILE);
    char *path = nodefile ? text_format("%s%s", strchr(nodefile, '/') ? "" : "./", nodefile) : NULL;
    bool has_path = !nodefile || path;

    read_sorted(required, nodefile ? path : command_line_typed(line, SRUN_NODELIST));
    read_sorted(excluded, command_line_typed(line, SRUN_EXCLUDE));
    free(path);
    return has_path && !required->incomplete && !excluded->incomplete;
}
