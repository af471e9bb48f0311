/* Random mixes of sizes, tags, modes, datatypes and wildcards, against a plain model of MPI's
 * rules. Every rank derives all ranks' sends from the seed, LAMA_SEED.
 *
 * With wildcards, timing decides which sender a receive gets, so the model cannot predict it. But
 * once that is known, the rules leave no choice: going through the receives as they were posted,
 * each must hold its sender's earliest message that fits and that no earlier receive has. */
#include "harness.h"

#include <stdlib.h>

enum {
    ROUNDS = 60,
    MESSAGES = 120,
    TAGS = 3,
    LONGEST = 70000,
    NOBODY = -100
};

struct message {
    int source, destination, tag, length, mode;
    bool is_strided;
    bool is_received;
};

struct receive {
    int source, tag;
    unsigned char *bytes;
    MPI_Status status;
    bool is_strided;
};

static unsigned generator;
static MPI_Datatype every_other_byte;

static int below(unsigned *state, int bound)
{
    return rand_r(state) % bound;
}

static void plan_messages(struct message *messages)
{
    static const int longest[] = {2, 64, 9000, LONGEST};

    for (struct message *message = messages; message < messages + MESSAGES; message++) {
        *message = (struct message){.source = below(&generator, size)};
        message->destination = below(&generator, size);
        message->tag = below(&generator, TAGS);
        message->length = below(&generator, longest[below(&generator, 4)]);
        message->mode = below(&generator, 3);
        message->is_strided = below(&generator, 3) == 0;
    }
}

static unsigned char *start_send(const struct message *message, unsigned number,
                                 MPI_Request *request)
{
    unsigned char *bytes = allocate(2 * (size_t)message->length);

    fill(bytes, (size_t)message->length, number);
    for (int i = message->length - 1; message->is_strided && i > 0; i--)
        bytes[2 * i] = bytes[i];
    (message->mode == 0   ? MPI_Isend
     : message->mode == 1 ? MPI_Issend
                          : MPI_Ibsend)(bytes, message->length,
                                        message->is_strided ? every_other_byte : MPI_BYTE,
                                        message->destination, message->tag, WORLD, request);
    return bytes;
}

static void check_receive(struct receive *receive, struct message *messages)
{
    const MPI_Status *status = &receive->status;
    unsigned number = 0;

    CHECK(receive->source == MPI_ANY_SOURCE || receive->source == status->MPI_SOURCE);
    while (messages[number].is_received || messages[number].destination != rank ||
           messages[number].source != status->MPI_SOURCE ||
           (receive->tag != MPI_ANY_TAG && messages[number].tag != receive->tag))
        CHECK(++number < MESSAGES);

    struct message *expected = &messages[number];
    for (int i = 1; receive->is_strided && i < expected->length; i++)
        receive->bytes[i] = receive->bytes[2 * i];
    CHECK(status->MPI_TAG == expected->tag && count_of(status, MPI_BYTE) == expected->length);
    CHECK(holds(receive->bytes, (size_t)expected->length, number));
    expected->is_received = true;
}

/* Wildcards may starve a narrower receive that is posted after them. So within a round, receives
 * get wider: exact ones, then those with one kind of wildcard, then those with both. */
static int plan_receives(struct receive *receives, const struct message *messages, unsigned *own)
{
    bool blurs_source = below(own, 2);
    int widths[MESSAGES];
    int count = 0;

    for (int i = 0; i < MESSAGES; i++)
        widths[i] = messages[i].destination == rank ? below(own, 3) : NOBODY;
    for (int width = 0; width < 3; width++) {
        for (int i = 0, start = below(own, MESSAGES); i < MESSAGES; i++) {
            int chosen = (start + 7 * i) % MESSAGES;

            if (widths[chosen] == width)
                receives[count++] = (struct receive){
                    .source = width == 2 || (width && blurs_source) ? MPI_ANY_SOURCE
                                                                    : messages[chosen].source,
                    .tag =
                        width == 2 || (width && !blurs_source) ? MPI_ANY_TAG : messages[chosen].tag,
                    .is_strided = below(own, 3) == 0,
                    .bytes = allocate(2 * LONGEST),
                };
        }
    }
    return count;
}

static void run_round(unsigned *own)
{
    struct message messages[MESSAGES];
    struct receive receives[MESSAGES];
    unsigned char *outgoing[MESSAGES] = {0};
    MPI_Request sends[MESSAGES];
    MPI_Request posted[MESSAGES];

    plan_messages(messages);

    int receive_count = plan_receives(receives, messages, own);
    for (int sent = 0, count = 0, bias = 1 + below(own, 8);
         sent < MESSAGES || count < receive_count;) {
        if (count < receive_count && (sent == MESSAGES || below(own, 10) < bias)) {
            struct receive *receive = &receives[count];

            MPI_Irecv(receive->bytes, LONGEST, receive->is_strided ? every_other_byte : MPI_BYTE,
                      receive->source, receive->tag, WORLD, &posted[count++]);
        } else {
            sends[sent] = MPI_REQUEST_NULL;
            if (messages[sent].source == rank)
                outgoing[sent] = start_send(&messages[sent], (unsigned)sent, &sends[sent]);
            sent++;
        }
        if (below(own, 4) == 0)
            MPI_Iprobe(MPI_ANY_SOURCE, below(own, TAGS), WORLD, &(int){0}, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < receive_count; i++) {
        MPI_Wait(&posted[i], &receives[i].status);
        check_receive(&receives[i], messages);
        free(receives[i].bytes);
    }
    MPI_Waitall(MESSAGES, sends, MPI_STATUSES_IGNORE);
    for (int i = 0; i < MESSAGES; i++)
        free(outgoing[i]);
    MPI_Barrier(WORLD);
}

static void random_traffic_matches_the_model(void)
{
    const char *seed = getenv("LAMA_SEED");
    int buffer_size = 2 * MESSAGES * (LONGEST + MPI_BSEND_OVERHEAD);
    void *buffer = allocate((size_t)buffer_size);

    generator = seed ? (unsigned)strtoul(seed, NULL, 10) : 1;

    unsigned own = generator * 1000 + (unsigned)rank;
    MPI_Type_create_resized(MPI_BYTE, 0, 2, &every_other_byte);
    MPI_Type_commit(&every_other_byte);
    MPI_Buffer_attach(buffer, buffer_size);
    for (int round = 0; round < ROUNDS; round++)
        run_round(&own);
    MPI_Buffer_detach(&buffer, &buffer_size);
    free(buffer);
}

int main(int argc, char **argv)
{
    return run_cases(argc, argv, &(struct test_case)CASE(random_traffic_matches_the_model), 1);
}
