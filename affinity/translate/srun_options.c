#include "affinity/translate/srun_step.h"

#include "affinity/bounds.h"
#include "common/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    NODES = OLD_FIRST_OWN,
    NTASKS,
    NTASKS_PER_NODE,
    NTASKS_PER_SOCKET,
    NTASKS_PER_CORE,
    CPUS_PER_TASK,
    THREADS_PER_CORE,
    EXACT,
    WHOLE,
    OVERCOMMIT,
    DISTRIBUTION,
    HINT,
    CPU_BIND,
    MEM_BIND
};

const struct old_names srun_step_options[] = {
    {NODES, "nodes= N=", NULL},
    {NTASKS, "ntasks= n=", NULL},
    {NTASKS_PER_NODE, "ntasks-per-node= tasks-per-node=", NULL},
    {NTASKS_PER_SOCKET, "ntasks-per-socket=", NULL},
    {NTASKS_PER_CORE, "ntasks-per-core=", NULL},
    {CPUS_PER_TASK, "cpus-per-task= c=", NULL},
    {THREADS_PER_CORE, "threads-per-core=", NULL},
    {EXACT, "exact exclusive?", NULL},
    {WHOLE, "whole", NULL},
    {OVERCOMMIT, "overcommit O", NULL},
    {DISTRIBUTION, "distribution= m=", NULL},
    {HINT, "hint=", NULL},
    {CPU_BIND, "cpu-bind= cpu_bind=", NULL},
    {MEM_BIND, "mem-bind= mem_bind=", NULL},
    {OLD_UNMODELLED, "core-spec= S= thread-spec=", "Name the CPUs that it leaves with --allowed"},
    {OLD_UNMODELLED, "cpus-per-gpu= tres-per-task=", "Write -c and --gpus-per-task in its place"},
    {OLD_UNMODELLED, "extra-node-info= B= sockets-per-node= cores-per-socket= mincpus=",
     "Name the CPUs that the job gets with --allowed"},
    {OLD_UNMODELLED, "het-group= pack-group= no-allocate Z ntasks-per-tres= mpibind?", NULL},
    {OLD_UNRELATED,
     "accel-bind= account= A= acctg-freq= async bb= bbf= bcast? bcast-exclude= begin= b= chdir= D= "
     "cluster-constraint= clusters= M= comment= compress? consolidate-segments constraint= C= "
     "container= container-id= container-type= container-image= container-mounts= container-name= "
     "container-workdir= container-env= container-mount-home no-container-mount-home "
     "container-remap-root container-writable contiguous cpu-freq= deadline= delay-boot= "
     "dependency= d= disable-status X environment= epilog= error= e= exclude= x= export= extra= "
     "gid= gpu-bind= gpu-freq= gpus= G= gpus-per-node= gpus-per-socket= gpus-per-task= gres= "
     "gres-flags= hold H ignore-signals= immediate? I? input= i= job-name= J= jobid= "
     "kill-on-bad-exit? K? label l licenses= L= mail-type= mail-user= mcs-label= mem= mem-per-cpu= "
     "mem-per-gpu= mem-update= mpi= msg-timeout= multi-prog network= nice? no-kill? k? nodefile= "
     "F= "
     "nodelist= w= ntasks-per-gpu= oom-kill-step? open-mode= output= o= overlap? oversubscribe s "
     "partition= p= power= prefer= preserve-env E priority= profile= prolog= propagate? pty? qos= "
     "q= quiet Q quit-on-interrupt reboot relative= r= reservation= resources= resv-ports? "
     "segment= "
     "send-libs? signal= slurmd-debug= spread-job spread-segments stepmgr switches= task-epilog= "
     "task-prolog= test-only threads= T= time= t= time-min= tmp= treewidth= tres-bind= uenv= uid= "
     "unbuffered u use-min-nodes verbose v view= wait= W= wait-for-children wckey= x11?",
     NULL},
    {0},
};

