! What the binding must convert, for two or more ranks. Define HEADER for mpif.h or F08 for mpi_f08;
! the default is the module mpi. MPI_5 adds what MPICH 4.0 lacks.
#ifdef F08
#define HANDLE(class) type(class)
#define STATUS(name) type(MPI_Status) :: name
#define STATUSES(name, count) type(MPI_Status) :: name(count)
#define FIELD(status, field) status%field
#define FIELD_AT(statuses, index, field) statuses(index)%field
#else
#define HANDLE(class) integer
#define STATUS(name) integer :: name(MPI_STATUS_SIZE)
#define STATUSES(name, count) integer :: name(MPI_STATUS_SIZE, count)
#define FIELD(status, field) status(field)
#define FIELD_AT(statuses, index, field) statuses(field, index)
#endif

module cases
    use, intrinsic :: iso_c_binding, only: c_ptr, c_f_pointer, c_loc, c_associated
    use checking
#if defined F08
    use mpi_f08
#elif !defined HEADER
    use mpi
#endif
    implicit none
#ifdef HEADER
    include 'mpif.h'
#endif
    integer, parameter :: address = MPI_ADDRESS_KIND
    integer :: error, rank, ranks, left, right, seen
contains
    subroutine sentinels
        integer, volatile :: number
        integer :: sources(1), degrees(2), weights(1)
        integer(address) :: place(1)
        logical :: is_weighted
        HANDLE(MPI_Datatype) :: absolute
        HANDLE(MPI_Comm) :: graph

        number = rank + 1
        call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
        call check(number == ranks * (ranks + 1) / 2, 'MPI_IN_PLACE')

        number = 7 + rank
        call MPI_Get_address(number, place(1), error)
        call MPI_Type_create_hindexed(1, [1], place, MPI_INTEGER, absolute, error)
        call MPI_Type_commit(absolute, error)
        call MPI_Bcast(MPI_BOTTOM, 1, absolute, 1, MPI_COMM_WORLD, error)
        call check(number == 8, 'MPI_BOTTOM')
        call MPI_Type_free(absolute, error)
        call check(absolute == MPI_DATATYPE_NULL, 'a freed handle')

        call MPI_Sendrecv_replace(number, 1, MPI_INTEGER, right, 5, left, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE, error)
        call check(FIELD(MPI_STATUS_IGNORE, MPI_TAG) == 0, 'MPI_STATUS_IGNORE')

#if defined F08 || defined MPI_5
        call check(MPI_Aint_diff(MPI_Aint_add(place(1), 12_address), place(1)) == 12, 'addresses')
        call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [left], MPI_UNWEIGHTED, 1, [right], MPI_UNWEIGHTED, &
                                            MPI_INFO_NULL, .false., graph, error)
        call MPI_Dist_graph_neighbors_count(graph, degrees(1), degrees(2), is_weighted, error)
        call MPI_Dist_graph_neighbors(graph, 1, sources, MPI_UNWEIGHTED, 1, weights, MPI_UNWEIGHTED, error)
        call check(.not. is_weighted .and. sources(1) == left, 'MPI_UNWEIGHTED')
