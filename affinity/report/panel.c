#include "affinity/report/panel.h"

#include "common/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    BOXED_LEVEL_COUNT = 3
};

static void add_user(struct users *users, unsigned rank, const unsigned *numbers)
{
    if (users->count < ARRAY_LENGTH(users->ranks))
        users->ranks[users->count] = (int)(numbers ? numbers[rank] : rank);
    users->count++;
}

static void label_users(char *label, size_t size, const struct users *users)
{
    if (users->count == 1)
        snprintf(label, size, "%d", users->ranks[0]);
    else if (users->count == 2)
        snprintf(label, size, "%d,%d", users->ranks[0], users->ranks[1]);
    else
        snprintf(label, size, "%d+%u", users->ranks[0], users->count - 1);
}

static void add_core(struct panel *panel, const struct layout *layout,
                     const struct node_ranks *node_ranks, const unsigned *numbers, struct span rows)
{
    const struct machine *machine = &layout->machines[panel->node];
    const struct topology *topology = machine->topology;
    const struct hardware_thread *thread = &topology->threads[rows.first];
    struct scene_core *core = &panel->cores[panel->core_count++];

    for (unsigned i = node_ranks->starts[panel->node]; i < node_ranks->starts[panel->node + 1]; i++)
        if (topology_has_any(topology, rows, layout_binding(layout, node_ranks->ranks[i])->cpus))
            add_user(&core->users, node_ranks->ranks[i], numbers);
    core->is_allowed = topology_has_any(topology, rows, machine->allowed_cpus);
    core->starts_l2 = rows.first > 0 &&
                      topology->object_counts[LEVEL_L2] < topology->object_counts[LEVEL_CORE] &&
                      thread->objects[LEVEL_L2] != thread[-1].objects[LEVEL_L2];
    if (core->users.count > 0)
        label_users(core->label, sizeof core->label, &core->users);
    else
        core->label[0] = core->is_allowed ? '.' : 'x';
    if (strlen(core->label) > panel->label_width)
        panel->label_width = (unsigned)strlen(core->label);
}

static struct box *open_box(struct panel *panel, const struct topology *topology, struct span rows,
                            unsigned depth)
{
    struct box *box = &panel->boxes[panel->box_count++];
    struct span core = {0};

    *box = (struct box){.depth = depth, .is_innermost = true, .rows = rows};
    while (topology_next_object(topology, LEVEL_CORE, (struct span){0, rows.first + rows.count},
                                &core))
        ++*(core.first + core.count <= rows.first ? &box->cores.first : &box->cores.count);
    return box;
}

/* Adds the objects of the first of `levels` that lie in a box, and then what lies in those. */
/* NOLINTNEXTLINE(misc-no-recursion): once for each of three levels */
static void fill_box(struct panel *panel, const struct topology *topology, struct box *outer,
                     const enum level *levels, unsigned level_count)
{
    static const char *const names[LEVEL_COUNT] = {
        [LEVEL_SOCKET] = "socket", [LEVEL_NUMA] = "NUMA", [LEVEL_L3] = "L3"};
    struct span rows = {outer->rows.first, 0};

    while (level_count > 0 && topology_next_object(topology, *levels, outer->rows, &rows)) {
        struct box *box = rows.count == outer->rows.count
                              ? outer
                              : open_box(panel, topology, rows, outer->depth + 1);
        int object = topology->threads[rows.first].objects[*levels];
        size_t used = strlen(box->label);

        outer->is_innermost &= box == outer;
        if (object != NO_OBJECT)
            snprintf(box->label + used, sizeof box->label - used, "%s%s %d", used ? ", " : "",
                     names[*levels], object);
        fill_box(panel, topology, box, levels + 1, level_count - 1);
    }
}

