#include "comm/vrun/recovery/roll_call.h"

#include "comm/vrun/failure.h"
#include "comm/vrun/recovery/quorum.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PAUSE_MICROSECONDS = 1000,
    PAUSES_BETWEEN_FENCINGS = 100,
    MOST_STRANGERS = 64
};

/* Each array is by the ledger's members. */
struct roll {
    long long start;
    bool explains;
    enum presence *presences;
    int *sockets; /* from those that are here; to the others, only to learn of their death */
    bool are_all_in_doubt;
    uint32_t highest_epoch;

    int *callers; /* that have said nothing yet */
    unsigned caller_count;
};

static void hang_up(int *socket)
{
    if (*socket >= 0)
        close(*socket);
    *socket = -1;
}

/* The coordinator answers at once, and has its say within its own time limit. */
static int call(const struct member *member, int *socket, struct control_message *answer,
                void **members)
{
    long long deadline = process_now() + ledger->patience / 2;
    struct control_message hello = {.kind = CONTROL_HELLO, .value = ledger->is_in_doubt};
    int fault = control_dial(member, socket);

    fault = fault ? fault : control_send(*socket, hello, NULL, deadline);
    fault = fault ? fault : control_receive(*socket, answer, NULL, deadline);
    if (fault == ETIMEDOUT && !ledger->is_in_doubt) {
        control_fence_off(member);
        fault = control_receive(*socket, answer, NULL, process_now() + ledger->patience / 10);
    }
    if (!fault && answer->kind == CONTROL_WAIT)
        fault = control_receive(*socket, answer, members, process_now() + 2 * ledger->patience);
    return fault;
}

/* A member hangs up when it starts over, so that is no answer. */
static enum presence follow(const struct member *member, int *socket,
                            struct control_message *answer, void **members)
{
    for (long long deadline = process_now() + 4 * ledger->patience;; usleep(PAUSE_MICROSECONDS)) {
        int fault = call(member, socket, answer, members);

        if (!fault)
            return PRESENCE_HERE;
        hang_up(socket);
        free(*members);
        *members = NULL;
        if (fault == ECONNREFUSED)
            return PRESENCE_DEAD;
        if ((fault != ECONNRESET && fault != EPIPE) || process_now() > deadline)
            return PRESENCE_SILENT;
    }
}

static void greet(struct roll *roll, int socket)
{
    struct control_message hello;
    unsigned index = 0;

    if (control_receive(socket, &hello, NULL, 0) != 0 || hello.kind != CONTROL_HELLO) {
        close(socket);
        return;
    }
    while (index < ledger->member_count && ledger->members[index].task != hello.task)
        index++;
    control_send(
        socket,
        (struct control_message){.kind = index < ledger->member_count ? CONTROL_WAIT : CONTROL_END},
        NULL, 0);
    if (index == ledger->member_count) {
        close(socket);
        return;
    }
    hang_up(&roll->sockets[index]);
    roll->sockets[index] = socket;
    roll->presences[index] = PRESENCE_HERE;
    roll->are_all_in_doubt &= hello.value != 0;
    roll->highest_epoch = hello.epoch > roll->highest_epoch ? hello.epoch : roll->highest_epoch;
}

static void take_calls(struct roll *roll)
{
    unsigned most = ledger->member_count + MOST_STRANGERS;

    for (int socket; roll->caller_count < most && (socket = control_accept()) >= 0;)
        roll->callers[roll->caller_count++] = socket;
    for (unsigned i = roll->caller_count; i-- > 0;) {
        if (control_peek(roll->callers[i]) == EAGAIN)
            continue;
        greet(roll, roll->callers[i]);
        roll->callers[i] = roll->callers[--roll->caller_count];
    }
}

/* Our call stays in its backlog, where its death resets it. */
static bool is_dead(struct roll *roll, unsigned index)
{
    int *socket = &roll->sockets[index];
    int fault = *socket < 0 ? control_dial(&ledger->members[index], socket) : control_peek(*socket);

    if (fault && fault != EAGAIN)
        hang_up(socket);
    return fault == ECONNREFUSED;
}

/* A member beyond a cut stops its ranks once its own patience is over, so we wait for longer. */
static void await_all(struct roll *roll)
{
    long long fencing_time = process_now() + ledger->patience / 2;
    long long end = fencing_time + ledger->patience * 7 / 10;
    bool is_any_missing = true;

    for (unsigned pauses = 0; is_any_missing && process_now() < end; pauses++) {
        usleep(PAUSE_MICROSECONDS);
        take_calls(roll);
        is_any_missing = false;
        for (unsigned index = 0; index < ledger->member_count; index++) {
            if (roll->presences[index] >= PRESENCE_DEAD)
                continue;
            if (is_dead(roll, index))
                roll->presences[index] = PRESENCE_DEAD;
            else if (pauses % PAUSES_BETWEEN_FENCINGS == 0 && process_now() > fencing_time &&
                     !roll->are_all_in_doubt)
                control_fence_off(&ledger->members[index]);
            is_any_missing |= roll->presences[index] != PRESENCE_DEAD;
        }
    }
    while (roll->caller_count > 0)
        close(roll->callers[--roll->caller_count]);
}

