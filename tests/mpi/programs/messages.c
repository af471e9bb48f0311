/* Point-to-point semantics. Each rank sends to the next in a ring, so any number of ranks will do.
 */
#include "harness.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    LARGEST = 5000003
};

typedef int blocking_send(const void *, int, MPI_Datatype, int, int, MPI_Comm);
typedef int request_send(const void *, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request *);

static void attach_buffer(int length)
{
    MPI_Buffer_attach(allocate((size_t)length), length);
}

static void detach_buffer(void)
{
    void *buffer;
    int length;

    MPI_Buffer_detach(&buffer, &length);
    free(buffer);
}

/* Forms 0 to 3 block, 4 to 7 do not, and 8 to 11 are persistent. */
static void send_in_form(int form, const unsigned char *bytes, int length)
{
    static blocking_send *const blocking[] = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
    static request_send *const others[] = {MPI_Isend,      MPI_Issend,    MPI_Ibsend,
                                           MPI_Irsend,     MPI_Send_init, MPI_Ssend_init,
                                           MPI_Bsend_init, MPI_Rsend_init};
    MPI_Request request;

    if (form < 4) {
        blocking[form](bytes, length, MPI_BYTE, next, form, WORLD);
        return;
    }
    others[form - 4](bytes, length, MPI_BYTE, next, form, WORLD, &request);
    if (form >= 8)
        MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK((request == MPI_REQUEST_NULL) == (form < 8));
    if (form >= 8)
        MPI_Request_free(&request);
}

static void every_form_at_every_size(void)
{
    attach_buffer(2 * (LARGEST + MPI_BSEND_OVERHEAD));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        size_t length = (size_t)sizes[i];
        unsigned char *out = allocate(length);

        fill(out, length, (unsigned)rank);
        for (int form = 0; form<12; form += length> 200000 ? 5 : 1) {
            unsigned char *in = allocate(length);
            MPI_Request request;
            MPI_Status status;

            MPI_Irecv(in, sizes[i] + 1, MPI_BYTE, previous, MPI_ANY_TAG, WORLD, &request);
            MPI_Barrier(WORLD);
            send_in_form(form, out, sizes[i]);
            MPI_Wait(&request, &status);
            CHECK(holds(in, length, (unsigned)previous) && in[length] == 0);
            CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == form);
            CHECK(count_of(&status, MPI_BYTE) == sizes[i]);
            free(in);
        }
        free(out);
    }
    detach_buffer();
}

static void messages_keep_their_order_across_protocols(void)
{
    unsigned char *out = allocate(LARGEST);
    unsigned char *in = allocate(LARGEST);
    MPI_Request requests[COUNT_OF(sizes)];
    MPI_Status status;

    fill(out, LARGEST, 7);
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        MPI_Isend(out, sizes[i * 5 % COUNT_OF(sizes)], MPI_BYTE, next, 0, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        MPI_Recv(in, LARGEST, MPI_BYTE, i % 2 ? previous : MPI_ANY_SOURCE, i % 3 ? 0 : MPI_ANY_TAG,
                 WORLD, &status);
        CHECK(count_of(&status, MPI_BYTE) == sizes[i * 5 % COUNT_OF(sizes)]);
    }
    MPI_Waitall(COUNT_OF(sizes), requests, MPI_STATUSES_IGNORE);
    free(out);
    free(in);
}

