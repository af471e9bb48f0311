/* Reading srun's command line, and writing the next srun's. */
#include "tests/unit/support.h"

#include "affinity/request/cpulist.h"
#include "spank/decide/distribution.h"
#include "spank/decide/sizing.h"

struct typed {
    struct words arguments;
    struct words variables;
    struct command_line line;
    struct srun_options srun;
};

/* The command is the last word. */
static void type(struct typed *typed, const char *variables, const char *options)
{
    char *text = text_format("srun %s app", options);

    typed->arguments = split(text);
    typed->variables = split(variables);
    assert_true(command_line_parse(&typed->line, typed->arguments.items, typed->arguments.count - 1,
                                   typed->variables.items));
    typed->srun = srun_options_read(&typed->line);
    free(text);
}

static void forget(struct typed *typed)
{
    command_line_clear(&typed->line);
    words_clear(&typed->arguments);
    words_clear(&typed->variables);
}

static struct srun_options options_of(const char *variables, const char *options)
{
    struct typed typed;

    type(&typed, variables, options);
    forget(&typed);
    return typed.srun;
}

static char *finish(struct relaunch *relaunch)
{
    struct invocation invocation = relaunch_finish(relaunch);
    char *text = join(&invocation.arguments);

    words_clear(&invocation.arguments);
    words_clear(&invocation.variables);
    return text;
}

/* The options that are added, on a partition of four nodes with 8 cores x 2 threads. */
static char *size(const char *options, const struct options *ours)
{
    struct partition_node nodes[] = {
        {8, 2, 2, 0, false}, {8, 2, 2, 0, false}, {8, 2, 2, 0, false}, {8, 2, 2, 0, false}};
    struct request request = make_request(ours);
    struct relaunch relaunch;
    struct typed typed;
    struct error error;

    type(&typed, "", options);
    relaunch_begin(&relaunch, &typed.line);

    char *text =
        sizing_apply(&relaunch, &typed.srun, &request, &(struct partition){nodes, 4, 0}, &error)
            ? join(&relaunch.added)
            : strdup(error.text);
    free(finish(&relaunch));
    forget(&typed);
    return text;
}

/* On two nodes of 2 x 2 cores x 2 threads; the second allows only `second_cpus`. */
static void assert_distribution(const char *map, unsigned rank_count, const char *second_cpus,
                                const char *expected)
{
    struct discovery node = discover("pack:2 core:2 pu:2");
    hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
    struct machine machines[] = {{"a", node.topology, node.allowed_cpus, NULL, 0},
                                 {"b", node.topology, allowed, NULL, 0}};
    struct request request = make_request(OPTIONS([OPTION_MAP] = map));
    struct error error;

    hwloc_bitmap_list_sscanf(allowed, second_cpus);

    struct layout *layout = layout_create(&request, machines, 2, rank_count, &error);
    unsigned *counts = layout_count_per_node(layout);
    assert_string_equal(distribution_choose(layout, counts, 1, true).text, expected);
    free(counts);
    layout_destroy(layout);
    hwloc_bitmap_free(allowed);
    discovery_clear(&node);
}

TEST(every_spelling_of_an_option_is_understood)
{
    static const char *const spellings[] = {
        "-n4",           "-n 4",     "--ntasks=4",    "--ntasks 4",  "-ln4",
        "-lvn 4",        "-n9 -n4",  "-n4 --",        "-n4 -J -n9",  "-n4 --comment -n9",
        "-n4 --job -n9", "-n4 -Kn9", "--other x -n4", "--other -n4",
    };

    for (size_t i = 0; i < ARRAY_LENGTH(spellings); i++)
        if (options_of("SLURM_NTASKS=7", spellings[i]).tasks != 4)
            fail_msg("%s", spellings[i]);
    assert_int_equal(options_of("SLURM_NPROCS=3 SLURM_NTASKS=7", "-l").tasks, 7);
    assert_int_equal(options_of("", "-n2k").tasks, 2048);
    assert_int_equal(options_of("", "--ntasks-per-n 3").tasks_per_node, 3);
    assert_int_equal(options_of("", "--tasks=3").tasks_per_node, 3);
    assert_int_equal(options_of("", "--threads=3").threads_per_core, 0);
    assert_int_equal(options_of("", "--threads-=3").threads_per_core, 3);
    assert_int_equal(options_of("", "-N2-5").most_nodes, 5);
}

TEST(hints_and_resources_become_numbers)
{
    assert_int_equal(options_of("", "--hint=nomultithread").threads_per_core, 1);
    assert_int_equal(options_of("SLURM_THREADS_PER_CORE=1", "--hint=multithread").threads_per_core,
                     0);
    assert_int_equal(
        options_of("SLURM_HINT=nomultithread", "--threads-per-core=2").threads_per_core, 2);
    assert_int_equal(options_of("SLURM_CPUS_PER_TASK=6", "-l").cpus_per_task, 6);
    assert_int_equal(options_of("", "--tres-per-task=gres/gpu:a100=2,cpu=6").cpus_per_task, 6);
    assert_int_equal(options_of("", "--tres-per-task=gres/gpu:a100=2,cpu=6").gpus_per_task, 2);
    assert_int_equal(srun_count_gpus("a100:2,v100:3"), 5);
}

