/* The process: its links, and its endpoints to the job's other processes. All that belongs to MPI's
 * view of a rank is in struct rank, so that a process may hold many (hosting.h). These two structs
 * are the library's only writable state. */
#ifndef COMM_CORE_PROCESS_H
#define COMM_CORE_PROCESS_H

#include "comm/boot/boot.h"
#include "comm/core/hosting.h"
#include "comm/core/locality.h"
#include "comm/core/settings.h"
#include "comm/core/threads.h"
#include "comm/core/tools.h"
#include "comm/core/wire.h"
#include "comm/link/link.h"
#include "common/list.h"

#include <pthread.h>
#include <signal.h>

enum process_stage {
    PROCESS_NEW,
    PROCESS_RUNNING,
    PROCESS_LEAVING, /* waits in MPI_Finalize for the others, any of which may already have left */
    PROCESS_CLOSING, /* the same at the launcher, so it can ask for no more addresses */
    PROCESS_FINISHED
};

/* Who a process is, among all jobs. */
struct identity {
    uint64_t job;
    int32_t rank;
    int32_t job_size;
};

/* A process of another job; see foreign.h. */
struct foreigner {
    struct identity identity;
    int own_number; /* by which it knows us */
    void *address;  /* NULL until we meet */
    size_t address_length;
    bool is_tied; /* we are connected, in MPI's sense */
    bool is_lost;
    bool owes_answer; /* to our GOODBYE */
};

struct peer;

/* Takes a packet, with its header. False if that makes no sense. */
typedef bool packet_handler(struct peer *peer, const char *bytes, size_t length);

struct process {
    struct rank *current_rank; /* NULL while MPI is not active */
    struct rank *idle_rank;    /* the one for that time; without links, it only holds objects */
    struct hosting *hosting;   /* NULL unless this is lama-vrun */
    struct threads threads;
    struct progress_thread *progress_thread; /* NULL without one */
    enum process_stage stage;
    enum process_stage world_stage; /* of MPI_Init and MPI_Finalize; a virtual rank has its own */
    unsigned starts;                /* how often the links have been opened */
    pid_t awaited_exit;             /* this process's, once it has something to do then */
    struct settings settings;
    struct boot *boot;

    struct link_host host;
    packet_handler *handlers[PACKET_KIND_COUNT]; /* of the kinds that the layers above register */
    struct link *links[LINK_KIND_COUNT];         /* NULL where one is not open */
    struct shm_link *own_inbox; /* that link, unless it serves many ranks; see arrival.h */
    bool (*serve_inbox)(struct rank *rank, struct shm_link *inbox);
    struct endpoint **endpoints; /* by process; NULL until first used */
    void *pinned;                /* memory from MPI_Alloc_mem, as a tree for tsearch() */
    struct list leases;          /* all that is registered */
    uint32_t last_serial;        /* of an RTS */
    bool has_one_node;
    unsigned *nodes; /* as from boot_read_node(); NULL until first used */

    struct locality locality;
    bool has_locality;
    unsigned placement; /* counts the times that virtual ranks have moved */
    struct list boards; /* the memory of those that its ranks have founded */

    uint64_t job;                 /* as in an identity; 0 until first used */
    struct foreigner *foreigners; /* their numbers, and their endpoints, follow the job's own */
    unsigned foreigner_count;

    /* See progress.c. Times are in nanoseconds. */
    unsigned polls;
    unsigned idle_polls;
    unsigned rests;
    long long idle_since;
    long long last_yield;
    long long next_watch;
    bool was_woken;
    bool is_drowsy; /* as of the last rest */
    unsigned crowding;

    /* A peer that was lost while this process was leaving, and when. */
    long long loss_time;
    unsigned lost_process;

    struct tools tools;

    pthread_t main_thread;
    struct sigaction fault_action; /* from before MPI_Init */
};

extern struct process this_process;

/* Whether or not MPI is active. NULL if nothing has needed one yet. */
static inline struct rank *process_find_rank(const struct process *process)
{
    if (process->hosting)
        return process->hosting->running;
    return process->current_rank ? process->current_rank : process->idle_rank;
}

/* NULL for a process of this job. */
static inline struct foreigner *process_foreigner(const struct process *process, unsigned other)
{
    unsigned index = other - process->host.process_count;

    return index < process->foreigner_count ? &process->foreigners[index] : NULL;
}

/* Whether the whole job has started UCX. Otherwise a process starts it when it meets another job.
 */
static inline bool process_began_ucx(const struct process *process)
{
    return !process->has_one_node || process->settings.link == CHOOSE_LINK_UCX;
}

/* Which process holds a rank of the world. */
static inline unsigned process_of_rank(const struct process *process, int world_rank)
{
    return process->hosting ? process->hosting->homes[world_rank] : (unsigned)world_rank;
}

/* What a message calls another process. */
static inline const char *process_noun(const struct process *process)
{
    return process->hosting ? "process" : "rank";
}

/* A node is named by the lowest process on it. A foreigner counts as a node of its own. */
unsigned process_node_of_rank(struct process *process, int world_rank);

/* Connects on first use. NULL only for a process that is gone, and whose loss was no failure. */
struct endpoint *process_endpoint(struct process *process, unsigned other);

/* One of UCX, which must be open, even to a process of this node. It ends the job on failure. */
struct endpoint *process_network_endpoint(struct process *process, unsigned other);

/* Ends the job, unless this process is leaving, or the other is a foreigner that we have parted
 * from. See struct link_host. */
void process_lose_peer(struct link_host *host, unsigned other, const char *cause);

void process_reach_peer(struct link_host *host, unsigned other);

/* Each process watches the next; see progress.c. */
static inline unsigned process_next(const struct process *process, unsigned other)
{
    return (other + 1) % process->host.process_count;
}

/* Starts the waiting afresh, with spinning. */
static inline void process_note_work(struct process *process)
{
    process->idle_polls = process->rests = 0;
}

/* Prints the message with this rank's number, and ends the whole job. */
_Noreturn void process_abort(struct process *process, int status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* For memory without which a protocol cannot go on. Ends the job if there is none. */
void *process_allocate(struct process *process, size_t size) __attribute__((returns_nonnull));

static inline long long process_now(void)
{
    return link_now();
}

#endif
