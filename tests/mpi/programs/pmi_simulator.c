/* Usage: pmi_simulator RANK RANKS RANKS-A-NODE COMMAND...
 * Plays Slurm's PMI-2 for a job of any size, of which the command is the one real rank. Each other
 * rank has published what the real one has. It prints how many requests it has answered. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_VALUES = 64,
    MOST_LINE = 4096
};

static int own, ranks, ranks_a_node;
static FILE *requests;
static char values[MOST_VALUES][MOST_LINE];

static void answer(const char *command, const char *fields)
{
    char text[2 * MOST_LINE];
    int length = snprintf(text, sizeof text, "cmd=%s-response;rc=0;%s", command, fields);

    dprintf(fileno(requests), "%-6d%s", length, text);
}

/* A key is "lama-ROUND-SCOPE-RANK-PIECE". */
static char *find_value(const char *request, bool *is_here)
{
    char *at = strstr(request, "key=lama-0-") + strlen("key=lama-0-");
    long scope = strtol(at, &at, 10), rank = strtol(at + 1, &at, 10);

    *is_here = rank / ranks_a_node == own / ranks_a_node;
    return values[(strtol(at + 1, NULL, 10) * 4 + scope) % MOST_VALUES];
}

static void serve(const char *request)
{
    char command[64] = "", fields[MOST_LINE + 64] = "";
    bool is_here;

    sscanf(request, "cmd=%63[^;]", command);
    if (strcmp(command, "fullinit") == 0) {
        snprintf(fields, sizeof fields,
                 "pmi-version=2;pmi-subversion=0;rank=%d;size=%d;appnum=-1;debugged=FALSE;"
                 "pmiverbose=FALSE;",
                 own, ranks);
    } else if (strcmp(command, "info-getjobattr") == 0) {
        snprintf(fields, sizeof fields, "found=TRUE;value=(vector,(0,%d,%d));",
                 ranks / ranks_a_node, ranks_a_node);
    } else if (strstr(command, "-put")) {
        sscanf(strstr(request, "value="), "value=%4095[^;]", find_value(request, &is_here));
    } else if (strstr(command, "-get")) {
        const char *value = find_value(request, &is_here);

        snprintf(fields, sizeof fields, "found=%s;value=%s;",
                 *value && (is_here || !strstr(command, "node")) ? "TRUE" : "FALSE", value);
    }
    answer(command, fields);
}

int main(int argc, char **argv)
{
    char request[MOST_LINE], length[7] = "";
    int ends[2], count = 0, status;

    if (argc < 5 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return 2;
    own = (int)strtol(argv[1], NULL, 10);
    ranks = (int)strtol(argv[2], NULL, 10);
    ranks_a_node = (int)strtol(argv[3], NULL, 10);
    if (fork() == 0) {
        snprintf(request, sizeof request, "%d", ends[1]);
        setenv("PMI_FD", request, true);
        execvp(argv[4], &argv[4]);
        _exit(127);
    }
    close(ends[1]);
    requests = fdopen(ends[0], "r");
    if (fgets(request, sizeof request, requests))
        dprintf(ends[0], "cmd=response_to_init rc=0 pmi_version=2 pmi_subversion=0\n");
    for (; fread(length, 6, 1, requests) == 1; count++) {
        request[fread(request, 1, strtoul(length, NULL, 10) % MOST_LINE, requests)] = '\0';
        serve(request);
    }
    wait(&status);
    printf("requests %d\n", count);
    return status != 0;
}
