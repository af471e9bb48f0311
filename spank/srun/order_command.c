#include "spank/srun/order_command.h"

#include "common/text.h"
#include "spank/srun/child.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    ORDER_SECONDS = 3600
};

/* The one that was installed with the plugin; or, if that was moved, the first on the PATH. */
static char *find_lama(void)
{
    const char *search = getenv("PATH");
    char *folders = text_format(BINDIR ":%s", search ? search : "");
    char *path = NULL;

    for (char *rest = folders; rest && !path;) {
        path = text_format("%s/lama", strsep(&rest, ":"));
        if (path && (*path != '/' || access(path, X_OK) != 0)) {
            free(path);
            path = NULL;
        }
    }
    free(folders);
    return path;
}

static bool read_result(const struct child_result *result, const char *option, struct error *error)
{
    const char *complaint = result->output ? strstr(result->output, "lama: ") : NULL;

    if (result->output && result->wait_status == 0)
        return true;
    if (!complaint || result->interruption)
        return error_unmet(error, "%s: 'lama order' has failed, or was stopped", option);
    /* Its notes come before its error. */
    while (strstr(complaint, "\nlama: "))
        complaint = strstr(complaint, "\nlama: ") + 1;
    complaint += strlen("lama: ");
    return error_unmet(error, "%s: %.*s", option, (int)strcspn(complaint, "\n"), complaint);
}

char *order_command_run(struct invocation *invocation, const char *option, struct error *error)
{
    char *path = find_lama();
    struct child_result result = {0};

    words_add_all(&invocation->variables, environ);

    bool ran =
        (path || error_unmet(error, "this order needs the lama command, which is neither in " BINDIR
                                    " nor on the PATH")) &&
        child_run(path, invocation, ORDER_SECONDS, &result, error) &&
        read_result(&result, option, error);
    free(path);
    if (ran)
        return result.output;
    free(result.output);
    return NULL;
}
