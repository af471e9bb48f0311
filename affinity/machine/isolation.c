#include "affinity/machine/discovery.h"

#include "affinity/machine/encoding.h"
#include "affinity/request/cpulist.h"
#include "common/file.h"
#include "common/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    DISCOVERY_SECONDS = 60
};

/* The answer is "real CPUS TOPOLOGY", "pretend CPUS TOPOLOGY", "unmet TEXT" or "malformed TEXT". */
static _Noreturn void answer_as_child(const char *source, bool with_devices, int descriptor)
{
    struct discovery discovery;
    struct error error;
    char *answer = NULL;

    /* A crash is for the parent to report, and should leave no core. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    if (!source)
        setenv("HWLOC_PLUGINS_PATH", "/dev/null", 1);

    if (discovery_run(source, with_devices, &discovery, &error)) {
        char *cpus = cpulist_format(discovery.allowed_cpus);
        char *topology = topology_encode(discovery.topology);

        if (cpus && topology)
            answer =
                text_format("%s %s %s", discovery.is_real ? "real" : "pretend", cpus, topology);
    } else {
        answer =
            text_format("%s %s", error.kind == ERROR_UNMET ? "unmet" : "malformed", error.text);
    }
    _exit(answer && file_write_descriptor(descriptor, answer) ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool read_answer(char *answer, struct discovery *discovery, struct error *error)
{
    const char *kind = strsep(&answer, " ");

    if (answer && strcmp(kind, "unmet") == 0)
        return error_unmet(error, "%s", answer);
    if (answer && strcmp(kind, "malformed") == 0)
        return error_malformed(error, "%s", answer);

    const char *cpus = strsep(&answer, " ");
    discovery->is_real = strcmp(kind, "real") == 0;
    discovery->allowed_cpus = answer ? cpulist_parse(cpus, error) : NULL;
    discovery->topology = answer ? topology_decode(answer) : NULL;
    if (discovery->allowed_cpus && discovery->topology)
        return true;
    discovery_clear(discovery);
    return error_malformed(error, "hwloc cannot make a usable topology of this node");
}

bool discovery_run_isolated(const char *source, bool with_devices, struct discovery *discovery,
                            struct error *error)
{
    int ends[2];

    *discovery = (struct discovery){0};
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_unmet(error, "cannot make a pipe: %s", strerror(errno));

    pid_t child = fork();
    if (child == 0)
        answer_as_child(source, with_devices, ends[1]);
    close(ends[1]);

    char *answer =
        child > 0 ? file_read_descriptor(ends[0], 16 * MEBIBYTE, DISCOVERY_SECONDS, NULL) : NULL;
    bool discovered = answer ? read_answer(answer, discovery, error)
                             : error_unmet(error, "hwloc gives no topology: %s", strerror(errno));
    close(ends[0]);
    if (child > 0 && !answer)
        kill(child, SIGKILL);
    /* One that had to be killed may be stuck in the kernel. */
    while (child > 0 && waitpid(child, NULL, answer ? 0 : WNOHANG) < 0 && errno == EINTR)
        continue;
    free(answer);
    return discovered;
}
