/* Slurm's headers, and the calls whose form differs between its releases. */
#ifndef SPANK_COMPAT_H
#define SPANK_COMPAT_H

#include <signal.h>
#include <slurm/slurm.h>
#include <slurm/slurm_errno.h>
#include <slurm/spank.h>
#include <stdbool.h>

#define SLURM_AT_LEAST(major, minor) (SLURM_VERSION_NUMBER >= SLURM_VERSION_NUM(major, minor, 0))

#if SLURM_AT_LEAST(23, 11)
typedef hostlist_t *compat_hostlist;
#else
typedef hostlist_t compat_hostlist;
#endif

/* Slurm has no public call for these two. Its programs export them for its own plugins, in every
 * release that we build for; being weak, they are NULL in one that does not. */
extern slurm_conf_t slurm_conf __attribute__((weak));
extern bool gres_use_local_device_index(void) __attribute__((weak));

/* In slurmstepd: whether a device cgroup holds each task to the GPUs that Slurm binds it to. */
static inline bool compat_constrains_devices(void)
{
    return !gres_use_local_device_index || gres_use_local_device_index();
}

static inline slurm_step_id_t compat_step_id(uint32_t job, uint32_t step)
{
    return (slurm_step_id_t){.job_id = job, .step_id = step, .step_het_comp = NO_VAL};
}

static inline int compat_load_job(job_info_msg_t **answer, uint32_t job)
{
#if SLURM_AT_LEAST(26, 5)
    return slurm_load_job(answer, compat_step_id(job, NO_VAL), SHOW_ALL | SHOW_DETAIL);
#else
    return slurm_load_job(answer, job, SHOW_ALL | SHOW_DETAIL);
#endif
}

static inline uint32_t compat_job_id(const slurm_job_info_t *record)
{
#if SLURM_AT_LEAST(25, 11)
    return record->step_id.job_id;
#else
    return record->job_id;
#endif
}

static inline int compat_complete_job(uint32_t job, uint32_t wait_status)
{
#if SLURM_AT_LEAST(25, 11)
    slurm_step_id_t id = compat_step_id(job, NO_VAL);

    return slurm_complete_job(&id, wait_status);
#else
    return slurm_complete_job(job, wait_status);
#endif
}

static inline int compat_kill_step(uint32_t job, uint32_t step)
{
#if SLURM_AT_LEAST(25, 11)
    slurm_step_id_t id = compat_step_id(job, step);

    return slurm_kill_job_step(&id, SIGKILL, 0);
#elif SLURM_AT_LEAST(23, 11)
    return slurm_kill_job_step(job, step, SIGKILL, 0);
#else
    return slurm_kill_job_step(job, step, SIGKILL);
#endif
}

#endif
