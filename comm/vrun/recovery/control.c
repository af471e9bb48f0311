#include "comm/vrun/recovery/control.h"

#include "comm/vrun/failure.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SECRET_WORDS = 4
};

/* Both families have their port in the same place. */
static union address add_port(union address address, in_port_t port)
{
    address.ipv4.sin_port = port;
    return address;
}

static bool open_bound(int *descriptor, const struct member *own, int type, in_port_t *port)
{
    union address address = add_port(own->address, 0);

    *descriptor = socket(address.any.sa_family, type | SOCK_NONBLOCK, 0);
    if (*descriptor < 0 || bind(*descriptor, &address.any, sizeof address) != 0 ||
        getsockname(*descriptor, &address.any, &(socklen_t){sizeof address}) != 0)
        return false;
    *port = address.ipv4.sin_port;
    return true;
}

bool control_listen(struct member *own)
{
    int *descriptors = ledger->descriptors;

    return open_bound(&descriptors[KEPT_LISTENER], own, SOCK_STREAM, &own->control_port) &&
           listen(descriptors[KEPT_LISTENER], INT_MAX) == 0 &&
           open_bound(&descriptors[KEPT_FENCE], own, SOCK_DGRAM, &own->fence_port);
}

static int without_delay(int descriptor)
{
    if (descriptor >= 0)
        setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    return descriptor;
}

int control_accept(void)
{
    return without_delay(
        accept4(ledger->descriptors[KEPT_LISTENER], NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

int control_dial(const struct member *member, int *descriptor)
{
    union address address = add_port(member->address, member->control_port);

    *descriptor =
        without_delay(socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (*descriptor < 0)
        return errno;
    if (connect(*descriptor, &address.any, sizeof address) == 0 || errno == EINPROGRESS)
        return 0;

    int fault = errno;
    close(*descriptor);
    *descriptor = -1;
    return fault;
}

static int pass(int descriptor, short direction, void *bytes, size_t length, long long deadline)
{
    for (char *next = bytes; length > 0;) {
        ssize_t passed = direction == POLLOUT ? send(descriptor, next, length, MSG_NOSIGNAL)
                                              : recv(descriptor, next, length, 0);
        int fault = passed == 0 ? ECONNRESET : errno;
        long long left = deadline - process_now();

        if (passed > 0) {
            next += passed;
            length -= (size_t)passed;
        } else if (fault != EAGAIN || left <= 0) {
            return fault == EAGAIN ? ETIMEDOUT : fault;
        } else {
            poll(&(struct pollfd){descriptor, direction, 0}, 1, (int)(left / 1000000) + 1);
        }
    }
    return 0;
}

int control_send(int descriptor, struct control_message message, const void *payload,
                 long long deadline)
{
    message.task = ledger->task;
    message.epoch = ledger->epoch;
    memcpy(message.secret, ledger->secret, sizeof message.secret);

    int fault = pass(descriptor, POLLOUT, &message, sizeof message, deadline);
    return fault ? fault : pass(descriptor, POLLOUT, (void *)payload, message.length, deadline);
}

int control_receive(int descriptor, struct control_message *message, void **payload,
                    long long deadline)
{
    int fault = pass(descriptor, POLLIN, message, sizeof *message, deadline);

    if (fault)
        return fault;
    if (memcmp(message->secret, ledger->secret, sizeof message->secret) != 0 ||
        (message->length > 0 && !payload))
        return EPROTO;
    if (message->length == 0)
        return 0;
    *payload = host_allocate(message->length, 1);
    return pass(descriptor, POLLIN, *payload, message->length, deadline);
}

int control_peek(int descriptor)
{
    struct control_message message;
    ssize_t length = recv(descriptor, &message, sizeof message, MSG_PEEK);

    return length < 0                         ? errno
           : length == 0                      ? ECONNRESET
           : length < (ssize_t)sizeof message ? EAGAIN
                                              : 0;
}

static uint32_t find_fence_word(unsigned index)
{
    return ledger->secret[index] + ledger->epoch;
}

/* The filter drops all other datagrams before they count as input, and the signal for input is
 * SIGKILL. */
void control_arm_fence(void)
{
    int descriptor = ledger->descriptors[KEPT_FENCE];
    struct sock_filter code[2 * SECRET_WORDS + 2];
    struct sock_filter *next = code;

    for (unsigned word = 0; word < SECRET_WORDS; word++) {
        uint8_t to_drop = (uint8_t)(2 * (SECRET_WORDS - word) - 1);

        *next++ = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                                               (uint32_t)sizeof(struct udphdr) + 4 * word);
        *next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, find_fence_word(word), 0,
                                               to_drop);
    }
    *next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, UINT32_MAX);
    *next = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, 0);
    if (setsockopt(descriptor, SOL_SOCKET, SO_ATTACH_FILTER,
                   &(struct sock_fprog){ARRAY_LENGTH(code), code},
                   sizeof(struct sock_fprog)) == 0 &&
        fcntl(descriptor, F_SETOWN, getpid()) == 0 && fcntl(descriptor, F_SETSIG, SIGKILL) == 0)
        fcntl(descriptor, F_SETFL, O_NONBLOCK | O_ASYNC);
}

void control_fence_off(const struct member *member)
{
    union address address = add_port(member->address, member->fence_port);
    int descriptor = socket(address.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    uint32_t words[SECRET_WORDS];

    if (descriptor < 0)
        return;
    for (unsigned word = 0; word < SECRET_WORDS; word++)
        words[word] = htonl(find_fence_word(word));
    sendto(descriptor, words, sizeof words, 0, &address.any, sizeof address);
    close(descriptor);
}
