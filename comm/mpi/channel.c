#include "comm/mpi/channel.h"

#include "comm/core/progress.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static bool wait_for(struct rank *rank, int socket, short events, long long deadline)
{
    while (poll(&(struct pollfd){.fd = socket, .events = events}, 1, 0) <= 0) {
        if (process_now() > deadline) {
            errno = ETIMEDOUT;
            return false;
        }
        progress_wait(rank, WAIT_BRIEFLY);
    }
    return true;
}

static int connect_to(struct rank *rank, const struct addrinfo *address, long long deadline)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    int cause = 0;

    if (descriptor < 0)
        return -1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){true}, sizeof(int));
    if ((connect(descriptor, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) ||
        !wait_for(rank, descriptor, POLLOUT, deadline) ||
        getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &cause, &(socklen_t){sizeof cause}) != 0)
        cause = errno;
    if (!cause)
        return descriptor;
    close(descriptor);
    errno = cause;
    return -1;
}

int channel_open(struct rank *rank, const char *host, unsigned port, long long deadline)
{
    const struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_STREAM};
    char service[sizeof "4294967295"];
    struct addrinfo *addresses;
    int descriptor = -1;

    snprintf(service, sizeof service, "%u", port);
    if (getaddrinfo(host, service, &wanted, &addresses) != 0) {
        errno = ENXIO;
        return -1;
    }
    for (const struct addrinfo *at = addresses; at && descriptor < 0; at = at->ai_next)
        descriptor = connect_to(rank, at, deadline);
    freeaddrinfo(addresses);
    return descriptor;
}

/* Counts what a send or a receive has moved. False if the socket has failed or ended. */
static bool note_result(ssize_t result, size_t *done)
{
    if (result > 0)
        *done += (size_t)result;
    if (result == 0)
        errno = ECONNRESET;
    return result > 0 || errno == EAGAIN || errno == EINTR;
}

bool channel_swap(struct rank *rank, int socket, const void *out, size_t out_length, void *in,
                  size_t in_length, long long deadline)
{
    size_t sent = 0;
    size_t received = 0;

    while (sent < out_length || received < in_length) {
        short events =
            (short)((sent < out_length ? POLLOUT : 0) | (received < in_length ? POLLIN : 0));

        if (!wait_for(rank, socket, events, deadline))
            return false;
        if ((events & POLLOUT) && !note_result(send(socket, (const char *)out + sent,
                                                    out_length - sent, MSG_DONTWAIT | MSG_NOSIGNAL),
                                               &sent))
            return false;
        if ((events & POLLIN) &&
            !note_result(recv(socket, (char *)in + received, in_length - received, MSG_DONTWAIT),
                         &received))
            return false;
    }
    return true;
}

bool channel_greet(struct rank *rank, int socket, long long deadline)
{
    static const char own[64] = "LAMA MPI " PACKAGE_VERSION;
    char other[sizeof own];

    if (!channel_swap(rank, socket, own, sizeof own, other, sizeof other, deadline))
        return false;
    errno = EPROTO;
    return memcmp(own, other, sizeof own) == 0;
}
