/* `lama exec`: binds one task from inside, and becomes the program. The launcher has chosen each
 * rank's node, so by the locality property this node's part is all there is to compute. */
#include "affinity/bind/drop_in.h"
#include "affinity/bind/environment.h"
#include "affinity/bind/gpu_variables.h"
#include "affinity/bind/process.h"
#include "affinity/bind/record.h"
#include "affinity/cli/arguments.h"
#include "affinity/cli/command.h"
#include "affinity/cli/exec_recording.h"
#include "affinity/cli/launcher.h"
#include "affinity/cli/own_host.h"
#include "affinity/cli/rendezvous.h"
#include "affinity/layout/by_hand.h"
#include "affinity/layout/engine.h"
#include "affinity/report/report.h"
#include "affinity/traffic/pattern.h"
#include "common/text.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* As a shell has them. */
enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127
};

struct task {
    const char *program;
    struct request request;
    struct launch launch;
    struct discovery discovery;
    struct visible_gpus gpus;
    char host[HOST_NAME_MAX + 1];
    struct machine machine;
    struct layout *layout;
    unsigned index; /* among the layout's ranks */
};

static void print_help(void)
{
    puts("Usage: lama exec [OPTION]... [--] PROGRAM [ARGUMENT]...\n"
         "Bind this task, and run the program. Start it with srun, mpirun, mpiexec or torchrun.\n"
         "The launcher chooses each rank's node, and the request applies within that.");
    arguments_print_request_help();
    puts("Example: mpirun -n 8 lama exec --map gpu --omp -- ./app");
}

static bool find_machine(struct task *task, struct error *error)
{
    const char *slurms_name = getenv("SLURMD_NODENAME");

    if (!discovery_run_isolated(NULL, request_wants_devices(&task->request), &task->discovery,
                                error) ||
        (task->discovery.is_real &&
         !launch_keep_own_cpus(&task->launch, task->discovery.allowed_cpus, error)))
        return false;
    gethostname(task->host, sizeof task->host - 1);
    if (request_wants_gpus(&task->request) &&
        !launch_find_gpus(&task->gpus, task->discovery.topology, error))
        return false;
    task->machine = (struct machine){
        .name = task->launch.is_by_srun && slurms_name ? slurms_name : task->host,
        .topology = task->discovery.topology,
        .allowed_cpus = task->discovery.allowed_cpus,
        .gpus = task->gpus.devices,
    };
    return true;
}

static bool place_roles(struct task *task, struct error *error)
{
    unsigned *ranks = request_check_ranks(&task->request, task->launch.rank_count, error)
                          ? launch_list_local_ranks(&task->launch, error)
                          : NULL;

    if (ranks)
        task->layout = layout_create_on_node(
            &task->request, &task->machine,
            &(struct node_tasks){.count = task->launch.local_count, .ranks = ranks}, error);
    free(ranks);
    return task->layout != NULL;
}

static bool place(struct task *task, struct error *error)
{
    struct rankfile rankfile;

    if (request_reorders(&task->request) && task->launch.local_count < task->launch.rank_count)
        return error_unmet(
            error,
            "--traffic and --grid move ranks between nodes, which only the launcher can. Give it "
            "the output of 'lama plan' with --format=rankfile, or slurm and hostfile");
    task->index = task->launch.local_rank;
    if (task->request.role_count > 0)
        return place_roles(task, error);
    if (!task->request.rankfile) {
        task->layout = pattern_place(&task->request, &task->machine, 1, &(struct switches){0},
                                     task->launch.local_count, error);
        return task->layout != NULL;
    }
    if (rankfile_load(&rankfile, task->request.rankfile, error) &&
        own_host_keep_entries(&rankfile, &task->launch, task->machine.name, &task->index, error))
        task->layout = layout_from_rankfile(&task->request, &rankfile, &task->machine, 1, 0, error);
    rankfile_clear(&rankfile);
    return task->layout != NULL;
}

static const struct request *find_own_role(const struct task *task)
{
    return request_role(&task->request, task->layout->ranks[task->index].role);
}

/* torchrun's workers choose their GPU by LOCAL_RANK, whether or not the request says `torch`. */
static bool is_for_torch(const struct task *task)
{
    return task->request.torch || task->launch.is_by_torchrun;
}

static void describe_place(struct words *changes, const struct task *task)
{
    hwloc_const_bitmap_t gpus = task->layout->ranks[task->index].gpus;
    struct error warning;

    if (!environment_describe(changes, task->layout, task->index, &task->request, environ,
                              &warning) &&
        task->index == 0)
        fprintf(stderr, "lama: %s: warning: %s\n", task->machine.name, warning.text);
    if (gpus)
        gpu_variables_describe(changes, &task->gpus, gpus,
                               find_own_role(task)->keeps_all_gpus || is_for_torch(task), environ);
}

static unsigned find_torchs_local_rank(const struct task *task)
{
    if (task->layout && task->layout->ranks[task->index].gpus)
        return task->gpus.positions[layout_find_main_gpu(task->layout, task->index)];
    return launch_binds_gpus(&task->launch) ? 0 : task->launch.local_rank;
}

