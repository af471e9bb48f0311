#include "comm/vrun/agenda.h"

#include "comm/core/progress.h"
#include "comm/vrun/host.h"
#include "comm/vrun/recovery/ledger.h"
#include "comm/vrun/scheduler.h"
#include "comm/vrun/system/signals.h"
#include "common/text.h"

#include <string.h>

#define NANOSECONDS_BETWEEN_TURNS 1000000LL
#define NANOSECONDS_TO_RETRY 1000000000LL
#define NANOSECONDS_TO_COMPLAIN 60000000000LL

static struct {
    bool is_open;
    long long periods[AGENDA_ITEM_COUNT]; /* 0 for an item that the clock does not bring */
    long long due_times[AGENDA_ITEM_COUNT];
    long long last_turn;
    long long sync_point_start;

    bool is_fixing;
    uint64_t fixed; /* the number of the collective; 0 for none */
    long long fixing_time;
} agenda;

/* Ranks that never wait would keep the service rank from its turn. After a warning there is no time
 * to lose, so they stay until the sync point is fixed, which may then be this very one. */
static void finish_collective(void)
{
    struct resident *resident = host_running();

    if (process_now() - agenda.last_turn > NANOSECONDS_BETWEEN_TURNS) {
        agenda.last_turn = process_now();
        scheduler_yield(WAIT_NOT_AT_ALL);
    }
    while (!agenda.fixed && (agenda.is_fixing || agenda_is_due(AGENDA_STOP)))
        progress_wait_for(resident->rank, WAIT_FOR_LINKS, AWAITS_COLLECTIVE);
    if (++resident->collective_count == agenda.fixed)
        this_host.hosting.migrate(&(struct migrate_hints){0});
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

static void fix_at(uint64_t number)
{
    agenda.fixed = number;
    agenda.fixing_time = process_now();
}

/* A process that has started over has just taken a checkpoint, and must not put off a saving. */
bool agenda_open(void)
{
    const struct vrun_options *options = &this_host.options;

    if (!options->balance_every && !options->checkpoint_every && !options->save_to)
        return false;
    agenda.periods[AGENDA_BALANCING] = options->balance_every;
    agenda.periods[AGENDA_CHECKPOINT] = options->checkpoint_every;
    agenda.periods[AGENDA_SAVING] = options->save_every;
    for (enum agenda_item item = 0; item < AGENDA_ITEM_COUNT; item++)
        agenda.due_times[item] = process_now() + agenda.periods[item];
    if (ledger) {
        agenda.due_times[AGENDA_SAVING] = ledger->saving_time;
    } else if (options->checkpoint_every) {
        agenda.due_times[AGENDA_CHECKPOINT] = 0;
        fix_at(1);
    }
    signals_claim(options->warning_signals);
    return agenda.is_open = true;
}

bool agenda_is_due(enum agenda_item item)
{
    bool is_wanted = item == AGENDA_STOP
                         ? signals_has_claimed_come() || (ledger && ledger->was_warned)
                         : agenda.periods[item] > 0;

    return is_wanted && process_now() >= agenda.due_times[item];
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

void agenda_fix(const long *is_due)
{
    uint64_t most = 0;
    bool is_any_due = false;

    for (enum agenda_item item = 0; item < AGENDA_ITEM_COUNT; item++)
        is_any_due |= is_due[item] != 0;
    if (agenda.fixed)
        complain_if_late();
    if (agenda.fixed || !is_any_due)
        return;
    FOR_EACH_RESIDENT (resident)
        most = resident->collective_count > most ? resident->collective_count : most;
    agenda.is_fixing = true;
    PMPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    agenda.is_fixing = false;
    fix_at(most + 1);
    FOR_EACH_RESIDENT (resident)
        rank_wake(resident->rank);
}

void agenda_begin_sync_point(void)
{
    agenda.sync_point_start = process_now();
    agenda.fixed = 0;
    FOR_EACH_RESIDENT (resident)
        resident->collective_count = 0;
}

/* Attempts that fail take no more than a tenth of the time, unless the period itself is shorter. */
void agenda_note(enum agenda_item item, bool has_succeeded)
{
    long long now = process_now();
    long long period = agenda.periods[item];
    long long retry = NANOSECONDS_TO_RETRY + 10 * (now - agenda.sync_point_start);

    agenda.due_times[item] = now + (has_succeeded || (period && period < retry) ? period : retry);
    if (ledger)
        ledger->saving_time = agenda.due_times[AGENDA_SAVING];
}