/* Levels with as many objects stay in this order, which is how people think of them. */
static void add_boxes(struct panel *panel, const struct topology *topology)
{
    enum level levels[BOXED_LEVEL_COUNT] = {LEVEL_SOCKET, LEVEL_NUMA, LEVEL_L3};
    unsigned count = BOXED_LEVEL_COUNT - (topology->object_counts[LEVEL_L3] == 0);

    for (unsigned i = 1; i < count; i++) {
        for (unsigned j = i;
             j > 0 && topology->object_counts[levels[j]] < topology->object_counts[levels[j - 1]];
             j--) {
            enum level outer = levels[j];

            levels[j] = levels[j - 1];
            levels[j - 1] = outer;
        }
    }
    fill_box(panel, topology, open_box(panel, topology, topology_rows(topology), 0), levels, count);
}

static const struct box *find_box(const struct panel *panel, const struct device *device)
{
    struct span rows = device->surroundings[device->surroundings[0].count == 0];
    const struct box *box = &panel->boxes[panel->box_count - 1];

    while (box->rows.first > rows.first ||
           box->rows.first + box->rows.count < rows.first + rows.count)
        box--;
    return box;
}

static void add_device(struct panel *panel, const struct device *device, const char *name,
                       struct users users)
{
    struct scene_device *shown = &panel->devices[panel->device_count++];
    char ranks[sizeof panel->cores->label] = "";

    if (users.count > 0)
        label_users(ranks, sizeof ranks, &users);
    *shown = (struct scene_device){.box = find_box(panel, device), .users = users};
    snprintf(shown->label, sizeof shown->label, "%.40s%s%s", text_quote(name).text,
             users.count > 1   ? ": ranks "
             : users.count > 0 ? ": rank "
                               : "",
             ranks);
}

/* Shows the GPUs that are allowed, and the network devices: of those with several names, the names
 * that are in use or else OpenFabrics' own. A NIC whose ports are down is left out. */
static void add_devices(struct panel *panel, const struct layout *layout,
                        const struct node_ranks *node_ranks, const unsigned *numbers)
{
    const struct machine *machine = &layout->machines[panel->node];
    const struct devices *devices = &machine->topology->devices;
    unsigned gpu = 0;

    for (size_t index = 0; index < devices->count; index++) {
        const struct device *device = &devices->list[index];
        const struct device *verbs = devices_find_name(devices, device, DEVICE_VERBS);
        bool is_gpu = device->kind == DEVICE_GPU && device == machine_find_gpu(machine, gpu);
        char gpu_name[sizeof "GPU 4294967295"];
        struct users users = {0};

        for (unsigned i = node_ranks->starts[panel->node]; i < node_ranks->starts[panel->node + 1];
             i++)
            if (is_gpu ? devices_hold(layout->ranks[node_ranks->ranks[i]].gpus, gpu)
                       : devices_hold(layout->ranks[node_ranks->ranks[i]].nics, index))
                add_user(&users, node_ranks->ranks[i], numbers);
        snprintf(gpu_name, sizeof gpu_name, "GPU %u", gpu);
        gpu += is_gpu;
        if (is_gpu || users.count > 0 ||
            (!device->is_down && (verbs ? verbs == device : device->kind == DEVICE_INTERFACE)))
            add_device(panel, device, is_gpu ? gpu_name : device->name, users);
    }
}

bool panel_fill(struct panel *panel, const struct layout *layout,
                const struct node_ranks *node_ranks, const unsigned *numbers)
{
    const struct topology *topology = layout->machines[panel->node].topology;
    struct span node = topology_rows(topology);

    panel->boxes = calloc(2 * (size_t)node.count, sizeof *panel->boxes);
    panel->cores = calloc(node.count, sizeof *panel->cores);
    panel->devices = calloc(topology->devices.count + 1, sizeof *panel->devices);
    if (!panel->boxes || !panel->cores || !panel->devices)
        return false;
    for (struct span rows = {0}; topology_next_object(topology, LEVEL_CORE, node, &rows);)
        add_core(panel, layout, node_ranks, numbers, rows);
    add_boxes(panel, topology);
    add_devices(panel, layout, node_ranks, numbers);
    return true;
}
