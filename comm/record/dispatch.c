#include "comm/record/dispatch.h"

#include "common/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void *recorder; /* NULL where none is needed */

/* Python and its like open their MPI where no plain look-up finds it. */
static void *find_in_program(const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    struct link_map *object = NULL;

    dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &object);
    for (; !function && object; object = object->l_next) {
        void *handle = *object->l_name && !strstr(object->l_name, "/liblama-pmpi")
                           ? dlopen(object->l_name, RTLD_LAZY | RTLD_NOLOAD)
                           : NULL;

        function = handle ? dlsym(handle, name) : NULL;
        if (handle)
            dlclose(handle);
    }
    return function;
}

static _Noreturn void refuse(const char *cause)
{
    fprintf(stderr, "lama-record: %s cannot be recorded: %s. Leave out --lama-record\n",
            text_quote(program_invocation_name).text, text_quote(cause).text);
    exit(EXIT_FAILURE);
}

/* A recorder takes MPI's functions from the program's library, which must be global for that. */
static void load_recorder(const char *interface, const void *function_of_library)
{
    Dl_info library = {0};
    Dl_info own = {0};

    dladdr(function_of_library, &library);
    dladdr(&recorder, &own);
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_GLOBAL);

    char *path = text_format("%.*s-%s.so", (int)(strlen(own.dli_fname) - strlen(".so")),
                             own.dli_fname, interface);
    recorder = path ? dlopen(path, RTLD_LAZY) : NULL;
    if (!recorder)
        refuse(path ? dlerror() : "memory has run out");
    free(path);
}

/* Our own library records by itself, and the stubs of a serial build have nothing to record. */
static void choose_recorder(void)
{
    int (*get_version)(char *, int *) = find_in_program("PMPI_Get_library_version");
    char version[16384] = ""; /* more than any has */

    if (!get_version || get_version(version, &(int){0}) != 0 || strstr(version, "LAMA MPI"))
        return;
    if (find_in_program("ompi_mpi_comm_world"))
        load_recorder("openmpi", get_version);
    else if (find_in_program("MPIR_Dup_fn") || strstr(version, "MPICH"))
        load_recorder("mpich", get_version);
    else
        refuse("its MPI has the interface of neither Open MPI nor MPICH");
}

void *dispatch_find(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, choose_recorder);

    void *function = recorder ? dlsym(recorder, name) : NULL;
    if (!function && !(function = find_in_program(name)))
        refuse(text_format("its MPI has no %s", name));
    return function;
}
