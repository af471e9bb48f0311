#include "comm/core/foreign.h"

#include "comm/core/digest.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

bool foreign_is_among(const struct rank *rank, const struct group *group)
{
    if (rank->peer_count > rank->world_size)
        for (int member = 0; member < group->size; member++)
            if (foreign_is(rank, group_world_rank(group, member)))
                return true;
    return false;
}

static uint64_t draw_number(struct process *process)
{
    uint64_t number;

    if (getrandom(&number, sizeof number, 0) != sizeof number)
        process_abort(process, 1, "the kernel gives no random numbers");
    return number;
}

/* The first process's address has a random part, and all can fetch it without asking the others. */
static uint64_t name_job(struct process *process)
{
    struct boot *boot = process->boot;
    size_t length = 0;

    if (boot->process_count == 1)
        return draw_number(process);

    void *address =
        boot->fetch(boot, process_began_ucx(process) ? BOOT_JOB : BOOT_NODE, 0, &length);
    if (!address)
        process_abort(process, 1, "%s does not have the address of rank 0", boot->name);

    uint64_t name = digest_bytes(address, length);
    free(address);
    return name;
}

struct identity foreign_identify(struct rank *rank, int world_rank)
{
    struct process *process = rank->process;

    if (foreign_is(rank, world_rank))
        return process_foreigner(process, (unsigned)world_rank)->identity;
    if (!process->job)
        process->job = process->hosting ? 1 : name_job(process);
    return (struct identity){process->job, world_rank, rank->world_size};
}

/* The new part is zeroed. */
static void *extend(struct process *process, void *array, int count, int added, size_t size)
{
    char *extended = reallocarray(array, (size_t)count + (size_t)added, size);

    if (!extended)
        process_abort(process, 1, "out of memory for a job of %d ranks", added);
    memset(extended + (size_t)count * size, 0, (size_t)added * size);
    return extended;
}

static void add_job(struct rank *rank, uint64_t job, int size)
{
    struct process *process = rank->process;
    int first = rank->peer_count;

    if (size > INT_MAX - first)
        process_abort(process, 1, "the connected jobs have more than %d ranks", INT_MAX);

    bool has_locked = threads_enter(&process->threads); /* a tool's thread may be counting */
    rank->peers = extend(process, rank->peers, first, size, sizeof(struct peer *));
    process->endpoints =
        extend(process, process->endpoints, first, size, sizeof(struct endpoint *));
    process->foreigners = extend(process, process->foreigners, (int)process->foreigner_count, size,
                                 sizeof(struct foreigner));
    for (int member = 0; member < size; member++)
        process->foreigners[process->foreigner_count++].identity =
            (struct identity){job, member, size};
    rank->peer_count += size;
    if (has_locked)
        threads_leave(&process->threads);
    if (!rank->context_base)
        rank->context_base = context_from_digest(draw_number(process));
}

int foreign_find(struct rank *rank, const struct identity *identity)
{
    int first = 0;

    while (first < rank->peer_count && foreign_identify(rank, first).job != identity->job)
        first += foreign_identify(rank, first).job_size;
    if (first == rank->peer_count && identity->job_size > 0)
        add_job(rank, identity->job, identity->job_size);
    if (identity->rank < 0 || identity->rank >= identity->job_size ||
        identity->job_size != foreign_identify(rank, first).job_size)
        process_abort(rank->process, 1, "another job names a rank that does not exist");
    return first + identity->rank;
}

bool foreign_precedes(struct rank *rank, int first, int second)
{
    if (!foreign_is(rank, first) && !foreign_is(rank, second))
        return first < second;

    uint64_t first_job = foreign_identify(rank, first).job;
    uint64_t second_job = foreign_identify(rank, second).job;
    return first_job == second_job ? first < second : first_job < second_job;
}

void foreign_meet(struct rank *rank, int world_rank, int own_number, const void *address,
                  size_t address_length)
{
    struct process *process = rank->process;
    struct foreigner *foreigner = process_foreigner(process, (unsigned)world_rank);

    if (foreigner->address)
        return;
    foreigner->own_number = own_number;
    foreigner->address = memcpy(process_allocate(process, address_length), address, address_length);
    foreigner->address_length = address_length;
    if (!ucx_link_admit(process->links[LINK_UCX], (unsigned)world_rank, (unsigned)own_number))
        process_abort(process, 1, "out of memory for the ranks of another job");
}

void foreign_tie(struct rank *rank, const struct group *group)
{
    for (int member = 0; member < group->size; member++) {
        unsigned other = (unsigned)group_world_rank(group, member);

        if (!foreign_is(rank, (int)other))
            continue;
        process_foreigner(rank->process, other)->is_tied = true;
        if (process_foreigner(rank->process, other)->is_lost)
            process_lose_peer(&rank->process->host, other, "its process has ended");
    }
}