static void assert_gpu_bind(const char *variables, const char *options, const char *expected)
{
    struct text_builder builder;
    struct typed typed;

    type(&typed, variables, options);
    assert_true(text_begin(&builder));
    gpu_bind_write(builder.stream, typed.srun.gpu_bind);
    assert_and_free(text_end(&builder), expected);
    forget(&typed);
}

TEST(every_spelling_of_a_binding_of_gpus_is_understood)
{
    assert_gpu_bind("", "--gpu-bind=verbose,closest", "closest");
    assert_gpu_bind("", "--accel-bind=vg", "closest");
    assert_gpu_bind("", "--accel-bind=n", "none");
    assert_gpu_bind("", "--tres-bind=gres/nic:closest+gres/gpu:single:2", "single:2");
    assert_gpu_bind("", "--tres-bind=gres/gpu:map:1,0*2+gres/nic:closest", "map_gpu:1,0*2");
    assert_gpu_bind("SLURM_TRES_BIND=gres/gpu:per_task:2", "-l", "per_task:2");
    assert_gpu_bind("SLURM_GPU_BIND=closest", "--tres-bind=gres/gpu:mask:0x3", "mask_gpu:0x3");
    assert_gpu_bind("SLURM_GPUS_PER_TASK=a100:2", "-l", "per_task:2");
    assert_gpu_bind("", "--ntasks-per-gpu=3", "single:3");
    assert_gpu_bind("", "--gpus-per-task=1 --gpu-bind=none", "none");
    assert_string_equal(options_of("", "--mem-bind=verbose,local").near_memory, "local");
    assert_string_equal(options_of("SLURM_MEM_BIND=p,local", "-l").near_memory, "preferred");
    assert_null(options_of("", "--mem-bind=map_mem:1,0").near_memory);
}

/* Among four GPUs, which Slurm may know by other numbers. */
static void assert_named(const char *binding, unsigned task, const char *slurms,
                         const char *expected)
{
    struct error error;
    hwloc_bitmap_t numbers = slurms ? cpulist_parse(slurms, &error) : NULL;
    hwloc_bitmap_t gpus = hwloc_bitmap_alloc();

    gpu_bind_name(gpus, gpu_bind_parse(binding), task, 4, numbers);
    assert_and_free(cpulist_format(gpus), expected);
    hwloc_bitmap_free(gpus);
    hwloc_bitmap_free(numbers);
}

TEST(a_map_or_mask_names_the_gpus_that_slurm_gives)
{
    assert_named("map_gpu:3*2,0x1", 1, NULL, "3");
    assert_named("map_gpu:3*2,0x1", 2, NULL, "1");
    assert_named("map_gpu:3*2,0x1", 3, NULL, "3");
    assert_named("map_gpu:6", 0, "4-7", "2");
    assert_named("map_gpu:3", 0, "4-7", "0");
    assert_named("mask_gpu:1,0xc0", 1, "4-7", "2-3");
    assert_named("per_task:2", 1, "4-7", "2-3");
    assert_named("map_gpu:", 5, NULL, "0");
}

TEST(only_the_users_own_distribution_keeps_slurms_layout)
{
    assert_true(options_of("", "-mcyclic").keeps_slurms_layout);
    assert_true(options_of("SLURM_DISTRIBUTION=cyclic", "-l").keeps_slurms_layout);
    assert_false(options_of("SLURM_DISTRIBUTION=block SLURM_STEP_ID=0", "-l").keeps_slurms_layout);
    assert_true(options_of("SLURM_JOB_ID=5", "--exclusive").keeps_slurms_layout);
    assert_false(options_of("", "--exclusive").keeps_slurms_layout);
}

TEST(a_relaunch_drops_an_option_from_a_cluster_and_keeps_the_rest)
{
    struct typed typed;
    struct relaunch relaunch;

    type(&typed, "SLURM_NTASKS=9 A=b", "-lN2 -un 4 --nta=5 --output x -I --nodel n1 --");
    relaunch_begin(&relaunch, &typed.line);
    relaunch_drop(&relaunch, SRUN_NTASKS);
    relaunch_drop(&relaunch, SRUN_NODES);
    relaunch_add_number(&relaunch, SRUN_NTASKS, 3);
    assert_and_free(join(&relaunch.variables), "A=b");
    assert_and_free(finish(&relaunch), "srun -l -u --output=x -I --nodel=n1 --ntasks=3 app");
    forget(&typed);
}

