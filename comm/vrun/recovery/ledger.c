#include "comm/vrun/recovery/ledger.h"

#include "comm/vrun/host.h"
#include "comm/vrun/system/signals.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define VARIABLE "LAMA_VRUN_LEDGER"

struct ledger *ledger;

/* Made beforehand, as another thread may hold malloc's lock for good when they are needed. */
static char **own_arguments;
static struct words own_variables;

static size_t measure(int descriptor)
{
    struct stat status = {0};

    fstat(descriptor, &status);
    return (size_t)status.st_size;
}

static void map(int descriptor)
{
    ledger = mmap(NULL, measure(descriptor), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (ledger == MAP_FAILED)
        host_fail("cannot map what a process keeps through a loss: %s", strerror(errno));
    words_clear(&own_variables);
    words_add_all(&own_variables, environ);
    words_add_format(&own_variables, VARIABLE "=%d", descriptor);
}

static void close_all_but_kept(void)
{
    for (unsigned first = STDERR_FILENO + 1, kept = 0; kept != UINT_MAX; first = kept + 1) {
        kept = UINT_MAX;
        for (size_t i = 0; i < KEPT_COUNT; i++)
            if ((unsigned)ledger->descriptors[i] >= first &&
                (unsigned)ledger->descriptors[i] < kept)
                kept = (unsigned)ledger->descriptors[i];
        syscall(SYS_close_range, first, kept - 1, 0);
    }
}

/* A neighbour that has not started over yet may still copy to our old addresses. It cannot while we
 * are not dumpable, which lasts until the roll call is over. */
void ledger_inherit(char **arguments)
{
    unsigned descriptor;

    own_arguments = arguments;
    if (!getenv(VARIABLE) || !text_to_number(getenv(VARIABLE), INT_MAX, &descriptor))
        return;
    prctl(PR_SET_DUMPABLE, 0);
    unsetenv(VARIABLE);
    map((int)descriptor);
    close_all_but_kept();
    prctl(PR_SET_NAME, ledger->name);
    umask(ledger->umask);
    (void)!fchdir(ledger->descriptors[KEPT_FOLDER]);
    input_resume_journal(ledger->descriptors[KEPT_INPUT], ledger->input_start);
}

static int create_file(const char *name, size_t size)
{
    int descriptor = memfd_create(name, 0);

    if (descriptor < 0 || ftruncate(descriptor, (off_t)size) != 0)
        host_fail("cannot make a file in memory: %s", strerror(errno));
    return descriptor;
}

void ledger_create(void)
{
    unsigned count = this_host.process_count;
    int descriptor = create_file("lama-ledger", sizeof *ledger + count * sizeof *ledger->members);

    map(descriptor);
    descriptors_apply(&this_host.service.descriptors);
    *ledger = (struct ledger){
        .descriptors = {[KEPT_LEDGER] = descriptor,
                        [KEPT_FOLDER] = open(".", O_PATH),
                        [KEPT_INPUT] = create_file("lama-input", 0),
                        [KEPT_LISTENER] = -1,
                        [KEPT_FENCE] = -1,
                        [KEPT_FIRST_STASH] = create_file("lama-stash", 0),
                        [KEPT_SECOND_STASH] = create_file("lama-stash", 0)},
        .umask = this_host.service.descriptors.umask,
        .rank_count = this_host.options.rank_count,
        .stack_size = this_host.options.stack_size,
        .patience = this_host.options.give_up_after,
        .task = this_host.process,
        .task_count = count,
        .member_count = count,
    };
    prctl(PR_GET_NAME, ledger->name);
}

void ledger_destroy(void)
{
    size_t size = measure(ledger->descriptors[KEPT_LEDGER]);

    for (size_t i = 0; i < KEPT_COUNT; i++)
        close(ledger->descriptors[i]);
    munmap(ledger, size);
    ledger = NULL;
}

checkpoint_number ledger_number_checkpoint(void)
{
    return (checkpoint_number)ledger->epoch << 32 | ++ledger->checkpoint_count;
}

void ledger_start_over(void)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, NULL);
    if (!ledger->start_over_time)
        ledger->start_over_time = process_now();
    ledger->was_warned |= signals_has_claimed_come();
    execve("/proc/self/exe", own_arguments, own_variables.items);
    host_say("task %u cannot start over after a loss: %s", ledger->task, strerror(errno));
    _exit(EXIT_FAILURE);
}
