/* Transforms one plane wave with FFTW, and prints where the spectrum has its peak. */
#include <complex.h>
#include <fftw3-mpi.h>
#include <math.h>
#include <stdio.h>

enum {
    ROWS = 62, /* which four ranks do not share evenly */
    COLUMNS = 48,
    WAVES_DOWN = 53,
    WAVES_ACROSS = 7
};

int main(int argc, char **argv)
{
    ptrdiff_t rows, first;

    MPI_Init(&argc, &argv);
    fftw_mpi_init();

    fftw_complex *values =
        fftw_alloc_complex(fftw_mpi_local_size_2d(ROWS, COLUMNS, MPI_COMM_WORLD, &rows, &first));
    fftw_plan plan = fftw_mpi_plan_dft_2d(ROWS, COLUMNS, values, values, MPI_COMM_WORLD,
                                          FFTW_FORWARD, FFTW_ESTIMATE);

    for (int i = 0; i < rows * COLUMNS; i++) {
        int row = (int)first + i / COLUMNS, column = i % COLUMNS;

        values[i] =
            cexp(2 * M_PI * I *
                 ((double)WAVES_DOWN * row / ROWS + (double)WAVES_ACROSS * column / COLUMNS));
    }
    fftw_execute(plan);
    for (int i = 0; i < rows * COLUMNS; i++)
        if (cabs(values[i]) > 1e-6)
            printf("answer: %.6f at %td,%d\n", creal(values[i]), first + i / COLUMNS, i % COLUMNS);
    fftw_destroy_plan(plan);
    fftw_free(values);
    return MPI_Finalize();
}
