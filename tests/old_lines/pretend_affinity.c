/* Preloaded into a launcher that has been given a pretended node. The kernel would refuse that
 * node's CPUs, so a mask goes into a file that is named for the process, where `report` finds it.
 */
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset)
{
    char path[64];

    snprintf(path, sizeof path, "/run/sandbox/tmp/affinity-%d", pid ? pid : getpid());

    FILE *file = fopen(path, "we");
    if (!file)
        return -1;
    for (size_t cpu = 0; cpu < cpusetsize * 8; cpu++)
        if (CPU_ISSET_S(cpu, cpusetsize, cpuset))
            fprintf(file, "%zu,", cpu);
    return fclose(file);
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset)
{
    (void)pid;
    memset(cpuset, 0xff, cpusetsize);
    return 0;
}
