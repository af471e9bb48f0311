#include "comm/fortran/sentinels.h"

/* The linker warns unless a block is aligned as the program's own, which depends on its flags. */
#define COMMON_BLOCK __attribute__((aligned(64)))

struct buffer_block f77_buffers COMMON_BLOCK;
struct array_block f77_arrays COMMON_BLOCK;
struct text_block f77_texts COMMON_BLOCK;
int f77_unweighted COMMON_BLOCK, f77_weights_empty COMMON_BLOCK, f77_buffer_automatic COMMON_BLOCK;

int f08_bottom, f08_in_place, f08_buffer_automatic;
MPI_Status f08_status_ignore, f08_statuses_ignore;
int f08_errcodes_ignore, f08_unweighted, f08_weights_empty;
char f08_argv_null, f08_argvs_null;

__attribute__((constructor)) static void publish(void)
{
    MPI_F_STATUS_IGNORE = (MPI_Fint *)&f77_buffers.status_ignore;
    MPI_F_STATUSES_IGNORE = (MPI_Fint *)&f77_arrays.statuses_ignore;
    MPI_F08_STATUS_IGNORE = (MPI_F08_status *)&f08_status_ignore;
    MPI_F08_STATUSES_IGNORE = (MPI_F08_status *)&f08_statuses_ignore;
}

/* Some C programs call MPICH's function for this. */
NAME(publish, "mpirinitf_");

void *sentinel_buffer(void *buffer)
{
    if (buffer == &f77_buffers.in_place || buffer == &f08_in_place)
        return MPI_IN_PLACE;
    if (buffer == &f77_buffers.bottom || buffer == &f08_bottom)
        return MPI_BOTTOM;
    if (buffer == &f77_buffer_automatic || buffer == &f08_buffer_automatic)
        return MPI_BUFFER_AUTOMATIC;
    return buffer;
}

/* C has one value for both, and programs do mix them up. */
MPI_Status *sentinel_status(MPI_Status *status)
{
    return status == &f77_buffers.status_ignore || status == &f77_arrays.statuses_ignore ||
                   status == &f08_status_ignore || status == &f08_statuses_ignore
               ? MPI_STATUS_IGNORE
               : status;
}

int *sentinel_weights(int *weights)
{
    if (weights == &f77_unweighted || weights == &f08_unweighted)
        return MPI_UNWEIGHTED;
    return weights == &f77_weights_empty || weights == &f08_weights_empty ? MPI_WEIGHTS_EMPTY
                                                                          : weights;
}

int *sentinel_error_codes(int *codes)
{
    return codes == &f77_arrays.errcodes_ignore || codes == &f08_errcodes_ignore
               ? MPI_ERRCODES_IGNORE
               : codes;
}

bool sentinel_is_no_arguments(const char *arguments)
{
    return arguments == &f77_texts.argv_null || arguments == &f77_texts.argvs_null ||
           arguments == &f08_argv_null || arguments == &f08_argvs_null;
}
