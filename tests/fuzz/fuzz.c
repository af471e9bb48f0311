/* A libFuzzer target for each parser of ours. LAMA_FUZZ names the one to run; see ./run. Beyond
 * not crashing, whatever a parser accepts must be fit for the code that uses it. */
#include "affinity/bind/environment.h"
#include "affinity/layout/by_hand.h"
#include "affinity/layout/engine.h"
#include "affinity/machine/discovery.h"
#include "affinity/machine/encoding.h"
#include "affinity/report/report.h"
#include "affinity/request/cpulist.h"
#include "affinity/request/site.h"
#include "affinity/traffic/analysis.h"
#include "affinity/traffic/dumpi.h"
#include "affinity/traffic/forms.h"
#include "comm/core/settings.h"
#include "comm/link/link.h"
#include "common/file.h"
#include "common/text.h"
#include "spank/decide/relaunch.h"
#include "spank/decide/srun_options.h"
#include "spank/gres.h"
#include "spank/survey.h"
#include "spank/task_masks.h"
#include "spank/ticket.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HYBRID                                                                                     \
    "6/0+6/1*6/1*6/1*6/1*6/1*4,0*2/1+3*2/1+2*2,3+2/1+2*2,3+2/1+6/0-3/0/f0,1/d,0,1,0,0,0,4,0,6/"    \
    "d,0,2,1,0,0,6/dib0,1,0,2,1,4,2,0,6/dmlx5_0,2,0,2,1,4,2,0,6"

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void check_message(const struct error *error)
{
    require(error->kind != ERROR_NONE && error->text[0]);
    for (const char *byte = error->text; *byte; byte++)
        require(*byte >= ' ' && *byte <= '~');
}

static void use_layout(struct layout *layout, const struct request *request,
                       const struct error *error)
{
    static report_writer *const writers[] = {report_write_text, report_write_drawing,
                                             report_write_svg, report_write_json,
                                             report_write_rankfile};
    struct report report = {
        .stream = fopen("/dev/null", "w"), .layout = layout, .request = request, .width = 80};
    struct error ignored;

    if (!layout)
        check_message(error);
    for (size_t i = 0;
         layout && layout->machines->topology->thread_count < 64 && i < ARRAY_LENGTH(writers); i++)
        require(writers[i](&report, &ignored));
    for (unsigned rank = 0; layout && rank < layout->rank_count; rank++) {
        require(!hwloc_bitmap_iszero(layout_binding(layout, rank)->cpus));
        environment_describe(&report.notes, layout, rank, request, NULL, &ignored);
    }
    words_clear(&report.notes);
    fclose(report.stream);
    layout_destroy(layout);
}

static void plan(const struct request *request, const struct topology *topology)
{
    hwloc_bitmap_t all = hwloc_bitmap_alloc_full();
    struct machine machine = {"n", topology, all, NULL, 0};
    struct error error;

    use_layout(layout_create(request, &machine, 1, request->map.kind == MAP_GPU ? 3 : 5, &error),
               request, &error);
    hwloc_bitmap_free(all);
}

static void plan_on_hybrid(struct request *request)
{
    struct topology *topology = topology_decode(HYBRID);

    plan(request, topology);
    topology_destroy(topology);
    request_clear(request);
}

/* A line for each option, in the order of their table; an empty one leaves it out. */
static void fuzz_options(char *text, size_t size)
{
    struct options options = {0};
    struct request request;
    struct error error;

    (void)size;
    for (enum option_id id = 0; id < OPTION_COUNT && text; id++) {
        const char *line = strsep(&text, "\n");

        options.values[id] = *line ? line : NULL;
    }
    if (options_parse(&options, "--", &request, &error))
        plan_on_hybrid(&request);
    else
        check_message(&error);
}

static void fuzz_cpulist(char *text, size_t size)
{
    struct error error;
    hwloc_bitmap_t set = cpulist_parse(text, &error);

    (void)size;
    if (!set) {
        check_message(&error);
        return;
    }

    char *list = cpulist_format(set);
    hwloc_bitmap_t again = cpulist_parse(list, &error);
    require(again && hwloc_bitmap_isequal(set, again));
    hwloc_bitmap_free(again);
    hwloc_bitmap_free(set);
    free(list);
}

