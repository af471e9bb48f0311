! The modules mpi and mpi_f08. They only declare: every symbol is in libmpifort, which is written in C.
! The inner modules have MPICH's names, because these are part of the symbols.

! Earlier versions are not reliable in passing any type and rank to a BIND(C) procedure.
#define HAS_STANDARD_DESCRIPTORS (__GNUC__ >= 12)

module mpi_f08_types
    implicit none

    type, bind(C) :: MPI_Status
        integer :: count_lo, count_hi_and_cancelled
        integer :: MPI_SOURCE, MPI_TAG, MPI_ERROR
    end type

    include 'fortran_handles.inc'

    interface MPI_Sizeof
        subroutine MPI_Sizeof_f08ts(x, size, ierror)
            type(*), intent(in) :: x(..)
            integer, intent(out) :: size
            integer, optional, intent(out) :: ierror
        end subroutine
    end interface
end module

module mpi
    use, intrinsic :: iso_c_binding, only: c_ptr
    use mpi_f08_types
    implicit none
    private :: c_ptr

    include 'f77_constants.inc'
    include 'shared.inc'
    include 'f77_interfaces.inc'

    interface
        subroutine MPI_F_sync_reg(buf)
            !GCC$ ATTRIBUTES NO_ARG_CHECK :: buf
            type(*), target :: buf(*)
        end subroutine
    end interface
end module

module mpi_f08_compile_constants
    use mpi_f08_types
    implicit none

    include 'f08_constants.inc'
    logical, parameter :: MPI_SUBARRAYS_SUPPORTED = .true.
    logical, parameter :: MPI_ASYNC_PROTECTS_NONBLOCKING = .true.
end module

module mpi_f08_link_constants
    use mpi_f08_types
    implicit none

    integer, bind(C, name='MPIR_F08_MPI_BOTTOM'), target :: MPI_BOTTOM
    integer, bind(C, name='MPIR_F08_MPI_IN_PLACE'), target :: MPI_IN_PLACE
    type(MPI_Status), bind(C, name='MPIR_F08_MPI_STATUS_IGNORE_OBJ'), target :: MPI_STATUS_IGNORE
    type(MPI_Status), bind(C, name='MPIR_F08_MPI_STATUSES_IGNORE_OBJ'), target :: MPI_STATUSES_IGNORE(1)
    integer, target :: MPI_BUFFER_AUTOMATIC(1), MPI_ERRCODES_IGNORE(1)
    integer, target :: MPI_UNWEIGHTED(1), MPI_WEIGHTS_EMPTY(1)
    character, target :: MPI_ARGV_NULL(1), MPI_ARGVS_NULL(1, 1)
end module

module mpi_f08
    use, intrinsic :: iso_c_binding, only: c_ptr
    use mpi_f08_compile_constants
    use mpi_f08_link_constants
    implicit none
    private :: c_ptr

    include 'callbacks.inc'
#include "f08_interfaces.inc"

    interface MPI_F_sync_reg
        subroutine MPI_F_sync_reg_f08ts(buf)
            type(*), asynchronous, target :: buf(..)
        end subroutine
    end interface
end module
