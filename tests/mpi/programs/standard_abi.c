/* What differs between the standard ABI and MPICH's: constants that go in and come out, arrays of
 * handles, and callbacks. It needs at least two ranks. */
#include "harness.h"

#include <stdint.h>
#include <string.h>

static void ranks_and_tags(void)
{
    MPI_Status status = {.MPI_ERROR = 4711};
    MPI_Group group;
    MPI_Comm line;
    int ranks[2] = {MPI_PROC_NULL, 1};
    int translated[2];

    MPI_Sendrecv(&rank, 1, MPI_INT, next, 7, translated, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 WORLD, &status);
    CHECK(status.MPI_SOURCE == previous && status.MPI_TAG == 7 && status.MPI_ERROR == 4711);
    MPI_Recv(translated, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);

    MPI_Comm_group(WORLD, &group);
    MPI_Group_translate_ranks(group, 2, ranks, group, translated);
    CHECK(translated[0] == MPI_PROC_NULL && translated[1] == 1);
    MPI_Group_free(&group);
    CHECK(group == MPI_GROUP_NULL);

    MPI_Cart_create(WORLD, 1, &size, &(int){false}, false, &line);
    MPI_Cart_shift(line, 0, 1, &ranks[0], &ranks[1]);
    CHECK(ranks[0] == (rank > 0 ? previous : MPI_PROC_NULL));
    MPI_Comm_free(&line);
}

static void fields_of_a_status(void)
{
    MPI_Status status = {0};
    int value;

    MPI_Status_set_source(&status, MPI_ANY_SOURCE);
    MPI_Status_set_tag(&status, MPI_ANY_TAG);
    MPI_Status_set_error(&status, MPI_ERR_ROOT);
    MPI_Status_set_elements_c(&status, MPI_BYTE, 3LL << 32);
    CHECK(status.MPI_SOURCE == MPI_ANY_SOURCE && status.MPI_TAG == MPI_ANY_TAG &&
          status.MPI_ERROR == MPI_ERR_ROOT);
    CHECK(!MPI_Status_get_source(&status, &value) && value == MPI_ANY_SOURCE);
    CHECK(!MPI_Status_get_tag(&status, &value) && value == MPI_ANY_TAG);
    CHECK(!MPI_Status_get_error(&status, &value) && value == MPI_ERR_ROOT);
    CHECK(count_of(&status, MPI_DOUBLE) == 3 << 29);
}

/* Each of these is a valid constant in MPICH's interface. */
static void wrong_numbers_stay_wrong(void)
{
    MPI_Comm copy;

    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Recv(NULL, 0, MPI_INT, -2, 0, copy, MPI_STATUS_IGNORE)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Recv(NULL, 0, MPI_INT, 0, -1, copy, MPI_STATUS_IGNORE)) == MPI_ERR_TAG);
    CHECK(class_of(MPI_Send(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, copy)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Send(&rank, 1, (MPI_Datatype)copy, 0, 0, copy)) == MPI_ERR_TYPE);
    MPI_Comm_free(&copy);
}

enum {
    MANY = 1000
};

/* More than fit on the stack. */
static void long_arrays(void)
{
    static MPI_Request requests[2 * MANY];
    static MPI_Status statuses[2 * MANY];

    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(NULL, 0, MPI_INT, previous, i, WORLD, &requests[i]);
        MPI_Isend(NULL, 0, MPI_INT, next, i, WORLD, &requests[MANY + i]);
    }
    MPI_Waitall(2 * MANY, requests, statuses);
    for (int i = 0; i < MANY; i++)
        CHECK(statuses[i].MPI_TAG == i && requests[i] == MPI_REQUEST_NULL &&
              requests[MANY + i] == MPI_REQUEST_NULL);
}

/* Rank 0 has as many sources as there are others, and no destination. The arrays that do not count
 * are at addresses that cannot be read. */
