/* What srun does about a command line, with no Slurm running. The cluster has the nodes n1 to n3 of
 * 2 sockets x 2 cores x 2 threads, and job 7 has all of n1 and n2. Job 8 has n1 alone. In a
 * heterogeneous job 7, the first component has n1, and the second is job 8 on n2. */
#include "tests/unit/support.h"

#include "affinity/layout/srun_pipe.h"
#include "spank/decide/heterogeneous.h"
#include "spank/decide/probe_step.h"
#include "spank/ticket.h"

#define IN_JOB "SLURM_JOB_ID=7"
#define ON_ONE_NODE "SLURM_JOB_ID=8"
#define IN_HET_JOB IN_JOB " SLURM_HET_SIZE=2"
#define SITE_DEFAULT "[default]\nmap = socket\n"

struct row {
    const char *variables;
    const char *options;
    const char *course; /* each look-up and action, as follow() writes them */
    const char *site;
    bool is_debugged;
};

static const struct row table[] = {
    {IN_JOB, "-n4", "stand aside"},
    {IN_JOB, "-n4 --lama=off", "create step, stand aside", SITE_DEFAULT},
    {IN_JOB, "-n4", "create step, ticket map=socket", SITE_DEFAULT},
    {IN_JOB, "-n4 --cpu-bind=cores", "create step, stand aside", SITE_DEFAULT},
    {IN_JOB, "-n4 --async", "ticket map=socket", SITE_DEFAULT},
    {IN_JOB, "--interactive --lama-map=core", "stand aside"},
    {IN_JOB " SLURM_LAMA_ROLE=inner", "-n4 --lama-map=node", "stand aside"},

    {IN_JOB, "-n4 --exact --lama-map=node", "create step, ticket map=node"},
    {IN_JOB, "-n4 -mcyclic --lama-map=core", "create step, ticket map=core"},
    {IN_JOB, "-n4 --lama-map=node", "note, create step, ticket map=node", "relaunch = no\n"},
    {ON_ONE_NODE, "-n4 --lama-map=socket", "job, create step, ticket map=socket"},

    {ON_ONE_NODE, "-n2 -c2 --lama-map=socket", "job, again --overcommit --nodes=1 --ntasks=2"},
    {IN_JOB, "-n8 --lama-map=nbsch",
     "job, topology n1 n2, again --overcommit --ntasks=8 --distribution=cyclic --nodes=2"},
    {IN_JOB, "-n1 --cpu-bind=cores --lama-map=core",
     "job, warning, again --overcommit --nodes=1 --ntasks=1"},
    {IN_JOB, "-n2 -xn1 --lama-rankfile=file",
     "rankfile, job, host lists, topology n2, "
     "again --overcommit --ntasks=2 --distribution=block,NoPack --nodes=1 --nodelist=n2"},
    {IN_JOB, "-n4 --lama-map=node --lama-grid=2x2",
     "job, topology n1 n2, order, "
     "again --overcommit --ntasks=4 --distribution=arbitrary --nodelist=n1 n2 n2 n1"},
    {IN_JOB, "-n4 --exact --lama-map=core --lama-grid=2x2",
     "job, step layout, order, again --ntasks=4 --distribution=arbitrary --nodelist=n1 n1 n2 n2"},
    {IN_JOB " " DESCRIBE_VARIABLE "=1", "-n4 --lama-map=core", "job, topology n1 n2, describe"},

    {"", "-N2 -n4 --lama-map=node",
     "cluster, again --cpus-per-task=2 --ntasks-per-socket=1 --nodes=2 --ntasks=4 "
     "--ntasks-per-node=2"},
    {"", "-N2 -n4 --exclusive --lama-map=node",
     "cluster, again --nodes=2 --ntasks=4 --ntasks-per-node=2"},
    {"SLURM_LAMA_ROLE=outer", "-N2 -n4 --lama-map=node",
     "create step, job, topology n1 n2, "
     "inner --jobid=7 --prolog=none --overlap --overcommit --ntasks=4 --distribution=cyclic "
     "--nodes=2"},
    {"", "-N2 -n4 --exact --lama-map=node", "create step, ticket map=node"},

    {IN_JOB, "-n4 --lama-torch=yes", "create step, ticket torch=yes"},
    {IN_JOB, "-n4 --lama-mpi=yes", "create step, ticket mpi=yes"},
    {ON_ONE_NODE, "-n2 --lama-part=1/2", "job, again --overlap --overcommit --nodes=1 --ntasks=2"},
    {ON_ONE_NODE, "-n2 --overlap --lama-part=1/2", "job, create step, ticket part=1/2"},
    {IN_JOB, "-N1 -n2 --lama-part=1/2",
     "job, topology n1 n2, note, again --overlap --overcommit --ntasks=2 "
     "--distribution=block,NoPack --nodes=1 --nodelist=n1"},
    {"", "-N2 -n4 --lama-map=even",
     "cluster, again --exclusive --cpus-per-task=2 --nodes=2 --ntasks=4 --ntasks-per-node=2"},

    {IN_JOB, "-n2 : -n2", "stand aside", SITE_DEFAULT},
    {IN_HET_JOB, "-n2 : -n3 --lama-map=even",
     "job, job, topology n2, again --het-group=0 --het-group=1 --overcommit --ntasks=3 "
     "--distribution=block,NoPack --nodes=1"},
    {IN_HET_JOB " SLURM_NTASKS=2 SLURM_NTASKS_HET_GROUP_1=3", "--het-group=1 --lama-map=even",
     "job, topology n2, again --overcommit --ntasks=3 --distribution=block,NoPack --nodes=1"},
    {"", "-n2 : -n2 --lama-bind=socket", "cluster, again --exclusive --cpus-per-task=2"},

    {IN_JOB, "-n4 --lama-map=sideways", "refuse --lama-map=sideways"},
    {IN_JOB, "-n4 --lama=tidy", "refuse --lama=tidy"},
    {IN_JOB, "-n9 --lama-map=node --lama-mppr=1:c", "job, topology n1 n2, refuse 9 ranks do not"},
    {"", "-N2 -n9 --lama-map=node --lama-mppr=1:c", "cluster, refuse 9 ranks do not fit"},
    {IN_JOB, "-N3 -n3 --lama-map=node", "job, refuse the step needs 3 nodes"},
    {"", "-n2 --lama-roles=2\tbind=2c", "cluster, refuse --lama-roles names rank 2"},
    {IN_JOB, "-N2 -n2 : --lama-map=node",
     "job, host lists, job, host lists, refuse component 1 needs 1 node"},
    {IN_HET_JOB, "-n2 : -n9 --lama-map=even",
     "job, job, topology n2, refuse component 1: 9 ranks do not"},
    {IN_HET_JOB, "-n2 : -n2 --lama-map=even", "refuse a heterogeneous step with --lama",
     "relaunch = no\n"},
    {IN_JOB, "-n2 --exact --lama-rankfile=file", "refuse this request chooses each rank's node"},
    {IN_JOB, "-n4 --lama-map=node", "job, refuse this request starts srun a second time",
     .is_debugged = true},
};

