#include "comm/vrun/system/input.h"

#include "comm/vrun/failure.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_AT_A_TIME = 1 << 16
};

static struct {
    uint64_t taken; /* from a pipe or a socket */
    int journal;    /* has each byte at its position; -1 without one */
    uint64_t first_kept;
    bool has_started_over;
} input = {.journal = -1};

bool input_can_seek(void)
{
    return lseek(STDIN_FILENO, 0, SEEK_CUR) >= 0;
}

static bool is_stream(void)
{
    return !input_can_seek() && !isatty(STDIN_FILENO);
}

uint64_t input_tell(uint64_t bytes_read)
{
    return input_can_seek() ? (uint64_t)lseek(STDIN_FILENO, 0, SEEK_CUR) : bytes_read;
}

void input_seek(uint64_t position)
{
    lseek(STDIN_FILENO, (off_t)position, SEEK_SET);
}

static bool has_news(void)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) == 1;
}

/* Splicing is one step, so that starting over cannot come between the reading and the keeping. */
static ssize_t take(uint64_t wanted)
{
    static char skipped[MOST_AT_A_TIME];
    size_t length = wanted < MOST_AT_A_TIME ? wanted : MOST_AT_A_TIME;
    ssize_t got = input.journal < 0 ? read(STDIN_FILENO, skipped, length)
                                    : splice(STDIN_FILENO, NULL, input.journal,
                                             &(loff_t){(loff_t)input.taken}, length, 0);

    input.taken += got > 0 ? (uint64_t)got : 0;
    return got;
}

bool input_is_ready(uint64_t position)
{
    while (input.taken < position && is_stream()) {
        if (!has_news())
            return false;
        if (take(position - input.taken) <= 0)
            return true;
    }
    return (input.journal >= 0 && input.taken > position) || has_news();
}

/* For a position that is ready. */
static bool is_lost(uint64_t position)
{
    return input.has_started_over &&
           (position < input.first_kept || (input.taken < position && is_stream()));
}

/* What is ready without a byte to read has ended. */
bool input_has_ended(uint64_t position)
{
    int waiting = 0;

    return input_is_ready(position) && !is_lost(position) &&
           (input.journal < 0 || input.taken <= position) &&
           (ioctl(STDIN_FILENO, FIONREAD, &waiting) != 0 || waiting <= 0);
}

long input_read(uint64_t position, const struct iovec *parts, int count)
{
    ssize_t got = 0;

    if (is_lost(position))
        host_fail(
            "after the rollback, this process does not have the input that it reads. Give "
            "the input to all tasks, as srun does by default, or let the program open a file");
    if (input.journal < 0) {
        got = readv(STDIN_FILENO, parts, count);
        input.taken += got > 0 ? (uint64_t)got : 0;
    } else if (input.taken > position || (got = take(MOST_AT_A_TIME)) > 0) {
        got = preadv(input.journal, parts, count, (off_t)position);
    }
    return got < 0 ? -errno : got;
}

mode_t input_find_type(void)
{
    struct stat status = {0};

    fstat(STDIN_FILENO, &status);
    return status.st_mode & S_IFMT;
}

uint64_t input_start_journal(int descriptor, mode_t type)
{
    if (type != input_find_type())
        return UINT64_MAX;
    if (!is_stream())
        return 0;
    if (!S_ISFIFO(type) || ftruncate(descriptor, (off_t)input.taken) != 0)
        return UINT64_MAX;
    input.journal = descriptor;
    return input.taken;
}

void input_resume_journal(int descriptor, uint64_t start)
{
    input.has_started_over = true;
    input.first_kept = start;
    if (start != UINT64_MAX && is_stream()) {
        input.journal = descriptor;
        input.taken = (uint64_t)lseek(descriptor, 0, SEEK_END);
    }
}