/* Through a file, so that byte-order marks and line ends are fuzzed too. */
static void fuzz_site(char *text, size_t size)
{
    int file = memfd_create("site", 0);
    char *path = text_format("/proc/self/fd/%d", file);
    struct site site;
    struct error error;

    require(write(file, text, size) == (ssize_t)size);
    if (!site_load(&site, path, &error))
        check_message(&error);
    for (unsigned i = 0; i < site.section_count; i++)
        require(options_check(&site.sections[i].options, "", &error));
    site_clear(&site);
    free(path);
    close(file);
}

static void fuzz_ticket(char *text, size_t size)
{
    struct ticket ticket;
    struct request request;
    struct error error;

    (void)size;
    if (ticket_decode(text, &ticket, &error) && ticket_make_request(&ticket, &request, &error))
        plan_on_hybrid(&request);
    else
        check_message(&error);
}

static void fuzz_topology(char *text, size_t size)
{
    static const struct options requests[] = {
        {{"L2NsL3cnh", "2:L3,1:N,1:c", "2L2", "s", "yes", [OPTION_MEMBIND] = "local", "nearest"}},
        {{"gpu", [OPTION_NIC] = "nearest", "yes"}},
        {{"even", [OPTION_SPARE] = "1:L3", "1/2", "0 map=gpu", [OPTION_GPU] = "all", "nearest,all",
          "yes"}},
    };
    struct topology *topology = topology_decode(text);
    struct request request;
    struct error error;

    (void)size;
    if (!topology)
        return;

    char *encoded = topology_encode(topology);
    struct topology *again = topology_decode(encoded);
    require(again && memcmp(again->threads, topology->threads,
                            topology->thread_count * sizeof *again->threads) == 0);
    for (size_t i = 0; i < ARRAY_LENGTH(requests); i++) {
        require(options_parse(&requests[i], "--", &request, &error));
        plan(&request, topology);
        request_clear(&request);
    }
    topology_destroy(again);
    topology_destroy(topology);
    free(encoded);
}

/* As the probe's output, and as a node cache. */
static void fuzz_survey(char *text, size_t size)
{
    struct survey survey = {0};
    char *copy = strndup(text, size);

    survey_read_answers(&survey, copy, 3);
    survey_decode(&survey, text);
    for (unsigned i = 0; i < survey.count; i++)
        require(survey_find(&survey, survey.machines[i].name) != NULL);
    free(survey_encode(&survey));
    survey_clear(&survey);
    free(copy);
}

static void fuzz_rankfile(char *text, size_t size)
{
    struct topology *topology = topology_decode(HYBRID);
    struct error error;
    struct machine machine = {"n", topology, cpulist_parse("1-5", &error), NULL, 0};
    struct request request = {.prefix = "--", .gpu_count = 1};
    struct rankfile rankfile;

    use_layout(rankfile_parse(&rankfile, "file", strndup(text, size), &error)
                   ? layout_from_rankfile(&request, &rankfile, &machine, 1, 0, &error)
                   : NULL,
               &request, &error);
    rankfile_clear(&rankfile);
    hwloc_bitmap_free((hwloc_bitmap_t)machine.allowed_cpus);
    topology_destroy(topology);
}

static void fuzz_task_masks(char *text, size_t size)
{
    struct topology *topology = topology_decode(HYBRID);
    struct error error;
    struct machine machine = {"n", topology, cpulist_parse("1-5", &error), NULL, 0};
    struct request request = {.prefix = "--", .rankfile = "file"};
    char *variables[] = {text_format(VARIABLE_PREFIX "SEATS_0=%s", text), NULL};
    struct task_masks masks;

    (void)size;
    use_layout(task_masks_receive(&masks, variables, &error)
                   ? task_masks_place(&masks, &request, &machine, (unsigned[]){0, 2}, 2, &error)
                   : NULL,
               &request, &error);
    task_masks_clear(&masks);
    free(variables[0]);
    hwloc_bitmap_free((hwloc_bitmap_t)machine.allowed_cpus);
    topology_destroy(topology);
}

static void fuzz_gres(char *text, size_t size)
{
    (void)size;
    gres_count_gpus(text);
    hwloc_bitmap_free(gres_read_gpus(text));
}

