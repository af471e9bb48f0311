/* A wire with a delay, for kernels without netem. Usage: delay MICROSECONDS TAP TAP */
#include <err.h>
#include <fcntl.h>
#include <linux/if_tun.h>
#include <net/if.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000LL

enum {
    MOST_FRAMES = 4096
};

static struct frame {
    long long due;
    int destination;
    size_t length;
    char bytes[2048];
} frames[MOST_FRAMES];

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static int open_tap(const char *name)
{
    struct ifreq request = {.ifr_flags = IFF_TAP | IFF_NO_PI};
    int descriptor = open("/dev/net/tun", O_RDWR | O_NONBLOCK);

    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", name);
    if (descriptor < 0 || ioctl(descriptor, TUNSETIFF, &request) != 0)
        err(EXIT_FAILURE, "%s", name);
    return descriptor;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        errx(2, "give the microseconds and two taps");

    long long delay = strtol(argv[1], NULL, 10) * 1000;
    struct pollfd ends[2] = {{open_tap(argv[2]), POLLIN, 0}, {open_tap(argv[3]), POLLIN, 0}};

    for (size_t first = 0, next = 0;;) {
        long long left = first < next ? frames[first % MOST_FRAMES].due - now() : SECOND;

        if (left <= 0) {
            const struct frame *frame = &frames[first++ % MOST_FRAMES];

            if (write(frame->destination, frame->bytes, frame->length) < 0)
                warn("a frame is dropped");
            continue;
        }
        ppoll(ends, 2, &(struct timespec){left / SECOND, left % SECOND}, NULL);
        for (int end = 0; end < 2 && next - first < MOST_FRAMES; end++) {
            struct frame *frame = &frames[next % MOST_FRAMES];
            ssize_t length = read(ends[end].fd, frame->bytes, sizeof frame->bytes);

            frame->due = now() + delay;
            frame->destination = ends[!end].fd;
            frame->length = (size_t)length;
            next += length > 0;
        }
    }
}
