#include "comm/link/shortage.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* What has failed has given back what it had got, so there may be some left. */
enum {
    FEW_DESCRIPTORS = 24,
    FEW_BYTES = 8 << 20
};

static bool shortage_of_descriptors(void)
{
    int descriptors[FEW_DESCRIPTORS];
    int count = 0;

    while (count < FEW_DESCRIPTORS && (descriptors[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        count++;

    bool is_short = count < FEW_DESCRIPTORS && (errno == EMFILE || errno == ENFILE);
    while (count > 0)
        close(descriptors[--count]);
    return is_short;
}

bool shortage_of_dev_shm(void)
{
    struct statvfs status;

    return statvfs("/dev/shm", &status) == 0 && status.f_blocks > 0 &&
           status.f_bavail * status.f_frsize < FEW_BYTES;
}

struct advice shortage_advise(const char *usual)
{
    struct advice advice;
    struct rlimit limit;

    if (shortage_of_descriptors() && getrlimit(RLIMIT_NOFILE, &limit) == 0)
        snprintf(advice.text, sizeof advice.text,
                 "This process has run out of file descriptors, of which it may have %llu. Raise "
                 "ulimit -n",
                 (unsigned long long)limit.rlim_cur);
    else
        snprintf(advice.text, sizeof advice.text, "%s", usual);
    return advice;
}
