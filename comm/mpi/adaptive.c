/* Adaptive MPI's calls, in C and in Fortran. */
#include "comm/include/ampi.h"
#include "comm/mpi/objects.h"
#include "common/text.h"

#include <math.h>
#include <stdlib.h>

/* A call's name is printed without its first letter, which is usually the P. */
#define ADAPTIVE_CALL_BEGIN(name) call_begin("P" #name)

static bool read_balancing(struct call *call, const char *value, struct migrate_hints *parsed)
{
    parsed->balances = value && (strcmp(value, "sync") == 0 || strcmp(value, "async") == 0);
    return call_check(call, !value || parsed->balances || strcmp(value, "false") == 0,
                      MPI_ERR_INFO_VALUE, "ampi_load_balance must be sync, async or false");
}

static bool read_checkpoint(struct call *call, const char *value, struct migrate_hints *parsed)
{
    if (!value || strcmp(value, "false") == 0)
        return true;
    parsed->checkpoint = text_after(value, "to_file=");
    parsed->keeps_in_memory = strcmp(value, "in_memory") == 0;
    return call_check(call, parsed->keeps_in_memory || (parsed->checkpoint && *parsed->checkpoint),
                      MPI_ERR_INFO_VALUE,
                      "ampi_checkpoint must be in_memory, to_file=FOLDER or false") &&
           call_check(call, call->rank->process->hosting != NULL, MPI_ERR_UNSUPPORTED_OPERATION,
                      "a checkpoint needs virtual ranks. Start the program with lama-vrun");
}

static bool read_hints(struct call *call, MPI_Info hints, struct migrate_hints *parsed)
{
    const struct info *info = handle_info(call->rank, hints);

    if (hints == AMPI_INFO_LB_SYNC || hints == AMPI_INFO_LB_ASYNC)
        return read_balancing(call, "sync", parsed);
    if (hints == AMPI_INFO_CHKPT_IN_MEMORY)
        return read_checkpoint(call, "in_memory", parsed);
    return call_check_info(call, hints) &&
           read_balancing(call, info_find(info, "ampi_load_balance"), parsed) &&
           read_checkpoint(call, info_find(info, "ampi_checkpoint"), parsed);
}

int AMPI_Migrate(MPI_Info hints)
{
    struct call call = ADAPTIVE_CALL_BEGIN(AMPI_Migrate);
    const struct hosting *hosting = call.rank->process->hosting;
    struct migrate_hints parsed = {0};

    if (read_hints(&call, hints, &parsed) && hosting)
        call_check(&call, hosting->migrate(&parsed), MPI_ERR_IO, "the checkpoint is not written");
    return call.result;
}

/* Up to date, so that a change counts from now. */
static struct load *find_load(struct call call)
{
    if (call.rank->process->hosting)
        call.rank->process->hosting->charge();
    return &call.rank->load;
}

int AMPI_Load_start_measure(void)
{
    find_load(ADAPTIVE_CALL_BEGIN(AMPI_Load_start_measure))->is_paused = false;
    return MPI_SUCCESS;
}

int AMPI_Load_stop_measure(void)
{
    find_load(ADAPTIVE_CALL_BEGIN(AMPI_Load_stop_measure))->is_paused = true;
    return MPI_SUCCESS;
}

int AMPI_Load_reset_measure(void)
{
    load_reset(find_load(ADAPTIVE_CALL_BEGIN(AMPI_Load_reset_measure)));
    return MPI_SUCCESS;
}

int AMPI_Load_set_value(double value)
{
    struct call call = ADAPTIVE_CALL_BEGIN(AMPI_Load_set_value);

    if (call_check(&call, isfinite(value) && value >= 0, MPI_ERR_ARG,
                   "a load is a number from 0 up")) {
        call.rank->load.given = value;
        call.rank->load.is_given = true;
    }
    return call.result;
}

int AMPI_Set_migratable(int is_migratable)
{
    ADAPTIVE_CALL_BEGIN(AMPI_Set_migratable).rank->load.is_pinned = !is_migratable;
    return MPI_SUCCESS;
}

