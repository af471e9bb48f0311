/* Prints, for each of its OpenMP threads, the CPUs that the kernel allows it. */
#include <sched.h>
#include <stdio.h>

int main(void)
{
#pragma omp parallel
    {
        cpu_set_t cpus;

        sched_getaffinity(0, sizeof cpus, &cpus);
#pragma omp critical
        {
            printf("thread");
            for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
                if (CPU_ISSET(cpu, &cpus))
                    printf(" %d", cpu);
            printf("\n");
        }
    }
    return 0;
}
