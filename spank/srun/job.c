#include "spank/srun/job.h"

#include "affinity/request/cpulist.h"
#include "common/text.h"
#include "spank/compat.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void hosts_expand(struct words *names, const char *list)
{
    char *from_file = strchr(list, '/') ? slurm_read_hostfile(list, (int)NO_VAL) : NULL;
    compat_hostlist hosts = slurm_hostlist_create(from_file ? from_file : list);

    for (char *name; hosts && (name = slurm_hostlist_shift(hosts)); free(name))
        words_add(names, name);
    if (hosts)
        slurm_hostlist_destroy(hosts);
    free(from_file);
}

/* A node's GRES read "gpu:a100:2(IDX:0,2),gpu:v100:1(IDX:3),nic:1(IDX:0)". */
static unsigned count_gpus(const char *detail)
{
    unsigned count = 0;

    for (const char *entry = detail; entry && *entry;) {
        const char *end = strchrnul(entry, ')');
        const char *indexes = strstr(entry, "(IDX:");

        if ((text_after(entry, "gpu:") || text_after(entry, "gpu(")) && indexes && indexes < end) {
            struct error ignored;
            char *list =
                strndup(indexes + strlen("(IDX:"), (size_t)(end - indexes) - strlen("(IDX:"));
            hwloc_bitmap_t set = list ? cpulist_parse(list, &ignored) : NULL;

            count += set ? (unsigned)hwloc_bitmap_weight(set) : 0;
            hwloc_bitmap_free(set);
            free(list);
        }
        entry = end + strspn(end, "),");
    }
    return count;
}

static bool read_record(struct job *job, const slurm_job_info_t *record, struct error *error)
{
    if (!record || !record->nodes || !*record->nodes ||
        (record->job_state & JOB_STATE_BASE) > JOB_SUSPENDED)
        return error_unmet(error, "job %u is not running. Check SLURM_JOB_ID and --jobid", job->id);

    job->cpu_count = record->num_cpus;
    job->is_heterogeneous = record->het_job_id != 0;
    job->partition = strdup(record->partition ? record->partition : "");
    job->identity = text_format("%u %lld %u %u %s", job->id, (long long)record->start_time,
                                record->restart_cnt, record->num_cpus, record->nodes);
    hosts_expand(&job->nodes, record->nodes);
    job->gpu_counts = calloc(job->nodes.count + 1, sizeof *job->gpu_counts);
    if (!job->partition || !job->identity || job->nodes.incomplete || !job->gpu_counts)
        return error_no_memory(error);
    for (size_t i = 0; i < job->nodes.count && i < record->gres_detail_cnt; i++)
        job->gpu_counts[i] = count_gpus(record->gres_detail_str[i]);
    return true;
}

bool job_load(struct job *job, unsigned id, struct error *error)
{
    job_info_msg_t *answer;
    const slurm_job_info_t *record = NULL;

    *job = (struct job){.id = id};
    if (compat_load_job(&answer, id) != SLURM_SUCCESS)
        return error_unmet(error, "cannot look up job %u: %s", id, slurm_strerror(errno));

    /* The id of a job array's last task also stands for all the others. */
    for (uint32_t i = 0; i < answer->record_count; i++)
        if (compat_job_id(&answer->job_array[i]) == id)
            record = &answer->job_array[i];

    bool loaded = read_record(job, record, error);
    slurm_free_job_info_msg(answer);
    return loaded;
}

void job_clear(struct job *job)
{
    free(job->partition);
    words_clear(&job->nodes);
    free(job->gpu_counts);
    free(job->identity);
    *job = (struct job){0};
}
