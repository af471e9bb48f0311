#include "comm/vrun/agenda.h"

#include "comm/core/progress.h"
#include "comm/vrun/host.h"
#include "comm/vrun/scheduler.h"
#include "comm/vrun/system/signals.h"
#include "common/text.h"

#include <string.h>

#define NANOSECONDS_BETWEEN_TURNS 1000000LL
#define NANOSECONDS_TO_COMPLAIN 60000000000LL

static struct {
    bool is_open;
    long long last_balancing;
    long long last_checkpoint; /* 0 makes the first one due at once */
    long long last_saving;
    long long last_turn;

    bool is_fixing;
    uint64_t most_finished; /* of our ranks' collectives, when that began */
    uint64_t fixed;         /* the number of the collective; 0 for none */
    long long fixing_time;
    struct migrate_hints hints;
} agenda;

/* Ranks that never wait would keep the service rank from its turn. */
static void finish_collective(void)
{
    struct resident *resident = host_running();

    if (process_now() - agenda.last_turn > NANOSECONDS_BETWEEN_TURNS) {
        agenda.last_turn = process_now();
        scheduler_yield(WAIT_NOT_AT_ALL);
    }

    uint64_t number = ++resident->collective_count;
    while (agenda.is_fixing && number > agenda.most_finished)
        progress_wait_for(resident->rank, WAIT_FOR_LINKS, AWAITS_COLLECTIVE);
    if (number == agenda.fixed)
        this_host.hosting.migrate(&agenda.hints);
}

static bool has_all_ranks(MPI_Comm communicator)
{
    int size = 0;
    int is_inter = 0;

    PMPI_Comm_size(communicator, &size);
    return size == this_host.hosting.rank_count &&
           PMPI_Comm_test_inter(communicator, &is_inter) == MPI_SUCCESS && !is_inter;
}

/* The gate passes on nine arguments, however many there are. */
#define PARAMETERS long a, long b, long c, long d, long e, long f, long g, long h, long i
#define ARGUMENTS a, b, c, d, e, f, g, h, i

__attribute__((noinline)) static int wrap(program_function *collective, long communicator,
                                          PARAMETERS)
{
    int result = ((int (*)(PARAMETERS))collective)(ARGUMENTS);

    if (result == MPI_SUCCESS && has_all_ranks((MPI_Comm)communicator))
        finish_collective();
    return result;
}

#define DEFINE_WRAPPER(name, communicator)                                                         \
    static int wrap_##name(PARAMETERS)                                                             \
    {                                                                                              \
        return wrap((program_function *)PMPI_##name, communicator, ARGUMENTS);                     \
    }
#define LIST_WRAPPER(name, communicator) {"PMPI_" #name, (program_function *)wrap_##name},

/* clang-format off */
#define BOTH(X, name, communicator) X(name, communicator) X(name##_c, communicator)
#define COLLECTIVES(X)                                                                             \
    X(Barrier, a) BOTH(X, Bcast, e) BOTH(X, Gather, h) BOTH(X, Gatherv, i) BOTH(X, Scatter, h)     \
    BOTH(X, Scatterv, i) BOTH(X, Allgather, g) BOTH(X, Allgatherv, h) BOTH(X, Alltoall, g)         \
    BOTH(X, Alltoallv, i) BOTH(X, Alltoallw, i) BOTH(X, Reduce, g) BOTH(X, Allreduce, f)           \
    BOTH(X, Reduce_scatter, f) BOTH(X, Reduce_scatter_block, f) BOTH(X, Scan, f) BOTH(X, Exscan, f)
/* clang-format on */

COLLECTIVES(DEFINE_WRAPPER)

program_function *agenda_find_wrapper(const char *name)
{
    static const struct {
        const char *name;
        program_function *function;
    } wrappers[] = {COLLECTIVES(LIST_WRAPPER)};

    for (size_t i = 0; agenda.is_open && i < ARRAY_LENGTH(wrappers); i++)
        if (strcmp(name, wrappers[i].name) == 0)
            return wrappers[i].function;
    return NULL;
}

bool agenda_open(bool is_resumed)
{
    const struct vrun_options *options = &this_host.options;

    if (!options->balance_every && !options->checkpoint_every && !options->save_to)
        return false;
    agenda.last_balancing = agenda.last_saving = process_now();
    agenda.last_checkpoint = is_resumed ? process_now() : 0;
    signals_claim(options->warning_signals);
    return agenda.is_open = true;
}

static bool is_due(long long last, long long period)
{
    return period > 0 && (last == 0 || process_now() - last >= period);
}

struct agenda_items agenda_find_due(void)
{
    const struct vrun_options *options = &this_host.options;

    return (struct agenda_items){is_due(agenda.last_balancing, options->balance_every),
                                 is_due(agenda.last_checkpoint, options->checkpoint_every),
                                 is_due(agenda.last_saving, options->save_every),
                                 signals_has_claimed_come()};
}

static void complain_if_late(void)
{
    static bool has_complained;

    if (has_complained || this_host.process != 0 ||
        process_now() - agenda.fixing_time < NANOSECONDS_TO_COMPLAIN)
        return;
    has_complained = true;
    host_say("a checkpoint or a balancing has waited for a minute, as the program has not come to "
             "a blocking collective of all ranks");
}

/* The hints may grow until the sync point, as all processes change them before the next census. */
void agenda_fix(const struct agenda_items *due)
{
    if (!due->balancing && !due->checkpoint && !due->saving && !due->stop)
        return;
    agenda.hints = (struct migrate_hints){
        .balances = due->balancing && !due->stop,
        .checkpoint = due->saving || due->stop ? this_host.options.save_to : NULL,
        .keeps_in_memory = due->checkpoint && !due->stop,
        .stops = due->stop,
        .is_unasked = true,
    };
    if (agenda.fixed) {
        complain_if_late();
        return;
    }
    agenda.most_finished = 0;
    FOR_EACH_RESIDENT (resident)
        if (resident->collective_count > agenda.most_finished)
            agenda.most_finished = resident->collective_count;
    agenda.is_fixing = true;

    uint64_t most = 0;
    PMPI_Allreduce(&agenda.most_finished, &most, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    agenda.fixed = most + 1;
    agenda.fixing_time = process_now();
    agenda.is_fixing = false;
    FOR_EACH_RESIDENT (resident)
        rank_wake(resident->rank);
}

void agenda_note_sync_point(const struct migrate_hints *done)
{
    long long now = process_now();

    agenda.last_balancing = done->balances ? now : agenda.last_balancing;
    agenda.last_checkpoint = done->keeps_in_memory ? now : agenda.last_checkpoint;
    agenda.last_saving = done->checkpoint && done->is_unasked ? now : agenda.last_saving;
    agenda.fixed = 0;
    FOR_EACH_RESIDENT (resident)
        resident->collective_count = 0;
}
