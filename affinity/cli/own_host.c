#include "affinity/cli/own_host.h"

#include "affinity/request/hosts.h"
#include "common/text.h"
#include "common/words.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <unistd.h>

enum {
    NOT_RELATIVE = -1
};

struct own_host {
    struct host_table names;
    int relative; /* the N of its +nN */
};

/* The host's name and its interfaces' addresses, as the kernel has them. */
static void list_spellings(struct words *spellings)
{
    char text[NI_MAXHOST] = "";
    struct ifaddrs *interfaces;

    if (gethostname(text, sizeof text - 1) == 0)
        words_add(spellings, text);
    if (getifaddrs(&interfaces) != 0)
        return;
    for (const struct ifaddrs *interface = interfaces; interface; interface = interface->ifa_next)
        if (interface->ifa_addr && interface->ifa_addr->sa_family == AF_INET &&
            getnameinfo(interface->ifa_addr, sizeof(struct sockaddr_in), text, sizeof text, NULL, 0,
                        NI_NUMERICHOST) == 0 &&
            !host_is_loopback(text))
            words_add(spellings, text);
    freeifaddrs(interfaces);
}

static bool is_relative(const struct rankfile_entry *entry)
{
    return !entry->host || host_is_loopback(entry->host);
}

static bool is_own(struct own_host *host, const struct rankfile_entry *entry)
{
    return is_relative(entry) ? (int)entry->node == host->relative
                              : host_table_find(&host->names, entry->host, &(unsigned){0});
}

static unsigned count_own(struct own_host *host, const struct rankfile *rankfile,
                          unsigned rank_count)
{
    unsigned count = 0;

    for (unsigned rank = 0; rank < rank_count; rank++)
        count += is_own(host, &rankfile->entries[rank]);
    return count;
}

/* A rank whose line has a name does not know its host's +nN. If the launcher has started more ranks
 * here than the names account for, it is Slurm's number of the node, or else the first. */
static void find_relative(struct own_host *host, const struct rankfile *rankfile,
                          const struct launch *launch)
{
    const struct rankfile_entry *own = &rankfile->entries[launch->rank];

    host->relative = is_relative(own) ? (int)own->node : NOT_RELATIVE;
    if (!is_relative(own) && count_own(host, rankfile, launch->rank_count) < launch->local_count)
        host->relative = (int)launch->node_number;
}

static unsigned keep_own(struct own_host *host, struct rankfile *rankfile,
                         const struct launch *launch, unsigned *index)
{
    unsigned kept = 0;

    for (unsigned rank = 0; rank < launch->rank_count; rank++) {
        struct rankfile_entry entry = rankfile->entries[rank];

        *index = rank == launch->rank ? kept : *index;
        if (is_own(host, &entry)) {
            entry.host = NULL;
            entry.node = 0;
            rankfile->entries[kept++] = entry;
        }
    }
    return kept;
}

bool own_host_keep_entries(struct rankfile *rankfile, const struct launch *launch, const char *name,
                           unsigned *index, struct error *error)
{
    struct own_host host = {0};
    struct words spellings = {0};

    if (!rankfile_check_count(rankfile, launch->rank_count, error))
        return false;

    const struct rankfile_entry own = rankfile->entries[launch->rank];
    words_add(&spellings, name);
    list_spellings(&spellings);
    for (size_t i = 0; i < spellings.count; i++)
        host_table_add(&host.names, spellings.items[i], 0);

    bool is_here = is_relative(&own) || is_own(&host, &own);
    if (!is_here) {
        host_table_clear(&host.names);
        host_table_add(&host.names, own.host, 0);
    }
    find_relative(&host, rankfile, launch);
    rankfile->rank_count = keep_own(&host, rankfile, launch, index);

    bool is_complete = !spellings.incomplete && !host.names.incomplete;
    host_table_clear(&host.names);
    words_clear(&spellings);
    if (!is_complete)
        return error_no_memory(error);
    if (is_here && rankfile->rank_count == launch->local_count)
        return true;
    if (rankfile->rank_count != launch->local_count)
        error_unmet(error, "this host has %u rank%s in the file, but the launcher has started %u",
                    rankfile->rank_count, text_plural(rankfile->rank_count), launch->local_count);
    else
        error_unmet(error, "the host is %s, but the launcher has started this rank",
                    text_quote(own.host).text);
    error_append(error, " on %s. Have it start each rank on its host", text_quote(name).text);
    return rankfile_blame(rankfile, &own, error);
}
