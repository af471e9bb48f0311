! Array sections with gaps as buffers of mpi_f08. What MPI does to one must equal Fortran's own assignment.
! With an argument, it makes that mistake instead.
program sections
    use checking
    use mpi_f08
    implicit none
    integer, asynchronous, target :: cube(6, 5, 4), got(6, 5, 4)
    integer :: expected(6, 5, 4), theirs(6, 5, 4), rank, ranks, left, right
    type(MPI_Datatype) :: triple
    type(MPI_Request) :: requests(2)
    character(20) :: mistake

    call MPI_Init()
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    cube = cube_of(rank)
    theirs = cube_of(left)
    call MPI_Type_contiguous(3, MPI_INTEGER, triple)
    call MPI_Type_commit(triple)

    call get_command_argument(1, mistake)
    if (mistake /= '') call go_wrong
    call every_count
    call items_across_gaps
    call shared_section
    call collectives
    call persistent
    call one_sided
    call other_descriptors
    call components
    if (rank == 0) print '(a)', 'passed'
    call MPI_Finalize()
contains
    function cube_of(owner)
        integer :: owner, cube_of(6, 5, 4), i

        cube_of = reshape([(1000 * owner + i, i=1, 120)], shape(cube_of))
    end function

    subroutine clear
        got = -1
        expected = -1
    end subroutine

    subroutine every_count
        integer :: count, arrived, flat(24)
        type(MPI_Status) :: statuses(2)

        do count = 0, 24
            call clear
            call MPI_Irecv(got(2:3, 1:5:2, 4:1:-1), count, MPI_INTEGER, left, 0, MPI_COMM_WORLD, requests(1))
            call MPI_Isend(cube(6:1:-2, 2:5, 1:3:2), count, MPI_INTEGER, right, 0, MPI_COMM_WORLD, requests(2))
            call MPI_Waitall(2, requests, statuses)
            call MPI_Get_count(statuses(1), MPI_INTEGER, arrived)
            flat = pack(theirs(6:1:-2, 2:5, 1:3:2), .true.)
            flat(count + 1:) = -1
            expected(2:3, 1:5:2, 4:1:-1) = reshape(flat, [2, 3, 4])
            call check(all(got == expected) .and. arrived == count, 'a part of a section')
        end do
    end subroutine

    subroutine items_across_gaps
        logical :: is_done

        call clear
        expected(1:6:2, 1, 1:2) = theirs(1, 1:3, 1:2)
        call MPI_Sendrecv(cube(1, 1:3, 1:2), 2, triple, right, 0, got(1:6:2, 1, 1:2), 2, triple, left, 0, &
                          MPI_COMM_WORLD, MPI_STATUS_IGNORE)
        call check(all(got == expected), 'a blocking copy')

        got = -1
        call MPI_Irecv(got(1:6:2, 1, 1:2), 2, triple, left, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Isend(cube(1, 1:3, 1:2), 2, triple, right, 0, MPI_COMM_WORLD, requests(2))
        is_done = .false.
        do while (.not. is_done)
            call MPI_Request_get_status(requests(1), is_done, MPI_STATUS_IGNORE)
        end do
        call check(all(got == expected), 'a copy that is seen to be complete')
        got = -2
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call check(all(got == -2), 'a copy that returns once')
    end subroutine

    ! Two receives fill different elements of it.
    subroutine shared_section
        type(MPI_Datatype) :: halves(2)
        integer :: i

        call clear
        do i = 1, 2
            call MPI_Type_create_indexed_block(2, 1, [i - 1, i + 1], MPI_INTEGER, halves(i))
            call MPI_Type_commit(halves(i))
            call MPI_Irecv(got(1, 1:4, 1), 1, halves(i), left, i, MPI_COMM_WORLD, requests(i))
        end do
        call MPI_Send([1, 3], 2, MPI_INTEGER, right, 1, MPI_COMM_WORLD)
        call MPI_Send([2, 4], 2, MPI_INTEGER, right, 2, MPI_COMM_WORLD)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        expected(1, 1:4, 1) = [1, 2, 3, 4]
        call check(all(got == expected), 'two receives in a section')
    end subroutine

    subroutine collectives
        integer :: index, member

        call clear
        call MPI_Allreduce(cube(1, :, 1), got(2, :, 2), 5, MPI_INTEGER, MPI_MAX, MPI_COMM_WORLD)
        call MPI_Iallgather(cube(1, 1:2, 1), 2, MPI_INTEGER, got(3, 1:2, :), 2, MPI_INTEGER, MPI_COMM_WORLD, requests(1))
        call MPI_Waitany(1, requests, index, MPI_STATUS_IGNORE)
        call MPI_Reduce_local(cube(4, :, 1), got(4, :, 1), 5, MPI_INTEGER, MPI_SUM)
        expected(2, :, 2) = cube(1, :, 1) + 1000 * (ranks - 1 - rank)
        do member = 0, ranks - 1
            expected(3, 1:2, member + 1) = cube(1, 1:2, 1) + 1000 * (member - rank)
        end do
        expected(4, :, 1) = cube(4, :, 1) - 1
        call check(all(got == expected), 'collectives')
    end subroutine

    subroutine persistent
        integer :: round

        call clear
        call MPI_Allreduce_init(MPI_IN_PLACE, got(1, :, 1), 5, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &
                                requests(1))
        do round = 1, 3
            got(1, :, 1) = round * [1, 2, 3, 4, 5]
            call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
            if (round == 1) call MPI_Start(requests(1))
            if (round > 1) call MPI_Startall(1, requests)
            call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
            expected(1, :, 1) = ranks * round * [1, 2, 3, 4, 5]
            call check(all(got == expected), 'a persistent collective')
        end do
        call MPI_Request_free(requests(1))
    end subroutine

    subroutine one_sided
        type(MPI_Win) :: window

        call clear
        call MPI_Win_create(cube, 480_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
        call MPI_Win_fence(0, window)
        call MPI_Get(got(5, :, 3), 5, MPI_INTEGER, left, 0_MPI_ADDRESS_KIND, 5, MPI_INTEGER, window)
        call MPI_Accumulate(cube(1, :, 2), 5, MPI_INTEGER, right, 90_MPI_ADDRESS_KIND, 5, MPI_INTEGER, MPI_SUM, window)
        call MPI_Win_fence(0, window)
        expected(5, :, 3) = theirs(1:5, 1, 1)
        call check(all(got == expected), 'a get')
        expected = cube_of(rank)
        expected(1:5, 1, 4) = expected(1:5, 1, 4) + theirs(1, :, 2)
        call check(all(cube == expected), 'an accumulate')
        call MPI_Win_free(window)
    end subroutine

    subroutine send_assumed_size(numbers, flat)
        integer :: numbers(2, *), flat(6)

        call MPI_Allgather(numbers, 2, MPI_INTEGER, flat, 2, MPI_INTEGER, MPI_COMM_SELF)
        call MPI_Iallgather(numbers, 6, MPI_INTEGER, flat, 6, MPI_INTEGER, MPI_COMM_SELF, requests(1))
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
    end subroutine

    subroutine other_descriptors
        type pair
            integer :: first, second
        end type
        type(pair), target :: pairs(3)
        integer, pointer :: seconds(:)
        integer, allocatable :: made(:, :)
        integer :: flat(6)
        character(3) :: words(4)
        character(6) :: joined

        pairs = [pair(1, 2), pair(3, 4), pair(5, 6)]
        seconds => pairs%second
        call MPI_Allgather(seconds, 3, MPI_INTEGER, flat, 3, MPI_INTEGER, MPI_COMM_SELF)
        call check(all(flat(1:3) == [2, 4, 6]), 'a pointer to components')
        made = spread(flat(1:3), 1, 2)
        call MPI_Allgather(made, 6, MPI_INTEGER, flat, 6, MPI_INTEGER, MPI_COMM_SELF)
        call check(all(flat == [2, 2, 4, 4, 6, 6]), 'an array that was allocated by assignment')
        call MPI_Allgather(transpose(made), 6, MPI_INTEGER, flat, 6, MPI_INTEGER, MPI_COMM_SELF)
        call check(all(flat == [2, 4, 6, 2, 4, 6]), 'a transpose')
        call MPI_Allgather(cshift(made, 1, 2), 6, MPI_INTEGER, flat, 6, MPI_INTEGER, MPI_COMM_SELF)
        call check(all(flat == [4, 4, 6, 6, 2, 2]), "an intrinsic's result")
        call send_assumed_size(made, flat)
        call check(all(flat == [2, 2, 4, 4, 6, 6]), 'an array of assumed size')
        words = ['one', 'two', 'six', 'ten']
        call MPI_Sendrecv(words(::2), 6, MPI_CHARACTER, 0, 0, joined, 6, MPI_CHARACTER, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE)
        call check(joined == 'onesix', 'texts')
    end subroutine

    subroutine components
        type particle
            character(3) :: name
            real(8) :: place(2)
            complex(8) :: phase
        end type
        type(particle), asynchronous :: particles(4)
        integer :: i

        particles = [(particle('abc', [i, -i], cmplx(rank, i, 8)), i=1, 4)]
        call MPI_Irecv(particles%place(1), 4, MPI_DOUBLE_PRECISION, left, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Isend(particles(4:1:-2)%phase, 4, MPI_DOUBLE_PRECISION, right, 0, MPI_COMM_WORLD, requests(2))
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE)
        call check(all(nint(particles%place(1)) == [left, 4, left, 2]), 'components')
        call check(all(nint(particles%place(2)) == [-1, -2, -3, -4]), 'the other components')
        if (rank == 0) particles%name = ['one', 'two', 'six', 'ten']
        call MPI_Ibcast(particles%name, 12, MPI_CHARACTER, 0, MPI_COMM_WORLD, requests(1))
        call MPI_Wait(requests(1), MPI_STATUS_IGNORE)
        call check(all(particles%name == ['one', 'two', 'six', 'ten']), 'components that are texts')
    end subroutine

    subroutine go_wrong
        type(MPI_Win) :: window

        select case (mistake)
        case ('count')
            call MPI_Send(cube(1, :, 1), 6, MPI_INTEGER, 0, 0, MPI_COMM_WORLD)
        case ('window')
            call MPI_Win_create(cube(1, :, 1), 20_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
        case ('put')
            call MPI_Win_create(got, 480_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, MPI_COMM_WORLD, window)
            call MPI_Win_fence(0, window)
            call MPI_Put(cube(1, :, 1), 1, triple, 0, 0_MPI_ADDRESS_KIND, 1, triple, window)
        case ('free')
            call MPI_Irecv(got(1, :, 1), 1, triple, 0, 0, MPI_COMM_WORLD, requests(1))
            call MPI_Request_free(requests(1))
        end select
    end subroutine
end program
