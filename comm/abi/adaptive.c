/* The calls of ampi.h, which are not in the table. That header is not included, as it would
 * declare them here with the library's types. */
#include "comm/abi/native.h"
#include "comm/abi/values.h"

int AMPI_Migrate(abi_handle hints)
{
    int (*function)(MPI_Info) = native_find(__func__);

    return result_to_abi(function((MPI_Info)info_to_native(hints)));
}

static int call(const char *name)
{
    int (*function)(void) = native_find(name);

    return result_to_abi(function());
}

int AMPI_Load_start_measure(void)
{
    return call(__func__);
}

int AMPI_Load_stop_measure(void)
{
    return call(__func__);
}

int AMPI_Load_reset_measure(void)
{
    return call(__func__);
}

int AMPI_Load_set_value(double value)
{
    int (*function)(double) = native_find(__func__);

    return result_to_abi(function(value));
}

static int call_with_number(const char *name, int number)
{
    int (*function)(int) = native_find(name);

    return result_to_abi(function(number));
}

int AMPI_Set_migratable(int is_migratable)
{
    return call_with_number(__func__, is_migratable);
}

int AMPI_Migrate_to_pe(int process)
{
    return call_with_number(__func__, process);
}

int AMPI_Yield(void)
{
    return call(__func__);
}

static int call_with_callback(const char *name, void (*callback)(void))
{
    int (*function)(void (*)(void)) = native_find(name);

    return result_to_abi(function(callback));
}

int AMPI_Register_about_to_migrate(void (*callback)(void))
{
    return call_with_callback(__func__, callback);
}

int AMPI_Register_just_migrated(void (*callback)(void))
{
    return call_with_callback(__func__, callback);
}

int AMPI_Register_pup(void (*callback)(void *, void *), void *data, int *index)
{
    int (*function)(void (*)(void *, void *), void *, int *) = native_find(__func__);

    return result_to_abi(function(callback, data, index));
}

int AMPI_Get_pup_data(int index, void *data)
{
    int (*function)(int, void *) = native_find(__func__);

    return result_to_abi(function(index, data));
}
