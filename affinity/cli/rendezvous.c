#include "affinity/cli/rendezvous.h"

#include "affinity/bind/torch.h"
#include "common/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static bool read_number(const char *name, unsigned *number)
{
    return getenv(name) && text_to_number(getenv(name), UINT32_MAX, number);
}

/* The first name in a list such as "n[07-09,12],m1". The caller frees it. */
static char *name_first_node(const char *list)
{
    char *name = calloc(strlen(list) + 1, 1);

    for (size_t length = 0; name && *list && *list != ','; list += *list != '\0') {
        if (*list != '[') {
            name[length++] = *list;
            continue;
        }

        size_t digits = strspn(++list, "0123456789");
        memcpy(name + length, list, digits);
        length += digits;
        list = strchrnul(list, ']');
    }
    return name;
}

/* srun's first node has rank 0 under all but a few distributions, and its own tasks can tell. */
static char *find_master(const struct launch *launch)
{
    const char *nodes = getenv("SLURM_STEP_NODELIST");
    const char *own_ranks = getenv("SLURM_GTIDS");

    if (launch->local_count == launch->rank_count)
        return strdup("localhost");
    if (!launch->is_by_srun || !nodes || !own_ranks ||
        (launch->node_number == 0) != (*own_ranks == '0'))
        return NULL;
    return name_first_node(nodes);
}

/* On one node, Hydra's ranks all have a socket to the same proxy. */
static unsigned find_hydras_proxy(void)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    unsigned descriptor;

    if (read_number("PMI_FD", &descriptor))
        getsockopt((int)descriptor, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    return (unsigned)peer.pid;
}

/* From something that all the ranks know, and that tells their run from others. 0 for none. */
static unsigned find_port(const struct launch *launch)
{
    const char *namespace = getenv("PMIX_NAMESPACE");
    unsigned job;
    unsigned step;

    if (launch->is_by_srun && read_number("SLURM_JOB_ID", &job) &&
        read_number("SLURM_STEP_ID", &step))
        return torch_choose_port(job, step);
    if (launch->rank_count == 1)
        return torch_choose_port(0, (uint32_t)getpid());
    if (namespace)
        return torch_choose_port(0, text_digest(TEXT_DIGEST_START, namespace));

    unsigned proxy = launch->local_count == launch->rank_count ? find_hydras_proxy() : 0;
    return proxy ? torch_choose_port(0, proxy) : 0;
}

bool rendezvous_describe(struct words *changes, const struct launch *launch, unsigned local_rank,
                         struct error *error)
{
    /* torchrun has chosen where its workers meet. */
    if (launch->is_by_torchrun) {
        words_add_format(changes, "LOCAL_RANK=%u", local_rank);
        return true;
    }

    char *master = find_master(launch);
    struct torch_rank rank = {.rank = launch->rank,
                              .rank_count = launch->rank_count,
                              .local_rank = local_rank,
                              .local_count = launch->local_count,
                              .master = master,
                              .port = find_port(launch)};
    bool is_whole = torch_describe(changes, &rank, environ);
    free(master);
    return is_whole ||
           error_unmet(error,
                       "--torch: the launcher does not say enough for all ranks to find rank 0. "
                       "Set MASTER_ADDR to its host and MASTER_PORT to a free port, or use srun "
                       "--lama-torch");
}
