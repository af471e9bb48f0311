#include "comm/vrun/system/trap.h"

#include <errno.h>
#include <unistd.h>

long trap_pass_on(const struct trap *trap)
{
    const long *argument = trap->arguments;
    long result = syscall(trap->number, argument[0], argument[1], argument[2], argument[3],
                          argument[4], argument[5]);

    return result == -1 ? -errno : result;
}
