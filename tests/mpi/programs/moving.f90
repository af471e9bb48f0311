! A module, a COMMON block, an allocatable array and two open units go through a move and a checkpoint.
module state
    implicit none
    integer, allocatable :: numbers(:)
end module

program moving
    use mpi
    use state
    implicit none
    integer :: error, rank, info, kept, scratched, total, own
    character(16) :: name
    common /block/ own

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    own = 100 * rank
    allocate(numbers(1000), source=rank)
    write (name, '(A,I0)') 'unit.', rank
    open (10, file=name, status='replace')
    open (11, status='scratch')
    write (10, *) rank
    write (11, *) 10 * rank

    call MPI_Info_create(info, error)
    call MPI_Info_set(info, 'ampi_load_balance', 'sync', error)
    call MPI_Info_set(info, 'ampi_checkpoint', 'to_file=saved', error)
    call AMPI_Migrate(info, error)

    rewind (10)
    rewind (11)
    read (10, *) kept
    read (11, *) scratched
    total = kept + scratched + own + sum(numbers) + error
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
    if (rank == 0) print '(A,I0)', 'total ', total
    call MPI_Finalize(error)
end program
