#include "comm/rma/piece.h"

#include "comm/coll/operation.h"
#include "comm/rma/control.h"

_Static_assert((int)ACCESS_MOST_RUNS <= (int)LINK_MOST_PIECES, "one call copies them");

/* Copies between a piece's runs and its packed bytes. False if they are out of reach. */
typedef bool mover(struct target *target, const struct piece *piece, char *packed, bool writes);

/* The last run may go on beyond the piece. Returns how many there are. */
static size_t list_places(const struct piece *piece, const void *base, struct iovec *places)
{
    size_t count = 0;

    for (size_t left = piece->head.length; left > 0; left -= places[count++].iov_len) {
        struct run run = piece->runs[count];

        places[count] =
            (struct iovec){address_add(base, run.start), run.length < left ? run.length : left};
    }
    return count;
}

static void *base_of(const struct target *target)
{
    return address_add(NULL, (ptrdiff_t)window_segment(target->window, target->member)->base);
}

static bool move_by_copy(struct target *target, const struct piece *piece, char *packed,
                         bool writes)
{
    struct iovec places[ACCESS_MOST_RUNS];
    size_t count = list_places(piece, target->base, places);

    for (size_t i = 0; i < count; packed += places[i++].iov_len)
        memcpy(writes ? places[i].iov_base : packed, writes ? packed : places[i].iov_base,
               places[i].iov_len);
    return true;
}

static bool move_by_kernel(struct target *target, const struct piece *piece, char *packed,
                           bool writes)
{
    struct endpoint *endpoint = peer_endpoint(target->peer);
    struct iovec places[ACCESS_MOST_RUNS];
    size_t count = list_places(piece, base_of(target), places);

    return endpoint->link->copy_pieces(endpoint, writes, packed, places, count);
}

static bool move_by_network(struct target *target, const struct piece *piece, char *packed,
                            bool writes)
{
    const struct window_segment *segment = window_segment(target->window, target->member);
    struct endpoint *endpoint = control_endpoint(target);
    struct completion completion = {.holds = 1};
    struct iovec places[ACCESS_MOST_RUNS];
    size_t count = list_places(piece, base_of(target), places);

    for (size_t i = 0; i < count; packed += places[i++].iov_len) {
        struct transfer transfer = {.is_put = writes,
                                    .local = packed,
                                    .local_region = &(struct region){0},
                                    .length = places[i].iov_len,
                                    .remote_address = (uintptr_t)places[i].iov_base,
                                    .remote_key = segment->key,
                                    .remote_key_length = segment->key_length};

        if (!endpoint->link->transfer(endpoint, &transfer, &completion))
            process_abort(target->window->rank->process, 1,
                          "UCX fails to reach a window. Try LAMA_MPI_ATOMICS=cpu");
    }
    control_await(target->window->rank, &completion);
    return true;
}

static enum piece_outcome check(struct target *target, const struct piece *piece)
{
    const struct window *window = target->window;
    bool is_own = target->member == window->communicator->group->own;

    if (!is_own && window->flavour != WINDOW_DYNAMIC)
        return PIECE_DONE;
    if (!is_own && !attachments_learn(&target->attachments, &target->control->attachments,
                                      target->is_mapped ? NULL : peer_endpoint(target->peer)))
        return PIECE_OUT_OF_REACH;
    for (size_t i = 0; i < piece->head.run_count; i++)
        if (is_own ? !window_holds(window, piece->runs[i])
                   : !attachments_known_to_hold(&target->attachments, piece->runs[i]))
            return PIECE_REFUSED;
    return PIECE_DONE;
}

static enum piece_outcome apply(struct target *target, mover *move, const struct piece *piece,
                                const char *bytes, char *old)
{
    const struct access_packet *head = &piece->head;
    enum piece_outcome outcome = check(target, piece);
    char combined[ACCESS_MOST_BYTES];
    bool reads = head->kind != ACCESS_UPDATE || head->operation != OPERATION_REPLACE;
    bool writes = head->operation != OPERATION_NONE;

    if (outcome != PIECE_DONE)
        return outcome;
    if (reads && !move(target, piece, old, false))
        return PIECE_OUT_OF_REACH;
    if (head->kind == ACCESS_SWAP) {
        writes = memcmp(old, bytes + head->length, head->length) == 0;
    } else if (head->operation < OPERATION_REPLACE) {
        operation_apply_packed(head->operation, head->number, old, bytes, combined, head->length);
        bytes = combined;
    }
    if (!writes || move(target, piece, (char *)bytes, true))
        return PIECE_DONE;
    /* Some of it may be written, and must not be added again. */
    if (reads)
        process_abort(target->window->rank->process, 1,
                      "the window of rank %d can be read, but not written",
                      target->peer->world_rank);
    return PIECE_OUT_OF_REACH;
}

enum piece_outcome piece_carry_out(struct target *target, const struct piece *piece,
                                   const char *bytes, char *old)
{
    mover *move = target->window->uses_network ? move_by_network
                  : target->is_mapped          ? move_by_copy
                                               : move_by_kernel;

    control_enter_guard(target);

    enum piece_outcome outcome = apply(target, move, piece, bytes, old);
    control_leave_guard(target);
    return outcome;
}

/* With the network's atomics, accumulates come as packets only in epochs in which all do. */
enum piece_outcome piece_serve(struct window *window, const struct piece *piece, const char *bytes,
                               char *old)
{
    struct target *own = window_own_target(window);

    return window->uses_network ? apply(own, move_by_copy, piece, bytes, old)
                                : piece_carry_out(own, piece, bytes, old);
}