static const struct {
    const char *word;
    enum cpu_bind cpu_bind;
    enum level unit;
} bind_words[] = {
    {"no", CPU_BIND_NONE, 0},
    {"none", CPU_BIND_NONE, 0},
    {"rank", CPU_BIND_RANK, 0},
    {"rank_ldom", CPU_BIND_RANK_LDOM, 0},
    {"thread", 0, LEVEL_THREAD},
    {"threads", 0, LEVEL_THREAD},
    {"core", 0, LEVEL_CORE},
    {"cores", 0, LEVEL_CORE},
    {"socket", 0, LEVEL_SOCKET},
    {"sockets", 0, LEVEL_SOCKET},
    {"ldom", 0, LEVEL_NUMA},
    {"ldoms", 0, LEVEL_NUMA},
    {"v", 0, 0},
    {"verbose", 0, 0},
    {"q", 0, 0},
    {"quiet", 0, 0},
};

static const struct list_syntax numbers = {LIST_OF_NUMBERS, ',', 0, '*'};
static const struct list_syntax masks = {LIST_OF_MASKS, ',', 0, '*'};

/* Cuts off the next word of a value such as "v,map_cpu:0,4", in which a list keeps its commas. */
static char *cut_word(char **rest)
{
    char *word = *rest;

    for (char *comma = strchr(word, ','); comma; comma = strchr(comma + 1, ',')) {
        size_t digit_count = strspn(comma + 1, "0123456789abcdefABCDEF");

        if (!isdigit((unsigned char)comma[1]) && !strchr(",*", comma[1 + digit_count])) {
            *comma = '\0';
            *rest = comma + 1;
            return word;
        }
    }
    *rest = NULL;
    return word;
}

/* Whether a word is `map_KIND:LIST` or `mask_KIND:LIST`, in one of Slurm's spellings. */
static const struct list_syntax *find_list(const char *word, const char *kind, const char **list)
{
    bool is_mask = strncasecmp(word, "mask", 4) == 0;

    if (!is_mask && strncasecmp(word, "map", 3) != 0)
        return NULL;
    word += is_mask ? 4 : 3;
    word += *word == '_';
    if (strncasecmp(word, kind, strlen(kind)) != 0)
        return NULL;
    word += strcspn(word, ":=");
    *list = *word ? word + 1 : word;
    return is_mask ? &masks : &numbers;
}

typedef bool word_reader(struct srun_step *step, struct old_job *job, char *word,
                         struct error *error);

static bool read_cpu_bind(struct srun_step *step, struct old_job *job, char *word,
                          struct error *error)
{
    const char *list;
    const struct list_syntax *of_cpus = find_list(word, "cpu", &list);
    const struct list_syntax *syntax = of_cpus ? of_cpus : find_list(word, "ldom", &list);

    (void)job;
    if (syntax) {
        step->cpu_bind = of_cpus ? CPU_BIND_CPU_LIST : CPU_BIND_LDOM_LIST;
        sets_clear(&step->list);
        return sets_add_list(&step->list, list, syntax, error);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(bind_words); i++) {
        if (!text_is_word(word, bind_words[i].word))
            continue;
        if (bind_words[i].cpu_bind)
            step->cpu_bind = bind_words[i].cpu_bind;
        if (bind_words[i].unit)
            step->unit = bind_words[i].unit;
        return true;
    }
    return error_malformed(error,
                           "'%s' is no kind of binding. Write none, threads, cores, sockets, "
                           "ldoms, rank_ldom, or a list after map_cpu:, mask_cpu:, map_ldom: or "
                           "mask_ldom:",
                           text_quote(word).text);
}

static bool read_hint(struct srun_step *step, struct old_job *job, char *word, struct error *error)
{
    bool is_bound = text_is_word(word, "compute_bound") || text_is_word(word, "memory_bound");
    bool uses_threads = text_is_word(word, "multithread");

    (void)job;
    if (!is_bound && !uses_threads && !text_is_word(word, "nomultithread"))
        return error_malformed(error,
                               "write compute_bound, memory_bound, multithread or nomultithread");
    step->threads_per_core = !uses_threads;
    if (step->unit != LEVEL_THREAD)
        step->unit = is_bound ? LEVEL_CORE : LEVEL_THREAD;
    return true;
}

static bool read_mem_bind(struct srun_step *step, struct old_job *job, char *word,
                          struct error *error)
{
    static const char *const idle_words[] = {"no", "none", "v", "verbose", "q", "quiet"};

    (void)step;
    for (size_t i = 0; i < ARRAY_LENGTH(idle_words); i++)
        if (text_is_word(word, idle_words[i]))
            return true;
    job->binds_memory = true;
    return text_is_word(word, "local") ||
           error_unmet(error, "only local and none are modelled. Translate the line without it, "
                              "and put it back on the new one");
}

