! Uses what Fortran does differently: sentinels, attributes, callbacks and its own types.
program fortran
    use mpi
    implicit none
    character(len=MPI_MAX_LIBRARY_VERSION_STRING) :: version
    integer :: error, rank, ranks, length, key, copy, request, got
    integer(kind=MPI_ADDRESS_KIND) :: attribute
    logical :: is_set, all_agree
    double precision :: total

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    call MPI_Get_library_version(version, length, error)

    call MPI_Irecv(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, request, error)
    call MPI_Send(rank, 1, MPI_INTEGER, modulo(rank + 1, ranks), 0, MPI_COMM_WORLD, error)
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    call MPI_Allreduce(got == modulo(rank - 1, ranks), all_agree, 1, MPI_LOGICAL, MPI_LAND, MPI_COMM_WORLD, error)
    total = rank + 0.5d0
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)

    call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, attribute, is_set, error)
    all_agree = all_agree .and. is_set .and. attribute == huge(0)
    call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, key, 0_MPI_ADDRESS_KIND, error)
    call MPI_Comm_set_attr(MPI_COMM_WORLD, key, 5000000000_MPI_ADDRESS_KIND, error)
    call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
    call MPI_Comm_get_attr(copy, key, attribute, is_set, error)
    call MPI_Comm_free(copy, error)

    if (rank == 0) print '(a, 1x, l1, 1x, f0.1, 1x, i0)', version(1:4), all_agree, total, attribute
    call MPI_Finalize(error)
end program
