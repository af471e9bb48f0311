/* The first process of each node publishes who is there. The lowest process that no list has named
 * so far is then the first of another node, so reading them all takes one fetch a node. */
#include "comm/boot/boot.h"

#include <limits.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* What two processes must have in common to open each other's descriptors through /proc. */
struct realm {
    uint64_t user_namespace;
    uint64_t pid_namespace;
    uint64_t user;
    uint64_t recluse; /* 1 + the process, if it lets nobody in */
};

static uint64_t identify(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 ? status.st_ino : 0;
}

bool boot_publish_nearby(struct boot *boot, const void *bytes, size_t length)
{
    struct realm realm = {identify("/proc/self/ns/user"), identify("/proc/self/ns/pid"), geteuid(),
                          prctl(PR_GET_DUMPABLE) == 1 ? 0 : 1 + (uint64_t)boot->process};
    char *value = malloc(length + sizeof realm);

    _Static_assert(sizeof realm == sizeof boot->realm, "the struct has room");
    if (!value)
        return false;
    memcpy(boot->realm, &realm, sizeof realm);
    memcpy(mempcpy(value, bytes, length), &realm, sizeof realm);

    bool is_published = boot->publish(boot, BOOT_NODE, value, length + sizeof realm);
    free(value);
    return is_published;
}

static bool has_our_realm(const struct boot *boot, const char *value, size_t length)
{
    return length >= sizeof boot->realm &&
           memcmp(value + length - sizeof boot->realm, boot->realm, sizeof boot->realm) == 0;
}

void *boot_fetch_nearby(struct boot *boot, unsigned process, size_t *length)
{
    char *value = boot->last_address.bytes;

    if (value && boot->last_address.process == process) {
        *length = boot->last_address.length;
        boot->last_address.bytes = NULL;
        return value;
    }
    value = boot->fetch(boot, BOOT_NODE, process, length);
    if (value && has_our_realm(boot, value, *length)) {
        *length -= sizeof boot->realm;
        return value;
    }
    free(value);
    return NULL;
}

bool boot_is_node_split(struct boot *boot)
{
    bool is_split = false;

    for (unsigned other = 0; !is_split && other < boot->process_count; other++) {
        size_t length;
        char *value = other == boot->process ? NULL : boot->fetch(boot, BOOT_NODE, other, &length);

        is_split = value && !has_our_realm(boot, value, length);
        free(value);
    }
    return is_split;
}

/* The address is kept for the first connection, as a fetch takes a fifth of MPI_Init. */
static bool is_on_this_node(struct boot *boot, unsigned process)
{
    size_t length = 0;
    void *address = boot_fetch_nearby(boot, process, &length);

    free(boot->last_address.bytes);
    boot->last_address.process = process;
    boot->last_address.bytes = address;
    boot->last_address.length = length;
    return address != NULL;
}

static bool are_all_on_this_node(struct boot *boot)
{
    for (unsigned other = boot->process_count; other-- > 0;)
        if (other != boot->process && !is_on_this_node(boot, other))
            return false;
    return true;
}

/* Where each fetch is a request to the launcher, one process looks at all, and tells the others. */
bool boot_has_one_node(struct boot *boot)
{
    size_t length = 0;

    if (!boot->waits_on_node || boot->process_count <= 2)
        return are_all_on_this_node(boot);
    if (boot->process == 0) {
        bool verdict = are_all_on_this_node(boot);

        boot->publish(boot, BOOT_VERDICT, &verdict, sizeof verdict);
        return verdict;
    }

    char *verdict = boot->fetch(boot, BOOT_VERDICT, 0, &length);
    bool has_one_node = verdict && length == 1 && *verdict;
    free(verdict);
    return has_one_node;
}

bool boot_publish_node(struct boot *boot)
{
    size_t count = 0;

    for (unsigned other = boot->process; other-- > 0;)
        if (is_on_this_node(boot, other))
            return true;

    unsigned *members = calloc(boot->process_count, sizeof *members);
    for (unsigned other = boot->process; members && other < boot->process_count; other++)
        if (is_on_this_node(boot, other))
            members[count++] = other;

    bool is_published =
        members && boot->publish(boot, BOOT_MEMBERS, members, count * sizeof *members);
    free(members);
    return is_published;
}

bool boot_read_nodes(struct boot *boot, unsigned *nodes)
{
    for (unsigned process = 0; process < boot->process_count; process++)
        nodes[process] = UINT_MAX;
    for (unsigned first = 0; first < boot->process_count; first++) {
        size_t length = 0;

        if (nodes[first] != UINT_MAX)
            continue;

        unsigned *members = boot->fetch(boot, BOOT_MEMBERS, first, &length);
        if (!members)
            return false;
        for (size_t i = 0; i < length / sizeof *members; i++)
            if (members[i] < boot->process_count)
                nodes[members[i]] = first;
        free(members);
    }
    return true;
}
