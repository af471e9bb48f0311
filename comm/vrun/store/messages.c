/* Peers, requests and the messages that wait. With traffic drained, nothing is half way: a send is
 * announced by an RTS, a receive is posted, or they are over. */
#include "comm/vrun/store/parts.h"

#include "comm/core/buffered.h"
#include "comm/vrun/host.h"

#include <stdlib.h>

static void archive_peer(struct archive *archive, struct peer **peer)
{
    int world_rank = *peer ? (*peer)->world_rank : -1;

    *peer = ARCHIVE_FIELD(archive, world_rank) < 0 ? NULL : rank_peer(archive->rank, world_rank);
}

static void archive_counter(struct archive *archive, struct counter *counter)
{
    ARCHIVE_FIELD(archive, counter->pieces);
    ARCHIVE_FIELD(archive, counter->bytes);
}

/* The first from that rank on, or NULL. */
static struct peer *find_peer(const struct rank *rank, int other)
{
    while (other < rank->world_size && !rank->peers[other])
        other++;
    return other < rank->world_size ? rank->peers[other] : NULL;
}

static void archive_peers(struct archive *archive)
{
    struct peer *peer = find_peer(archive->rank, 0);

    for (archive_peer(archive, &peer); peer; archive_peer(archive, &peer)) {
        ARCHIVE_FIELD(archive, peer->credit_in_use);
        ARCHIVE_FIELD(archive, peer->credit_owed);
        archive_counter(archive, &peer->sent[0]);
        archive_counter(archive, &peer->sent[1]);
        ARCHIVE_FIELD(archive, peer->weighed);
        if (archive_is_since(archive, 3)) {
            archive_counter(archive, &peer->accessed[0]);
            archive_counter(archive, &peer->accessed[1]);
            archive_counter(archive, &peer->exchanged);
        }
        peer = find_peer(archive->rank, peer->world_rank + 1);
    }
}

static void archive_key(struct archive *archive, struct match_key *key)
{
    ARCHIVE_FIELD(archive, key->context);
    ARCHIVE_FIELD(archive, key->source);
    ARCHIVE_FIELD(archive, key->tag);
}

static void archive_rts(struct archive *archive, struct request *request)
{
    bool is_buffered = archive_number(archive, request->send.segment != NULL);

    if (!archive->is_loading)
        return;
    request->send.unanswered = request->data.size;
    request->peer->open_rts_count++;
    if (is_buffered)
        buffered_send_resume(request);
}

static void archive_generalized(struct archive *archive, struct request *request)
{
    ARCHIVE_FIELD(archive, request->generalized.query);
    ARCHIVE_FIELD(archive, request->generalized.free);
    ARCHIVE_FIELD(archive, request->generalized.cancel);
    ARCHIVE_FIELD(archive, request->generalized.state);
    ARCHIVE_FIELD(archive, request->generalized.is_fortran);
}

static bool is_posted(const struct request *request)
{
    return request->kind == REQUEST_RECEIVE && request->stage == STAGE_QUEUED;
}

static void archive_request(struct archive *archive, struct request *request)
{
    ARCHIVE_FIELD(archive, request->stage);
    ARCHIVE_FIELD(archive, request->is_persistent);
    ARCHIVE_FIELD(archive, request->is_abandoned);
    ARCHIVE_FIELD(archive, request->has_no_peer);
    archive_communicator(archive, &request->communicator);
    archive_type(archive, &request->data.type);
    ARCHIVE_FIELD(archive, request->data.buffer);
    ARCHIVE_FIELD(archive, request->data.size);
    ARCHIVE_FIELD(archive, request->data.contiguous);
    archive_key(archive, &request->key);
    archive_peer(archive, &request->peer);
    ARCHIVE_FIELD(archive, request->outcome.source);
    ARCHIVE_FIELD(archive, request->outcome.tag);
    ARCHIVE_FIELD(archive, request->outcome.size);
    ARCHIVE_FIELD(archive, request->outcome.is_truncated);
    ARCHIVE_FIELD(archive, request->outcome.is_cancelled);
    if (archive->is_loading)
        request->completion.holds =
            request->stage == STAGE_QUEUED || request->stage == STAGE_RTS_SENT;
    if (request->stage == STAGE_RTS_SENT)
        archive_rts(archive, request);
    else if (request->kind == REQUEST_GENERALIZED)
        archive_generalized(archive, request);
    else if (is_posted(request))
        ARCHIVE_FIELD(archive, request->receive.posted.number);
}