/* Stands in for SPANK, which reports our options. */
static struct given find_our_options(char *const *words, size_t count)
{
    struct given given = {0};

    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];

        given.preset = text_after(word, "--lama=") ? text_after(word, "--lama=") : given.preset;
        for (enum option_id id = 0; id < OPTION_COUNT && text_after(word, OPTION_PREFIX); id++) {
            const char *rest =
                text_after(word + strlen(OPTION_PREFIX), option_definitions[id].name);

            if (rest && *rest == '=')
                given.options.values[id] = rest + 1;
        }
    }
    return given;
}

static void probe(struct survey *survey, const struct words *names, unsigned tasks)
{
    struct discovery node = discover("pack:2 core:2 pu:2");

    for (size_t i = 0; i < names->count; i++) {
        struct machine machine = {names->items[i], node.topology, node.allowed_cpus, NULL, tasks};
        char *answer = survey_format_answer(&machine, 0);

        assert_null(survey_read_answers(survey, answer, 1));
        free(answer);
    }
    discovery_clear(&node);
}

static char *write_order(void)
{
    struct text_builder builder;

    assert_true(text_begin(&builder));
    srun_pipe_write_numbers(builder.stream, (unsigned[]){0, 1, 3, 2}, 4);
    return text_end(&builder);
}

