/* What a rank may ask of its surroundings. */
#include "comm/mpi/objects.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

int PMPI_Abort(MPI_Comm comm, int errorcode)
{
    (void)comm;
    process_abort(&this_process, errorcode, "MPI_Abort is called with the code %d", errorcode);
}
PUBLIC_NAME(MPI_Abort);

int PMPI_Query_thread(int *provided)
{
    struct call call = CALL_BEGIN();

    if (call_check_pointer(&call, provided))
        *provided = call.rank->thread_level;
    return call.result;
}
PUBLIC_NAME(MPI_Query_thread);

int PMPI_Is_thread_main(int *flag)
{
    struct call call = CALL_BEGIN();

    if (call_check_pointer(&call, flag))
        *flag = pthread_equal(pthread_self(), call.rank->process->main_thread) != 0;
    return call.result;
}
PUBLIC_NAME(MPI_Is_thread_main);

int PMPI_Get_version(int *version, int *subversion)
{
    if (!version || !subversion)
        return call_refuse_argument(__func__, "a pointer is null");
    *version = MPI_VERSION;
    *subversion = MPI_SUBVERSION;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Get_version);

int PMPI_Get_library_version(char *version, int *resultlen)
{
    if (!version || !resultlen)
        return call_refuse_argument(__func__, "a pointer is null");
    *resultlen = snprintf(version, MPI_MAX_LIBRARY_VERSION_STRING, "LAMA MPI " PACKAGE_VERSION);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Get_library_version);

int PMPI_Get_processor_name(char *name, int *resultlen)
{
    if (!name || !resultlen)
        return call_refuse_argument(__func__, "a pointer is null");
    if (gethostname(name, MPI_MAX_PROCESSOR_NAME) != 0)
        name[0] = '\0';
    *resultlen = (int)strlen(name);
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Get_processor_name);

double PMPI_Wtime(void)
{
    const struct hosting *hosting = this_process.hosting;

    return (double)(process_now() + (hosting ? hosting->running->clock_offset : 0)) / 1e9;
}
PUBLIC_NAME(MPI_Wtime);

double PMPI_Wtick(void)
{
    struct timespec resolution;

    clock_getres(CLOCK_MONOTONIC, &resolution);
    return (double)resolution.tv_sec + (double)resolution.tv_nsec / 1e9;
}
PUBLIC_NAME(MPI_Wtick);

/* The standard has this do nothing; it is there for profiling tools to replace. */
int PMPI_Pcontrol(int level, ...)
{
    (void)level;
    return MPI_SUCCESS;
}
PUBLIC_NAME(MPI_Pcontrol);

int PMPI_Alloc_mem(MPI_Aint size, MPI_Info info, void *baseptr)
{
    struct call call = CALL_BEGIN();

    if (!call_check(&call, size >= 0, MPI_ERR_SIZE, "it is negative") ||
        !call_check_info(&call, info) || !call_check_pointer(&call, baseptr))
        return call.result;

    struct process *process = call.rank->process;
    void *address = process->hosting ? process->hosting->allocate((size_t)size)
                                     : memory_allocate(process, (size_t)size);
    if (call_check(&call, address != NULL, MPI_ERR_NO_MEM, "the size is too large"))
        memcpy(baseptr, &address, sizeof address);
    return call.result;
}
PUBLIC_NAME(MPI_Alloc_mem);

int PMPI_Free_mem(void *base)
{
    struct call call = CALL_BEGIN();
    struct process *process = call.rank->process;

    call_check(&call,
               !base || (process->hosting ? process->hosting->deallocate(base)
                                          : memory_free(process, base)),
               MPI_ERR_BASE, "it is not from MPI_Alloc_mem");
    return call.result;
}
PUBLIC_NAME(MPI_Free_mem);