#endif
    end subroutine

    subroutine indexes_and_statuses
        integer, volatile :: got(3)
        integer :: index, count, indexes(3)
        logical :: is_done
        HANDLE(MPI_Request) :: requests(3)
        STATUS(status)
        STATUSES(statuses, 3)

        do index = 1, 3
            call MPI_Irecv(got(index), 1, MPI_INTEGER, left, 10 + index, MPI_COMM_WORLD, requests(index), error)
        end do
        call MPI_Send(rank, 1, MPI_INTEGER, right, 12, MPI_COMM_WORLD, error)
        call MPI_Waitany(3, requests, index, status, error)
        call MPI_Get_count(status, MPI_INTEGER, count, error)
        call check(index == 2 .and. got(2) == left .and. count == 1, 'MPI_Waitany')
        call check(FIELD(status, MPI_SOURCE) == left .and. FIELD(status, MPI_TAG) == 12, 'a status')
        call MPI_Testany(3, requests, index, is_done, status, error)
        call check(.not. is_done .and. index == MPI_UNDEFINED, 'MPI_Testany')

        call MPI_Barrier(MPI_COMM_WORLD, error)
        call MPI_Send(rank, 1, MPI_INTEGER, right, 13, MPI_COMM_WORLD, error)
        call MPI_Waitsome(3, requests, count, indexes, statuses, error)
        call check(count == 1 .and. indexes(1) == 3 .and. FIELD_AT(statuses, 1, MPI_TAG) == 13, 'MPI_Waitsome')

        call MPI_Barrier(MPI_COMM_WORLD, error)
        call MPI_Send(rank, 1, MPI_INTEGER, right, 11, MPI_COMM_WORLD, error)
        call MPI_Waitall(3, requests, MPI_STATUSES_IGNORE, error)
        call check(all(got == left) .and. FIELD_AT(MPI_STATUSES_IGNORE, 1, MPI_TAG) == 0, 'MPI_STATUSES_IGNORE')
    end subroutine

    subroutine texts
        character(MPI_MAX_OBJECT_NAME) :: name
        character(12) :: text
        integer :: length
        logical :: is_set
        HANDLE(MPI_Info) :: info

        call MPI_Comm_set_name(MPI_COMM_SELF, ' a name   ', error)
        name = repeat('x', len(name))
        call MPI_Comm_get_name(MPI_COMM_SELF, name, length, error)
        call check(name == ' a name' .and. length == 7, 'a name')

        call MPI_Info_create(info, error)
        call MPI_Info_set(info, '  key ', '  two words  ', error)
        call MPI_Info_get(info, 'key', 12, text, is_set, error)
        call check(is_set .and. text == 'two words', 'MPI_Info_get')
        call MPI_Info_get(info, 'other', 12, text, is_set, error)
        call check(.not. is_set .and. text == 'two words', 'a missing key')
        length = 0
        text = 'untouched'
        call MPI_Info_get_string(info, 'key', length, text, is_set, error)
        call check(length == 9 .and. text == 'untouched', 'asking for a length')
        length = 5
        call MPI_Info_get_string(info, 'key', length, text, is_set, error)
        call check(length == 9 .and. text == 'two w', 'a value that is cut')
        call MPI_Info_get_nthkey(info, 0, text(1:2), error)
        call check(text == 'keo w', 'a short variable')
        call MPI_Info_free(info, error)
    end subroutine

    subroutine logicals
        integer :: sizes(2), place(2)
        logical :: periods(2)
        HANDLE(MPI_Comm) :: grid

        call MPI_Cart_create(MPI_COMM_WORLD, 2, [ranks, 1], [.false., .true.], .false., grid, error)
        call MPI_Cart_get(grid, 2, sizes, periods, place, error)
        call check(all(periods .eqv. [.false., .true.]) .and. place(1) == rank, 'periods')
        call MPI_Comm_free(grid, error)
    end subroutine

    subroutine add_state(comm, key, state, value, copy, is_copied, code)
        HANDLE(MPI_Comm) :: comm
        integer :: key, code
        integer(address) :: state, value, copy
        logical :: is_copied

        copy = value + state
        is_copied = comm == MPI_COMM_WORLD
        code = MPI_SUCCESS
    end subroutine

    subroutine note_deletion(comm, key, value, state, code)
        HANDLE(MPI_Comm) :: comm
        integer :: key, code
        integer(address) :: value, state

        seen = int(value / state)
        code = MPI_SUCCESS
    end subroutine

    subroutine attributes
        integer(address), parameter :: large = 5000000000_address
        integer(address) :: value
        integer :: keys(3), i
        logical :: is_set
        HANDLE(MPI_Comm) :: copy

        call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, is_set, error)
        call check(is_set .and. value == huge(0), 'a predefined attribute')
        value = large
        call MPI_Comm_create_keyval(add_state, note_deletion, keys(1), value, error)
        value = 0
        call MPI_Comm_create_keyval(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN, keys(2), value, error)
        call MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, keys(3), value, error)
        do i = 1, 3
            call MPI_Comm_set_attr(MPI_COMM_WORLD, keys(i), -4 * large, error)
        end do
        call MPI_Comm_dup(MPI_COMM_WORLD, copy, error)
        call MPI_Comm_get_attr(copy, keys(1), value, is_set, error)
        call check(is_set .and. value == -3 * large, 'a copying function')
        call MPI_Comm_get_attr(copy, keys(2), value, is_set, error)
        call check(is_set .and. value == -4 * large, 'MPI_COMM_DUP_FN')
        call MPI_Comm_get_attr(copy, keys(3), value, is_set, error)
        call check(.not. is_set, 'MPI_COMM_NULL_COPY_FN')
        call MPI_Comm_free(copy, error)
        call check(seen == -3, 'a deleting function')
    end subroutine

