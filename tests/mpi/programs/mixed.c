/* The C half of mixed.f90. */
#include <mpi.h>
#include <stdio.h>

void are_old_sentinels_(const MPI_Fint *status, const MPI_Fint *statuses, int answers[2])
{
    answers[0] = status == MPI_F_STATUS_IGNORE;
    answers[1] = statuses == MPI_F_STATUSES_IGNORE;
}

void are_new_sentinels_(const MPI_F08_status *status, const MPI_F08_status *statuses,
                        int answers[2])
{
    answers[0] = status == MPI_F08_STATUS_IGNORE;
    answers[1] = statuses == MPI_F08_STATUSES_IGNORE;
}

void copy_tag_to_source_(MPI_F08_status *status)
{
    MPI_Fint fields[MPI_F_STATUS_SIZE];
    MPI_Status own;

    MPI_Status_f082f(status, fields);
    MPI_Status_f2f08(fields, status);
    MPI_Status_f082c(status, &own);
    own.MPI_SOURCE = own.MPI_TAG;
    MPI_Status_c2f08(&own, status);
}

/* Stands in for the library's, which has no files to call a representation's functions for. */
int PMPI_Register_datarep_c(const char *datarep,
                            MPI_Datarep_conversion_function_c *read_conversion_fn,
                            MPI_Datarep_conversion_function_c *write_conversion_fn,
                            MPI_Datarep_extent_function *dtype_file_extent_fn, void *extra_state)
{
    MPI_Aint extent = 0;

    read_conversion_fn(NULL, MPI_REAL, 3, NULL, 40, extra_state);
    dtype_file_extent_fn(MPI_REAL, &extent, extra_state);
    printf("%s %ld\n", write_conversion_fn || datarep[4] ? "wrong" : "extent", extent);
    return MPI_SUCCESS;
}