/* Stands in for spank/srun/look_up.c, and returns the fact's name. */
static const char *look_up(struct component *component, const struct decision *decision,
                           hwloc_bitmap_t *no_gpus)
{
    struct facts *facts = &component->facts;
    unsigned group = component->asked.het_group;
    static struct partition_node nodes[] = {{4, 2, 2}, {4, 2, 2}, {4, 2, 2}};
    struct error error;

    assert_false(facts->known >> decision->fact & 1);
    facts->known |= 1U << decision->fact;
    switch (decision->fact) {
    case FACT_RANKFILE:
        assert_true(rankfile_parse(&facts->rankfile, "file",
                                   strdup("rank 0=n2 slot=3\nrank 1=n2 slot=0\n"), &error));
        return "rankfile";
    case FACT_JOB:
        facts->job = (struct job){.id = decision->job_id,
                                  .nodes = split(decision->job_id == 7 ? "n1 n2" : "n1"),
                                  .gpus = no_gpus,
                                  .cpu_count = decision->job_id == 7 ? 16 : 8};
        if (variables_get(component->variables.items, "SLURM_HET_SIZE")) {
            words_remove(&facts->job.nodes, 1 - group);
            facts->job = (struct job){.id = 7 + group,
                                      .het_job_id = 7,
                                      .het_group = group,
                                      .nodes = facts->job.nodes,
                                      .gpus = no_gpus,
                                      .cpu_count = 8};
        }
        return "job";
    case FACT_HOST_LISTS:
        if (command_line_typed(&component->asked.line, SRUN_EXCLUDE))
            facts->excluded_hosts = split("n1");
        return "host lists";
    case FACT_CLUSTER:
        facts->partition = (struct partition){nodes, ARRAY_LENGTH(nodes), 0};
        return "cluster";
    case FACT_TOPOLOGY:
        probe(&facts->survey, &decision->nodes, 0);
        return "topology";
    case FACT_STEP_LAYOUT:
        probe(&facts->survey, &facts->job.nodes, 2);
        return "step layout";
    case FACT_ORDER:
        facts->order = write_order();
        return "order";
    default:
        return "order check";
    }
}

/* Writes only the options that are not the user's, and the hosts of a --nodelist. */
static void write_new_options(FILE *stream, const struct invocation *invocation,
                              const struct words *typed)
{
    for (size_t i = 0; i < invocation->arguments.count; i++) {
        const char *word = invocation->arguments.items[i];
        bool is_typed = false;

        for (size_t j = 0; j < typed->count; j++)
            is_typed |= strcmp(word, typed->items[j]) == 0;
        if (!is_typed)
            fprintf(stream, " %s", word);
    }
    for (const char *at = invocation->file_count ? invocation->files[0].text : NULL; at && at[1];
         at++)
        fputc(*at == '\n' ? ' ' : *at, stream);
}

static void write_end(FILE *stream, struct decision *decision, const struct words *typed)
{
    struct ticket ticket;

    switch (decision->action) {
    case ACTION_SEND_TICKET:
        assert_true(ticket_decode(decision->text, &ticket, &decision->error));
        fputs("ticket", stream);
        for (enum option_id id = 0; id < OPTION_COUNT; id++)
            if (ticket.options.values[id])
                fprintf(stream, " %s=%s", option_definitions[id].name, ticket.options.values[id]);
        break;
    case ACTION_START_AGAIN:
    case ACTION_RUN_INNER:
        fputs(decision->action == ACTION_RUN_INNER ? "inner" : "again", stream);
        write_new_options(stream, &decision->invocation, typed);
        break;
    case ACTION_REFUSE:
        fprintf(stream, "refuse %s", decision->error.text);
        break;
    default:
        fputs(decision->action == ACTION_DESCRIBE ? "describe" : "stand aside", stream);
    }
}