static bool describe_libraries(struct words *changes, const struct task *task, struct error *error)
{
    struct task_start start = {"--", "/proc/self/exe", task->program, environ};
    struct error warning = {0};
    bool can_run = (!task->request.mpi || drop_in_describe(changes, &start, &warning, error)) &&
                   record_describe(changes, &start, &task->request, error);

    if (*warning.text && task->launch.local_rank == 0)
        fprintf(stderr, "lama: warning: %s\n", warning.text);
    return can_run;
}

/* Without a layout, there are only those of the options that place nothing. */
static bool set_variables(const struct task *task, struct error *error)
{
    struct words changes = {0};

    if (task->layout)
        describe_place(&changes, task);

    bool is_set =
        (!is_for_torch(task) ||
         rendezvous_describe(&changes, &task->launch, find_torchs_local_rank(task), error)) &&
        describe_libraries(&changes, task, error) &&
        (!changes.incomplete || error_no_memory(error));
    for (size_t i = 0; is_set && i < changes.count; i++) {
        char *value = changes.items[i];
        const char *name = strsep(&value, "=");

        is_set = (*value ? setenv(name, value, 1) : unsetenv(name)) == 0 || error_no_memory(error);
    }
    words_clear(&changes);
    return is_set;
}

/* process_bind() has read the binding back from the kernel. */
static void report(const struct task *task)
{
    char *line =
        report_line(&task->machine, task->launch.rank, layout_binding(task->layout, task->index),
                    &task->layout->ranks[task->index]);

    if (task->index == 0)
        fprintf(stderr, "lama: %s: %s\n", task->machine.name,
                task->discovery.is_real ? REPORT_BY_AFFINITY : REPORT_NOT_APPLIED);
    fputs(line ? line : "", stderr);
    free(line);
}

static bool bind_task(struct task *task, struct error *error)
{
    if (request_maps_by_gpu(&task->request) && launch_binds_gpus(&task->launch))
        return error_unmet(
            error, "--map=gpu: srun shows each task only its own GPUs, so the tasks cannot divide "
                   "the cores. Ask for GPUs with --gpus-per-node, and leave --gpu-bind out");
    if (launch_binds_gpus(&task->launch) && task->launch.rank == 0)
        fputs("lama: warning: srun has chosen each task's GPUs without knowing its new CPUs. Ask "
              "for GPUs with --gpus-per-node, leave --gpu-bind out, and add --gpu=nearest\n",
              stderr);
    for (unsigned i = 0; launch_binds_near_memory(&task->launch) && i <= task->request.role_count;
         i++) {
        enum memory_policy *policy = &request_role(&task->request, i)->memory_policy;

        if (*policy == MEMORY_NONE)
            *policy = getenv("SLURM_MEM_BIND_PREFER") ? MEMORY_PREFERRED : MEMORY_LOCAL;
    }
    request_add_terms(&task->request,
                      (struct launcher_terms){.cpus_per_task = task->launch.cpus_per_task});
    if (!find_machine(task, error) || !place(task, error))
        return false;
    if (launch_binds_gpus(&task->launch))
        layout_drop_gpus(task->layout);
    if ((task->discovery.is_real && !process_bind(layout_binding(task->layout, task->index),
                                                  find_own_role(task)->memory_policy, error)) ||
        !set_variables(task, error))
        return false;
    if (task->request.report)
        report(task);
    return true;
}

bool command_exec(int argc, char **argv, struct error *error)
{
    static const struct option no_options[] = {{0}};
    static const struct syntax syntax = {"+:h", no_options, false, NULL};
    struct options options = {0};
    struct task task = {0};
    bool wants_help = false;

    if (!arguments_parse(argc, argv, &syntax, NULL, &options, &wants_help, error))
        return false;
    if (wants_help) {
        print_help();
        return true;
    }
    if (optind == argc)
        return error_malformed(
            error,
            "the program is missing. Write it last, as in 'lama exec --map socket -- ./app'");

    task.program = argv[optind];

    bool keeps_cpus =
        !options_are_empty(&options) && !options.values[OPTION_REPORT] && !options_place(&options);
    bool is_bound = options_parse(&options, "--", &task.request, error) &&
                    launch_read(&task.launch, error) &&
                    (keeps_cpus ? set_variables(&task, error) : bind_task(&task, error));
    layout_destroy(task.layout);
    visible_gpus_clear(&task.gpus);
    discovery_clear(&task.discovery);
    request_clear(&task.request);
    if (!is_bound)
        return false;

    if (options.values[OPTION_RECORD] && task.launch.rank == 0)
        exec_recording_fork(options.values[OPTION_RECORD]);
    execvp(argv[optind], &argv[optind]);
    int cause = errno;
    fprintf(stderr, "lama: cannot run %s: %s\n", text_quote(argv[optind]).text, strerror(cause));
    exit(cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}
