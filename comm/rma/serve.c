/* The target's side of one-sided communication. */
#include "comm/coll/kernels.h"
#include "comm/core/outbox.h"
#include "comm/rma/control.h"
#include "comm/rma/piece.h"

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
    struct lock_claim claim;
};

static void answer(struct asker asker, bool is_refused, const void *bytes, size_t length)
{
    struct answer_packet packet = {outbox_header(asker.peer, PACKET_ANSWER), asker.access,
                                   asker.offset, is_refused};

    outbox_send(asker.peer, &packet, sizeof packet, bytes, length, NULL);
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

static bool take_data(struct window *window, const struct access_packet *head, const char *bytes,
                      size_t length, struct asker asker)
{
    struct piece piece;
    char old[ACCESS_MOST_BYTES];
    size_t runs_size = head->run_count * sizeof *piece.runs;
    size_t covered = 0;

    if (!is_sound(head, length))
        return false;
    piece.head = *head;
    memcpy(piece.runs, bytes, runs_size);
    for (size_t i = 0; i < head->run_count; i++)
        covered += piece.runs[i].length;
    if (covered < head->length)
        return false;

    bool is_done = piece_serve(window, &piece, bytes + runs_size, old) == PIECE_DONE;
    answer(asker, !is_done, old, is_done && head->kind != ACCESS_UPDATE ? head->length : 0);
    return true;
}

/* The lock may be given back without a packet, so this polls. */
static bool grant_locks(struct progress_hook *hook)
{
    struct window *window = OWNER_OF(hook, struct window, granting);
    bool progressed = false;

    for (struct list *node = window->lock_waiters.next, *next; node != &window->lock_waiters;
         node = next) {
        struct lock_waiter *waiter = OWNER_OF(node, struct lock_waiter, node);

        next = node->next;
        if (control_try_lock(window_own_target(window), &waiter->claim)) {
            answer(waiter->asker, false, NULL, 0);
            list_remove(node);
            free(waiter);
            progressed = true;
        }
    }
    if (list_is_empty(&window->lock_waiters))
        progress_remove_hook(hook);
    return progressed;
}

static void take_lock(struct window *window, enum lock lock, struct asker asker)
{
    struct lock_claim claim = {.lock = lock};

    if (control_try_lock(window_own_target(window), &claim)) {
        answer(asker, false, NULL, 0);
        return;
    }

    struct lock_waiter *waiter = process_allocate(window->rank->process, sizeof *waiter);
    *waiter = (struct lock_waiter){.asker = asker, .claim = claim};
    if (list_is_empty(&window->lock_waiters)) {
        window->granting = (struct progress_hook){.advance = grant_locks, .polls = true};
        progress_add_hook(window->rank, &window->granting);
    }
    list_append(&window->lock_waiters, &waiter->node);
}

/* With the network's atomics, no lock comes as a packet. */
static bool take_signal(struct window *window, const struct access_packet *head, struct asker asker)
{
    switch (head->kind) {
    case ACCESS_LOCK_SHARED:
    case ACCESS_LOCK_EXCLUSIVE:
        if (!window->uses_network)
            take_lock(window, head->kind == ACCESS_LOCK_SHARED ? LOCK_SHARED : LOCK_EXCLUSIVE,
                      asker);
        return !window->uses_network;
    case ACCESS_UNLOCK:
        if (window->uses_network || !control_unlock(window_own_target(window)))
            return false;
        break;
    case ACCESS_POST:
        window_target(window, head->member)->posts++;
        break;
    case ACCESS_COMPLETE:
        window->completions_due--;
        break;
    default:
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
