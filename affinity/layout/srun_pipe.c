#include "affinity/layout/srun_pipe.h"

#include "affinity/bounds.h"
#include "affinity/machine/encoding.h"
#include "affinity/request/cpulist.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>

#define NUMBERS_HEAD "lama numbers 1:"
#define AS_BEFORE "="

/* A step is a line of these numbers, and then a line "CPUS TOPOLOGY" for each node. */
enum {
    STEP_RANKS,
    STEP_NODES,
    STEP_BIND_LEVEL,
    STEP_BIND_WIDTH, /* 0 where the map decides the binding */
    STEP_SMT,
    STEP_LIMITS,
    STEP_NUMBER_COUNT = STEP_LIMITS + LEVEL_COUNT
};

void srun_pipe_write_numbers(FILE *stream, const unsigned *numbers, size_t count)
{
    fputs(NUMBERS_HEAD, stream);
    for (size_t i = 0; i < count; i++)
        fprintf(stream, " %u", numbers[i]);
    fputc('\n', stream);
}

unsigned *srun_pipe_read_numbers(const char *text, size_t count)
{
    const char *head = strstr(text, NUMBERS_HEAD);
    const char *cursor = head ? head + strlen(NUMBERS_HEAD) : NULL;
    unsigned *numbers = cursor ? calloc(count + 1, sizeof *numbers) : NULL;
    size_t done = 0;

    while (numbers && done < count && *cursor++ == ' ' &&
           text_scan_number(&cursor, UINT32_MAX, &numbers[done]))
        done++;
    if (numbers && done == count && *cursor == '\n')
        return numbers;
    free(numbers);
    return NULL;
}

bool srun_pipe_write_step(FILE *stream, const struct request *request, const struct layout *layout)
{
    unsigned numbers[STEP_NUMBER_COUNT] = {
        layout->rank_count, layout->node_count, request->bind_level,
        request->has_bind ? request->bind_width : 0, request->smt};
    bool written = true;

    memcpy(&numbers[STEP_LIMITS], request->limits, sizeof request->limits);
    srun_pipe_write_numbers(stream, numbers, STEP_NUMBER_COUNT);
    for (const struct machine *machine = layout->machines;
         written && machine < layout->machines + layout->node_count; machine++) {
        bool is_as_before = machine > layout->machines && machine->topology == machine[-1].topology;
        char *cpus = cpulist_format(machine->allowed_cpus);
        char *shape = is_as_before ? strdup(AS_BEFORE) : topology_encode(machine->topology);

        written = cpus && shape && fprintf(stream, "%s %s\n", cpus, shape) > 0;
        free(cpus);
        free(shape);
    }
    return written;
}

static bool read_node(struct described_step *step, char *line)
{
    struct machine *machine = &step->machines[step->node_count++];
    struct error ignored;

    machine->name = "a node";
    machine->allowed_cpus = line ? cpulist_parse(strsep(&line, " "), &ignored) : NULL;
    if (line)
        machine->topology = strcmp(line, AS_BEFORE) == 0 && step->node_count > 1
                                ? machine[-1].topology
                                : topology_decode(line);
    return machine->allowed_cpus && machine->topology;
}

bool srun_pipe_read_step(char *text, struct described_step *step, struct request *request)
{
    unsigned *numbers = srun_pipe_read_numbers(text, STEP_NUMBER_COUNT);
    bool is_read =
        numbers && numbers[STEP_NODES] - 1 < MOST_NODES && numbers[STEP_BIND_LEVEL] < LEVEL_COUNT;

    *step = (struct described_step){
        .machines = is_read ? calloc(numbers[STEP_NODES], sizeof *step->machines) : NULL};
    is_read = is_read && step->machines;
    if (is_read) {
        step->rank_count = numbers[STEP_RANKS];
        request->has_bind = numbers[STEP_BIND_WIDTH] > 0;
        request->bind_level = (enum level)numbers[STEP_BIND_LEVEL];
        request->bind_width = request->has_bind ? numbers[STEP_BIND_WIDTH] : 1;
        request->smt = numbers[STEP_SMT];
        memcpy(request->limits, &numbers[STEP_LIMITS], sizeof request->limits);
        text = strstr(text, NUMBERS_HEAD);
        strsep(&text, "\n");
    }
    while (is_read && step->node_count < numbers[STEP_NODES])
        is_read = read_node(step, strsep(&text, "\n"));
    free(numbers);
    return is_read;
}

void described_step_clear(struct described_step *step)
{
    for (unsigned node = step->node_count; node-- > 0;) {
        const struct machine *machine = &step->machines[node];

        if (node == 0 || machine->topology != machine[-1].topology)
            topology_destroy((struct topology *)machine->topology);
        hwloc_bitmap_free((hwloc_bitmap_t)machine->allowed_cpus);
    }
    free(step->machines);
    *step = (struct described_step){0};
}
