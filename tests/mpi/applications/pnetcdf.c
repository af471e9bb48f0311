/* Usage: pnetcdf write|read. Ranks write columns of a netCDF file's records, and each reads all. */
#include <pnetcdf.h>
#include <stdio.h>
#include <string.h>

enum {
    RECORDS = 200,
    COLUMNS = 120
};

static int values[RECORDS * COLUMNS];

static void check(int result)
{
    if (result == NC_NOERR)
        return;
    fprintf(stderr, "%s\n", ncmpi_strerror(result));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

static void write_columns(int rank, int size)
{
    int width = COLUMNS / size;
    int dimensions[2];
    int variable;
    int file;

    for (int i = 0; i < RECORDS * width; i++)
        values[i] = i / width * COLUMNS + rank * width + i % width;
    check(ncmpi_create(MPI_COMM_WORLD, "arrays.nc", NC_64BIT_DATA, MPI_INFO_NULL, &file));
    check(ncmpi_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]));
    check(ncmpi_def_dim(file, "x", COLUMNS, &dimensions[1]));
    check(ncmpi_def_var(file, "number", NC_INT, 2, dimensions, &variable));
    check(ncmpi_enddef(file));
    check(ncmpi_put_vara_int_all(file, variable, (MPI_Offset[]){0, (MPI_Offset)rank * width},
                                 (MPI_Offset[]){RECORDS, width}, values));
    check(ncmpi_close(file));
}

static void read_all(int rank)
{
    long wrong = 0;
    long sum = 0;
    int file;

    check(ncmpi_open(MPI_COMM_WORLD, "arrays.nc", NC_NOWRITE, MPI_INFO_NULL, &file));
    check(ncmpi_get_var_int_all(file, 0, values));
    check(ncmpi_close(file));
    for (int i = 0; i < RECORDS * COLUMNS; i++) {
        wrong += values[i] != i;
        sum += values[i];
    }
    if (rank == 0)
        printf("answer: %ld wrong, sum %ld\n", wrong, sum);
}

int main(int argc, char **argv)
{
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (argc > 1 && strcmp(argv[1], "write") == 0)
        write_columns(rank, size);
    else
        read_all(rank);
    return MPI_Finalize();
}
