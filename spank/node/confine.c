/* In slurmstepd, as root: gives each task a cpuset where Slurm's cgroups have a safe place for one.
 * Elsewhere the task's affinity is all that binds it. */
#include "affinity/bind/cpuset.h"
#include "common/text.h"
#include "spank/node/placement.h"
#include "spank/node/step.h"
#include "spank/plugin.h"

#include <stdlib.h>
#include <string.h>

enum {
    NAME_SIZE = sizeof "/step_4294967295/user/task_4294967295"
};

/* Only the leaf that Slurm made for this very task will do. Its number is the task's on the node in
 * 22.05, and its rank in later releases. Through 24.11.0, without ConstrainDevices or
 * ConstrainRAMSpace, all tasks share task_special; and a task that is moved to a cgroup of our own
 * making survives scancel. */
static bool narrow_own_leaf(struct step *step, const struct cpuset *cpuset, unsigned task,
                            struct error *error)
{
    char leaf[NAME_SIZE];

    snprintf(leaf, sizeof leaf, "/step_%u/user/task_", step->step_id);

    const char *found = strstr(cpuset->folder, leaf);
    step->outcome->confined =
        found && text_to_number(found + strlen(leaf), UINT32_MAX, &(unsigned){0});
    return !step->outcome->confined ||
           cpuset_narrow(cpuset, layout_binding(step->layout, task)->cpus, error);
}

/* In v1 Slurm tracks processes in another hierarchy, so a child of the step's cpuset is safe. */
static bool create_own_child(struct step *step, const struct cpuset *cpuset, unsigned task,
                             pid_t process, struct error *error)
{
    char name[NAME_SIZE];

    snprintf(name, sizeof name, "/step_%u", step->step_id);

    const char *found = strstr(cpuset->folder, name);
    const char *below = found ? found + strlen(name) : NULL;
    step->outcome->confined = below && (*below == '\0' || *below == '/');
    if (!step->outcome->confined)
        return true;

    if (!step->cpuset_folders &&
        !(step->cpuset_folders = calloc(step->task_count, sizeof *step->cpuset_folders)))
        return error_no_memory(error);
    snprintf(name, sizeof name, "lama_%u", task);
    step->cpuset_folders[task] =
        cpuset_create_child(cpuset, name, layout_binding(step->layout, task)->cpus, process, error);
    return step->cpuset_folders[task] != NULL;
}

static bool find_task(const struct step *step, spank_t spank, unsigned *task)
{
    int id = -1;

    spank_get_item(spank, S_TASK_ID, &id);
    *task = (unsigned)id;
    return *task < step->task_count;
}

void node_confine_task(spank_t spank)
{
    struct step *step = &this_step;
    struct cpuset cpuset;
    struct error error;
    unsigned task;
    pid_t process;

    if (!step->active || step->outcome->failed || !find_task(step, spank, &task) ||
        spank_get_item(spank, S_TASK_PID, &process) != ESPANK_SUCCESS)
        return;
    if (step->affinities && !placement_note_affinity(step, task, process, &error))
        step_fail(step, &error);
    if (!step->wants_cpusets || !cpuset_find(process, &cpuset))
        return;
    if (cpuset.is_v2 ? !narrow_own_leaf(step, &cpuset, task, &error)
                     : !create_own_child(step, &cpuset, task, process, &error))
        step_fail(step, &error);
    free(cpuset.folder);
}

/* Slurm cannot remove the step's and the job's cgroups while ours is in them. */
static void remove_child(struct step *step, unsigned task)
{
    char **folder = &step->cpuset_folders[task];

    if (*folder && !cpuset_remove(*folder))
        slurm_info("lama: cannot remove %s", text_quote(*folder).text);
    free(*folder);
    *folder = NULL;
}

void node_release_task(spank_t spank)
{
    unsigned task;

    if (this_step.cpuset_folders && find_task(&this_step, spank, &task))
        remove_child(&this_step, task);
}

/* For a launch that Slurm gave up between fork and exec. */
void node_finish(void)
{
    for (unsigned task = 0; this_step.cpuset_folders && task < this_step.task_count; task++)
        remove_child(&this_step, task);
}
