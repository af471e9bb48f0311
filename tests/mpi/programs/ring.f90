! Each rank sends 80 bytes to the next.
program ring
    use mpi
    implicit none
    integer :: error, rank, ranks
    double precision :: numbers(10) = 0

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call MPI_Sendrecv_replace(numbers, 10, MPI_DOUBLE_PRECISION, modulo(rank + 1, ranks), 0, modulo(rank - 1, ranks), 0, &
                              MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
    call MPI_Finalize(error)
end program
