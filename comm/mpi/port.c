#include "comm/mpi/port.h"

#include "comm/mpi/channel.h"
#include "comm/mpi/environment.h"
#include "common/text.h"

#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    SECRET_LENGTH = 32,
    CALLER_PATIENCE_SECONDS = 5, /* for a secret, and for a host to say whether a port is open */
    SILENCE_SECONDS = 600        /* for which the kernel keeps a silent caller from us */
};

struct place {
    char host[MPI_MAX_PROCESSOR_NAME];
    unsigned number;
    char secret[SECRET_LENGTH + 1];
};

struct port {
    struct list node;
    int listener;
    struct place place;
    char name[MPI_MAX_PORT_NAME];
};

/* The checksum lets a mistyped name fail at once, even while the port's owner computes. */
static void write_name(const struct place *place, char *name)
{
    int length = snprintf(name, MPI_MAX_PORT_NAME, "lama:%s:%u:%s:", place->host, place->number,
                          place->secret);

    snprintf(name + length, (size_t)(MPI_MAX_PORT_NAME - length), "%08" PRIx32,
             text_digest(TEXT_DIGEST_START, name));
}

/* A name that has come through a file may still have the end of its line. */
static bool read_name(const char *name, struct place *place)
{
    char number[sizeof "65535"];
    char expected[MPI_MAX_PORT_NAME];

    _Static_assert(MPI_MAX_PROCESSOR_NAME == 128 && SECRET_LENGTH == 32, "the widths below");
    *place = (struct place){0};
    if (sscanf(name, "lama:%127[^:]:%5[0-9]:%32[0-9a-f]", place->host, number, place->secret) !=
            3 ||
        !text_to_number(number, UINT16_MAX, &place->number))
        return false;
    write_name(place, expected);

    const char *rest = text_after(name, expected);
    return rest && rest[strspn(rest, " \t\r\n")] == '\0';
}

static bool read_hints(const struct info *info, struct sockaddr_in *address, struct place *place,
                       struct error *error)
{
    const char *host = info_find(info, "ip_address");
    const char *number = info_find(info, "ip_port");

    if (host && inet_pton(AF_INET, host, &address->sin_addr) != 1)
        return error_malformed(error, "ip_address=%s is no IPv4 address", text_quote(host).text);
    if (number && !text_to_number(number, UINT16_MAX, &place->number))
        return error_malformed(error, "ip_port=%s is no number up to 65535",
                               text_quote(number).text);
    address->sin_port = htons((uint16_t)place->number);
    if (address->sin_addr.s_addr == htonl(INADDR_ANY))
        environment_name_host(place->host);
    else
        snprintf(place->host, sizeof place->host, "%s", host);
    return true;
}

/* Fills in the address's number. */
static bool start_listening(int listener, struct sockaddr_in *address)
{
    return setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){true}, sizeof(int)) == 0 &&
           setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){true}, sizeof(int)) == 0 &&
           setsockopt(listener, IPPROTO_TCP, TCP_DEFER_ACCEPT, &(int){SILENCE_SECONDS},
                      sizeof(int)) == 0 &&
           bind(listener, (struct sockaddr *)address, sizeof *address) == 0 &&
           listen(listener, SOMAXCONN) == 0 &&
           getsockname(listener, (struct sockaddr *)address, &(socklen_t){sizeof *address}) == 0;
}

bool port_open(struct rank *rank, const struct info *info, char *name, struct error *error)
{
    struct sockaddr_in address = {.sin_family = AF_INET};
    struct place place = {0};
    uint64_t secret[2];

    if (!read_hints(info, &address, &place, error))
        return false;

    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || !start_listening(listener, &address) ||
        getrandom(secret, sizeof secret, 0) != sizeof secret) {
        error_unmet(error, "cannot listen on %s: %s", text_quote(place.host).text, strerror(errno));
        if (listener >= 0)
            close(listener);
        return false;
    }
    place.number = ntohs(address.sin_port);
    snprintf(place.secret, sizeof place.secret, "%016" PRIx64 "%016" PRIx64, secret[0], secret[1]);
    write_name(&place, name);

    struct port *port = process_allocate(rank->process, sizeof *port);
    *port = (struct port){.listener = listener, .place = place};
    write_name(&place, port->name);
    list_append(&rank->ports, &port->node);
    return true;
}

