/* To preload. Task 0 is slow to leave PMIx. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int PMIx_Finalize(const void *infos, size_t count);

int PMIx_Finalize(const void *infos, size_t count)
{
    const char *task = getenv("SLURM_PROCID");

    if (task && strcmp(task, "0") == 0)
        usleep(200000);
    return ((int (*)(const void *, size_t))dlsym(RTLD_NEXT, "PMIx_Finalize"))(infos, count);
}
