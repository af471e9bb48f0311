! What the Fortran programs share. It uses no MPI, so one build serves all.
module checking
    implicit none
    integer :: checks = 0
contains
    subroutine check(holds, what)
        logical, intent(in) :: holds
        character(*), intent(in) :: what

        if (.not. holds) error stop 'wrong: ' // what
        checks = checks + 1
    end subroutine
end module