static void arrays_whose_length_the_communicator_gives(void)
{
    const MPI_Datatype *nowhere = (const MPI_Datatype *)8;
    int *ones = (int *)allocate(size * sizeof *ones);
    int *others = (int *)allocate(size * sizeof *others);
    int *values = (int *)allocate(size * sizeof *values);
    int *places = (int *)allocate(size * sizeof *places);
    MPI_Aint *addresses = (MPI_Aint *)allocate(size * sizeof *addresses);
    MPI_Datatype *types = (MPI_Datatype *)allocate(size * sizeof(MPI_Datatype));
    MPI_Request request;
    MPI_Comm star;

    for (int i = 0; i < size; i++) {
        ones[i] = 1, others[i] = i + 1, values[i] = rank, types[i] = MPI_INT;
        addresses[i] = places[i] = i * (int)sizeof(int);
    }
    MPI_Alltoallw_init(MPI_IN_PLACE, NULL, NULL, nowhere, values, ones, places, types, WORLD,
                       MPI_INFO_NULL, &request);
    MPI_Start(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
    CHECK(values[next] == next);

    MPI_Dist_graph_create_adjacent(WORLD, rank == 0 ? size - 1 : 0, others, MPI_UNWEIGHTED,
                                   rank != 0, &(int){0}, MPI_UNWEIGHTED, MPI_INFO_NULL, false,
                                   &star);
    MPI_Neighbor_alltoallw(&rank, ones, addresses, rank == 0 ? nowhere : types, values, ones,
                           addresses, rank == 0 ? types : nowhere, star);
    CHECK(rank != 0 || (values[0] == 1 && values[size - 2] == size - 1));
    MPI_Comm_free(&star);
}

static void contents_of_types(void)
{
    const int distributions[] = {MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE};
    const int arguments[] = {2, MPI_DISTRIBUTE_DFLT_DARG};
    MPI_Datatype inner[2] = {MPI_BYTE, MPI_BYTE};
    MPI_Datatype type;
    MPI_Count counts[2];
    int numbers[12];

    MPI_Type_create_darray(2, 1, 2, (int[]){56, 121}, distributions, arguments, (int[]){2, 1},
                           MPI_ORDER_FORTRAN, MPI_FLOAT, &type);
    MPI_Type_get_contents(type, 12, 0, 2, numbers, NULL, inner);
    CHECK(memcmp(numbers,
                 (int[]){2, 1, 2, 56, 121, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE, 2,
                         MPI_DISTRIBUTE_DFLT_DARG, 2, 1, MPI_ORDER_FORTRAN},
                 sizeof numbers) == 0);
    CHECK(inner[0] == MPI_FLOAT && inner[1] == MPI_BYTE);
    MPI_Type_free(&type);

    MPI_Type_create_darray_c(2, 1, 2, (MPI_Count[]){56, 121}, distributions, arguments,
                             (int[]){2, 1}, MPI_ORDER_C, MPI_FLOAT, &type);
    MPI_Type_get_contents_c(type, 10, 0, 2, 1, numbers, NULL, counts, inner);
    CHECK(memcmp(numbers,
                 (int[]){2, 1, 2, MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_NONE, 2,
                         MPI_DISTRIBUTE_DFLT_DARG, 2, 1, MPI_ORDER_C},
                 10 * sizeof(int)) == 0);
    MPI_Type_free(&type);
}

static int predefined(int key)
{
    int *value;
    int is_set;

    MPI_Comm_get_attr(WORLD, key, &value, &is_set);
    CHECK(is_set);
    return *value;
}

static void predefined_attributes(void)
{
    MPI_Win window;
    int *value;
    int added;

    CHECK(predefined(MPI_HOST) == MPI_PROC_NULL && predefined(MPI_IO) == MPI_ANY_SOURCE);
    CHECK(predefined(MPI_LASTUSEDCODE) == MPI_ERR_LASTCODE && predefined(MPI_TAG_UB) >= 32767);
    MPI_Add_error_class(&added);
    CHECK(added > MPI_ERR_LASTCODE && predefined(MPI_LASTUSEDCODE) == added);
    MPI_Win_create_dynamic(MPI_INFO_NULL, WORLD, &window);
    MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &value, &(int){0});
    CHECK(*value == MPI_WIN_FLAVOR_DYNAMIC);
    MPI_Win_get_attr(window, MPI_WIN_MODEL, &value, &(int){0});
    CHECK(*value == MPI_WIN_UNIFIED);
    MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, &value, &(int){0});
    CHECK(*value == 1);
    MPI_Win_free(&window);
}

