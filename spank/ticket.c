#include "spank/ticket.h"

#include "affinity/bounds.h"
#include "common/text.h"
#include "spank/choice.h"

#include <stdlib.h>
#include <string.h>

/* The first field is
 * "1=KIND,CPUS_PER_TASK,TASKS_PER_NODE,THREADS_PER_CORE,WARNING_NODE,BOUND_GPUS". Its name is the
 * version: during an upgrade, srun and the nodes may be of different releases. */
#define HEAD "1="

char *ticket_encode(const struct ticket *ticket)
{
    struct text_builder builder;

    if (!text_begin(&builder))
        return NULL;
    fprintf(builder.stream, HEAD "%u,%u,%u,%u,%u,%u", ticket->kind, ticket->cpus_per_task,
            ticket->tasks_per_node, ticket->threads_per_core, ticket->warning_node,
            ticket->bound_gpus);
    for (enum option_id id = 0; id < OPTION_COUNT; id++) {
        if (!ticket->options.values[id])
            continue;
        fprintf(builder.stream, ";%s=", option_definitions[id].name);
        text_write_escaped(builder.stream, ticket->options.values[id], ";");
    }
    return text_end(&builder);
}

static bool decode_head(const char *text, struct ticket *ticket)
{
    unsigned kind;
    unsigned *const numbers[] = {&ticket->cpus_per_task, &ticket->tasks_per_node,
                                 &ticket->threads_per_core, &ticket->warning_node,
                                 &ticket->bound_gpus};

    text = text_after(text, HEAD);
    if (!text || !text_scan_number(&text, TICKET_KIND_COUNT - 1, &kind))
        return false;
    for (size_t i = 0; i < ARRAY_LENGTH(numbers); i++)
        if (*text++ != ',' || !text_scan_number(&text, MOST_RANKS, numbers[i]))
            return false;
    ticket->kind = (enum ticket_kind)kind;
    return !*text;
}

static bool decode_option(char *field, struct options *options)
{
    enum option_id id;

    if (!option_find(strsep(&field, "="), &id) || !field)
        return false;
    options->values[id] = text_unescape(field);
    return true;
}

bool ticket_decode(char *text, struct ticket *ticket, struct error *error)
{
    *ticket = (struct ticket){0};

    bool decoded = decode_head(strsep(&text, ";"), ticket);
    while (decoded && text)
        decoded = decode_option(strsep(&text, ";"), &ticket->options);
    return decoded ||
           error_malformed(error, "the request from srun is damaged, or is from another release of "
                                  "LAMA. Do not set " TICKET_VARIABLE " yourself");
}

bool ticket_make_request(const struct ticket *ticket, struct request *request, struct error *error)
{
    if (!options_parse(&ticket->options, OPTION_PREFIX, request, error))
        return false;

    unsigned *node_limit = &request->limits[LEVEL_NODE];
    request_default_width(request, ticket->cpus_per_task);
    if (ticket->tasks_per_node && (!*node_limit || ticket->tasks_per_node < *node_limit))
        *node_limit = ticket->tasks_per_node;
    if (!request->smt)
        request->smt = ticket->threads_per_core;
    return true;
}

uint32_t digest_add_rank(uint32_t digest, unsigned rank, const struct binding *binding)
{
    char number[sizeof ";4294967295"];

    snprintf(number, sizeof number, ";%u", rank);
    digest = text_digest(digest, number);
    for (int cpu = -1; (cpu = hwloc_bitmap_next(binding->cpus, cpu)) >= 0;) {
        snprintf(number, sizeof number, ",%d", cpu);
        digest = text_digest(digest, number);
    }
    return digest;
}
