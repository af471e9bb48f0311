#include "comm/vrun/recovery/membership.h"

#include "comm/core/lifecycle.h"
#include "comm/core/progress.h"
#include "comm/vrun/host.h"
#include "comm/vrun/recovery/directory.h"
#include "comm/vrun/recovery/heartbeat.h"
#include "comm/vrun/recovery/launch.h"
#include "comm/vrun/recovery/roll_call.h"
#include "common/text.h"
#include "common/thread.h"

#include <errno.h>
#include <netdb.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <unistd.h>

/* Once a task has been killed, srun drops the output that is on its way when the last one exits. */
#define OUTPUT_MICROSECONDS 250000

static struct star star;

static void await_output(void)
{
    descriptors_await_output();
    usleep(OUTPUT_MICROSECONDS);
}

static void end_job(struct boot *boot, int status, const char *message)
{
    (void)boot;
    (void)message;
    if (this_host.is_child)
        _exit(status);
    heartbeat_end_job(&star, status);
}

/* If the peer has died, or has ended the job, the heartbeat acts meanwhile. */
static void regroup(const char *cause)
{
    for (long long end = process_now() + ledger->patience / 10; process_now() < end;)
        usleep(10000);
    host_say("task %u has lost a link: %s", ledger->task, cause);
    heartbeat_start_over();
}

static struct boot *open_boot(void)
{
    struct boot *boot = directory_open(&star);

    boot->abort = end_job;
    boot->regroup = regroup;
    control_arm_fence();
    return boot;
}

struct boot *membership_renew(void)
{
    unsigned old_count = ledger->member_count;

    if (!roll_call_take(&star)) {
        await_output();
        exit(EXIT_FAILURE);
    }
    prctl(PR_SET_DUMPABLE, 1);
    ledger->vain_rollbacks = ledger->member_count < old_count ? 0 : ledger->vain_rollbacks + 1;
    return open_boot();
}

void membership_watch(void)
{
    this_host.may_roll_back = true;
    heartbeat_start(&star);
}

static bool is_loopback(const union address *address)
{
    return address->any.sa_family == AF_INET6
               ? IN6_IS_ADDR_LOOPBACK(&address->ipv6.sin6_addr)
               : ntohl(address->ipv4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static union address look_up(const char *name)
{
    union address address = {.ipv4 = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}}};
    struct addrinfo *found;

    if (name && getaddrinfo(name, NULL, NULL, &found) == 0) {
        memcpy(&address, found->ai_addr, found->ai_addrlen);
        freeaddrinfo(found);
    }
    return address;
}

/* Ours on the way to srun's host, so it is in the network that Slurm uses. Some nodes may know that
 * host only as themselves. */
static union address find_own_address(void)
{
    union address *known = host_allocate(this_host.process_count, sizeof *known);
    union address address = look_up(getenv("SLURM_LAUNCH_NODE_IPADDR"));
    char host[HOST_NAME_MAX + 1] = "";

    if (is_loopback(&address) && !this_process.has_one_node && !gethostname(host, sizeof host - 1))
        address = look_up(host);
    PMPI_Allgather(&address, sizeof address, MPI_BYTE, known, sizeof address, MPI_BYTE,
                   MPI_COMM_WORLD);
    for (unsigned process = this_host.process_count; process-- > 0;)
        address = is_loopback(&known[process]) ? address : known[process];
    free(known);

    int probe = socket(address.any.sa_family, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    address.ipv4.sin_port = htons(IPPORT_DISCARD);
    if (probe >= 0 && connect(probe, &address.any, sizeof address) == 0)
        getsockname(probe, &address.any, &(socklen_t){sizeof address});
    close(probe);
    return address;
}

static bool list_members(struct error *error)
{
    struct member own = {.task = this_host.process,
                         .node = this_process.boot->neighbours[0],
                         .address = find_own_address()};
    bool is_ready =
        (getrandom(ledger->secret, sizeof ledger->secret, 0) == sizeof ledger->secret &&
         control_listen(&own)) ||
        error_unmet(error, "task %u cannot open a socket: %s", own.task, strerror(errno));

    PMPI_Bcast(ledger->secret, sizeof ledger->secret, MPI_BYTE, 0, MPI_COMM_WORLD);
    PMPI_Allgather(&own, sizeof own, MPI_BYTE, ledger->members, sizeof own, MPI_BYTE,
                   MPI_COMM_WORLD);
    return host_agree(is_ready, error);
}

static void *take_first_roll_call(void *outcome)
{
    bool are_all_here = roll_call_take(&star) && ledger->member_count == ledger->task_count;

    atomic_store((atomic_int *)outcome, are_all_here ? 1 : -1);
    return NULL;
}

/* Our last packets may need help meanwhile, so the roll call gets a thread. Its verdict is the same
 * for all. */
static bool meet(struct error *error)
{
    atomic_int outcome = 0;
    pthread_t thread;

    if (!thread_start(&thread, take_first_roll_call, &outcome))
        host_fail("cannot start a thread to watch the other processes. Raise ulimit -u");
    while (outcome == 0)
        progress_wait(this_host.service.rank, WAIT_BRIEFLY);
    pthread_join(thread, NULL);
    return outcome > 0 ||
           error_unmet(error, "its processes cannot all reach each other by TCP, in the network "
                              "that Slurm uses");
}

static bool try_to_begin(struct error *error)
{
    if (this_host.process_count == 1)
        return error_unmet(error, "it has only one process");
    if (!host_agree(launch_is_by_srun(this_process.boot) ||
                        error_unmet(error, "its launcher would end it. Start it with srun "
                                           "--no-kill -K0"),
                    error))
        return false;
    if (this_host.process == 0)
        launch_check_srun(!this_process.has_one_node);
    ledger_create();

    mode_t input_type = input_find_type();
    PMPI_Bcast(&input_type, sizeof input_type, MPI_BYTE, (int)this_host.hosting.homes[0],
               MPI_COMM_WORLD);
    if (!list_members(error) || !meet(error)) {
        ledger_destroy();
        return false;
    }
    ledger->input_start = input_start_journal(ledger->descriptors[KEPT_INPUT], input_type);
    return true;
}

bool membership_begin(void)
{
    static bool has_tried;
    struct error error;

    if (ledger || has_tried)
        return ledger != NULL;
    has_tried = true;
    if (!try_to_begin(&error)) {
        if (this_host.process == 0)
            host_say("no checkpoints are kept in memory, as this job cannot survive a loss: %s",
                     error.text);
        return false;
    }
    process_change_boot(&this_process, open_boot());
    membership_watch();
    return true;
}

void membership_end(int status)
{
    unsigned lost = ledger->task_count - ledger->member_count;

    while (!star.is_coordinator)
        progress_wait(this_host.service.rank, WAIT_FOR_LINKS);
    if (lost > 0)
        host_say("the job ends with status %d. srun also reports the %u task%s that it has lost",
                 status, lost, text_plural(lost));
    await_output();
    heartbeat_end_job(&star, status);
}
