#include "comm/mpi/tool_counters.h"

#include "common/text.h"

enum {
    ANY = -1
};

static struct counter add_sent(const struct rank *rank, int is_collective)
{
    struct counter sum = {0};

    for (int other = 0; other < rank->peer_count; other++) {
        if (rank->peers[other]) {
            sum.pieces += rank->peers[other]->sent[is_collective].pieces;
            sum.bytes += rank->peers[other]->sent[is_collective].bytes;
        }
    }
    return sum;
}

static struct counter add_received(const struct rank *rank, int only_link, int only_protocol)
{
    struct counter sum = {0};

    for (int link = 0; link < LINK_KIND_COUNT; link++) {
        for (int protocol = 0; protocol < PROTOCOL_COUNT; protocol++) {
            if ((only_link == ANY || only_link == link) &&
                (only_protocol == ANY || only_protocol == protocol)) {
                sum.pieces += rank->received[link][protocol].pieces;
                sum.bytes += rank->received[link][protocol].bytes;
            }
        }
    }
    return sum;
}

static unsigned long long read_messages_sent(const struct rank *rank, int is_collective)
{
    return add_sent(rank, is_collective).pieces;
}

static unsigned long long read_bytes_sent(const struct rank *rank, int is_collective)
{
    return add_sent(rank, is_collective).bytes;
}

static unsigned long long read_link_bytes(const struct rank *rank, int link)
{
    return add_received(rank, link, ANY).bytes;
}

static unsigned long long read_protocol_bytes(const struct rank *rank, int protocol)
{
    return add_received(rank, ANY, protocol).bytes;
}

static unsigned long long read_protocol_pieces(const struct rank *rank, int protocol)
{
    return add_received(rank, ANY, protocol).pieces;
}

static unsigned long long read_queue_length(const struct rank *rank, int is_of_receives)
{
    const struct matcher *matcher = &rank->matcher;

    return is_of_receives ? matcher->queued_count + matcher->receives.entry_count
                          : matcher->messages[0].entry_count;
}

static unsigned long long read_unexpected_bytes(const struct rank *rank, int is_peak)
{
    return is_peak ? rank->most_waiting_bytes : rank->waiting_bytes;
}

#define BY_LINK(name, link)                                                                        \
    {                                                                                              \
        name "_bytes_received", MPI_T_PVAR_CLASS_AGGREGATE, CATEGORY_RECEIVED, read_link_bytes,    \
            link, "the bytes that came through the link " name                                     \
    }
#define BY_PROTOCOL(name, protocol)                                                                \
    {name "_pieces_received",                                                                      \
     MPI_T_PVAR_CLASS_COUNTER,                                                                     \
     CATEGORY_RECEIVED,                                                                            \
     read_protocol_pieces,                                                                         \
     protocol,                                                                                     \
     "the messages, or slices of one, that came by the protocol " name},                           \
    {                                                                                              \
        name "_bytes_received", MPI_T_PVAR_CLASS_AGGREGATE, CATEGORY_RECEIVED,                     \
            read_protocol_bytes, protocol, "the bytes that came by the protocol " name             \
    }

static const struct tool_counter counters[] = {
    {"messages_sent", MPI_T_PVAR_CLASS_COUNTER, CATEGORY_SENT, read_messages_sent, false,
     "the point-to-point messages that the rank has sent"},
    {"bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE, CATEGORY_SENT, read_bytes_sent, false,
     "the bytes of the point-to-point messages that the rank has sent"},
    {"collective_messages_sent", MPI_T_PVAR_CLASS_COUNTER, CATEGORY_SENT, read_messages_sent, true,
     "the messages that the rank has sent within collectives"},
    {"collective_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE, CATEGORY_SENT, read_bytes_sent, true,
     "the bytes that the rank has sent within collectives"},
    {"bytes_received", MPI_T_PVAR_CLASS_AGGREGATE, CATEGORY_RECEIVED, read_link_bytes, ANY,
     "the bytes of all messages that have come, with those of collectives"},
    BY_LINK("self", LINK_SELF),
    BY_LINK("shm", LINK_SHM),
    BY_LINK("ucx", LINK_UCX),
    BY_PROTOCOL("eager", PROTOCOL_EAGER),
    BY_PROTOCOL("get", PROTOCOL_GET),
    BY_PROTOCOL("put", PROTOCOL_PUT),
    BY_PROTOCOL("rdma_fragments", PROTOCOL_RDMA_FRAGMENTS),
    BY_PROTOCOL("fragments", PROTOCOL_FRAGMENTS),
    {"posted_receives", MPI_T_PVAR_CLASS_LEVEL, CATEGORY_QUEUES, read_queue_length, true,
     "the receives that wait for a message"},
    {"unexpected_messages", MPI_T_PVAR_CLASS_LEVEL, CATEGORY_QUEUES, read_queue_length, false,
     "the messages that wait for a receive"},
    {"unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL, CATEGORY_QUEUES, read_unexpected_bytes, false,
     "the bytes that the rank holds of messages that wait for a receive"},
    {"most_unexpected_bytes", MPI_T_PVAR_CLASS_HIGHWATERMARK, CATEGORY_QUEUES,
     read_unexpected_bytes, true, "the highest that unexpected_bytes has been"},
};

int counters_count(void)
{
    return ARRAY_LENGTH(counters);
}

const struct tool_counter *counters_get(int index)
{
    return &counters[index];
}

int counters_look_up(const char *name, int variable_class, int *index)
{
    for (int each = 0; each < counters_count(); each++) {
        if (counters[each].variable_class == variable_class &&
            strcmp(counters[each].name, name) == 0) {
            *index = each;
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID_NAME;
}

void counter_describe(const struct tool_counter *counter, const struct tool_description *places,
                      int *variable_class, int *is_read_only, int *is_continuous, int *is_atomic)
{
    tool_describe(places, counter->name, counter->help, MPI_UNSIGNED_LONG_LONG, MPI_T_ENUM_NULL);
    tool_give(counter->variable_class, variable_class);
    tool_give(!counter_adds_up(counter), is_read_only);
    tool_give(!counter_adds_up(counter), is_continuous);
    tool_give(counter_adds_up(counter), is_atomic);
}
