/* At a fence, each member sends the coordinator what it has published since the last, and gets what
 * all have. */
#include "comm/vrun/recovery/directory.h"

#include "comm/vrun/failure.h"

#include <stdlib.h>
#include <string.h>

enum {
    SCOPE_COUNT = BOOT_MEMBERS + 1
};

/* Its bytes follow, up to a multiple of its own size. */
struct value {
    uint32_t process;
    uint16_t scope;
    uint16_t length;
};

struct batch {
    struct value *values;
    size_t size; /* in units of one */
};

struct directory {
    struct boot boot;
    const struct star *star;
    struct batch news;
    const struct value *(*values)[SCOPE_COUNT]; /* by process */
};

static size_t count_units(size_t length)
{
    return (length + sizeof(struct value) - 1) / sizeof(struct value);
}

static void append(struct batch *batch, const void *bytes, size_t length)
{
    size_t size = batch->size + count_units(length);

    if (length == 0)
        return;
    if (!(batch->values = reallocarray(batch->values, size, sizeof *batch->values)))
        host_fail("out of memory for the processes' addresses");
    batch->values[size - 1] = (struct value){0};
    memcpy(&batch->values[batch->size], bytes, length);
    batch->size = size;
}

static bool publish(struct boot *boot, enum boot_scope scope, const void *bytes, size_t length)
{
    struct batch *news = &((struct directory *)boot)->news;

    append(news, &(struct value){boot->process, (uint16_t)scope, (uint16_t)length},
           sizeof(struct value));
    append(news, bytes, length);
    return length <= UINT16_MAX;
}

/* Opening UCX can take long on a full node. */
static long long find_deadline(void)
{
    return process_now() + 6 * ledger->patience;
}

static void send_batch(int socket, const struct batch *batch)
{
    struct control_message message = {.kind = CONTROL_VALUES,
                                      .length = batch->size * sizeof *batch->values};

    if (control_send(socket, message, batch->values, find_deadline()) != 0)
        ledger_start_over();
}

static void receive_batch(int socket, struct batch *batch)
{
    struct control_message message;
    void *bytes = NULL;

    if (control_receive(socket, &message, &bytes, find_deadline()) != 0 ||
        message.kind != CONTROL_VALUES)
        ledger_start_over();
    append(batch, bytes, message.length);
    free(bytes);
}

static bool fence(struct boot *boot)
{
    struct directory *directory = (struct directory *)boot;
    const struct star *star = directory->star;
    struct batch all = directory->news;

    if (!star->is_coordinator) {
        send_batch(star->sockets[0], &all);
        all.size = 0;
    }
    for (unsigned i = 0; i < star->count; i++)
        receive_batch(star->sockets[i], &all);
    for (unsigned i = 0; star->is_coordinator && i < star->count; i++)
        send_batch(star->sockets[i], &all);
    for (size_t at = 0; at < all.size; at += 1 + count_units(all.values[at].length))
        directory->values[all.values[at].process][all.values[at].scope] = &all.values[at];
    directory->news = (struct batch){0};
    return true;
}

static void *fetch(struct boot *boot, enum boot_scope scope, unsigned process, size_t *length)
{
    const struct value *value = ((struct directory *)boot)->values[process][scope];

    if (!value || (boot_is_for_node(scope) && !boot_is_neighbour(boot, process)))
        return NULL;
    *length = value->length;
    return memcpy(host_allocate(value->length, 1), value + 1, value->length);
}

struct boot *directory_open(const struct star *star)
{
    struct directory *directory = host_allocate(1, sizeof *directory);
    struct boot *boot = &directory->boot;
    const struct member *members = ledger->members;
    unsigned count = ledger->member_count;

    *directory = (struct directory){
        .boot = {.name = "the coordinator",
                 .process_count = count,
                 .neighbours = host_allocate(count, sizeof *boot->neighbours),
                 .publish = publish,
                 .fence = fence,
                 .fetch = fetch},
        .star = star,
        .values = host_allocate(count, sizeof *directory->values),
    };
    while (members[boot->process].task != ledger->task)
        boot->process++;
    for (unsigned process = 0; process < count; process++)
        if (members[process].node == members[boot->process].node)
            boot->neighbours[boot->neighbour_count++] = process;
    return boot;
}