static int compare_numbers(const void *left, const void *right)
{
    uint64_t first = (*(struct request *const *)left)->receive.posted.number;
    uint64_t second = (*(struct request *const *)right)->receive.posted.number;

    return (first > second) - (first < second);
}

static void post_in_order(struct rank *rank, uint32_t request_count)
{
    struct request **receives = host_allocate(request_count, sizeof(struct request *));
    size_t count = 0;

    for (uint32_t index = 0; index < request_count; index++)
        if (is_posted(rank->requests.objects[index]))
            receives[count++] = rank->requests.objects[index];
    qsort(receives, count, sizeof(struct request *), compare_numbers);
    for (size_t i = 0; i < count; i++)
        matcher_post(&rank->matcher, &receives[i]->receive.posted, &receives[i]->key);
    free(receives);
}

/* Their table has no gaps. Every rank has the first, which stands for a send that was over at once.
 */
static void archive_requests(struct archive *archive)
{
    struct rank *rank = archive->rank;
    uint32_t count =
        (uint32_t)archive_number(archive, rank->requests.size - rank->requests.free_count);

    matcher_index_receives(&rank->matcher);
    for (uint32_t index = 1; index < count; index++) {
        struct request *request =
            archive->is_loading ? request_allocate(rank) : table_get(&rank->requests, index);

        if (ARCHIVE_FIELD(archive, request->kind) != REQUEST_SPARE) {
            archive_request(archive, request);
        } else if (archive->is_loading) {
            request->next_spare = rank->spare_requests;
            rank->spare_requests = request;
        }
    }
    if (archive->is_loading)
        post_in_order(rank, count);
}

static struct message *describe_message(struct archive *archive, struct message *message)
{
    size_t length = archive_number(archive, message ? message->length : 0);

    message = archive_provide(message, sizeof *message + length);
    message->length = length;
    archive_peer(archive, &message->peer);
    archive_key(archive, &message->rts.envelope.key);
    ARCHIVE_FIELD(archive, message->rts.send);
    ARCHIVE_FIELD(archive, message->rts.size);
    message->rts.flags =
        archive_number(archive, message->rts.flags == RTS_HAS_PAYLOAD) ? RTS_HAS_PAYLOAD : 0;
    archive_bytes(archive, message_bytes(message), length);
    if (archive->is_loading)
        receive_count_message(message);
    return message;
}

static void *describe_probed_message(struct archive *archive, void *object)
{
    struct message *message = describe_message(archive, object);

    archive_communicator(archive, &message->communicator);
    return message;
}

/* Each follows a 1, and a 0 the last. */
static void archive_waiting_messages(struct archive *archive)
{
    struct matcher *matcher = &archive->rank->matcher;

    LIST_FOR_EACH (node, &matcher->messages_in_order) {
        archive_number(archive, true);
        describe_message(archive, OWNER_OF(node, struct message, waiting.in_order));
    }
    while (archive_number(archive, false)) {
        struct message *message = describe_message(archive, NULL);

        matcher_add_message(matcher, &message->waiting, &message->rts.envelope.key);
    }
}

void archive_messages(struct archive *archive)
{
    struct rank *rank = archive->rank;

    _Static_assert(LINK_KIND_COUNT == 3 && PROTOCOL_COUNT == 5, "the format has so many counters");
    archive_bytes(archive, rank->received, sizeof rank->received);
    ARCHIVE_FIELD(archive, rank->most_waiting_bytes);
    archive_buffer(archive, &rank->buffer);
    archive_peers(archive);
    archive_requests(archive);
    archive_waiting_messages(archive);
    archive_table(archive, &rank->messages, describe_probed_message);
}
