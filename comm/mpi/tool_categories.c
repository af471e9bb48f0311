#include "comm/mpi/tool_categories.h"

#include "comm/mpi/tool_counters.h"

enum {
    NO_PARENT = -1
};

static const struct {
    const char *name;
    int parent;
    const char *help;
} categories[CATEGORY_COUNT] = {
    [CATEGORY_SETTINGS] = {"settings", NO_PARENT, "the LAMA_MPI_ variables"},
    [CATEGORY_COUNTERS] = {"counters", NO_PARENT, "what the library counts for each rank"},
    [CATEGORY_SENT] = {"sent", CATEGORY_COUNTERS, "what the rank has sent"},
    [CATEGORY_RECEIVED] = {"received", CATEGORY_COUNTERS,
                           "what each link and protocol has brought"},
    [CATEGORY_QUEUES] = {"queues", CATEGORY_COUNTERS, "the receives and messages that wait"},
};

int category_look_up(const char *name, int *category)
{
    for (int each = 0; each < CATEGORY_COUNT; each++) {
        if (strcmp(categories[each].name, name) == 0) {
            *category = each;
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID_NAME;
}

static int find_category(enum category_members members, int index)
{
    if (members == MEMBERS_CATEGORIES)
        return categories[index].parent;
    return members == MEMBERS_CONTROL ? CATEGORY_SETTINGS : (int)counters_get(index)->category;
}

int category_list(int category, enum category_members members, int room, int *indexes)
{
    const int totals[] = {[MEMBERS_CONTROL] = settings_count(),
                          [MEMBERS_PERFORMANCE] = counters_count(),
                          [MEMBERS_CATEGORIES] = CATEGORY_COUNT,
                          [MEMBERS_EVENTS] = 0};
    int count = 0;

    for (int index = 0; index < totals[members]; index++)
        if (find_category(members, index) == category && count++ < room)
            indexes[count - 1] = index;
    return count;
}

void category_describe(int category, const struct tool_description *places, int *control_count,
                       int *performance_count, int *category_count)
{
    tool_give_text(categories[category].name, places->name, places->name_length);
    tool_give_text(categories[category].help, places->help, places->help_length);
    tool_give(category_list(category, MEMBERS_CONTROL, 0, NULL), control_count);
    tool_give(category_list(category, MEMBERS_PERFORMANCE, 0, NULL), performance_count);
    tool_give(category_list(category, MEMBERS_CATEGORIES, 0, NULL), category_count);
}