static bool read_gpu_bind(struct srun_step *step, struct old_job *job, char *word,
                          struct error *error)
{
    const char *list;
    const struct list_syntax *syntax = find_list(word, "gpu", &list);

    (void)step;
    job->takes_nearest_gpus |= text_is_word(word, "closest") || text_after(word, "single:");
    return !syntax || sets_add_list(&job->gpus, list, syntax, error);
}

static bool read_words(struct srun_step *step, struct old_job *job, const struct old_option *option,
                       word_reader *read_word, struct error *error)
{
    if (!option)
        return true;

    char *copy = strdup(option->value);
    bool read = copy || error_no_memory(error);

    for (char *rest = copy; read && rest;)
        read = read_word(step, job, cut_word(&rest), error);
    free(copy);
    return read || old_option_blame(option, error);
}

/* Moves past one of the methods that `:` parts, of which the first `count` may stand here. */
static bool scan_method(const char **cursor, size_t count, enum distribution *method)
{
    static const char *const names[] = {"block", "cyclic", "fcyclic"};
    size_t length = strcspn(*cursor, ":,");
    bool is_known = length == 1 && **cursor == '*';

    for (size_t i = 0; i < count; i++) {
        if (length == strlen(names[i]) && strncasecmp(*cursor, names[i], length) == 0) {
            *method = (enum distribution)i;
            is_known = true;
        }
    }
    *cursor += length;
    return is_known;
}

static bool read_distribution(struct srun_step *step, const char *text, struct error *error)
{
    /* Slurm takes a method for the cores, but task/affinity has no use for it. */
    enum distribution over_cores;
    enum distribution *later[] = {&step->over_sockets, &over_cores};

    if (strncasecmp(text, "plane", 5) == 0) {
        step->over_nodes = DISTRIBUTION_PLANE;
        return (text[5] == '=' && text_to_number(text + 6, MOST_RANKS, &step->plane_size) &&
                step->plane_size > 0) ||
               error_malformed(error, "write the size too, as in plane=4");
    }
    if (text_is_word(text, "arbitrary") || text_is_word(text, "hostfile"))
        return error_unmet(error, "a host file is not modelled. Write its hosts and the CPUs "
                                  "into a rankfile");

    bool is_sound = true;
    if (!text_is_word(text, "pack") && !text_is_word(text, "nopack")) {
        is_sound = scan_method(&text, 2, &step->over_nodes);
        for (size_t i = 0; is_sound && *text == ':' && i < ARRAY_LENGTH(later); i++) {
            text++;
            is_sound = scan_method(&text, 3, later[i]);
        }
        text += *text == ',';
    }
    step->packs_nodes = text_is_word(text, "pack");
    return (is_sound && (!*text || step->packs_nodes || text_is_word(text, "nopack"))) ||
           error_malformed(error, "write block, cyclic or plane=SIZE, or methods for nodes and "
                                  "sockets, as in block:cyclic");
}

static bool read_counts(struct srun_step *step, const struct old_line *line, struct error *error)
{
    const struct old_option *nodes = old_line_find(line, NODES);
    const char *cursor = nodes ? nodes->value : "";
    unsigned most;

    if (text_scan_number(&cursor, MOST_NODES, &step->node_count) && *cursor == '-') {
        if (!text_to_number(cursor + 1, MOST_NODES, &most) || most != step->node_count ||
            most == 0) {
            error_unmet(error, "a range leaves the number of nodes open. Give one number");
            return old_option_blame(nodes, error);
        }
    } else if (!old_line_count(line, NODES, &step->node_count, error)) {
        return false;
    }
    return old_line_count(line, NTASKS, &step->task_count, error) &&
           old_line_count(line, NTASKS_PER_NODE, &step->tasks_per_node, error) &&
           old_line_count(line, NTASKS_PER_SOCKET, &step->tasks_per_socket, error) &&
           old_line_count(line, NTASKS_PER_CORE, &step->tasks_per_core, error) &&
           old_line_count(line, CPUS_PER_TASK, &step->cpus_per_task, error) &&
           old_line_count(line, THREADS_PER_CORE, &step->threads_per_core, error);
}

