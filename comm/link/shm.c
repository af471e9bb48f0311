/* The link and its endpoints. Inboxes are memory files. */
#include "comm/link/shm.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

#include "comm/link/shortage.h"

enum {
    PARCEL_PAUSE_MICROSECONDS = 200
};

static struct shm_address read_address(const void *bytes, size_t length)
{
    struct shm_address address = {0};

    memcpy(&address, bytes, length == sizeof address ? length : 0);
    return address;
}

static bool attach(struct shm_endpoint *peer, const struct shm_address *address)
{
    int descriptor = memory_file_open(address->pid, address->inbox_descriptor);

    if (descriptor < 0)
        return false;
    peer->inbox = memory_file_map(descriptor, sizeof *peer->inbox);
    close(descriptor);
    if (!peer->inbox)
        return false;
    if (peer->inbox->cookie == address->cookie)
        return true;
    munmap(peer->inbox, sizeof *peer->inbox);
    return false;
}

static void explain_failure(struct error *error, const char *failure, const char *usual_advice)
{
    const char *cause = strerror(errno);

    error_unmet(error, "%s: %s. %s", failure, cause, shortage_advise(usual_advice).text);
}

static struct endpoint *shm_connect(struct link *link, unsigned process, const void *address_bytes,
                                    size_t address_length, struct error *error)
{
    struct shm_link *shm = (struct shm_link *)link;
    struct shm_endpoint *peer = calloc(1, sizeof *peer);
    struct shm_address address = read_address(address_bytes, address_length);

    errno = EINVAL;
    if (!peer || !attach(peer, &address)) {
        explain_failure(error, "its shared memory cannot be opened",
                        "It has died; or /proc hides it, and the job needs LAMA_MPI_LINK=ucx");
        free(peer);
        return NULL;
    }
    peer->endpoint = endpoint_usual(link, process);
    peer->endpoint.can_transfer = shm->cross_memory && shm_can_reach_memory(&address);
    peer->endpoint.commits_at_once = true;
    peer->endpoint.roomy_eager_limit = SHM_MOST_TO_COPY_TWICE;
    peer->consumed = inbox_unpack(atomic_load(&peer->inbox->consumed));
    peer->endpoint.tickets = &peer->inbox->tickets;
    peer->own_number = link->host->process;
    peer->address = address;
    list_init(&peer->parcels);
    list_append(&shm->endpoints, &peer->node);
    return &peer->endpoint;
}

/* A process that has ended has no program, even while it waits to be reaped. */
static bool is_alive(const struct shm_endpoint *peer)
{
    char path[sizeof "/proc/-2147483648/exe"];
    char target[1];

    snprintf(path, sizeof path, "/proc/%d/exe", peer->address.pid);
    return readlink(path, target, sizeof target) >= 0 || (errno != ENOENT && errno != ESRCH);
}

static void shm_check_peers(struct link *link)
{
    LIST_FOR_EACH (node, &((struct shm_link *)link)->endpoints) {
        const struct shm_endpoint *peer = OWNER_OF(node, struct shm_endpoint, node);

        if (!is_alive(peer) && !atomic_load(&peer->inbox->is_closed))
            link->host->lose(link->host, peer->endpoint.process, "its process has ended");
    }
}

/* They may hold the last packets of MPI_Finalize. A peer that has closed too needs none. */
static void finish_parcels(struct shm_endpoint *peer)
{
    while (peer->endpoint.parcel_count > 0 && !atomic_load(&peer->inbox->is_closed) &&
           is_alive(peer))
        if (!shm_flush_parcels(peer->endpoint.link))
            usleep(PARCEL_PAUSE_MICROSECONDS);
    if (!list_is_empty(&peer->parcels))
        list_remove(&peer->overflowing_node);
    while (!list_is_empty(&peer->parcels))
        free(list_take_first(&peer->parcels));
}

static void shm_close(struct link *link)
{
    struct shm_link *shm = (struct shm_link *)link;

    courier_stop(&shm->courier);
    if (shm->inbox)
        atomic_store(&shm->inbox->is_closed, true);
    while (!list_is_empty(&shm->endpoints)) {
        struct shm_endpoint *peer =
            OWNER_OF(list_take_first(&shm->endpoints), struct shm_endpoint, node);

        finish_parcels(peer);
        arena_view_close(peer->arena);
        munmap(peer->inbox, sizeof *peer->inbox);
        free(peer);
    }
    if (shm->inbox)
        munmap(shm->inbox, sizeof *shm->inbox);
    arena_close(&shm->arena);
    close(shm->address.inbox_descriptor);
    close(shm->doorbell[0]);
    close(shm->doorbell[1]);
    free(shm);
}

static bool create_inbox(struct shm_link *shm)
{
    struct shm_address *address = &shm->address;

    address->inbox_descriptor = memory_file_create("lama-inbox", sizeof *shm->inbox);
    if (address->inbox_descriptor < 0 ||
        !(shm->inbox = memory_file_map(address->inbox_descriptor, sizeof *shm->inbox)) ||
        pipe2(shm->doorbell, O_CLOEXEC | O_NONBLOCK) != 0 ||
        getrandom(&address->cookie, sizeof address->cookie, 0) != sizeof address->cookie)
        return false;
    address->pid = getpid();
    address->doorbell_descriptor = shm->doorbell[1];
    address->doorbell_inode = memory_file_identify(shm->doorbell[1]);
    address->cookie_address = (uintptr_t)&address->cookie;
    shm->inbox->cookie = address->cookie;
    shm->link.tickets = &shm->inbox->tickets;
    return true;
}

struct link *shm_link_open(struct link_host *host, bool cross_memory, struct error *error)
{
    struct shm_link *shm = calloc(1, sizeof *shm);

    if (!shm) {
        error_no_memory(error);
        return NULL;
    }
    shm->link = (struct link){
        .kind = LINK_SHM,
        .host = host,
        .address = &shm->address,
        .address_length = sizeof shm->address,
        .connect = shm_connect,
        .reserve = shm_reserve,
        .commit = shm_commit,
        .entrust = shm_entrust,
        .allocate = shm_allocate,
        .deallocate = shm_deallocate,
        .map = shm_map,
        .transfer = shm_transfer,
        .copy_pieces = shm_copy_pieces,
        .poll = shm_poll,
        .prepare_sleep = shm_prepare_sleep,
        .end_sleep = shm_end_sleep,
        .check_peers = shm_check_peers,
        .close = shm_close,
    };
    shm->cross_memory = cross_memory;
    shm->doorbell[0] = shm->doorbell[1] = -1;
    shm->courier = (struct courier){.link = &shm->link, .work = shm_flush_parcels};
    list_init(&shm->endpoints);
    list_init(&shm->overflowing);
    if (!create_inbox(shm)) {
        explain_failure(error, "cannot make shared memory",
                        "Check the limits that ulimit -a shows");
        shm_close(&shm->link);
        return NULL;
    }
    /* Under Yama this admits the launcher and its descendants, which are our peers, and no others.
     */
    if (cross_memory)
        prctl(PR_SET_PTRACER, getppid());
    return &shm->link;
}

pid_t shm_link_find_pid(const void *address, size_t length)
{
    return read_address(address, length).pid;
}