static struct {
    int calls;
    intptr_t handle;
    int code;
} seen;

static void note_error(MPI_Comm *communicator, int *code, ...)
{
    seen.calls++, seen.handle = (intptr_t)*communicator, seen.code = *code;
}

static int refuse_copy(MPI_Datatype type, int key, void *state, void *value, void *copy, int *flag)
{
    (void)key, (void)copy, (void)flag;
    CHECK(type == MPI_INT && state == (void *)1 && value == (void *)2);
    return MPI_ERR_QUOTA;
}

static void add(void *in, void *in_and_out, int *count, MPI_Datatype *type)
{
    CHECK(*count == 1 && *type == MPI_INT);
    *(int *)in_and_out += *(int *)in;
}

static void multiply(void *in, void *in_and_out, MPI_Count *count, MPI_Datatype *type)
{
    CHECK(*count == 1 && *type == MPI_INT);
    *(int *)in_and_out *= *(int *)in;
}

/* The same function may be given any number of times. */
static void operations(void)
{
    MPI_Op sum;
    MPI_Op product;

    for (int round = 0; round < 2 * MANY; round++) {
        int value = 5;

        MPI_Op_create(add, true, &sum);
        MPI_Op_create_c(multiply, true, &product);
        MPI_Reduce_local(&round, &value, 1, MPI_INT, sum);
        MPI_Reduce_local(&round, &value, 1, MPI_INT, product);
        CHECK(value == (5 + round) * round);
        MPI_Op_free(&sum);
        MPI_Op_free(&product);
    }
}

static void error_handlers(void)
{
    MPI_Errhandler handler;
    MPI_Datatype copy;
    int key;

    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Errhandler_free(&handler);
    MPI_Bcast(&key, 1, MPI_INT, size, WORLD);
    CHECK(seen.calls == 1 && seen.handle == (intptr_t)WORLD && class_of(seen.code) == MPI_ERR_ROOT);
    MPI_Alltoallw(NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, MPI_COMM_NULL);
    CHECK(seen.calls == 2 && class_of(seen.code) == MPI_ERR_COMM);

    MPI_Type_create_keyval(refuse_copy, MPI_TYPE_NULL_DELETE_FN, &key, (void *)1);
    MPI_Type_set_attr(MPI_INT, key, (void *)2);
    CHECK(class_of(MPI_Type_dup(MPI_INT, &copy)) == MPI_ERR_QUOTA);
    MPI_Type_delete_attr(MPI_INT, key);
    MPI_Type_free_keyval(&key);
    CHECK(key == MPI_KEYVAL_INVALID);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
}

static int describe_request(void *state, MPI_Status *status)
{
    status->MPI_SOURCE = MPI_PROC_NULL;
    status->MPI_TAG = *(int *)state;
    MPI_Status_set_cancelled(status, false);
    return MPI_Status_set_elements(status, MPI_SHORT, 3);
}

static int forget_request(void *state)
{
    *(int *)state = 0;
    return MPI_SUCCESS;
}

static int cancel_request(void *state, int is_complete)
{
    *(int *)state += 1 + is_complete;
    return MPI_SUCCESS;
}

static void generalized_requests(void)
{
    MPI_Request request;
    MPI_Status status;
    int state = 40;

    MPI_Grequest_start(describe_request, forget_request, cancel_request, &state, &request);
    MPI_Cancel(&request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == 41 && state == 0);
    CHECK(count_of(&status, MPI_BYTE) == 6 && request == MPI_REQUEST_NULL);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {CASE(ranks_and_tags),
                                             CASE(fields_of_a_status),
                                             CASE(wrong_numbers_stay_wrong),
                                             CASE(long_arrays),
                                             CASE(arrays_whose_length_the_communicator_gives),
                                             CASE(contents_of_types),
                                             CASE(predefined_attributes),
                                             CASE(operations),
                                             CASE(error_handlers),
                                             CASE(generalized_requests)};

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