#ifdef F08
    subroutine append_digit(from, to, count, type)
        type(c_ptr), value :: from, to
        integer, pointer :: lower, higher
#else
    subroutine append_digit(lower, higher, count, type)
        integer :: lower, higher
#endif
        integer :: count
        HANDLE(MPI_Datatype) :: type

#ifdef F08
        call c_f_pointer(from, lower)
        call c_f_pointer(to, higher)
#endif
        if (count == 1 .and. type == MPI_INTEGER) higher = lower * 10**(1 + int(log10(higher + 0.5))) + higher
    end subroutine

    subroutine note_error(comm, code)
        HANDLE(MPI_Comm) :: comm
        integer :: code

        if (comm == MPI_COMM_SELF) seen = code
    end subroutine

    subroutine query(state, status, code)
        integer(address) :: state
        STATUS(status)
        integer :: code

        FIELD(status, MPI_TAG) = int(state)
        call MPI_Status_set_elements(status, MPI_INTEGER, 3, code)
    end subroutine

    subroutine release(state, code)
        integer(address) :: state
        integer :: code

        seen = int(state)
        code = MPI_SUCCESS
    end subroutine

    subroutine cancel(state, is_complete, code)
        integer(address) :: state
        logical :: is_complete
        integer :: code

        seen = merge(1, -1, is_complete)
        code = MPI_SUCCESS
    end subroutine

    subroutine callbacks
        integer(address), save :: state = 42
        integer :: digits, code, i
        HANDLE(MPI_Op) :: operation
        HANDLE(MPI_Errhandler) :: handler
        HANDLE(MPI_Request) :: request
        STATUS(status)

        call MPI_Op_create(append_digit, .false., operation, error)
        call MPI_Scan(rank + 1, digits, 1, MPI_INTEGER, operation, MPI_COMM_WORLD, error)
        call check(digits == sum([(i * 10**(rank + 1 - i), i=1, rank + 1)]), 'an operation')

        call MPI_Comm_create_errhandler(note_error, handler, error)
        call MPI_Comm_set_errhandler(MPI_COMM_SELF, handler, error)
        call MPI_Send(rank, 1, MPI_INTEGER, 1, 0, MPI_COMM_SELF, code)
        call check(code == MPI_ERR_RANK .and. seen == MPI_ERR_RANK, 'an error handler')

        call MPI_Grequest_start(query, release, cancel, state, request, error)
        call MPI_Cancel(request, error)
        call check(seen == -1, 'a cancelling function')
        call MPI_Grequest_complete(request, error)
        call MPI_Wait(request, status, error)
        call check(seen == 42 .and. FIELD(status, MPI_TAG) == 42, 'a generalized request')
    end subroutine

    subroutine memory
        integer, target :: room(100)
        integer :: size
#if defined F08 || defined MPI_5
        integer, pointer, volatile :: exposed
        type(c_ptr) :: base
        HANDLE(MPI_Win) :: window

        call MPI_Win_allocate(4_address, 4, MPI_INFO_NULL, MPI_COMM_WORLD, base, window, error)
        call c_f_pointer(base, exposed)
        call MPI_Win_fence(0, window, error)
        call MPI_Put(rank, 1, MPI_INTEGER, right, 0_address, 1, MPI_INTEGER, window, error)
        call MPI_Win_fence(0, window, error)
        call check(exposed == left, 'a window')
        call MPI_Win_free(window, error)
#endif

        room = 9
        call MPI_Buffer_attach(room, 400, error)
#ifdef F08
        call MPI_Buffer_detach(base, size)
        call check(size == 400 .and. c_associated(base, c_loc(room)), 'a detached buffer')
#else
        call MPI_Buffer_detach(room, size, error)
        call check(size == 400 .and. all(room == 9), 'a detached buffer')