static bool read_binding(struct srun_step *step, struct old_job *job, struct error *error)
{
    const struct old_option *cpu_bind = old_line_find(&job->line, CPU_BIND);
    const struct old_option *hint = old_line_find(&job->line, HINT);

    if (!read_words(step, job, cpu_bind, read_cpu_bind, error))
        return false;
    if (step->cpu_bind == CPU_BIND_RANK && !step->is_22_05) {
        step->cpu_bind = CPU_BIND_BY_SLURM;
        words_add(&job->notes, "srun has ignored --cpu-bind=rank since 24.11, and so does this");
    }

    bool is_chosen = step->cpu_bind != CPU_BIND_BY_SLURM || step->unit != LEVEL_NODE;
    if (hint && (is_chosen || step->threads_per_core || step->tasks_per_core)) {
        struct srun_step ignored = {0};

        if (!read_words(&ignored, job, hint, read_hint, error))
            return false;
        words_add(&job->notes, "srun ignores --hint beside --cpu-bind, --threads-per-core or "
                               "--ntasks-per-core, and so does this");
    } else if (hint) {
        return read_words(step, job, hint, read_hint, error);
    }
    if (step->unit != LEVEL_NODE)
        return true;
    if (step->threads_per_core && (!cpu_bind || text_is_word(cpu_bind->value, "v") ||
                                   text_is_word(cpu_bind->value, "verbose")))
        step->unit = LEVEL_THREAD;
    else if (step->tasks_per_core)
        step->unit = step->tasks_per_core == 1 || step->is_22_05 ? LEVEL_CORE : LEVEL_THREAD;
    else if (step->tasks_per_socket)
        step->unit = LEVEL_SOCKET;
    return true;
}

static bool is_named(const struct old_option *option, const char *name)
{
    return strcmp(option->name, name) == 0;
}

/* These stay on the new line, where they still count. */
static bool read_staying(struct srun_step *step, struct old_job *job, struct error *error)
{
    for (size_t i = 0; i < job->line.count; i++) {
        const struct old_option *option = &job->line.options[i];
        bool lists_nodes = is_named(option, "-w") || is_named(option, "--nodelist") ||
                           is_named(option, "-F") || is_named(option, "--nodefile");
        bool counts_tasks = is_named(option, "--ntasks-per-gpu");

        if ((lists_nodes && !step->node_count && job->given.may_copy_node &&
             strpbrk(option->value, ",[/ ")) ||
            (counts_tasks && !step->task_count && !job->given.rank_count)) {
            error_unmet(error, "the number that this implies is not worked out. Add %s to the line",
                        lists_nodes ? "-N" : "-n");
            return old_option_blame(option, error);
        }
        if (is_named(option, "--gpu-bind") && !read_words(step, job, option, read_gpu_bind, error))
            return false;
        job->slurm_binds_gpus |=
            counts_tasks || is_named(option, "--gpu-bind") || is_named(option, "--gpus-per-task") ||
            is_named(option, "--tres-bind") || is_named(option, "--accel-bind");
    }
    return true;
}

bool srun_step_read(struct srun_step *step, struct old_job *job, struct error *error)
{
    const struct old_line *line = &job->line;
    const struct old_option *distribution = old_line_find(line, DISTRIBUTION);

    step->over_sockets = DISTRIBUTION_CYCLIC;
    if (distribution && !read_distribution(step, distribution->value, error))
        return old_option_blame(distribution, error);
    if (!read_counts(step, line, error) || !read_binding(step, job, error) ||
        !read_words(step, job, old_line_find(line, MEM_BIND), read_mem_bind, error) ||
        !read_staying(step, job, error))
        return false;
    step->overcommits = old_line_find(line, OVERCOMMIT) != NULL;
    if (step->overcommits && old_line_find(line, EXACT))
        return error_unmet(error, "--overcommit beside --exact or --exclusive is not modelled. "
                                  "Translate the line without one of them");
    step->is_exact = (old_line_find(line, EXACT) && !old_line_find(line, WHOLE)) ||
                     (step->cpus_per_task && !step->overcommits);
    job->cpus_per_task = step->cpus_per_task;
    if (old_line_find(line, EXACT))
        words_add(
            &job->notes,
            "--exact and --exclusive are left out, as in a job they let Slurm choose the CPUs. "
            "Outside a job, add --exclusive again; for steps side by side, see --lama-part");
    return true;
}