/* Stands in for spank/srun/srun.c. Returns whether there is more to decide. */
static bool follow(FILE *stream, struct components *components, const struct words *typed,
                   hwloc_bitmap_t *no_gpus)
{
    struct facts *facts = &components->list->facts;
    struct decision decision = heterogeneous_decide(components);
    bool goes_on = decision.action == ACTION_LOOK_UP || decision.action == ACTION_CREATE_STEP;

    if (decision.action != ACTION_LOOK_UP)
        fprintf(stream, "%s%s", decision.warnings.count ? "warning, " : "",
                decision.notes.count ? "note, " : "");
    if (decision.action == ACTION_LOOK_UP) {
        fputs(look_up(&components->list[decision.component], &decision, no_gpus), stream);
        for (size_t i = 0; i < decision.nodes.count; i++)
            fprintf(stream, " %s", decision.nodes.items[i]);
    } else if (decision.action == ACTION_CREATE_STEP) {
        assert_null(facts->own_step.variables);
        facts->own_step = (struct own_step){typed->items, 7, 2, 4};
        fputs("create step", stream);
    } else {
        write_end(stream, &decision, typed);
    }
    fputs(goes_on ? ", " : "", stream);
    decision_clear(&decision);
    return goes_on;
}

/* Stands in for srun's getopt. Only the last component has a command. */
static void read_components(struct components *components, const struct site *site)
{
    struct error error;

    while (!components->is_complete) {
        char *const *words = components->arguments + components->start;
        size_t count = 1;

        while (*words[count] == '-')
            count++;

        struct given given = find_our_options(words, count);
        assert_true(components_add(components, count, &given, site, &error));
    }
}

static char *find_course(const struct row *row)
{
    char *text = text_format("srun %s app", row->options);
    struct words arguments = split(text);
    struct words variables = split(row->variables);
    struct components components = {arguments.items, variables.items,
                                    variables_get(variables.items, "SLURM_LAMA_ROLE")};
    hwloc_bitmap_t none = hwloc_bitmap_alloc();
    struct text_builder builder;
    struct site site;
    struct error error;

    assert_true(site_parse(&site, strdup(row->site ? row->site : ""), &error));
    read_components(&components, &site);
    components.list->facts.is_debugged = row->is_debugged;
    assert_true(text_begin(&builder));
    while (follow(builder.stream, &components, &arguments, (hwloc_bitmap_t[]){none, none}))
        continue;

    for (size_t i = 0; i < components.count; i++) {
        struct facts *facts = &components.list[i].facts;

        rankfile_clear(&facts->rankfile);
        words_clear(&facts->job.nodes);
        words_clear(&facts->excluded_hosts);
        survey_clear(&facts->survey);
        free(facts->order);
    }
    components_clear(&components);
    hwloc_bitmap_free(none);
    site_clear(&site);
    words_clear(&arguments);
    words_clear(&variables);
    free(text);
    return text_end(&builder);
}

/* Of a refusal, the table has only the start. */
TEST(each_command_line_takes_its_course)
{
    unsigned wrong = 0;

    for (const struct row *row = table; row < table + ARRAY_LENGTH(table); row++) {
        char *course = find_course(row);

        if (strstr(row->course, "refuse") ? !text_after(course, row->course)
                                          : strcmp(course, row->course) != 0) {
            print_error("%s srun %s\n  expected: %s\n  found:    %s\n", row->variables,
                        row->options, row->course, course);
            wrong++;
        }
        free(course);
    }
    assert_int_equal(wrong, 0);
}

TEST(a_probe_names_its_nodes_before_its_command)
{
    struct words names = split("n2 n3");
    struct invocation probe = probe_step_for_nodes(&(struct command_line){.program = "srun"},
                                                   &(struct job){.id = 7}, &names, false);

    assert_string_equal(probe.files[0].text, "n2\nn3\n");
    assert_string_equal(probe.arguments.items[probe.files[0].argument], "--nodelist=");
    assert_string_equal(probe.arguments.items[probe.files[0].argument + 1], "/bin/false");
    invocation_clear(&probe);
    words_clear(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_command_line_takes_its_course),
        cmocka_unit_test(a_probe_names_its_nodes_before_its_command),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
