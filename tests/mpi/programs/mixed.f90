! With mixed.c: a tool's procedure, statuses that cross to C, and a representation that C uses.
subroutine MPI_Ibcast_f08ts(buffer, count, datatype, root, comm, request, ierror)
    use mpi_f08, replaced => MPI_Ibcast_f08ts
    type(*), asynchronous :: buffer(..)
    integer, intent(in) :: count, root
    type(MPI_Datatype), intent(in) :: datatype
    type(MPI_Comm), intent(in) :: comm
    type(MPI_Request) :: request
    integer, optional :: ierror

    print *, 'replaced', size(buffer)
    call PMPI_Ibcast(buffer, count, datatype, root, comm, request, ierror)
end subroutine

subroutine old_sentinels(answers)
    use mpi
    logical :: answers(2)

    call are_old_sentinels(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, answers)
end subroutine

program mixed
    use, intrinsic :: iso_c_binding, only: c_ptr
    use mpi_f08
    logical :: answers(4)
    type(MPI_Request) :: request
    type(MPI_Status) :: status

    call MPI_Init()
    answers = .false.
    call MPI_Ibcast(answers(::2), 2, MPI_LOGICAL, 0, MPI_COMM_WORLD, request)
    call MPI_Wait(request, status)
    call MPI_F_sync_reg(answers)
    call old_sentinels(answers(1:2))
    call are_new_sentinels(MPI_STATUS_IGNORE, MPI_STATUSES_IGNORE, answers(3:4))
    status%MPI_TAG = 7
    call copy_tag_to_source(status)
    print *, answers, status%MPI_TAG, status%MPI_SOURCE
    call MPI_Register_datarep('ours', convert, MPI_CONVERSION_FN_NULL, measure, 9_MPI_ADDRESS_KIND)
    call MPI_Finalize()
contains
    subroutine convert(userbuf, datatype, count, filebuf, position, extra_state, ierror)
        type(c_ptr), value :: userbuf, filebuf
        type(MPI_Datatype) :: datatype
        integer :: count, ierror
        integer(MPI_OFFSET_KIND) :: position
        integer(MPI_ADDRESS_KIND) :: extra_state

        if (datatype == MPI_REAL) print *, 'read', count, position, extra_state
        ierror = MPI_SUCCESS
    end subroutine

    subroutine measure(datatype, extent, extra_state, ierror)
        type(MPI_Datatype) :: datatype
        integer(MPI_ADDRESS_KIND) :: extent, extra_state
        integer :: ierror

        extent = merge(40, 0, datatype == MPI_REAL) + extra_state
        ierror = MPI_SUCCESS
    end subroutine
end program