int AMPI_Migrate_to_pe(int process)
{
    struct call call = ADAPTIVE_CALL_BEGIN(AMPI_Migrate_to_pe);
    const struct hosting *hosting = call.rank->process->hosting;
    const struct link_host *host = &call.rank->process->host;

    if (call_check(&call, (unsigned)process < host->process_count, MPI_ERR_ARG,
                   "there is no such process") &&
        hosting && (unsigned)process != host->process &&
        call_check(&call, hosting->ranks_move_alone, MPI_ERR_UNSUPPORTED_OPERATION,
                   "lama-vrun must find this call in the program's own file. Link that with "
                   "-Wl,-u,AMPI_Migrate_to_pe"))
        hosting->travel((unsigned)process);
    return call.result;
}

int AMPI_Yield(void)
{
    struct rank *rank = ADAPTIVE_CALL_BEGIN(AMPI_Yield).rank;

    if (rank->process->hosting)
        rank->process->hosting->yield();
    return MPI_SUCCESS;
}

int AMPI_Register_about_to_migrate(MPI_MigrateFn function)
{
    struct call call = ADAPTIVE_CALL_BEGIN(AMPI_Register_about_to_migrate);

    call.rank->registrations.about_to_migrate = function;
    return MPI_SUCCESS;
}

int AMPI_Register_just_migrated(MPI_MigrateFn function)
{
    ADAPTIVE_CALL_BEGIN(AMPI_Register_just_migrated).rank->registrations.just_migrated = function;
    return MPI_SUCCESS;
}

int AMPI_Register_pup(MPI_PupFn function, void *data, int *index)
{
    struct call call = ADAPTIVE_CALL_BEGIN(AMPI_Register_pup);
    struct registrations *registrations = &call.rank->registrations;
    void **grown = reallocarray(registrations->pup_data, registrations->pup_count + 1, sizeof data);

    (void)function;
    if (!call_check(&call, grown != NULL, MPI_ERR_NO_MEM, "there is no memory for it"))
        return call.result;
    registrations->pup_data = grown;
    if (index)
        *index = (int)registrations->pup_count;
    grown[registrations->pup_count++] = data;
    return MPI_SUCCESS;
}

int AMPI_Get_pup_data(int index, void *data)
{
    struct call call = ADAPTIVE_CALL_BEGIN(AMPI_Get_pup_data);
    const struct registrations *registrations = &call.rank->registrations;

    if (call_check(&call, (size_t)index < registrations->pup_count && data, MPI_ERR_ARG,
                   "nothing is registered with that index, or the address is NULL"))
        memcpy(data, &registrations->pup_data[index], sizeof data);
    return call.result;
}

/* A rank that moves does not come back here, so the error is set beforehand too. */
void ampi_migrate_(const MPI_Fint *hints, MPI_Fint *error)
{
    *error = MPI_SUCCESS;
    *error = AMPI_Migrate(*hints);
}

void ampi_load_start_measure_(MPI_Fint *error)
{
    *error = AMPI_Load_start_measure();
}

void ampi_load_stop_measure_(MPI_Fint *error)
{
    *error = AMPI_Load_stop_measure();
}

void ampi_load_reset_measure_(MPI_Fint *error)
{
    *error = AMPI_Load_reset_measure();
}

void ampi_load_set_value_(const double *value, MPI_Fint *error)
{
    *error = AMPI_Load_set_value(*value);
}

void ampi_set_migratable_(const MPI_Fint *is_migratable, MPI_Fint *error)
{
    *error = AMPI_Set_migratable(*is_migratable);
}

void ampi_migrate_to_pe_(const MPI_Fint *process, MPI_Fint *error)
{
    *error = MPI_SUCCESS;
    *error = AMPI_Migrate_to_pe(*process);
}

void ampi_yield_(MPI_Fint *error)
{
    *error = AMPI_Yield();
}

void ampi_register_about_to_migrate_(MPI_MigrateFn function, MPI_Fint *error)
{
    *error = AMPI_Register_about_to_migrate(function);
}

void ampi_register_just_migrated_(MPI_MigrateFn function, MPI_Fint *error)
{
    *error = AMPI_Register_just_migrated(function);
}
