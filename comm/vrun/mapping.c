#include "comm/vrun/mapping.h"

#include "comm/vrun/host.h"
#include "common/text.h"

#include <math.h>

/* Long enough for processes that share a CPU to get their shares of it. */
#define TRIAL_NANOSECONDS 200000000

/* All at once, as they will run. */
static double measure_speed(void)
{
    volatile double value = 1;
    double rounds = 0;

    PMPI_Barrier(MPI_COMM_WORLD);
    for (long long end = process_now() + TRIAL_NANOSECONDS; rounds++ == 0 || process_now() < end;)
        for (int step = 0; step < 10000; step++)
            value = value * 0.5 + 1;
    return rounds;
}

void mapping_choose_homes(bool reports)
{
    struct host *host = &this_host;
    unsigned rank_count = host->options.rank_count;
    double speed = host->options.mapping == MAPPING_PROPORTIONAL ? measure_speed() : 1;
    double total = 0;
    double so_far = 0;
    unsigned rank = 0;

    host->speeds = host_allocate(host->process_count, sizeof *host->speeds);
    PMPI_Allgather(&speed, 1, MPI_DOUBLE, host->speeds, 1, MPI_DOUBLE, MPI_COMM_WORLD);
    for (unsigned process = 0; process < host->process_count; process++)
        total += host->speeds[process];
    for (unsigned process = 0; process < host->process_count; process++) {
        unsigned count =
            rank_count / host->process_count + (process < rank_count % host->process_count);

        so_far += host->speeds[process];
        host->speeds[process] *= host->process_count / total;
        if (host->options.mapping == MAPPING_PROPORTIONAL)
            count = (unsigned)lround(so_far / total * rank_count) - rank;
        for (unsigned end = rank + count; rank < end; rank++)
            host->hosting.homes[rank] =
                host->options.mapping == MAPPING_ROUND_ROBIN ? rank % host->process_count : process;
        if (reports && host->process == 0)
            host_say("process %u starts with %u rank%s", process, count, text_plural(count));
    }
}
