#include "comm/core/partitioned.h"

#include "comm/core/compound.h"
#include "comm/core/protocol.h"

#include <stdlib.h>

struct terms {
    uint64_t context;
    uint64_t count; /* of the sender's partitions */
    uint64_t size;  /* of each */
};

struct partitioned {
    struct progress_hook hook;
    struct request *request;
    bool sends;
    int count;
    struct terms terms;

    bool *is_ready; /* of a send */

    struct request *introduction; /* receives the terms; NULL once they are known */
    struct request **parts;       /* by the sender's partition; NULL for one that has arrived */
    size_t first_awaited;
    char *staging; /* the packed data, if the sender's partitions end inside scattered elements */
};

static size_t own_size(const struct partitioned *partitioned)
{
    return partitioned->count ? partitioned->request->data.size / (size_t)partitioned->count : 0;
}

static void *allocate_zeroed(const struct request *request, size_t size)
{
    return memset(process_allocate(request->rank->process, size), 0, size);
}

static struct request *create_step(const struct request *request, enum request_kind kind,
                                   struct data data, uint64_t context, int tag)
{
    struct request *step = request_create(request->rank, kind, request->communicator, &data);

    step->key = (struct match_key){context, request->key.source, tag};
    step->peer = request->peer;
    return step;
}

static struct request *create_introduction(const struct request *request, enum request_kind kind,
                                           struct terms *terms)
{
    return create_step(request, kind, data_bytes(terms, sizeof *terms),
                       request->key.context + CONTEXT_PARTITIONED, request->key.tag);
}

/* From a copy, since the program may free the request before they have left. */
static void send_terms(struct partitioned *partitioned)
{
    const struct request *request = partitioned->request;
    struct terms *copy = process_allocate(request->rank->process, sizeof *copy);
    struct request *compound = compound_create(request->rank, request->communicator, copy);

    *copy = partitioned->terms =
        (struct terms){communicator_found_context(request->rank), (uint64_t)partitioned->count,
                       own_size(partitioned)};
    compound->is_abandoned = true;
    compound_send(compound, create_introduction(request, REQUEST_SEND, copy));
    compound_close(compound);
}

void partitioned_prepare(struct request *request, bool sends, int partition_count)
{
    struct partitioned *partitioned = process_allocate(request->rank->process, sizeof *partitioned);

    *partitioned =
        (struct partitioned){.request = request, .sends = sends, .count = partition_count};
    request->whole.partitioned = partitioned;
    if (request->has_no_peer)
        return;
    if (sends) {
        partitioned->is_ready = allocate_zeroed(request, (size_t)partition_count);
        send_terms(partitioned);
    } else {
        partitioned->introduction =
            create_introduction(request, REQUEST_RECEIVE, &partitioned->terms);
        receive_start(partitioned->introduction);
    }
}

void partitioned_destroy(struct request *request)
{
    struct partitioned *partitioned = request->whole.partitioned;
    struct request *introduction = partitioned->introduction;

    /* Terms that are yet to come must not go to the next receive. */
    if (introduction && introduction->stage == STAGE_QUEUED)
        introduction->data.size = 0;
    else if (introduction)
        request_wait(introduction);
    if (introduction)
        request_abandon(introduction);
    free(partitioned->is_ready);
    free(partitioned->parts);
    free(partitioned->staging);
    free(partitioned);
}

bool partitioned_is_send(const struct request *request)
{
    return request->whole.partitioned->sends;
}

int partitioned_count(const struct request *request)
{
    return request->whole.partitioned->count;
}

/* Where one of the sender's partitions lies here. A buffer that is too short cuts it. */
static struct data find_part(const struct partitioned *partitioned, size_t number)
{
    const struct data *data = &partitioned->request->data;
    size_t wanted = partitioned->terms.size;
    size_t offset = number * wanted < data->size ? number * wanted : data->size;
    size_t size = wanted < data->size - offset ? wanted : data->size - offset;
    char *bytes = partitioned->staging ? partitioned->staging : data->contiguous;

    return bytes ? data_bytes(bytes + offset, size) : data_part(data, offset, size);
}

