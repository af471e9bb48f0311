#include "spank/decide/srun_options.h"

#include "common/text.h"

#include <slurm/slurm.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Reads a count as Slurm does, with its suffixes k and m. srun has refused anything worse. */
static unsigned scan_count(const char **cursor)
{
    char *end;
    unsigned long count = strtoul(*cursor, &end, 10);
    int shift = *end == 'k' || *end == 'K' ? 10 : *end == 'm' || *end == 'M' ? 20 : 0;

    *cursor = end + (shift > 0);
    return count > (UINT32_MAX >> shift) ? UINT32_MAX : (unsigned)count << shift;
}

static unsigned to_count(const char *text)
{
    return text ? scan_count(&text) : 0;
}

unsigned srun_count_gpus(const char *request)
{
    unsigned count = 0;

    while (request && *request) {
        const char *end = strchrnul(request, ',');
        const char *colon = memrchr(request, ':', (size_t)(end - request));

        count += to_count(colon ? colon + 1 : request);
        request = *end ? end + 1 : end;
    }
    return count;
}

/* The count of one resource in a list such as "cpu=4,gres/gpu:a100=1". */
static unsigned count_resource(const char *list, const char *name)
{
    const char *start = list ? strstr(list, name) : NULL;
    const char *count = start ? strchrnul(start, ',') : NULL;

    while (count != start && count[-1] != '=' && count[-1] != ':')
        count--;
    return to_count(count);
}

/* srun exports a distribution and a binding to its tasks; a nested srun's user chose neither. */
static const char *get_unless_inherited(const struct command_line *line, enum srun_option id)
{
    unsigned step;
    const char *step_text = variables_get(line->variables, "SLURM_STEP_ID");
    bool is_nested = step_text && text_to_number(step_text, SLURM_MAX_NORMAL_STEP_ID, &step);

    return is_nested ? command_line_typed(line, id) : command_line_get(line, id);
}

static void read_node_range(struct srun_options *srun, const char *text)
{
    srun->least_nodes = srun->most_nodes = text ? scan_count(&text) : 0;
    while (text && (*text == '-' || *text == ',')) {
        text++;
        srun->most_nodes = scan_count(&text);
    }
    if (srun->most_nodes < srun->least_nodes)
        srun->most_nodes = srun->least_nodes;
}

static unsigned read_cpus_per_task(const struct command_line *line, bool has_all_cpus)
{
    unsigned typed = to_count(command_line_typed(line, SRUN_CPUS_PER_TASK));

    if (!typed)
        typed = count_resource(command_line_typed(line, SRUN_TRES_PER_TASK), "cpu");
    if (typed)
        return typed;

#if SLURM_VERSION_NUMBER < SLURM_VERSION_NUM(23, 11, 0)
    /* This srun ignores the job's -c. We take it as later ones do, for it is what the user means,
     * except in a step that lacks the CPUs: one with more tasks than the job, or with --exact. */
    if (!variables_get(line->variables, "SRUN_CPUS_PER_TASK") &&
        (!has_all_cpus || to_count(command_line_typed(line, SRUN_NTASKS)) >
                              to_count(variables_get(line->variables, "SLURM_NTASKS"))))
        return 0;
#else
    (void)has_all_cpus;
#endif
    return to_count(command_line_get(line, SRUN_CPUS_PER_TASK));
}

/* Every hint but "multithread" asks for one thread per core. The command line beats variables, and
 * --threads-per-core beats a hint. */
static unsigned read_threads_per_core(const struct command_line *line)
{
    const char *threads = command_line_get(line, SRUN_THREADS_PER_CORE);
    const char *hint = command_line_get(line, SRUN_HINT);

    if (command_line_typed(line, SRUN_THREADS_PER_CORE) ||
        (threads && !command_line_typed(line, SRUN_HINT)))
        return to_count(threads);
    return hint && (strcasestr(hint, "nomultithread") || strcasestr(hint, "_bound"));
}

bool srun_asks_for_whole_nodes(const struct command_line *line)
{
    const char *exclusive = command_line_get(line, SRUN_EXCLUSIVE);

    return exclusive && (!*exclusive || text_is_word(exclusive, "exclusive"));
}

bool srun_asks_for_gpus(const struct command_line *line)
{
    return command_line_get(line, SRUN_GPUS) || command_line_get(line, SRUN_GPUS_PER_NODE) ||
           command_line_get(line, SRUN_GPUS_PER_SOCKET) || command_line_get(line, SRUN_GRES);
}

/* For a step in a job, a plain --exclusive means --exact. */
static bool is_exact(const struct command_line *line, bool has_job)
{
    return command_line_get(line, SRUN_EXACT) || (has_job && srun_asks_for_whole_nodes(line));
}

static bool lists_nodes(const struct command_line *line)
{
    return command_line_typed(line, SRUN_NODELIST) || command_line_typed(line, SRUN_NODEFILE);
}

