/* Handles as integers, and the questions about the binary interface. It builds for both of those.
 */
#include "harness.h"

#include <string.h>

#ifdef MPI_ABI_VERSION
#define CHECK_FORTRAN(kind, handle)
#else
#define CHECK_FORTRAN(kind, handle)                                                                \
    CHECK(MPI_##kind##_c2f(handle) == MPI_##kind##_toint(handle) &&                                \
          MPI_##kind##_f2c(MPI_##kind##_toint(handle)) == (handle))
#endif

#define CHECK_BOTH_WAYS(kind, handle)                                                              \
    CHECK(MPI_##kind##_fromint(MPI_##kind##_toint(handle)) == (handle));                           \
    CHECK_FORTRAN(kind, handle)

static void predefined_handles_are_their_integers(void)
{
    CHECK(MPI_Comm_toint(WORLD) == (long)WORLD);
    CHECK(MPI_Type_toint(MPI_DOUBLE_INT) == (long)MPI_DOUBLE_INT);
    CHECK_BOTH_WAYS(Comm, WORLD);
    CHECK_BOTH_WAYS(Errhandler, MPI_ERRORS_RETURN);
    CHECK_BOTH_WAYS(File, MPI_FILE_NULL);
    CHECK_BOTH_WAYS(Group, MPI_GROUP_EMPTY);
    CHECK_BOTH_WAYS(Info, MPI_INFO_ENV);
    CHECK_BOTH_WAYS(Message, MPI_MESSAGE_NO_PROC);
    CHECK_BOTH_WAYS(Op, MPI_SUM);
    CHECK_BOTH_WAYS(Request, MPI_REQUEST_NULL);
    CHECK_BOTH_WAYS(Session, MPI_SESSION_NULL);
    CHECK_BOTH_WAYS(Type, MPI_DOUBLE_INT);
    CHECK_BOTH_WAYS(Win, MPI_WIN_NULL);
}

static void other_handles_work_after_the_way_back(void)
{
    MPI_Comm communicator;
    int member;

    MPI_Comm_split(WORLD, 0, -rank, &communicator);
    CHECK_BOTH_WAYS(Comm, communicator);

    int integer = MPI_Comm_toint(communicator);
    CHECK(integer < 0 || integer > 4095);
    MPI_Comm_rank(MPI_Comm_fromint(integer), &member);
    CHECK(member == size - 1 - rank);
    MPI_Comm_free(&communicator);
}

static bool has(MPI_Info info, const char *key, const char *expected)
{
    char value[16];
    int is_set;

    MPI_Info_get(info, key, sizeof value - 1, value, &is_set);
    return is_set && strcmp(value, expected) == 0;
}

static void the_interface_is_described(void)
{
    MPI_Info info;
    int major;
    int minor;

    MPI_Abi_get_version(&major, &minor);
#ifdef MPI_ABI_VERSION
    CHECK(major == 1 && minor == 0);
#else
    CHECK(major == -1 && minor == -1);
#endif
    MPI_Abi_get_info(&info);
    CHECK(has(info, "mpi_aint_size", "8") && has(info, "mpi_count_size", "8") &&
          has(info, "mpi_offset_size", "8"));
    MPI_Info_free(&info);
}

static void fortran_is_described_and_cannot_be_changed(void)
{
    MPI_Info info;
    int yes = -1;
    int no = -1;
    int is_set;

    MPI_Abi_get_fortran_info(&info);
    CHECK(has(info, "mpi_logical_size", "4") && has(info, "mpi_double_precision_size", "8"));
    CHECK(has(info, "mpi_real8_supported", "true") && has(info, "mpi_real2_supported", "true"));
    CHECK(MPI_Abi_set_fortran_info(info) == MPI_ERR_ABI);
    MPI_Info_free(&info);
    MPI_Abi_get_fortran_booleans(sizeof yes, &yes, &no, &is_set);
    CHECK(is_set && yes == 1 && no == 0);
    CHECK(MPI_Abi_set_fortran_booleans(sizeof yes, &yes, &no) == MPI_ERR_ABI);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(predefined_handles_are_their_integers), CASE(other_handles_work_after_the_way_back),
        CASE(the_interface_is_described), CASE(fortran_is_described_and_cannot_be_changed)};

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
