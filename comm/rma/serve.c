/* The target's side of one-sided communication. */
#include "comm/coll/operation.h"
#include "comm/core/outbox.h"
#include "comm/rma/packets.h"
#include "comm/rma/window.h"

#include <stdlib.h>

/* Who gets an answer. */
struct asker {
    struct peer *peer;
    uint32_t access;
    uint64_t offset;
};

struct lock_waiter {
    struct list node;
    struct asker asker;
    enum lock lock;
};

static void answer(struct asker asker, bool is_refused, const void *bytes, size_t length)
{
    struct answer_packet packet = {outbox_header(asker.peer, PACKET_ANSWER), asker.access,
                                   asker.offset, is_refused};

    outbox_send(asker.peer, &packet, sizeof packet, bytes, length, NULL);
}

/* Copies between the runs and `length` packed bytes. */
static void copy_runs(const struct window *window, const struct run *runs, char *packed,
                      size_t length, bool writes)
{
    for (; length > 0; runs++) {
        size_t part = runs->length < length ? runs->length : length;
        char *memory = address_add(window->base, runs->start);

        memcpy(writes ? memory : packed, writes ? packed : memory, part);
        packed += part;
        length -= part;
    }
}

static void carry_out(const struct window *window, const struct access_packet *head,
                      const struct run *runs, const char *bytes, struct asker asker)
{
    char old[ACCESS_MOST_BYTES];
    char combined[ACCESS_MOST_BYTES];
    size_t length = head->length;
    bool writes = head->operation != OPERATION_NONE;

    if (head->kind != ACCESS_UPDATE || head->operation != OPERATION_REPLACE)
        copy_runs(window, runs, old, length, false);
    if (head->kind == ACCESS_SWAP) {
        writes = memcmp(old, bytes + length, length) == 0;
    } else if (head->operation < OPERATION_REPLACE) {
        operation_apply_packed(head->operation, head->number, old, bytes, combined, length);
        bytes = combined;
    }
    if (writes)
        copy_runs(window, runs, (char *)bytes, length, true);
    answer(asker, false, old, head->kind == ACCESS_UPDATE ? 0 : length);
}

static bool is_sound(const struct access_packet *head, size_t length)
{
    size_t copies = head->kind == ACCESS_SWAP ? 2 : head->operation != OPERATION_NONE;

    if (head->run_count > ACCESS_MOST_RUNS || head->length > ACCESS_MOST_BYTES ||
        head->operation >= OPERATION_KIND_COUNT || head->number >= NUMBER_COUNT ||
        length != head->run_count * sizeof(struct run) + copies * head->length)
        return false;

    const struct arithmetic *arithmetic = &arithmetics[head->number];
    return head->operation >= OPERATION_REPLACE ||
           (arithmetic->kernels[head->operation] &&
            head->length % arithmetic_packed_size(arithmetic) == 0);
}

static bool take_data(const struct window *window, const struct access_packet *head,
                      const char *bytes, size_t length, struct asker asker)
{
    struct run runs[ACCESS_MOST_RUNS];
    size_t covered = 0;

    if (!is_sound(head, length))
        return false;
    memcpy(runs, bytes, head->run_count * sizeof *runs);
    for (size_t i = 0; i < head->run_count; covered += runs[i++].length) {
        if (!window_holds(window, runs[i])) {
            answer(asker, true, NULL, 0);
            return true;
        }
    }
    if (covered >= head->length)
        carry_out(window, head, runs, bytes + head->run_count * sizeof *runs, asker);
    return covered >= head->length;
}

/* A shared lock passes an exclusive one that waits: its holders may be waiting for the newcomer. */
static void grant_locks(struct window *window)
{
    for (struct list *node = window->lock_waiters.next, *next;
         node != &window->lock_waiters && window->lock != LOCK_EXCLUSIVE; node = next) {
        struct lock_waiter *waiter = OWNER_OF(node, struct lock_waiter, node);

        next = node->next;
        if (window->lock == LOCK_NONE || waiter->lock == LOCK_SHARED) {
            window->lock = waiter->lock;
            window->lock_holders++;
            answer(waiter->asker, false, NULL, 0);
            list_remove(node);
            free(waiter);
        }
    }
}

static bool take_signal(struct window *window, const struct access_packet *head, struct asker asker)
{
    if (head->kind == ACCESS_LOCK_SHARED || head->kind == ACCESS_LOCK_EXCLUSIVE) {
        struct lock_waiter *waiter = process_allocate(window->rank->process, sizeof *waiter);

        waiter->asker = asker;
        waiter->lock = head->kind == ACCESS_LOCK_SHARED ? LOCK_SHARED : LOCK_EXCLUSIVE;
        list_append(&window->lock_waiters, &waiter->node);
        grant_locks(window);
        return true;
    }
    if (head->kind == ACCESS_UNLOCK && window->lock_holders > 0) {
        if (--window->lock_holders == 0)
            window->lock = LOCK_NONE;
        grant_locks(window);
    } else if (head->kind == ACCESS_POST) {
        window_target(window, head->member)->posts++;
    } else if (head->kind == ACCESS_COMPLETE) {
        window->completions_due--;
    } else {
        return false;
    }
    answer(asker, false, NULL, 0);
    return true;
}

bool window_take_access(struct peer *peer, const char *bytes, size_t length)
{
    struct access_packet head;

    if (length < sizeof head)
        return false;
    memcpy(&head, bytes, sizeof head);

    struct window *window = table_get(&peer->rank->windows, head.window);
    struct asker asker = {peer, head.access, head.offset};
    if (!window || head.member < 0 || head.member >= window->communicator->group->size ||
        group_world_rank(window->communicator->group, head.member) != peer->world_rank)
        return false;
    return head.kind <= ACCESS_SWAP
               ? take_data(window, &head, bytes + sizeof head, length - sizeof head, asker)
               : take_signal(window, &head, asker);
}
