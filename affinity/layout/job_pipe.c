#include "affinity/layout/job_pipe.h"

#include "affinity/bounds.h"
#include "affinity/machine/encoding.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define HEAD "lama job 1:"
#define AS_BEFORE "="

static unsigned find_gpu_number(const struct topology *topology, const struct device *gpu,
                                unsigned first)
{
    unsigned number = first;

    while (topology_find_gpu(topology, number) && topology_find_gpu(topology, number) != gpu)
        number++;
    return number;
}

static void write_gpus(FILE *stream, const struct machine *machine)
{
    if (!machine->gpus || !machine->gpus[0]) {
        fputs(machine->gpus ? NO_GPUS : ALL_GPUS, stream);
        return;
    }
    for (unsigned i = 0, number = 0; machine->gpus[i]; i++, number++) {
        number = find_gpu_number(machine->topology, machine->gpus[i], number);
        fprintf(stream, "%s%u", i > 0 ? "," : "", number);
    }
}

static bool write_node(FILE *stream, const struct machine *machine, bool is_as_before)
{
    char *cpus = cpulist_format(machine->allowed_cpus);
    char *topology = is_as_before ? NULL : topology_encode(machine->topology);
    bool is_whole = cpus && (topology || is_as_before);

    if (is_whole) {
        fprintf(stream, "%s %s ", machine->name, cpus);
        write_gpus(stream, machine);
        fprintf(stream, " %u %s\n", machine->most_ranks, topology ? topology : AS_BEFORE);
    }
    free(cpus);
    free(topology);
    return is_whole;
}

bool job_pipe_write(FILE *stream, const struct step_terms *terms, const struct machine *machines,
                    unsigned node_count)
{
    fprintf(stream, HEAD " %u %u %u %u %u %d %d\n", node_count, terms->rank_count,
            terms->cpus_per_task, terms->tasks_per_node, terms->threads_per_core,
            terms->slurm_binds_gpus, terms->gpus_are_optional);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!terms->options.values[id])
            continue;
        fprintf(stream, "%s=", option_definitions[id].name);
        text_write_escaped(stream, terms->options.values[id], " ");
        fputc(' ', stream);
    }
    fputc('\n', stream);
    for (unsigned i = 0; i < node_count; i++)
        if (!write_node(stream, &machines[i],
                        i > 0 && machines[i].topology == machines[i - 1].topology))
            return false;
    return true;
}

static bool read_numbers(const char *line, struct described_job *job)
{
    struct step_terms *terms = &job->terms;
    unsigned binds_gpus = 0;
    unsigned are_optional = 0;
    unsigned *const numbers[] = {
        &job->node_count,         &terms->rank_count, &terms->cpus_per_task, &terms->tasks_per_node,
        &terms->threads_per_core, &binds_gpus,        &are_optional};

    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        if (*line++ != ' ' || !text_scan_number(&line, MOST_RANKS, numbers[i]))
            return false;
    terms->slurm_binds_gpus = binds_gpus > 0;
    terms->gpus_are_optional = are_optional > 0;
    return !*line && job->node_count > 0 && job->node_count <= MOST_NODES;
}

static bool read_options(char *line, struct options *options)
{
    while (line && *line) {
        char *value = strsep(&line, " ");
        enum option_id id;

        if (!option_find(strsep(&value, "="), &id) || !value)
            return false;
        options->values[id] = text_unescape(value);
    }
    return line != NULL;
}

static bool read_node(char *line, struct node_description *node, bool is_first)
{
    node->name = strsep(&line, " ");
    node->cpus = strsep(&line, " ");
    node->gpus = strsep(&line, " ");

    const char *most_ranks = strsep(&line, " ");
    if (!line)
        return false;
    node->topology = !is_first && strcmp(line, AS_BEFORE) == 0 ? node[-1].topology : line;
    return text_to_number(most_ranks, UINT32_MAX, &node->most_ranks);
}

bool job_pipe_read(char *text, struct described_job *job)
{
    *job = (struct described_job){0};
    if (!(text = strstr(text, HEAD)) || !read_numbers(strsep(&text, "\n") + strlen(HEAD), job) ||
        !read_options(strsep(&text, "\n"), &job->terms.options) ||
        !(job->nodes = calloc(job->node_count, sizeof *job->nodes)))
        return false;
    for (unsigned i = 0; i < job->node_count; i++)
        if (!read_node(strsep(&text, "\n"), &job->nodes[i], i == 0))
            return false;
    return text != NULL; /* the last line was not cut short */
}
