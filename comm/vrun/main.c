/* lama-vrun: many ranks of an unmodified program in each process (docs/virtual-ranks.md). */
#include "comm/mpi/leaving.h"
#include "comm/vrun/checkpoint/checkpoint.h"
#include "comm/vrun/host.h"
#include "comm/vrun/mapping.h"
#include "comm/vrun/residence.h"
#include "comm/vrun/start.h"
#include "comm/vrun/sync_point.h"
#include "comm/vrun/system/signals.h"
#include "comm/vrun/system/syscalls.h"

#include <errno.h>
#include <stdlib.h>

static bool load_ranks(struct error *error)
{
    for (int rank = 0; rank < this_host.hosting.rank_count; rank++)
        if (this_host.hosting.homes[rank] == this_host.process &&
            !executable_load(&this_host.executable, resident_create(rank),
                             this_host.options.command, error))
            return false;
    return true;
}

/* What can fail before the processes know each other. */
static bool prepare(struct restart *restart, struct error *error)
{
    struct vrun_options *options = &this_host.options;

    descriptors_prepare_process();
    program_invocation_name = options->command[0];
    return executable_open(&this_host.executable, options->command[0], error) &&
           gate_open(resident_greet, error) && (!options->restart || restart_open(restart, error));
}

static int run(const struct restart *restart)
{
    bool restarts = this_host.options.restart != NULL;
    struct error error;

    host_start();
    signals_prepare_process(syscalls_serve);
    mapping_choose_homes();

    bool is_loaded = slot_prepare_process(&this_host.options, &error) &&
                     (restarts ? restart_load(restart, &error) : load_ranks(&error));
    if (host_agree(is_loaded, &error) &&
        (!restarts || host_agree(restart_rewind_files(&error), &error))) {
        sync_point_serve_all();
    } else {
        if (this_host.process == 0)
            host_say("%s", error.text);
        this_host.status = (int)error.kind;
    }
    process_finish(&this_process, false);
    return this_host.status;
}

int main(int argc, char **argv)
{
    struct restart restart = {0};
    struct error error;

    if (!vrun_options_parse(argc, argv, &this_host.options, &error) ||
        (this_host.options.command && !prepare(&restart, &error))) {
        host_say("%s", error.text);
        return (int)error.kind;
    }
    return this_host.options.command ? run(&restart) : EXIT_SUCCESS;
}
