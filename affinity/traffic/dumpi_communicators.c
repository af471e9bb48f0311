#include "affinity/traffic/dumpi_communicators.h"

#include "affinity/bounds.h"
#include "affinity/traffic/allocate.h"

#include <string.h>

/* As one rank has it. */
struct dumpi_communicator {
    struct dumpi_communicator **children; /* NULL where the rank is in none */
    unsigned child_count;
    unsigned depth;

    int colour;
    int key;
    struct numbers members; /* in the parent, if a group lists them; they replace colour and key */
    struct numbers extents; /* of a grid */
    struct numbers kept;    /* of the parent's dimensions, after MPI_Cart_sub; likewise */

    struct traffic flows; /* from a kind to DUMPI_FLOW_COUNT + a member */
    struct flow to_each;
};

/* Members of a communicator: those in the list; or without one, some or all in their order. */
struct group {
    struct dumpi_communicator *communicator; /* NULL if it is not understood */
    struct numbers members;
    bool is_whole;
};

enum {
    MOST_DEPTH = 1000
};

static struct dumpi_communicator **find_handle(struct dumpi_communicators *all,
                                               struct dumpi_call *call, int handle)
{
    if (!all->world)
        all->world = allocate(1, sizeof *all->world);
    return handle == DUMPI_COMM_WORLD ? &all->world
                                      : dumpi_entry(&all->handles, handle, sizeof(void *), call);
}

struct dumpi_communicator *dumpi_find_communicator(struct dumpi_communicators *all,
                                                   struct dumpi_call *call, int handle)
{
    struct dumpi_communicator *communicator = *find_handle(all, call, handle);

    if (!communicator && handle != DUMPI_COMM_SELF)
        dumpi_fail(call, "the members of communicator %d cannot be told from how it was made",
                   handle);
    return communicator;
}

static struct group *find_group(struct dumpi_communicators *all, struct dumpi_call *call,
                                const char *name)
{
    return dumpi_entry(&all->groups, dumpi_number(call, name), sizeof(struct group), call);
}

static void append(struct numbers *numbers, int number)
{
    numbers->items = grow(numbers->items, numbers->count, sizeof(int));
    numbers->items[numbers->count++] = number;
}

static struct numbers copy_numbers(struct numbers numbers)
{
    struct numbers copy = {0};

    for (unsigned i = 0; i < numbers.count; i++)
        append(&copy, numbers.items[i]);
    return copy;
}

/* The ranks that MPI_Group_incl or MPI_Group_range_incl names. */
static struct numbers list_included(struct dumpi_call *call)
{
    if (!dumpi_has(call, "ranges"))
        return dumpi_numbers(call, "ranks");

    struct numbers ranges = dumpi_numbers(call, "ranges");
    struct numbers ranks = {grow(NULL, 0, sizeof(int)), 0};
    for (const int *range = ranges.items; range && range + 3 <= ranges.items + ranges.count;
         range += 3)
        for (long rank = range[0];
             ranks.count < MOST_RANKS &&
             (range[2] > 0 ? rank <= range[1] : range[2] < 0 && rank >= range[1]);
             rank += range[2])
            append(&ranks, (int)rank);
    free(ranges.items);
    return ranks;
}

static struct group derive_group(struct dumpi_communicators *all, struct dumpi_call *call)
{
    if (!dumpi_has(call, "group"))
        return (struct group){0};

    struct group old = *find_group(all, call, "group");
    if (strstr(call->name, "excl") && !old.members.items)
        return (struct group){.communicator = old.communicator};
    if (!strstr(call->name, "incl") || (!old.is_whole && !old.members.items))
        return (struct group){0};

    struct group made = {old.communicator, list_included(call), false};
    for (int *member = made.members.items;
         old.members.items && member && member < made.members.items + made.members.count; member++)
        *member = (unsigned)*member < old.members.count ? old.members.items[*member] : -1;
    return made;
}

static void follow_group(struct dumpi_communicators *all, struct dumpi_call *call, bool is_whole)
{
    struct group made =
        is_whole ? (struct group){*find_handle(all, call, dumpi_number(call, "comm")), {0}, true}
                 : derive_group(all, call);
    struct group *place = find_group(all, call, is_whole ? "group" : "newgroup");

    free(place->members.items);
    *place = made;
}