static void post_parts(struct partitioned *partitioned)
{
    for (size_t number = 0; number < partitioned->terms.count; number++) {
        partitioned->parts[number] =
            create_step(partitioned->request, REQUEST_RECEIVE, find_part(partitioned, number),
                        partitioned->terms.context, (int)number);
        receive_start(partitioned->parts[number]);
    }
}

/* For a receive that is started. False until they have come. */
static bool take_terms(struct partitioned *partitioned)
{
    const struct request *request = partitioned->request;
    const struct data *data = &request->data;

    if (!partitioned->introduction || partitioned->introduction->stage != STAGE_COMPLETE)
        return !partitioned->introduction;
    request_destroy(partitioned->introduction);
    partitioned->introduction = NULL;
    partitioned->parts =
        allocate_zeroed(request, partitioned->terms.count * sizeof(struct request *));
    if (!data->contiguous && data->size > 0 && partitioned->terms.size % data->type->size != 0)
        partitioned->staging = process_allocate(request->rank->process, data->size);
    post_parts(partitioned);
    return true;
}

/* True if that partition of the sender's is in the program's buffer. */
static bool collect(struct partitioned *partitioned, size_t number)
{
    struct request *request = partitioned->request;
    struct request *part = partitioned->parts[number];

    if (!part || part->stage != STAGE_COMPLETE)
        return !part;
    if (partitioned->staging)
        data_write(&request->data, (size_t)(part->data.contiguous - partitioned->staging),
                   part->outcome.size, part->data.contiguous);
    request->outcome.size += part->outcome.size;
    request->outcome.is_truncated |= part->outcome.is_truncated;
    request_destroy(part);
    partitioned->parts[number] = NULL;
    return true;
}

static bool is_over(struct partitioned *partitioned)
{
    if (partitioned->sends)
        return partitioned->request->whole.steps_under_way == 0;
    if (!take_terms(partitioned))
        return false;
    while (partitioned->first_awaited < partitioned->terms.count &&
           collect(partitioned, partitioned->first_awaited))
        partitioned->first_awaited++;
    return partitioned->first_awaited == partitioned->terms.count;
}

static bool advance(struct progress_hook *hook)
{
    struct partitioned *partitioned = OWNER_OF(hook, struct partitioned, hook);

    if (!is_over(partitioned))
        return false;
    progress_remove_hook(hook);
    request_end_protocol(partitioned->request);
    return true;
}

void partitioned_start(struct request *request)
{
    struct partitioned *partitioned = request->whole.partitioned;

    request_begin(request);
    if (request->has_no_peer) {
        request_end_protocol(request);
        return;
    }
    if (partitioned->sends) {
        request->whole.steps_under_way = (unsigned)partitioned->count;
        request->whole.sequel = NULL;
        memset(partitioned->is_ready, false, (size_t)partitioned->count);
    } else {
        request->outcome.source = request->key.source;
        request->outcome.tag = request->key.tag;
        partitioned->first_awaited = 0;
        if (!partitioned->introduction)
            post_parts(partitioned);
    }
    partitioned->hook.advance = advance;
    progress_add_hook(request->rank, &partitioned->hook);
    advance(&partitioned->hook);
}

bool partitioned_release(struct request *request, int partition)
{
    struct partitioned *partitioned = request->whole.partitioned;

    if (request->has_no_peer)
        return true;
    if (partitioned->is_ready[partition])
        return false;
    partitioned->is_ready[partition] = true;

    struct request *part =
        create_step(request, REQUEST_SEND, find_part(partitioned, (size_t)partition),
                    partitioned->terms.context, partition);
    part->parent = request;
    part->is_abandoned = true;
    send_start(part);
    return true;
}

bool partitioned_has_arrived(struct request *request, int partition)
{
    struct partitioned *partitioned = request->whole.partitioned;
    const struct terms *terms = &partitioned->terms;
    size_t size = own_size(partitioned);

    if (request->stage == STAGE_COMPLETE)
        return true;
    if (!take_terms(partitioned) || size == 0 || terms->size == 0)
        return false;

    size_t last = ((size_t)(partition + 1) * size - 1) / terms->size;
    for (size_t number = (size_t)partition * size / terms->size; number <= last; number++)
        if (number >= terms->count || !collect(partitioned, number))
            return false;
    return true;
}
