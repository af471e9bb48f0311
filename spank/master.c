#include "spank/master.h"

#include "spank/compat.h"
#include "spank/het_group.h"

#include <stdlib.h>
#include <string.h>

/* The caller frees the name. */
static char *find_node_of_rank_0(const slurm_step_layout_t *layout)
{
    compat_hostlist hosts = slurm_hostlist_create(layout->node_list);
    char *name = NULL;

    for (uint32_t node = 0; hosts && node < layout->node_cnt; node++) {
        name = slurm_hostlist_shift(hosts);
        if (layout->tasks[node] > 0 && layout->tids[node][0] == 0)
            break;
        free(name);
        name = NULL;
    }
    if (hosts)
        slurm_hostlist_destroy(hosts);
    return name;
}

/* A node's name in Slurm need not be that of a host. */
static char *find_host_of(char *node)
{
    node_info_msg_t *answer;

    if (slurm_load_node_single(&answer, node, SHOW_ALL) != SLURM_SUCCESS)
        return NULL;

    const char *listed = answer->record_count > 0 ? answer->node_array[0].node_hostname : NULL;
    char *host = strdup(listed ? listed : node);
    slurm_free_node_info_msg(answer);
    return host;
}

static bool is_users_job(uint32_t job_id, uid_t user)
{
    job_info_msg_t *answer;

    if (compat_load_job(&answer, job_id) != SLURM_SUCCESS)
        return false;

    bool is_own = answer->record_count > 0 && answer->job_array[0].user_id == user;
    slurm_free_job_info_msg(answer);
    return is_own;
}

char *master_find(char *const *variables, uid_t user, uint32_t own_job_id, uint32_t step_id)
{
    uint32_t job_id = own_job_id;
    bool shares_job = false;

    /* slurmstepd asks as root, and any user can forge the variables. */
    if (het_group_find_first(variables, &job_id, &shares_job) && job_id != own_job_id &&
        !is_users_job(job_id, user))
        return NULL;

    slurm_step_id_t id = compat_step_id(job_id, step_id);
    id.step_het_comp = shares_job ? 0 : NO_VAL;

    slurm_step_layout_t *layout = slurm_job_step_layout_get(&id);
    char *node = layout ? find_node_of_rank_0(layout) : NULL;
    char *host = node ? find_host_of(node) : NULL;
    free(node);
    slurm_job_step_layout_free(layout);
    return host;
}