static void a_synchronous_send_waits_for_its_receive(void)
{
    MPI_Request request;
    int value = rank;
    int done = 0;

    MPI_Issend(&rank, 1, MPI_INT, next, 0, WORLD, &request);
    MPI_Probe(previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 100 && !done; i++)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    CHECK(!done);
    MPI_Barrier(WORLD);
    MPI_Recv(&value, 1, MPI_INT, previous, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(value == previous);
}

static void buffered_sends_need_no_receiver_and_reuse_their_buffer(void)
{
    enum {
        LENGTH = 200001, /* too long to leave before its receive, over any link */
    };
    unsigned char *bytes = allocate(LENGTH);

    attach_buffer(3 * (LENGTH + MPI_BSEND_OVERHEAD));
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (unsigned round = 0; round < 9; round += 3) {
        for (unsigned i = 0; i < 3; i++) {
            fill(bytes, LENGTH, round + i);
            CHECK(MPI_Bsend(bytes, LENGTH, MPI_BYTE, next, 0, WORLD) == MPI_SUCCESS);
        }
        CHECK(class_of(MPI_Bsend(bytes, LENGTH, MPI_BYTE, next, 0, WORLD)) == MPI_ERR_BUFFER);
        MPI_Barrier(WORLD);
        for (unsigned i = 0; i < 3; i++) {
            MPI_Recv(bytes, LENGTH, MPI_BYTE, previous, 0, WORLD, MPI_STATUS_IGNORE);
            CHECK(holds(bytes, LENGTH, round + i));
        }
        /* Behind this, the sender has heard that all three have arrived. */
        MPI_Sendrecv(NULL, 0, MPI_BYTE, previous, 1, NULL, 0, MPI_BYTE, next, 1, WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Barrier(WORLD);
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    detach_buffer();
    free(bytes);
}

static void a_long_message_is_truncated_to_its_buffer(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (size_t i = 1; i < 2 * COUNT_OF(sizes); i++) {
        int length = sizes[i % COUNT_OF(sizes)] + 1;
        int room = i < COUNT_OF(sizes) ? length / 2 : 0;
        unsigned char *out = allocate((size_t)length);
        unsigned char *in = allocate((size_t)room);
        MPI_Status status;

        fill(out, (size_t)length, 3);
        CHECK(class_of(MPI_Sendrecv(out, length, MPI_BYTE, next, 4, in, room, MPI_BYTE, previous, 4,
                                    WORLD, &status)) == MPI_ERR_TRUNCATE);
        CHECK(status.MPI_TAG == 4 && holds(in, (size_t)room, 3) && in[room] == 0);
        free(out);
        free(in);
    }
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

static void sendrecv_replace_passes_a_buffer_round(void)
{
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        unsigned char *bytes = allocate((size_t)sizes[i]);

        fill(bytes, (size_t)sizes[i], (unsigned)rank);
        MPI_Sendrecv_replace(bytes, sizes[i], MPI_BYTE, next, 0, previous, 0, WORLD,
                             MPI_STATUS_IGNORE);
        CHECK(holds(bytes, (size_t)sizes[i], (unsigned)previous));
        free(bytes);
    }
}

static void the_null_process_completes_at_once(void)
{
    MPI_Message message;
    MPI_Status status;
    int value = 5;
    int found;

    CHECK(MPI_Ssend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD) == MPI_SUCCESS);
    CHECK(MPI_Bsend(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD) == MPI_SUCCESS);
    MPI_Recv(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
    CHECK(count_of(&status, MPI_INT) == 0 && value == 5);
    MPI_Improbe(MPI_PROC_NULL, 0, WORLD, &found, &message, &status);
    CHECK(found && message == MPI_MESSAGE_NO_PROC);
    MPI_Mrecv(&value, 1, MPI_INT, &message, &status);
    CHECK(message == MPI_MESSAGE_NULL && status.MPI_SOURCE == MPI_PROC_NULL);
}

static void a_matched_probe_takes_its_message_away(void)
{
    unsigned char *out = allocate(100000);
    unsigned char *in = allocate(100000);
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Status status;
    int found;

    fill(out, 100000, 1);
    MPI_Isend(out, 100000, MPI_BYTE, next, 9, WORLD, &requests[0]);
    MPI_Isend(out, 6, MPI_BYTE, next, 9, WORLD, &requests[1]);
    MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
    CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == 9 &&
          count_of(&status, MPI_INT) == 25000);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_SELF, &found, &status);
    CHECK(!found);
    MPI_Mprobe(previous, 9, WORLD, &message, &status);
    MPI_Recv(in, 100000, MPI_BYTE, previous, 9, WORLD, &status);
    CHECK(count_of(&status, MPI_BYTE) == 6 && count_of(&status, MPI_INT) == MPI_UNDEFINED);
    MPI_Imrecv(in, 100000, MPI_BYTE, &message, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK(holds(in, 100000, 1));
    free(out);
    free(in);
}

static void what_is_not_matched_can_be_cancelled(void)
{
    unsigned char *bytes = allocate(200000);
    MPI_Request request;
    int found;

    MPI_Irecv(bytes, 1, MPI_BYTE, MPI_ANY_SOURCE, 1, WORLD, &request);
    CHECK(cancel(&request));
    MPI_Issend(bytes, 1, MPI_BYTE, next, 2, WORLD, &request);
    CHECK(cancel(&request));
    MPI_Isend(bytes, 200000, MPI_BYTE, next, 2, WORLD, &request);
    CHECK(cancel(&request));
    MPI_Barrier(WORLD);
    MPI_Iprobe(MPI_ANY_SOURCE, 2, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);

    MPI_Irecv(bytes, 1, MPI_BYTE, previous, 3, WORLD, &request);
    MPI_Ssend("x", 1, MPI_BYTE, next, 3, WORLD);
    MPI_Barrier(WORLD);
    CHECK(!cancel(&request) && bytes[0] == 'x');
    free(bytes);
}

/* Completes three receives and a null request, in one of six ways, and returns the tags' sum. */
static int complete_in_way(int way, MPI_Request requests[4])
{
    MPI_Status statuses[4];
    int indices[4];
    int sum = 0;
    int flag = 0;

    for (int count = 0; count != MPI_UNDEFINED;) {
        if (way == 0 || way == 1) {
            way ? MPI_Testany(4, requests, indices, &flag, statuses)
                : MPI_Waitany(4, requests, indices, statuses);
            count = indices[0] != MPI_UNDEFINED ? 1 : way && !flag ? 0 : MPI_UNDEFINED;
        } else if (way == 2 || way == 3) {
            (way == 2 ? MPI_Waitsome : MPI_Testsome)(4, requests, &count, indices, statuses);
        } else {
            way == 4 ? (flag = 1, MPI_Waitall(4, requests, statuses))
                     : MPI_Testall(4, requests, &flag, statuses);
            if (flag)
                return statuses[0].MPI_TAG + statuses[1].MPI_TAG + statuses[3].MPI_TAG +
                       (statuses[2].MPI_TAG != MPI_ANY_TAG);
        }
        for (int i = 0; i < count; i++)
            sum += statuses[i].MPI_TAG * (statuses[i].MPI_TAG == 1 << indices[i]);
    }
    return sum;
}

static void every_wait_and_test_completes_persistent_requests(void)
{
    MPI_Request requests[4] = {[2] = MPI_REQUEST_NULL};
    int values[4];

    for (int i = 0; i < 4; i++)
        if (i != 2)
            MPI_Recv_init(&values[i], 1, MPI_INT, previous, 1 << i, WORLD, &requests[i]);
    for (int way = 0; way < 6; way++) {
        MPI_Startall(2, requests);
        MPI_Start(&requests[3]);
        for (int i = 3; i >= 0; i--)
            if (i != 2)
                MPI_Send(&way, 1, MPI_INT, next, 1 << i, WORLD);
        CHECK(complete_in_way(way, requests) == 1 + 2 + 8);
        CHECK(values[0] == way && values[3] == way && requests[3] != MPI_REQUEST_NULL);
    }
    for (int i = 0; i < 4; i++)
        if (i != 2)
            MPI_Request_free(&requests[i]);
}

static void a_freed_send_still_arrives(void)
{
    static unsigned char out[100000];
    static unsigned char in[100000];
    MPI_Request request;
    int done = 0;

    fill(out, sizeof out, 2);
    MPI_Isend(out, sizeof out, MPI_BYTE, next, 0, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Irecv(in, sizeof in, MPI_BYTE, previous, 0, WORLD, &request);
    while (!done)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    CHECK(holds(in, sizeof in, 2));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The test's ranks share a clock. */
static void nobody_leaves_a_barrier_before_all_have_come(void)
{
    for (int late = 0; late < size && late < 3; late++) {
        MPI_Request requests[2];
        double came = 0;

        if (rank == late) {
            usleep(20000);
            came = MPI_Wtime();
        }
        MPI_Ibarrier(WORLD, &requests[0]);
        MPI_Ibarrier(WORLD, &requests[1]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);

        double left = MPI_Wtime();
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
        for (int other = 0; rank == late && other < size; other++)
            if (other != late)
                MPI_Send(&came, 1, MPI_DOUBLE, other, 0, WORLD);
        if (rank != late)
            MPI_Recv(&came, 1, MPI_DOUBLE, late, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK(left >= came);
    }
}

static int report_three_ints(void *state, MPI_Status *status)
{
    (void)state;
    return MPI_Status_set_elements(status, MPI_INT, 3);
}

static int count_freeing(void *state)
{
    ++*(int *)state;
    return MPI_SUCCESS;
}

static void a_generalized_request_completes_when_the_program_says(void)
{
    int freed = 0;
    int is_done;
    MPI_Request request;
    MPI_Status status;

    MPI_Grequest_start(report_three_ints, count_freeing, NULL, &freed, &request);
    MPI_Test(&request, &is_done, &status);
    CHECK(!is_done);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    CHECK(freed == 1 && count_of(&status, MPI_INT) == 3);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(every_form_at_every_size),
        CASE(messages_keep_their_order_across_protocols),
        CASE(a_synchronous_send_waits_for_its_receive),
        CASE(buffered_sends_need_no_receiver_and_reuse_their_buffer),
        CASE(a_long_message_is_truncated_to_its_buffer),
        CASE(sendrecv_replace_passes_a_buffer_round),
        CASE(the_null_process_completes_at_once),
        CASE(a_matched_probe_takes_its_message_away),
        CASE(what_is_not_matched_can_be_cancelled),
        CASE(every_wait_and_test_completes_persistent_requests),
        CASE(a_freed_send_still_arrives),
        CASE(nobody_leaves_a_barrier_before_all_have_come),
        CASE(a_generalized_request_completes_when_the_program_says),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
