/* The start and the end of a recorded job. */
#include "comm/record/wrapper.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

bool wrapper_is_recording;
bool wrapper_is_timing;
_Thread_local bool wrapper_is_inside;

static struct recording recording;

/* The library is known by a function that nobody wraps. */
static void *find_in_library(const char *name)
{
    Dl_info library = {0};

    dladdr(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"), &library);

    void *handle = library.dli_fname ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    return handle ? dlsym(handle, name) : NULL;
}

void *wrapper_find(const char *name)
{
    void *function = find_in_library(name);

    if (!function) {
        fprintf(stderr, "lama-record: the MPI library has no %s\n", name);
        exit(EXIT_FAILURE);
    }
    return function;
}

static bool has_standard_abi(void)
{
    int (*get_version)(int *, int *) = find_in_library("PMPI_Abi_get_version");
    int major = -1;

    return get_version && get_version(&major, &(int){0}) == MPI_SUCCESS && major > 0;
}

/* With the other interface's handles we would crash. Our own library needs no help to record. */
static bool suits_library(void)
{
#ifdef OPEN_MPI
    const bool is_for_open_mpi = true;
#else
    const bool is_for_open_mpi = false;
#endif
    char version[16384] = ""; /* more than either has */
    int length;

    PMPI_Get_library_version(version, &length);
    if (!strstr(version, "LAMA MPI") && has_standard_abi()) {
        fputs("lama-record: this program has the standard ABI, for which there is no recorder. Run "
              "it on LAMA's MPI library, with --lama-mpi\n",
              stderr);
        exit(EXIT_FAILURE);
    }
    if (is_for_open_mpi != (strstr(version, "Open MPI") != NULL)) {
        fprintf(stderr, "lama-record: this program needs liblama-record-%s.so\n",
                is_for_open_mpi ? "mpich" : "openmpi");
        exit(EXIT_FAILURE);
    }
    return !strstr(version, "LAMA MPI");
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. So this one sees
 * what the program sends when its own are deleted. */
static int finish(MPI_Comm self, int key, void *value, void *state)
{
    struct error error;

    (void)self, (void)key, (void)value, (void)state;
    wrapper_is_recording = wrapper_is_timing = false;
    tally_finish(&recording);
    if (!recording_finish(&recording, &error))
        fprintf(stderr, "lama-record: %s\n", error.text);
    return MPI_SUCCESS;
}

static int start(int result, bool is_wanted)
{
    struct error error;
    int level;
    int key;

    if (result != MPI_SUCCESS || !is_wanted || recording.is_on)
        return result;
    if (!recording_start(&recording, -1, &error)) {
        fprintf(stderr, "lama-record: %s\n", error.text);
        PMPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
    if (!recording.is_on)
        return result;
    PMPI_Query_thread(&level);
    tally_start(level == MPI_THREAD_MULTIPLE, recording.timeline);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    wrapper_is_recording = true;
    wrapper_is_timing = recording.timeline != NULL;
    return result;
}

int PMPI_Init(int *argc, char ***argv)
{
    __typeof__(PMPI_Init) *library = wrapper_find("PMPI_Init");
    bool is_wanted = suits_library();

    return start(library(argc, argv), is_wanted);
}
WRAPPER_EXPORT(MPI_Init);

int PMPI_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    __typeof__(PMPI_Init_thread) *library = wrapper_find("PMPI_Init_thread");
    bool is_wanted = suits_library();

    return start(library(argc, argv, required, provided), is_wanted);
}
WRAPPER_EXPORT(MPI_Init_thread);

/* The handle is gone after the call, and may at once be another thread's. */
int PMPI_Request_free(MPI_Request *request)
{
    static __typeof__(PMPI_Request_free) *_Atomic library;

    if (!library)
        library = wrapper_find("PMPI_Request_free");
    if (wrapper_is_recording && request)
        tally_forget(*request);
    return library(request);
}
WRAPPER_EXPORT(MPI_Request_free);

/* A duplicate that MPI_File_open makes is ROMIO's, whose non-blocking collectives also send from
 * within MPI_Wait and its like. */
int PMPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm)
{
    __typeof__(PMPI_Comm_dup) *library = wrapper_find("PMPI_Comm_dup");
    int result = library(comm, newcomm);

    if (result == MPI_SUCCESS && wrapper_is_inside)
        tally_leave_out(*newcomm);
    return result;
}
WRAPPER_EXPORT(MPI_Comm_dup);
