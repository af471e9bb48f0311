#include "comm/mpi/tool_control.h"

#include <unistd.h>

static const struct setting *find_setting(const void *handle)
{
    return settings_get((int)tool_handle_index(handle));
}

bool control_find(struct call *call, MPI_T_cvar_handle handle, const struct setting **setting)
{
    *setting = find_setting(handle);
    return tool_check(call, *setting != NULL, MPI_T_ERR_INVALID_HANDLE);
}

bool control_find_enumeration(struct call *call, MPI_T_enum handle, const struct setting **setting)
{
    *setting = find_setting(handle);
    return tool_check(call, *setting && (*setting)->words[0], MPI_T_ERR_INVALID_HANDLE);
}

int control_look_up(const char *name, int *index)
{
    for (int each = 0; each < settings_count(); each++) {
        if (strcmp(settings_get(each)->name, name) == 0) {
            *index = each;
            return MPI_SUCCESS;
        }
    }
    return MPI_T_ERR_INVALID_NAME;
}

/* Both are signed, so "auto" and "unlimited" are -1. */
static MPI_Datatype find_type(const struct setting *setting)
{
    return setting->most > INT_MAX ? MPI_COUNT : MPI_INT;
}

/* lama-vrun has started the process before any rank runs, and its ranks share the settings. */
static int find_scope(const struct setting *setting)
{
    if (this_process.hosting)
        return MPI_T_SCOPE_READONLY;
    if (setting->may_change)
        return MPI_T_SCOPE_LOCAL;
    return this_process.stage == PROCESS_NEW ? MPI_T_SCOPE_ALL_EQ : MPI_T_SCOPE_READONLY;
}

void control_describe(int index, const struct tool_description *places, int *scope)
{
    const struct setting *setting = settings_get(index);

    tool_describe(places, setting->name, setting->help, find_type(setting),
                  setting->words[0] ? tool_make_handle((uint32_t)index) : MPI_T_ENUM_NULL);
    tool_give(find_scope(setting), scope);
}

/* Until the process starts, the program may still change its variables. */
int control_read(const struct setting *setting, void *buffer)
{
    struct error error;

    bool is_known = this_process.stage != PROCESS_NEW ||
                    setting_read(setting, &this_process.settings, environ, &error);
    MPI_Count value = (MPI_Count)*setting_place(setting, &this_process.settings);

    if (!is_known)
        fprintf(stderr, "lama-mpi: %s\n", error.text);
    else if (find_type(setting) == MPI_INT)
        *(int *)buffer = (int)value;
    else
        *(MPI_Count *)buffer = value;
    return is_known ? MPI_SUCCESS : MPI_T_ERR_INVALID;
}

int control_write(const struct setting *setting, const void *buffer)
{
    MPI_Count value =
        find_type(setting) == MPI_INT ? *(const int *)buffer : *(const MPI_Count *)buffer;

    if (find_scope(setting) == MPI_T_SCOPE_READONLY)
        return MPI_T_ERR_CVAR_SET_NEVER;
    return value >= -1 && setting_write(setting, &this_process.settings, (size_t)value)
               ? MPI_SUCCESS
               : MPI_T_ERR_INVALID;
}