/* False if its members cannot be told. The ranks keep their order where MPI may change it, as the
 * usual libraries do. */
static bool describe_child(struct dumpi_communicator *child, struct dumpi_communicators *all,
                           const struct dumpi_communicator *parent, struct dumpi_call *call)
{
    if (dumpi_has(call, "color")) {
        child->colour = dumpi_number(call, "color");
        child->key = dumpi_number(call, "key");
    } else if (dumpi_has(call, "dims")) {
        child->extents = dumpi_numbers(call, "dims");
    } else if (dumpi_has(call, "remain_dims")) {
        child->kept = dumpi_numbers(call, "remain_dims");
        for (unsigned i = 0; i < child->kept.count && i < parent->extents.count; i++)
            if (child->kept.items[i])
                append(&child->extents, parent->extents.items[i]);
        return child->kept.count == parent->extents.count;
    } else if (dumpi_has(call, "group")) {
        const struct group *group = find_group(all, call, "group");

        child->members = copy_numbers(group->members);
        return group->communicator == parent;
    } else {
        child->extents = copy_numbers(parent->extents);
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): to a bounded depth */
static void destroy(struct dumpi_communicator *communicator)
{
    if (!communicator)
        return;
    for (unsigned i = 0; i < communicator->child_count; i++)
        destroy(communicator->children[i]);
    free(communicator->children);
    free(communicator->members.items);
    free(communicator->extents.items);
    free(communicator->kept.items);
    traffic_clear(&communicator->flows);
    free(communicator);
}

static void follow_creation(struct dumpi_communicators *all, struct dumpi_call *call)
{
    struct dumpi_communicator *parent =
        dumpi_has(call, "oldcomm") ? *find_handle(all, call, dumpi_number(call, "oldcomm")) : NULL;
    struct dumpi_communicator *child = allocate(1, sizeof *child);
    int handle = dumpi_number(call, "newcomm");

    if (!parent || handle <= DUMPI_COMM_SELF || (child->depth = parent->depth + 1) > MOST_DEPTH ||
        !describe_child(child, all, parent, call)) {
        destroy(child);
        child = NULL;
    }
    if (handle > DUMPI_COMM_SELF)
        *find_handle(all, call, handle) = child;
    if (!parent)
        return;
    parent->children = grow(parent->children, parent->child_count, sizeof(void *));
    parent->children[parent->child_count++] = child;
}

void dumpi_communicators_follow(struct dumpi_communicators *all, struct dumpi_call *call)
{
    find_handle(all, call, DUMPI_COMM_WORLD);
    if (dumpi_has(call, "newcomm"))
        follow_creation(all, call);
    else if (strcmp(call->name, "Comm_group") == 0 || dumpi_has(call, "newgroup"))
        follow_group(all, call, !dumpi_has(call, "newgroup"));
}

void dumpi_add_flow(struct dumpi_communicator *communicator, enum dumpi_flow kind, int member,
                    double bytes)
{
    if (!communicator || member < 0)
        return;

    struct traffic *flows = &communicator->flows;
    /* Adding up now and then keeps the memory in step with the peers, and not with the calls. */
    if (flows->flow_count == flows->flow_room) {
        traffic_sort(flows);
        if (flows->flow_count > flows->flow_room / 2)
            flows->flows =
                allocated(reallocarray(flows->flows, flows->flow_room *= 2, sizeof(struct flow)));
    }
    traffic_add(flows, (struct flow){kind,
                                     DUMPI_FLOW_COUNT +
                                         (member < MOST_RANKS ? (unsigned)member : MOST_RANKS),
                                     bytes, 1});
}

void dumpi_add_to_each(struct dumpi_communicator *communicator, double bytes)
{
    if (communicator) {
        communicator->to_each.bytes += bytes;
        communicator->to_each.messages++;
    }
}

/* A rank in a communicator that is being resolved. */
struct member {
    struct dumpi_communicator *own;
    unsigned world_rank;
    long colour;
    long key;
    unsigned in_parent;
};

static void add_to_records(struct records *records, enum dumpi_flow kind, struct flow flow)
{
    if (kind == DUMPI_FETCHED)
        flow = (struct flow){flow.destination, flow.source, flow.bytes, flow.messages};
    if (kind != DUMPI_EXCHANGED) {
        traffic_add(&records->own, flow);
    } else if (flow.source != flow.destination) {
        traffic_add(&records->exchanges, flow);
        traffic_add(&records->collectives, flow);
        records->own.collective_bytes += flow.bytes;
    }
}

static bool add_flows(const struct member *members, unsigned count, const struct member *member,
                      struct records *records, struct error *error)
{
    const struct dumpi_communicator *own = member->own;

    for (size_t i = 0; i < own->flows.flow_count; i++) {
        const struct flow *flow = &own->flows.flows[i];
        unsigned peer = flow->destination - DUMPI_FLOW_COUNT;

        if (peer >= count)
            return error_malformed(error,
                                   "rank %u sends to member %u of a communicator of %u. Give the "
                                   "traces of all the ranks",
                                   member->world_rank, peer, count);
        add_to_records(records, (enum dumpi_flow)flow->source,
                       (struct flow){member->world_rank, members[peer].world_rank, flow->bytes,
                                     flow->messages});
    }
    for (unsigned peer = 0; own->to_each.bytes > 0 && peer < count; peer++)
        add_to_records(records, DUMPI_EXCHANGED,
                       (struct flow){member->world_rank, members[peer].world_rank,
                                     own->to_each.bytes, own->to_each.messages});
    return true;
}

static struct member enter_child(const struct member *member, unsigned in_parent, unsigned number)
{
    struct dumpi_communicator *child = member->own->children[number];
    struct member entered = {child, member->world_rank, child->colour, child->key, in_parent};
    const struct numbers *extents = &member->own->extents;

    for (unsigned i = 0; i < child->members.count; i++)
        if (child->members.items[i] == (int)in_parent)
            entered =
                (struct member){child, member->world_rank, child->members.items[0], i, in_parent};
    /* The colour is the rank with 0 for the coordinates that are kept. */
    for (unsigned long i = child->kept.count, stride = 1;
         i-- > 0 && extents->items[i] > 0 && stride <= in_parent;
         stride *= (unsigned)extents->items[i])
        if (!child->kept.items[i])
            entered.colour += (long)(in_parent / stride % (unsigned)extents->items[i] * stride);
    return entered;
}

static int compare_members(const void *left_pointer, const void *right_pointer)
{
    const struct member *left = left_pointer;
    const struct member *right = right_pointer;

    if (left->colour != right->colour)
        return left->colour > right->colour ? 1 : -1;
    if (left->key != right->key)
        return left->key > right->key ? 1 : -1;
    return (int)left->in_parent - (int)right->in_parent;
}

/* NOLINTNEXTLINE(misc-no-recursion): to a bounded depth */
static bool resolve(const struct member *members, unsigned count, struct records *records,
                    struct error *error)
{
    struct member *split = allocate(count, sizeof *split);
    unsigned child_count = 0;
    bool is_sound = true;

    for (unsigned i = 0; is_sound && i < count; i++) {
        is_sound = add_flows(members, count, &members[i], records, error);
        if (members[i].own->child_count > child_count)
            child_count = members[i].own->child_count;
    }
    for (unsigned number = 0; is_sound && number < child_count; number++) {
        unsigned split_count = 0;

        for (unsigned i = 0; i < count; i++)
            if (number < members[i].own->child_count && members[i].own->children[number])
                split[split_count++] = enter_child(&members[i], i, number);
        qsort(split, split_count, sizeof *split, compare_members);
        for (unsigned first = 0, end = 0; is_sound && first < split_count; first = end) {
            while (end < split_count && split[end].colour == split[first].colour)
                end++;
            is_sound = resolve(&split[first], end - first, records, error);
        }
    }
    free(split);
    return is_sound;
}

bool dumpi_communicators_resolve(struct dumpi_communicator **worlds, unsigned rank_count,
                                 struct records *records, struct error *error)
{
    struct member *members = allocate(rank_count, sizeof *members);

    for (unsigned rank = 0; rank < rank_count; rank++)
        members[rank] = (struct member){.own = worlds[rank], .world_rank = rank};

    bool is_resolved = resolve(members, rank_count, records, error);
    free(members);
    return is_resolved;
}

void dumpi_communicators_clear(struct dumpi_communicators *all)
{
    for (unsigned i = 0; i < all->groups.room; i++)
        free(((struct group *)all->groups.items)[i].members.items);
    free(all->groups.items);
    free(all->handles.items);
    destroy(all->world);
}
