/* The first process of each node publishes who is there, and each other one who is first. So a
 * process learns of a node when it needs to, in one or two fetches. */
#include "comm/boot/boot.h"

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

    for (unsigned i = 0; !is_split && i < boot->neighbour_count; i++) {
        unsigned other = boot->neighbours[i];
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

    if (boot->process_count > 1 && boot->neighbour_count < boot->process_count)
        return false;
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
    unsigned *members = calloc(boot->neighbour_count, sizeof *members);
    size_t count = 0;

    if (!members)
        return false;
    for (unsigned i = 0; i < boot->neighbour_count; i++) {
        if (boot->neighbours[i] == boot->process || is_on_this_node(boot, boot->neighbours[i]))
            members[count++] = boot->neighbours[i];
        if (count > 0 && members[0] != boot->process)
            break;
    }

    bool is_published = boot->publish(boot, BOOT_MEMBERS, members, count * sizeof *members);
    free(members);
    return is_published;
}

/* Returns the first process of the list, or the count of processes if there is none. */
static unsigned read_members(struct boot *boot, unsigned process, unsigned *nodes)
{
    size_t length = 0;
    unsigned *members = boot->fetch(boot, BOOT_MEMBERS, process, &length);
    size_t count = members ? length / sizeof *members : 0;
    unsigned first = count > 0 ? *members : boot->process_count;

    for (size_t i = 0; first == process && i < count; i++)
        if (members[i] < boot->process_count)
            nodes[members[i]] = 1 + first;
    free(members);
    return first;
}

bool boot_read_node(struct boot *boot, unsigned process, unsigned *nodes)
{
    unsigned first = read_members(boot, process, nodes);

    if (first < process)
        read_members(boot, first, nodes);
    return nodes[process] > 0;
}