static bool keeps_slurms_layout(const struct command_line *line, bool has_job)
{
    return is_exact(line, has_job) || get_unless_inherited(line, SRUN_DISTRIBUTION) ||
           (variables_get(line->variables, "SLURM_HOSTFILE") && !lists_nodes(line)) ||
           command_line_typed(line, SRUN_NO_ALLOCATE);
}

/* mpirun starts its daemons with srun, which inherits the job's options. Bound to a core each, they
 * would leave nothing for the ranks that they fork. */
static bool starts_mpi_daemons(const struct command_line *line)
{
    static const char *const daemons[] = {"orted", "prted", "hydra_pmi_proxy", "hydra_bstrap_proxy",
                                          "pmi_proxy"};

    for (size_t i = 0; line->command[0] && i < ARRAY_LENGTH(daemons); i++)
        if (strcmp(basename(line->command[0]), daemons[i]) == 0)
            return true;
    return false;
}

static const char *find_gpus_part(const char *tres_bind)
{
    const char *part = tres_bind ? strstr(tres_bind, "gpu:") : NULL;

    return part ? part + strlen("gpu:") : NULL;
}

/* From the strongest spelling to what is only implied. */
static struct gpu_bind read_gpu_bind(const struct command_line *line,
                                     const struct srun_options *srun)
{
    const char *accel_bind = command_line_typed(line, SRUN_ACCEL_BIND);
    const char *const texts[] = {
        accel_bind && strchr(accel_bind, 'g') ? "closest" : NULL,
        command_line_typed(line, SRUN_GPU_BIND),
        find_gpus_part(command_line_typed(line, SRUN_TRES_BIND)),
        command_line_get(line, SRUN_GPU_BIND),
        find_gpus_part(command_line_get(line, SRUN_TRES_BIND)),
    };

    for (size_t i = 0; i < ARRAY_LENGTH(texts); i++)
        if (texts[i])
            return gpu_bind_parse(texts[i]);
    if (srun->tasks_per_gpu)
        return (struct gpu_bind){.kind = GPU_BIND_SINGLE, .count = srun->tasks_per_gpu};
    return (struct gpu_bind){.kind = srun->gpus_per_task ? GPU_BIND_PER_TASK : GPU_BIND_NONE,
                             .count = srun->gpus_per_task};
}

/* Slurm parts the words of a binding by commas or semicolons. */
static bool has_word(const char *list, const char *word)
{
    for (size_t length; list && *list; list += length + (list[length] != '\0')) {
        length = strcspn(list, ",;:");
        if (length == strlen(word) && strncasecmp(list, word, length) == 0)
            return true;
    }
    return false;
}

static const char *read_near_memory(const struct command_line *line)
{
    const char *mem_bind = command_line_get(line, SRUN_MEM_BIND);

    if (!has_word(mem_bind, "local"))
        return NULL;
    return has_word(mem_bind, "prefer") || has_word(mem_bind, "p") ? "preferred" : "local";
}

struct srun_options srun_options_read(const struct command_line *line)
{
    const char *cpu_bind = get_unless_inherited(line, SRUN_CPU_BIND);
    struct srun_options srun = {
        .job_id = to_count(command_line_get(line, SRUN_JOB_ID)),
        .tasks = to_count(command_line_get(line, SRUN_NTASKS)),
        .tasks_per_node = to_count(command_line_get(line, SRUN_NTASKS_PER_NODE)),
        .tasks_per_gpu = to_count(command_line_get(line, SRUN_NTASKS_PER_GPU)),
        .gpus_per_task = srun_count_gpus(command_line_get(line, SRUN_GPUS_PER_TASK)),
        .threads_per_core = read_threads_per_core(line),
        .binds_cpus = cpu_bind && !text_is_word(cpu_bind, "verbose") &&
                      !text_is_word(cpu_bind, "v") && !text_is_word(cpu_bind, "quiet"),
        .lists_nodes = lists_nodes(line),
        .near_memory = read_near_memory(line),
        .starts_mpi_daemons = starts_mpi_daemons(line),
    };

    srun.launches_no_ranks =
        srun.starts_mpi_daemons || command_line_get(line, SRUN_LAUNCHES_NO_RANKS);
    if (!srun.gpus_per_task)
        srun.gpus_per_task = count_resource(command_line_get(line, SRUN_TRES_PER_TASK), "gpu");
    srun.gpu_bind = read_gpu_bind(line, &srun);
    read_node_range(&srun, command_line_get(line, SRUN_NODES));
    srun.keeps_slurms_layout = keeps_slurms_layout(line, srun.job_id != 0);
    srun.is_exact = is_exact(line, srun.job_id != 0);
    srun.cpus_per_task = read_cpus_per_task(line, !srun.is_exact);
    return srun;
}
