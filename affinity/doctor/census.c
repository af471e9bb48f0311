#include "affinity/doctor/census.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"
#include "common/text.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Any process of the machine. */
struct entry {
    unsigned id;
    struct task_stat stat;
    struct entry *parent;
    struct member *member;
    unsigned running_programs; /* of its children, which are not just forks of it */
};

struct table {
    struct entry *entries; /* by id */
    unsigned count;
};

static int compare_ids(const void *left, const void *right)
{
    return (int)*(const unsigned *)left - (int)*(const unsigned *)right;
}

static bool is_running_program(const struct entry *entry)
{
    return entry->parent && entry->stat.is_runnable &&
           strcmp(entry->stat.name, entry->parent->stat.name) != 0;
}

static struct table list_processes(void)
{
    unsigned *ids = procfs_list(0);
    struct table table = {grow(NULL, 0, sizeof *table.entries), 0};

    for (const unsigned *id = ids; *id; id++) {
        table.entries = grow(table.entries, table.count, sizeof *table.entries);
        table.entries[table.count] = (struct entry){.id = *id};
        table.count += procfs_read_stat(*id, 0, &table.entries[table.count].stat);
    }
    free(ids);
    qsort(table.entries, table.count, sizeof *table.entries, compare_ids);
    for (struct entry *entry = table.entries; entry < table.entries + table.count; entry++) {
        entry->parent =
            bsearch(&entry->stat.parent, table.entries, table.count, sizeof *entry, compare_ids);
        if (is_running_program(entry))
            entry->parent->running_programs++;
    }
    return table;
}

static bool read_number(const struct member *member, const char *name, unsigned *number)
{
    const char *text = variables_get(member->variables.items, name);

    return text && text_to_number(text, UINT_MAX, number);
}

static bool holds_number(const struct words *list, unsigned number)
{
    for (size_t i = 0; i < list->count; i++)
        if (strtoul(list->items[i], NULL, 10) == number)
            return true;
    return false;
}

static bool descends_from_root(const struct entry *entry, const struct subject *subject)
{
    while (entry && !holds_number(&subject->roots, entry->id))
        entry = entry->parent;
    return entry != NULL;
}

static bool is_named(const struct entry *entry, const char *name)
{
    return strcmp(entry->stat.name, name) == 0;
}

/* slurmstepd's title is as in "slurmstepd: [812.batch]". */
static bool read_title(const struct entry *entry, struct member *member)
{
    while (entry && !is_named(entry, "slurmstepd"))
        entry = entry->parent;

    char *title = entry ? procfs_read(entry->id, "cmdline") : NULL;
    const char *rest = title ? text_after(title, "slurmstepd: [") : NULL;
    bool is_read = rest && text_scan_number(&rest, UINT_MAX, &member->job) && *rest++ == '.';

    if (is_read)
        snprintf(member->step, sizeof member->step, "%.*s", (int)strcspn(rest, "]+ "), rest);
    free(title);
    return is_read;
}

/* The variables serve where a process has left its parent, or /proc hides root's processes. */
static void find_job_and_step(const struct entry *entry, struct member *member)
{
    unsigned step;

    if (read_title(entry, member) || !read_number(member, "SLURM_JOB_ID", &member->job))
        return;
    if (read_number(member, "SLURM_STEP_ID", &step))
        snprintf(member->step, sizeof member->step, "%u", step);
    else
        strcpy(member->step, "batch");
}

/* Several of Slurm's nodes can be on one machine. Hydra gives all ranks the name of its own. */
static bool is_on_this_node(const struct member *member)
{
    const char *own = getenv("SLURMD_NODENAME");
    const char *node = variables_get(member->variables.items, "SLURMD_NODENAME");
    char path[sizeof "/proc/4294967295/ns/uts"];
    struct stat ours;
    struct stat theirs;

    if (own && node && !variables_get(member->variables.items, "MPI_LOCALRANKID"))
        return strcmp(own, node) == 0;
    snprintf(path, sizeof path, "/proc/%u/ns/uts", member->id);
    return stat("/proc/self/ns/uts", &ours) != 0 || stat(path, &theirs) != 0 ||
           ours.st_ino == theirs.st_ino;
}

/* A command that we start in a step has our own variables, which make it no task of srun's. */
static bool is_task_of_srun(const struct member *member)
{
    const char *own_task = getenv("SLURM_TASK_PID");
    const char *task = variables_get(member->variables.items, "SLURM_TASK_PID");

    return text_to_number(member->step, UINT_MAX, &(unsigned){0}) &&
           !(own_task && task && strcmp(own_task, task) == 0);
}

