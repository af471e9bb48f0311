/* The system calls that wait. The other ranks run meanwhile. */
#include "comm/vrun/system/trap.h"

#include "comm/core/progress.h"
#include "comm/vrun/host.h"
#include "comm/vrun/residence.h"
#include "comm/vrun/scheduler.h"
#include "comm/vrun/system/input.h"
#include "comm/vrun/system/signals.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/syscall.h>

#define SECOND 1000000000LL
#define NEVER LLONG_MAX

/* The process may sleep for up to 2 ms at a time, so the last of a wait is spent awake. */
#define LEAST_TO_SLEEP 2000000LL

static long long find_deadline(const struct timespec *time)
{
    return !time || time->tv_sec > NEVER / SECOND / 2
               ? NEVER
               : process_now() + time->tv_sec * SECOND + time->tv_nsec;
}

/* 1 after a turn of the others, 0 once it is too late for one, and -EINTR after a signal. */
static long wait_a_turn(struct resident *resident, long long deadline)
{
    long long left = deadline - process_now();

    if (left <= 0)
        return 0;
    /* The packets for it are served meanwhile, and some leave work for its hooks. */
    if (!resident_is_in_callback(resident))
        progress_advance_library(resident->rank);
    scheduler_yield(left < LEAST_TO_SLEEP ? WAIT_NOT_AT_ALL : WAIT_BRIEFLY);
    return signals_deliver(resident) ? -EINTR : 1;
}

static long wait_until(struct resident *resident, long long deadline)
{
    long result;

    while ((result = wait_a_turn(resident, deadline)) > 0)
        continue;
    return result;
}

long trap_wait(struct trap *trap)
{
    return wait_a_turn(trap->resident, NEVER) < 0 && !trap->resident->signals.restarts_call ? -EINTR
                                                                                            : 0;
}

long trap_yield(struct trap *trap)
{
    (void)trap;
    scheduler_yield(WAIT_NOT_AT_ALL);
    return 0;
}

long trap_pause(struct trap *trap)
{
    return wait_until(trap->resident, NEVER);
}

long trap_sleep(struct trap *trap)
{
    const long *argument = trap->arguments + (trap->number == SYS_clock_nanosleep ? 2 : 0);
    bool is_absolute = trap->number == SYS_clock_nanosleep && (trap->arguments[1] & TIMER_ABSTIME);
    const struct timespec *time = (const struct timespec *)argument[0];
    struct timespec *rest = (struct timespec *)argument[1];
    struct timespec origin = {0};

    if (!time || time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND ||
        (is_absolute && clock_gettime((clockid_t)trap->arguments[0], &origin) != 0))
        return -EINVAL;

    long long deadline = find_deadline(
        &(struct timespec){time->tv_sec - origin.tv_sec, time->tv_nsec - origin.tv_nsec});
    long result = wait_until(trap->resident, deadline);
    long long left = deadline - process_now();
    if (result < 0 && rest && !is_absolute)
        *rest = left > 0 ? (struct timespec){left / SECOND, left % SECOND} : (struct timespec){0};
    return result;
}

/* The input that a rank has yet to read may have left the pipe already. */
static long poll_once(const struct descriptors *descriptors, const struct pollfd *entries,
                      struct pollfd *translated, nfds_t count)
{
    long result = poll(translated, count, 0);

    for (nfds_t i = 0; result >= 0 && i < count; i++) {
        const struct open_file *file = descriptors_find(descriptors, entries[i].fd);

        if (file && file->stream == STREAM_INPUT && (entries[i].events & POLLIN) &&
            input_is_ready(descriptors->input_read) && !input_has_ended(descriptors->input_read)) {
            result += !translated[i].revents;
            translated[i].revents |= POLLIN;
        }
    }
    return result;
}

static long poll_until(struct resident *resident, struct pollfd *entries, nfds_t count,
                       long long deadline)
{
    struct pollfd *translated = host_allocate(count, sizeof *translated);
    long result;

    for (nfds_t i = 0; i < count; i++) {
        int descriptor = descriptors_translate(&resident->descriptors, entries[i].fd);

        translated[i] = (struct pollfd){entries[i].fd >= 0 && descriptor < 0 ? INT_MAX : descriptor,
                                        entries[i].events, 0};
    }
    while ((result = poll_once(&resident->descriptors, entries, translated, count)) <= 0 &&
           (result = wait_a_turn(resident, deadline)) > 0)
        continue;
    for (nfds_t i = 0; i < count; i++)
        entries[i].revents = translated[i].revents;
    free(translated);
    return result;
}

long trap_poll(struct trap *trap)
{
    int milliseconds = (int)trap->arguments[2];
    long long deadline = trap->number == SYS_ppoll
                             ? find_deadline((const struct timespec *)trap->arguments[2])
                         : milliseconds < 0 ? NEVER
                                            : process_now() + milliseconds * (SECOND / 1000);

    return poll_until(trap->resident, (struct pollfd *)trap->arguments[0],
                      (nfds_t)trap->arguments[1], deadline);
}

long trap_select(struct trap *trap)
{
    static const short events[3] = {POLLIN, POLLOUT, POLLPRI};
    struct pollfd entries[FD_SETSIZE];
    fd_set *sets[3] = {(fd_set *)trap->arguments[1], (fd_set *)trap->arguments[2],
                       (fd_set *)trap->arguments[3]};
    const struct timespec *time = (const struct timespec *)trap->arguments[4];
    int count = (int)trap->arguments[0];
    long ready = 0;

    if (count < 0 || count > FD_SETSIZE)
        return -EINVAL;
    for (int number = 0; number < count; number++) {
        entries[number] = (struct pollfd){.fd = -1};
        for (int set = 0; set < 3; set++)
            if (sets[set] && FD_ISSET(number, sets[set]))
                entries[number] =
                    (struct pollfd){number, (short)(entries[number].events | events[set]), 0};
    }

    /* A timeval differs from a timespec only in its unit. */
    long result =
        poll_until(trap->resident, entries, (nfds_t)count,
                   find_deadline(time && trap->number == SYS_select
                                     ? &(struct timespec){time->tv_sec, time->tv_nsec * 1000}
                                     : time));
    for (int number = 0; result >= 0 && number < count; number++) {
        for (int set = 0; set < 3; set++) {
            if ((entries[number].events & events[set]) &&
                (entries[number].revents & (events[set] | POLLHUP | POLLERR | POLLNVAL)))
                ready++;
            else if (sets[set])
                FD_CLR(number, sets[set]);
        }
    }
    return result < 0 ? result : ready;
}