TEST(a_job_is_sized_as_the_request_implies)
{
    static const struct {
        const char *typed;
        struct options ours;
        const char *added;
    } cases[] = {
        {"-N2 -n16",
         {{"nbsch", "1:c"}},
         "--cpus-per-task=2 --ntasks-per-socket=4 --nodes=2 --ntasks=16 --ntasks-per-node=8"},
        {"-N2 -n4",
         {{"socket"}},
         "--cpus-per-task=2 --ntasks-per-socket=1 --nodes=2 --ntasks=4 --ntasks-per-node=2"},
        {"-N2 -n4 -c3", {{"socket"}}, "--nodes=2 --ntasks=4 --ntasks-per-node=2"},
        {"-n2", {{"socket"}}, "--cpus-per-task=2 --ntasks-per-socket=1"},
        {"-N2 -n4",
         {{"numa"}},
         "--cpus-per-task=2 --ntasks-per-socket=1 --nodes=2 --ntasks=4 --ntasks-per-node=2"},
        {"-N2 -n4", {{"scnh"}}, "--cpus-per-task=2 --ntasks-per-socket=2"},
        {"-n2 --gpus=1", {{"socket"}}, "--cpus-per-task=2"},
        {"-N2 -n4 --ntasks-per-node=4",
         {{"nbsch", NULL, "h"}},
         "--ntasks-per-socket=1 --nodes=2 --ntasks=4 --ntasks-per-node=2"},
        {"-n2", {{NULL, NULL, "3c"}}, "--cpus-per-task=6"},
        {"-n2 --hint=nomultithread", {{NULL, NULL, "3c"}}, "--cpus-per-task=3"},
        {"-n2", {{NULL, NULL, "4h"}}, "--cpus-per-task=4"},
        {"-n2 -c4", {.values[OPTION_SMT] = "1"}, "--cpus-per-task=8"},
        {"-n4", {{"hwthread"}}, ""},
        {"-n4", {{NULL, "2:c"}}, ""},
        {"-n5", {{NULL, "2:n", "h"}}, "--nodes=3 --ntasks=6 --ntasks-per-node=2"},
        {"-n2", {{NULL, "1:n", "h"}}, "--nodes=2 --ntasks=2 --ntasks-per-node=1"},
        {"-n4", {{NULL, "1:s", "h"}}, "--exclusive --nodes=2 --ntasks=4 --ntasks-per-node=2"},
        {"-n2 --exclusive=user", {{NULL, NULL, "numa"}}, "--exclusive --cpus-per-task=2"},
        {"-N1 -n12", {{"core"}}, "--exclusive --nodes=1 --ntasks=1 --ntasks-per-node=1"},
    };

    for (size_t i = 0; i < ARRAY_LENGTH(cases); i++)
        assert_and_free(size(cases[i].typed, &cases[i].ours), cases[i].added);
}

TEST(a_job_that_the_user_sized_stays_so)
{
    assert_and_free(size("-n2 -c4", OPTIONS([OPTION_BIND] = "numa")), "");
    assert_and_free(size("-n2 --exclusive", OPTIONS([OPTION_BIND] = "3c")), "");
}

TEST(what_no_job_of_that_size_could_hold_is_refused_before_it_queues)
{
    char *message = size("-N2 -n17", OPTIONS([OPTION_MPPR] = "1:c"));

    assert_contains(message, "17 ranks do not fit: --mppr=1:c allows 16");
    free(message);
}

TEST(slurms_own_distributions_are_used_where_they_are_sure)
{
    assert_distribution("csnh", 8, "0-7", "block,NoPack");
    assert_distribution("csnh", 3, "0-7", "block,NoPack");
    assert_distribution("nsch", 15, "0-7", "cyclic");
    assert_distribution("csnh", 6, "0-7", "plane=4");
    assert_distribution("cnsh", 8, "0-7", "plane=2");
    assert_distribution("csnh", 12, "0-7", "arbitrary");
    assert_distribution("nsch", 4, "0-1", "arbitrary");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_spelling_of_an_option_is_understood),
        cmocka_unit_test(hints_and_resources_become_numbers),
        cmocka_unit_test(every_spelling_of_a_binding_of_gpus_is_understood),
        cmocka_unit_test(a_map_or_mask_names_the_gpus_that_slurm_gives),
        cmocka_unit_test(only_the_users_own_distribution_keeps_slurms_layout),
        cmocka_unit_test(a_relaunch_drops_an_option_from_a_cluster_and_keeps_the_rest),
        cmocka_unit_test(a_job_is_sized_as_the_request_implies),
        cmocka_unit_test(a_job_that_the_user_sized_stays_so),
        cmocka_unit_test(what_no_job_of_that_size_could_hold_is_refused_before_it_queues),
        cmocka_unit_test(slurms_own_distributions_are_used_where_they_are_sure),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