static bool read_records(struct records *records, char *text, struct error *error)
{
    struct dumpi_job job = {0};
    bool is_read =
        dumpi_is_trace(text)
            ? dumpi_read(&job, text, "0.txt", error) && dumpi_finish(&job, records, error)
            : forms_read(records, text, &(struct table_shape){0}, error);

    dumpi_clear(&job);
    return is_read;
}

static void fuzz_traffic(char *text, size_t size)
{
    struct records records = {0};
    struct error error;
    bool is_read = read_records(&records, text, &error);
    struct traffic traffic =
        records_join(&records, size % 2 ? &records.collectives : &records.exchanges);
    struct analysis analysis = {.traffic = &traffic};

    if (is_read && traffic.rank_count < 10000)
        analysis.waiting = timeline_sum(&records.timeline, traffic.rank_count);
    if (!is_read)
        check_message(&error);
    else if (traffic.bytes > 0 && traffic.rank_count < 10000)
        analysis_measure(&analysis, &(struct grid){0});
    for (unsigned i = 0; i < analysis.fold_count; i++)
        require(analysis.folds[i].locality > 0 && analysis.folds[i].locality <= 1);
    analysis_clear(&analysis);
    traffic_clear(&traffic);
    records_clear(&records);
}

static void fuzz_switches(char *text, size_t size)
{
    struct words names = {(char *[]){"n1", "n2", "n3", "n4", NULL}, 4, false};
    struct switches switches = {0};
    struct error error;

    (void)size;
    if (switches_read(&switches, text, &names, &error))
        require(switches_count_apart(&switches, 0, 3) == switches_count_apart(&switches, 3, 0));
    else
        check_message(&error);
    switches_clear(&switches);
}

static void fuzz_synthetic(char *text, size_t size)
{
    struct error error;

    (void)size;
    if (!discovery_check_synthetic(text, &error))
        check_message(&error);
}

/* A line for each word, which also serves as a variable; the last is the command. */
static void fuzz_command_line(char *text, size_t size)
{
    struct words words = {0};
    struct command_line line;
    struct relaunch relaunch;

    (void)size;
    words_add(&words, "srun");
    while (text)
        words_add(&words, strsep(&text, "\n"));
    require(command_line_parse(&line, words.items, words.count - 1, words.items));
    srun_options_read(&line);
    relaunch_begin(&relaunch, &line);
    relaunch_drop(&relaunch, SRUN_NTASKS);
    relaunch_hide_change(&relaunch, SRUN_DISTRIBUTION);

    struct invocation invocation = relaunch_finish(&relaunch);
    require(strcmp(invocation.arguments.items[invocation.arguments.count - 1], *line.command) == 0);
    words_clear(&invocation.arguments);
    words_clear(&invocation.variables);
    command_line_clear(&line);
    words_clear(&words);
}

/* The MPI library's variables, one a line. */
static void fuzz_settings(char *text, size_t size)
{
    char *variables[8] = {NULL};
    struct settings settings = {0};
    struct error error;

    (void)size;
    for (size_t i = 0; i + 1 < ARRAY_LENGTH(variables); i++)
        variables[i] = strsep(&text, "\n");
    if (settings_read(&settings, variables, &error))
        require(settings.fragment == SETTING_AUTO ||
                (settings.fragment > 0 && settings.fragment <= LINK_COMMON_PAYLOAD));
    else
        check_message(&error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct {
        const char *name;
        void (*run)(char *text, size_t size);
    } targets[] = {
        {"options", fuzz_options},
        {"cpulist", fuzz_cpulist},
        {"site", fuzz_site},
        {"ticket", fuzz_ticket},
        {"topology", fuzz_topology},
        {"survey", fuzz_survey},
        {"synthetic", fuzz_synthetic},
        {"command_line", fuzz_command_line},
        {"settings", fuzz_settings},
        {"rankfile", fuzz_rankfile},
        {"task_masks", fuzz_task_masks},
        {"gres", fuzz_gres},
        {"traffic", fuzz_traffic},
        {"switches", fuzz_switches},
    };
    const char *name = getenv("LAMA_FUZZ");
    char *text = calloc(size + 1, 1);
    size_t i = 0;

    require(name && text);
    while (strcmp(targets[i].name, name) != 0)
        require(++i < ARRAY_LENGTH(targets));
    memcpy(text, data, size);
    targets[i].run(text, size);
    free(text);
    return 0;
}
