#include "spank/ticket.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/choice.h"

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

/* The first field is
 * "1=KIND,CPUS_PER_TASK,TASKS_PER_NODE,THREADS_PER_CORE,WARNING_NODE,SLURM_BINDS_GPUS". Its name is
 * the version: during an upgrade, srun and the nodes may be of different releases, and a node
 * refuses any field that it does not know. */
#define HEAD "1="
#define GPU_BIND_FIELD "gpu-bind"

/* The fields without a value, which are there if they are true. */
static const struct {
    const char *name;
    size_t offset;
} flags[] = {
    {"warned-of-gpus", offsetof(struct ticket, warned_of_gpus)},
    {"gpus-are-optional", offsetof(struct ticket, gpus_are_optional)},
    {"keeps-slurms-layout", offsetof(struct ticket, keeps_slurms_layout)},
    {"keeps-cpus", offsetof(struct ticket, keeps_cpus)},
    {"probes-step", offsetof(struct ticket, probes_step)},
    {"digest-has-host", offsetof(struct ticket, digest_scope.has_host)},
    {"digest-lacks-cpus", offsetof(struct ticket, digest_scope.lacks_cpus)},
};

char *ticket_encode(const struct ticket *ticket)
{
    struct text_builder builder;

    if (!text_begin(&builder))
        return NULL;
    fprintf(builder.stream, HEAD "%u,%u,%u,%u,%u,%d", ticket->kind, ticket->cpus_per_task,
            ticket->tasks_per_node, ticket->threads_per_core, ticket->warning_node,
            ticket->slurm_binds_gpus);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!ticket->options.values[id])
            continue;
        fprintf(builder.stream, ";%s=", option_definitions[id].name);
        text_write_escaped(builder.stream, ticket->options.values[id], ";");
    }
    if (ticket->gpu_bind.kind != GPU_BIND_NONE) {
        fputs(";" GPU_BIND_FIELD "=", builder.stream);
        gpu_bind_write(builder.stream, ticket->gpu_bind);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++)
        if (*(const bool *)((const char *)ticket + flags[i].offset))
            fprintf(builder.stream, ";%s", flags[i].name);
    return text_end(&builder);
}

static bool decode_head(const char *text, struct ticket *ticket)
{
    unsigned kind;
    unsigned binds_gpus;
    unsigned *const numbers[] = {&ticket->cpus_per_task, &ticket->tasks_per_node,
                                 &ticket->threads_per_core, &ticket->warning_node, &binds_gpus};

    text = text_after(text, HEAD);
    if (!text || !text_scan_number(&text, TICKET_KIND_COUNT - 1, &kind))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        if (*text++ != ',' || !text_scan_number(&text, MOST_RANKS, numbers[i]))
            return false;
    ticket->kind = (enum ticket_kind)kind;
    ticket->slurm_binds_gpus = binds_gpus > 0;
    return !*text;
}

static bool decode_flag(const char *name, struct ticket *ticket)
{
    for (size_t i = 0; i < ARRAY_LENGTH(flags); i++) {
        if (strcmp(name, flags[i].name) == 0) {
            *(bool *)((char *)ticket + flags[i].offset) = true;
            return true;
        }
    }
    return false;
}

static bool decode_field(char *value, struct ticket *ticket)
{
    const char *name = strsep(&value, "=");
    enum option_id id;

    if (!value)
        return decode_flag(name, ticket);
    if (strcmp(name, GPU_BIND_FIELD) == 0) {
        ticket->gpu_bind = gpu_bind_parse(value);
        return ticket->gpu_bind.kind != GPU_BIND_NONE;
    }
    if (!option_find(name, &id))
        return false;
    ticket->options.values[id] = text_unescape(value);
    return true;
}

bool ticket_decode(char *text, struct ticket *ticket, struct error *error)
{
    *ticket = (struct ticket){0};

    bool decoded = decode_head(strsep(&text, ";"), ticket);
    while (decoded && text)
        decoded = decode_field(strsep(&text, ";"), ticket);
    return (decoded && (!ticket->slurm_binds_gpus || ticket->gpu_bind.kind != GPU_BIND_NONE)) ||
           error_malformed(error, "the request from srun is damaged, or is from another release of "
                                  "LAMA. Do not set " TICKET_VARIABLE " yourself");
}

bool ticket_make_request(const struct ticket *ticket, struct request *request, struct error *error)
{
    if (!options_parse(&ticket->options, OPTION_PREFIX, request, error))
        return false;

    request_add_terms(request,
                      (struct launcher_terms){ticket->cpus_per_task, ticket->tasks_per_node,
                                              ticket->threads_per_core});
    return true;
}