static void identify(struct member *member)
{
    char *const *variables = member->variables.items;
    unsigned *rank = &member->rank;

    if (variables_get(variables, "TORCHELASTIC_RUN_ID") && read_number(member, "RANK", rank))
        member->launcher = LAUNCHER_TORCHRUN;
    else if (read_number(member, "OMPI_COMM_WORLD_RANK", rank) ||
             read_number(member, "PALS_RANKID", rank) ||
             (variables_get(variables, "MPI_LOCALRANKID") && read_number(member, "PMI_RANK", rank)))
        member->launcher = LAUNCHER_MPIRUN;
    else if (is_task_of_srun(member) && read_number(member, "SLURM_PROCID", rank))
        member->launcher = LAUNCHER_SRUN;
    if (*rank >= MOST_RANKS)
        *rank = 0;
}

static bool is_step_chosen(const struct subject *subject, const char *step)
{
    for (size_t i = 0; i < subject->steps.count; i++)
        if (strcmp(subject->steps.items[i], step) == 0)
            return true;
    return subject->steps.count == 0 && subject->roots.count == 0;
}

static bool belongs_to_subject(struct member *member, const struct entry *entry,
                               const struct subject *subject)
{
    bool is_descendant = descends_from_root(entry, subject);

    if ((!is_descendant && !subject->job) || entry->id == (unsigned)getpid() ||
        is_named(entry, "slurmstepd") || !procfs_read_variables(entry->id, &member->variables) ||
        variables_get(member->variables.items, OBSERVER_VARIABLE))
        return false;

    find_job_and_step(entry, member);
    member->is_chosen = is_descendant || is_step_chosen(subject, member->step);
    return (is_descendant || (member->job == subject->job && is_on_this_node(member))) &&
           procfs_read_status(entry->id, 0, member->cpus, &(double){0});
}

static void add_members(struct census *census, struct table *table, const struct subject *subject)
{
    for (struct entry *entry = table->entries; entry < table->entries + table->count; entry++) {
        struct member member = {.id = entry->id, .stat = entry->stat, .cpus = allocate_set()};
        bool belongs = belongs_to_subject(&member, entry, subject);

        if (belongs && !is_named(entry, "srun")) {
            identify(&member);
            *(entry->member = &census->members[census->count++]) = member;
            continue;
        }
        if (belongs && member.is_chosen)
            words_add_format(&census->sruns, "%u", entry->id);
        words_clear(&member.variables);
        hwloc_bitmap_free(member.cpus);
    }
}

/* A child may have cleared its variables. Without a launcher, ranks are told apart by their
 * bindings, or by being programs that run side by side, as in a task farm. */
static bool is_part_of_parent(const struct entry *entry, const struct member *parent)
{
    const struct member *child = entry->member;

    if (child->is_chosen != parent->is_chosen)
        return false;
    if (child->launcher == LAUNCHER_NONE && parent->launcher == LAUNCHER_NONE)
        return hwloc_bitmap_isequal(child->cpus, parent->cpus) &&
               !(is_running_program(entry) && entry->parent->running_programs > 1);
    return child->launcher < parent->launcher ||
           (child->launcher == parent->launcher && child->rank == parent->rank);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tree of processes */
static struct member *find_leader(const struct entry *entry)
{
    struct member *member = entry->member;

    if (member->leader)
        return member->leader;

    struct member *above =
        entry->parent && entry->parent->member ? find_leader(entry->parent) : NULL;
    if (above && is_part_of_parent(entry, above))
        return member->leader = above;
    if (above)
        *(member->launcher == LAUNCHER_NONE ? &above->has_ranks_below : &above->is_launcher) = true;
    member->launch = member->launcher > LAUNCHER_SRUN ? member->stat.parent : member->id;
    return member->leader = member;
}

/* A step is one launch. */
static void join_steps(struct census *census)
{
    for (struct member *member = census->members; member < census->members + census->count;
         member++)
        for (const struct member *first = census->members;
             member->leader == member && member->launcher == LAUNCHER_SRUN && first < member;
             first++)
            if (first->leader == first && first->launcher == LAUNCHER_SRUN &&
                first->job == member->job && strcmp(first->step, member->step) == 0)
                member->launch = first->launch;
}

/* A task's daemon has left its parent, and belongs to its rank all the same. */
static void join_equal_ranks(struct census *census)
{
    for (struct member *member = census->members; member < census->members + census->count;
         member++) {
        const struct member *own = member->leader;

        for (struct member *first = census->members;
             own->launcher == LAUNCHER_SRUN && first < member; first++)
            if (first->leader->launch == own->launch && first->leader->rank == own->rank)
                member->leader = first->leader;
    }
}

struct census census_take(const struct subject *subject)
{
    struct table table = list_processes();
    struct census census = {.members = allocate(table.count, sizeof *census.members)};

    add_members(&census, &table, subject);
    for (unsigned i = 0; i < table.count; i++)
        if (table.entries[i].member)
            find_leader(&table.entries[i]);
    join_steps(&census);
    join_equal_ranks(&census);
    free(table.entries);
    return census;
}

void census_clear(struct census *census)
{
    for (unsigned i = 0; i < census->count; i++) {
        words_clear(&census->members[i].variables);
        hwloc_bitmap_free(census->members[i].cpus);
    }
    free(census->members);
    words_clear(&census->sruns);
    *census = (struct census){0};
}
