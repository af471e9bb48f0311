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

int AMPI_Set_migratable(int is_migratable)
{
    int (*function)(int) = native_find(__func__);

    return result_to_abi(function(is_migratable));
}
