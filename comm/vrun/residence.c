#include "comm/vrun/residence.h"

#include "comm/mpi/objects.h"
#include "comm/vrun/host.h"
#include "comm/vrun/scheduler.h"
#include "comm/vrun/store/maps.h"
#include "common/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    HOST_STACK_SIZE = 1 << 20, /* only the pages that are used take memory */
    FEW_RANKS = 16
};

_Static_assert(sizeof(int) * WORLD_ATTRIBUTE_COUNT <=
                   sizeof((struct shim_table *)0)->world_attributes,
               "the shim's table has room");

static uintptr_t top_of_host_stack(const struct resident *resident)
{
    return (uintptr_t)resident->host_stack + HOST_STACK_SIZE - sizeof(struct callback);
}

struct resident *resident_create(int world_rank)
{
    struct resident *resident = host_allocate(1, sizeof *resident);

    resident->rank =
        environment_create_rank(&this_process, world_rank, 0, this_host.hosting.rank_count);
    resident->rank->resident = resident;
    resident->host_stack = mmap(NULL, HOST_STACK_SIZE, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (resident->host_stack == MAP_FAILED || mprotect(resident->host_stack, 1, PROT_NONE) != 0)
        host_fail("there is no stack for rank %d: %s", world_rank, slot_explain(errno));
    resident->crossing.host_stack = top_of_host_stack(resident);
    ((struct callback *)resident->crossing.host_stack)->program_stack = UINTPTR_MAX;
    resident->float_control = gate_read_float_control();
    list_init(&resident->turn);
    slot_init(&resident->slot, world_rank, &this_host.options);
    descriptors_init(&resident->descriptors);
    list_append(&this_host.residents, &resident->node);
    this_host.hosting.ranks[world_rank] = resident->rank;
    return resident;
}

static void call_program(program_function *function)
{
    if (function)
        gate_bridge(function)();
}

void resident_take_leave(struct resident *resident)
{
    if (!resident->is_leaving)
        return;
    call_program(resident->rank->registrations.about_to_migrate);
    this_host.hosting.flush();
    resident->is_leaving = false;
    rank_wake(this_host.service.rank);
}

void resident_note_arrival(struct resident *resident)
{
    bool has_left = resident->has_left;

    resident->has_left = false;
    if (has_left)
        call_program(resident->rank->registrations.just_migrated);
}

/* It is returned to, and not called. */
LIGHT __attribute__((force_align_arg_pointer)) static void begin_first_turn(void)
{
    gate_become_host();
    resident_note_arrival(host_running());
    if (gate.is_paused)
        gate.has_news = true;
    gate_resume();
}

void residents_pause(bool is_paused)
{
    gate.is_paused = is_paused;
    FOR_EACH_RESIDENT (resident)
        rank_wake(resident->rank);
}

void resident_release(struct resident *resident)
{
    resident->hints = NULL;
    this_host.at_large++;
    if (resident->stopped) {
        rank_wake(resident->rank);
        return;
    }
    resident->stopped = (struct stopped *)top_of_host_stack(resident) - 1;
    *resident->stopped = (struct stopped){resident->float_control, .resume = begin_first_turn};
    scheduler_wake(resident->rank);
}

void resident_destroy(struct resident *resident)
{
    this_host.packets_sent_by_gone += resident->rank->packets_sent;
    this_host.packets_received_by_gone += resident->rank->packets_received;
    list_remove(&resident->node);
    list_remove(&resident->turn);
    this_host.hosting.ranks[resident->rank->world_rank] = NULL;
    recording_abandon(&resident->rank->recording);
    environment_destroy_rank(resident->rank);
    descriptors_clear(&resident->descriptors);
    slot_clear(&resident->slot);
    munmap(resident->host_stack, HOST_STACK_SIZE);
    free(resident->children);
    free(resident);
}

bool resident_adopt_shim(struct resident *resident, struct shim_table *table, struct error *error)
{
    resident->shim = table;
    resident->rank->world_attributes = table->world_attributes;
    attributes_note_home(resident->rank);
    return gate_learn_functions(table, error);
}

static size_t count_areas(const struct maps *maps, const struct resident *resident)
{
    return (size_t)(maps_find(maps, resident->slot.whole.end) -
                    maps_find(maps, resident->slot.whole.start));
}

/* The first rank has loaded its libraries, and shows what the others will need; and one more
 * mapping each, for a heap. Otherwise they would all load before the last one fails. */
static void check_room(const struct resident *first)
{
    const struct resident *last = OWNER_OF(this_host.residents.previous, struct resident, node);
    char *text =
        this_host.at_large > FEW_RANKS ? file_read("/proc/sys/vm/max_map_count", 64, NULL) : NULL;
    size_t count = this_host.at_large;
    struct maps maps;

    if (!text)
        return;
    maps_read(&maps);

    size_t most = strtoul(text, NULL, 10);
    size_t growth = count_areas(&maps, first) + 1 - count_areas(&maps, last);
    size_t needed = maps.count + growth * (count - 1);
    if (needed > most)
        host_fail("this process has %zu ranks, and the mappings that it may have suffice for "
                  "about %zu. Use more processes, or raise vm.max_map_count to %zu",
                  count, count * most / needed, needed + needed / 8);
    maps_clear(&maps);
    free(text);
}

void resident_greet(struct shim_table *table)
{
    static bool has_checked_room;
    struct resident *resident = host_running();
    struct error error;

    if (!has_checked_room)
        check_room(resident);
    has_checked_room = true;
    memcpy(table->world_attributes, resident->rank->world_attributes,
           WORLD_ATTRIBUTE_COUNT * sizeof(int));
    if (!resident_adopt_shim(resident, table, &error))
        host_fail("%s", error.text);
}

bool resident_is_in_callback(const struct resident *resident)
{
    return resident->crossing.host_stack != top_of_host_stack(resident);
}

/* The others would wait for ever for one that leaves early. */
void resident_end(int status)
{
    struct resident *resident = host_running();
    enum process_stage stage = resident->rank->stage;

    resident->shim = NULL;
    if (stage == PROCESS_RUNNING || (stage == PROCESS_NEW && status != 0))
        process_abort(&this_process, status, "it ends with status %d before %s", status,
                      stage == PROCESS_NEW ? "MPI_Init" : "MPI_Finalize");
    resident->has_ended = true;
    resident->signals.alarm_time = 0;
    descriptors_clear(&resident->descriptors);
    this_host.status = status > this_host.status ? status : this_host.status;
    this_host.at_large--;
    rank_wake(this_host.service.rank);
    scheduler_leave();
}