static struct port *find_port(const struct rank *rank, const char *name)
{
    LIST_FOR_EACH (node, &rank->ports)
        if (strcmp(OWNER_OF(node, struct port, node)->name, name) == 0)
            return OWNER_OF(node, struct port, node);
    return NULL;
}

static void destroy(struct port *port)
{
    close(port->listener);
    free(port);
}

bool port_close(struct rank *rank, const char *name)
{
    struct port *port = find_port(rank, name);

    if (!port)
        return false;
    list_remove(&port->node);
    destroy(port);
    return true;
}

void ports_clear(struct rank *rank)
{
    while (!list_is_empty(&rank->ports))
        destroy(OWNER_OF(list_take_first(&rank->ports), struct port, node));
}

/* The time that the comparison takes tells nothing. A caller that has given up does not greet. */
static bool admit(struct rank *rank, int caller, struct place place)
{
    char given[SECRET_LENGTH];
    int difference = 0;

    if (!channel_swap(rank, caller, NULL, 0, given, sizeof given,
                      channel_deadline(CALLER_PATIENCE_SECONDS)))
        return false;
    for (size_t i = 0; i < sizeof given; i++)
        difference |= given[i] ^ place.secret[i];
    return !difference && channel_swap(rank, caller, "", 1, NULL, 0, NO_DEADLINE) &&
           channel_greet(rank, caller, channel_deadline(rank->process->settings.connect_timeout));
}

/* Another thread may close the port at any wait. */
int port_answer(struct rank *rank, const char *name, long long deadline, struct error *error)
{
    for (const struct port *port; (port = find_port(rank, name));) {
        int caller = accept4(port->listener, NULL, NULL, SOCK_CLOEXEC);

        if (caller < 0 && (errno == EMFILE || errno == ENFILE)) {
            error_unmet(error, "%s. Raise ulimit -n", strerror(errno));
            return -1;
        }
        if (caller >= 0 && admit(rank, caller, port->place))
            return caller;
        if (caller >= 0)
            close(caller);
        if (process_now() > deadline) {
            error_unmet(error, "nobody has connected in time");
            return -1;
        }
        progress_wait(rank, WAIT_BRIEFLY);
    }
    error_unmet(error, "this process has no open port of that name. The root must open it");
    return -1;
}

/* Our own host's name need not be known to the resolver. */
static int reach(struct rank *rank, const struct place *place, long long deadline)
{
    char own[MPI_MAX_PROCESSOR_NAME];

    environment_name_host(own);
    return channel_open(rank, strcmp(own, place->host) == 0 ? "127.0.0.1" : place->host,
                        place->number, deadline);
}

static const char *explain(int cause)
{
    switch (cause) {
    case ENXIO:
        return "that host is unknown here. Give MPI_Open_port the info key ip_address";
    case ECONNREFUSED:
    case ECONNRESET:
        return "it has been closed";
    case ETIMEDOUT:
        return "it has not accepted in time. Set the info key timeout, or LAMA_MPI_CONNECT_TIMEOUT";
    case EPROTO:
        return "its job uses another release of this library";
    default:
        return strerror(cause);
    }
}

int port_call(struct rank *rank, const char *name, long long deadline, struct error *error)
{
    struct place place;

    if (!read_name(name, &place)) {
        error_malformed(error, "it is not from this library's MPI_Open_port, or has been changed");
        return -1;
    }

    int channel = reach(rank, &place, deadline);
    if (channel >= 0 &&
        channel_swap(rank, channel, place.secret, SECRET_LENGTH, &(char){0}, 1, deadline) &&
        channel_greet(rank, channel, channel_deadline(rank->process->settings.connect_timeout)))
        return channel;
    error_unmet(error, "the port %u on %s: %s", place.number, text_quote(place.host).text,
                explain(errno));
    if (channel >= 0)
        close(channel);
    return -1;
}

bool port_is_gone(struct rank *rank, const char *name)
{
    struct place place;

    if (!read_name(name, &place))
        return false;

    int channel = reach(rank, &place, channel_deadline(CALLER_PATIENCE_SECONDS));
    if (channel >= 0)
        close(channel);
    return channel < 0 && errno == ECONNREFUSED;
}