/* Leaves only those that are here in the ledger. */
static void strike_off(struct roll *roll, struct star *star, bool goes_on)
{
    unsigned count = 0;

    for (unsigned index = 0; index < ledger->member_count; index++) {
        struct member member = ledger->members[index];

        if (roll->presences[index] == PRESENCE_HERE) {
            ledger->members[count++] = member;
            if (member.task != ledger->task)
                star->sockets[star->count++] = roll->sockets[index];
            continue;
        }
        hang_up(&roll->sockets[index]);
        if (roll->explains && goes_on)
            host_say("the process of task %u is lost: %s", member.task,
                     roll->presences[index] == PRESENCE_DEAD ? "it has died"
                                                             : "it does not answer");
    }
    ledger->member_count = count;
}

static bool coordinate(struct roll *roll, struct star *star)
{
    unsigned old_count = ledger->member_count;

    roll->callers = host_allocate(old_count + MOST_STRANGERS, sizeof *roll->callers);
    await_all(roll);
    free(roll->callers);

    /* No roll call takes so long unless we have stood still in it. */
    bool goes_on = quorum_is_reached(roll->presences, old_count,
                                     roll->are_all_in_doubt ||
                                         process_now() - roll->start > 10 * ledger->patience);
    star->is_coordinator = true;
    strike_off(roll, star, goes_on);
    if (!goes_on && roll->explains)
        host_say("task %u reaches only %u of %u processes. They end, as the others may have gone "
                 "on without them",
                 ledger->task, ledger->member_count, old_count);
    ledger->epoch = roll->highest_epoch + 1;

    struct control_message verdict = {.kind = goes_on ? CONTROL_MEMBERS : CONTROL_END,
                                      .value = ledger->epoch,
                                      .length = ledger->member_count * sizeof *ledger->members};
    for (unsigned i = 0; i < star->count; i++)
        control_send(star->sockets[i], verdict, ledger->members, process_now() + ledger->patience);
    return goes_on;
}

static bool adopt(const struct control_message *verdict, void *members)
{
    bool goes_on = verdict->kind == CONTROL_MEMBERS && members &&
                   verdict->length <= ledger->task_count * sizeof *ledger->members;

    if (goes_on) {
        memcpy(ledger->members, members, verdict->length);
        ledger->member_count = (unsigned)(verdict->length / sizeof *ledger->members);
        ledger->epoch = (uint32_t)verdict->value;
    }
    free(members);
    return goes_on;
}

/* A node that is cut off is not tried again for each of its members. */
static bool find_coordinator(struct roll *roll, struct star *star)
{
    unsigned silent_node = UINT_MAX;
    unsigned index = 0;

    for (; ledger->members[index].task != ledger->task; index++) {
        const struct member *member = &ledger->members[index];
        struct control_message verdict;
        void *members = NULL;

        roll->presences[index] = member->node == silent_node
                                     ? PRESENCE_SILENT
                                     : follow(member, &star->sockets[0], &verdict, &members);
        if (roll->presences[index] == PRESENCE_HERE) {
            star->count = 1;
            return adopt(&verdict, members);
        }
        if (roll->presences[index] == PRESENCE_SILENT)
            silent_node = member->node;
    }
    roll->presences[index] = PRESENCE_HERE;
    return coordinate(roll, star);
}

bool roll_call_take(struct star *star)
{
    unsigned count = ledger->member_count;
    struct roll roll = {.start = process_now(),
                        .explains = ledger->epoch > 0,
                        .presences = host_allocate(count, sizeof *roll.presences),
                        .sockets = host_allocate(count, sizeof *roll.sockets),
                        .are_all_in_doubt = ledger->is_in_doubt,
                        .highest_epoch = ledger->epoch};

    memset(roll.sockets, -1, count * sizeof *roll.sockets);
    *star = (struct star){.sockets = host_allocate(count, sizeof *star->sockets)};

    bool goes_on = find_coordinator(&roll, star);
    free(roll.presences);
    free(roll.sockets);
    ledger->is_in_doubt = false;
    ledger->checkpoint_count = 0;
    return goes_on;
}
