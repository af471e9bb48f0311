/* lama-vrun: many ranks of an unmodified program in each process (docs/virtual-ranks.md). */
#include "comm/mpi/leaving.h"
#include "comm/vrun/agenda.h"
#include "comm/vrun/checkpoint/checkpoint.h"
#include "comm/vrun/handover.h"
#include "comm/vrun/host.h"
#include "comm/vrun/mapping.h"
#include "comm/vrun/recovery/double_checkpoint.h"
#include "comm/vrun/recovery/ledger.h"
#include "comm/vrun/recovery/membership.h"
#include "comm/vrun/recovery/rollback.h"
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

static bool resume_ranks(struct restart *restart, struct error *error)
{
    char path[PATH_MAX];

    if (!host_agree(restart_load(restart, error), error) || !restart_finish(error))
        return false;
    restart_close(restart);
    double_checkpoint_note_folder(realpath(this_host.options.restart, path) ? path : "");
    return true;
}

static program_function *find_substitute(const char *name)
{
    program_function *substitute = handover_find(name);

    return substitute ? substitute : agenda_find_wrapper(name);
}

/* What can fail before the processes know each other. */
static bool prepare(struct restart *restart, struct error *error)
{
    struct vrun_options *options = &this_host.options;

    if (ledger) {
        options->rank_count = ledger->rank_count;
        options->stack_size = ledger->stack_size;
        options->restart = NULL;
    }
    descriptors_prepare_process();
    program_invocation_name = options->command[0];
    return executable_open(&this_host.executable, options->command[0], error) &&
           gate_open(resident_greet, find_substitute, error) &&
           (!options->restart || restart_open(restart, error));
}

static bool bring_ranks(struct restart *restart, struct error *error)
{
    mapping_choose_homes(this_host.options.reports && !ledger);
    if (!host_agree(slot_prepare_process(&this_host.options, error), error))
        return false;
    if (ledger)
        return rollback_run(error);
    return this_host.options.restart ? resume_ranks(restart, error)
                                     : host_agree(load_ranks(error), error);
}

static int run(struct restart *restart)
{
    struct error error;
    int status;

    if (ledger)
        this_process.boot = membership_renew();
    host_start();
    if (ledger)
        membership_watch();
    signals_prepare_process(syscalls_serve);

    bool has_agenda = agenda_open();
    if (bring_ranks(restart, &error)) {
        status = sync_point_serve_all(has_agenda);
    } else {
        if (this_host.process == 0)
            host_say("%s", error.text);
        status = this_host.status = (int)error.kind;
    }
    if (ledger)
        membership_end(status);
    process_finish(&this_process, false);
    return this_host.status;
}

int main(int argc, char **argv)
{
    struct restart restart = {0};
    struct error error;

    ledger_inherit(argv);
    if (!vrun_options_parse(argc, argv, &this_host.options, &error) ||
        (this_host.options.command && !prepare(&restart, &error))) {
        host_say("%s", error.text);
        return (int)error.kind;
    }
    return this_host.options.command ? run(&restart) : EXIT_SUCCESS;
}