#endif
    end subroutine

    subroutine files
        HANDLE(MPI_File) :: file
        HANDLE(MPI_Request) :: request
        STATUS(status)
        integer(MPI_OFFSET_KIND) :: offset
        integer, volatile :: got(2)
        integer :: code, class, count

        call MPI_File_open(MPI_COMM_WORLD, 'no/such/file', MPI_MODE_RDONLY, MPI_INFO_NULL, file, code)
        call MPI_Error_class(code, class, error)
        call check(class /= MPI_SUCCESS .and. file == MPI_FILE_NULL, 'a file that cannot be opened')

        call MPI_File_open(MPI_COMM_WORLD, 'numbers   ', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                           MPI_INFO_NULL, file, code)
        offset = 5000000000_MPI_OFFSET_KIND
        call MPI_File_set_view(file, offset, MPI_INTEGER, MPI_INTEGER, 'native', MPI_INFO_NULL, error)
        offset = 2 * rank
        call MPI_File_write_at_all(file, offset, [rank, 7], 2, MPI_INTEGER, status, error)
        call MPI_File_sync(file, error)
        call MPI_Barrier(MPI_COMM_WORLD, error)
        offset = 2 * left
        call MPI_File_iread_at(file, offset, got, 2, MPI_INTEGER, request, error)
        call MPI_Wait(request, status, error)
        call MPI_Get_count(status, MPI_INTEGER, count, error)
        call MPI_File_get_size(file, offset, error)
        call check(all(got == [left, 7]) .and. count == 2 .and. offset == 5000000000_MPI_OFFSET_KIND + 8 * ranks, 'a file')
        call MPI_File_close(file, error)
    end subroutine

#ifndef HEADER
    subroutine module_procedures
        real(8) :: numbers(3)
        integer(2) :: short
        integer :: sizes(2)
        type(MPI_Comm) :: one, other
        class(*), allocatable :: anything

        call MPI_Sizeof(numbers, sizes(1), error)
        call MPI_Sizeof(short, sizes(2), error)
        call check(all(sizes == [8, 2]), 'MPI_Sizeof')
        one%MPI_VAL = 1
        other%MPI_VAL = 2
        call check(one == one .and. one /= other .and. .not. (one == other .or. one /= one), 'comparisons')
        allocate (anything, source=other)
        call check(storage_size(anything) == 32 .and. transfer(anything, 0) == 2, 'a polymorphic handle')
    end subroutine
#endif

#if defined F08 && defined MPI_5
    subroutine keywords_and_large_counts
        integer(MPI_COUNT_KIND) :: count
        integer :: got(2), fields(MPI_STATUS_SIZE)
        type(MPI_Datatype) :: vast
        type(MPI_Request) :: requests(1)
        type(MPI_Status) :: statuses(1), status

        call MPI_Type_contiguous(oldtype=MPI_BYTE, newtype=vast, count=5000000000_MPI_COUNT_KIND)
        call PMPI_Type_size(vast, size=count)
        call check(count == 5000000000_MPI_COUNT_KIND, 'a large count')
        call MPI_Irecv(buf=got, count=2_MPI_COUNT_KIND, datatype=MPI_INTEGER, source=left, tag=3, &
                       comm=MPI_COMM_WORLD, request=requests(1))
        call MPI_Send([rank, 4], 2, MPI_INTEGER, dest=right, tag=3, comm=MPI_COMM_WORLD)
        call MPI_Waitall(1, array_of_statuses=statuses, array_of_requests=requests, ierror=error)
        call MPI_Status_f082f(statuses(1), fields)
        call MPI_Status_f2f08(fields, status)
        call MPI_Get_count(status, MPI_INTEGER, count)
        call check(all(got == [left, 4]) .and. fields(MPI_TAG) == 3 .and. count == 2, 'keywords')
    end subroutine
#endif
end module

program bindings
    use cases
    implicit none
    character(MPI_MAX_LIBRARY_VERSION_STRING) :: version
    integer :: length

    call MPI_Init_thread(MPI_THREAD_FUNNELED, length, error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    call check(MPI_Wtime() > 0 .and. MPI_Wtick() < 1, 'the clock')
    call sentinels
    call indexes_and_statuses
    call texts
    call logicals
    call attributes
    call callbacks
    call memory
    call files
#ifndef HEADER
    call module_procedures
#endif
#if defined F08 && defined MPI_5
    call keywords_and_large_counts
#endif
    call MPI_Get_library_version(version, length, error)
    if (rank == 0) print '(a, a)', version(1:4), ' passed'
    call MPI_Finalize(error)
end program
