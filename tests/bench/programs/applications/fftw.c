/* Usage: fftw TRANSFORMS SIDE
 * Transforms a cube with FFTW, again and again. The plan is estimated, so that it is the same on
 * every MPI. */
#include <fftw3-mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    ptrdiff_t side = atoi(argv[2]), planes, first;

    MPI_Init(&argc, &argv);
    fftw_mpi_init();

    ptrdiff_t count = fftw_mpi_local_size_3d(side, side, side, MPI_COMM_WORLD, &planes, &first);
    fftw_complex *values = fftw_alloc_complex(count), *spectrum = fftw_alloc_complex(count);
    fftw_plan plan = fftw_mpi_plan_dft_3d(side, side, side, values, spectrum, MPI_COMM_WORLD,
                                          FFTW_FORWARD, FFTW_ESTIMATE);

    for (ptrdiff_t i = 0; i < count; i++)
        values[i][0] = values[i][1] = (double)(i % 7);
    fftw_execute(plan);
    MPI_Pcontrol(1);
    for (int transforms = atoi(argv[1]); transforms > 0; transforms--)
        fftw_execute(plan);
    return MPI_Finalize();
}
