/* Attributes and error handlers on each kind of object, by their new and old names, and the entries
 * through which Fortran reaches them. */
#include "comm/mpi/fortran.h"
#include "harness.h"

void ampi_migrate_(const MPI_Fint *hints, MPI_Fint *error);
void ampi_load_start_measure_(MPI_Fint *error);
void ampi_load_stop_measure_(MPI_Fint *error);
void ampi_load_reset_measure_(MPI_Fint *error);
void ampi_load_set_value_(const double *value, MPI_Fint *error);
void ampi_set_migratable_(const MPI_Fint *is_migratable, MPI_Fint *error);

/* What the last callback was given. */
static struct {
    int object;
    int code;
    void *value;
} seen;

static int note_deletion(int object, int key, void *value, void *state)
{
    CHECK(state == &seen);
    seen.object = object;
    seen.code = key;
    seen.value = value;
    return MPI_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void note_error(int *object, int *code, ...)
{
    seen.object = *object;
    seen.code = *code;
}

static MPI_Win create_window(void)
{
    static int memory[4];
    MPI_Win window;

    MPI_Win_create(memory, sizeof memory, sizeof *memory, MPI_INFO_NULL, WORLD, &window);
    return window;
}

static void a_communicators_attribute_has_old_names_too(void)
{
    void *value;
    int key;
    int is_set;

    MPI_Keyval_create(MPI_NULL_COPY_FN, note_deletion, &key, &seen);
    MPI_Attr_put(WORLD, key, &rank);
    MPI_Comm_get_attr(WORLD, key, &value, &is_set);
    CHECK(is_set && value == &rank);
    MPI_Attr_delete(WORLD, key);
    CHECK(seen.object == WORLD && seen.code == key && seen.value == &rank);
    MPI_Comm_set_attr(WORLD, key, &size);
    MPI_Attr_get(WORLD, key, &value, &is_set);
    CHECK(is_set && value == &size);
    MPI_Comm_delete_attr(WORLD, key);
    MPI_Attr_get(WORLD, key, &value, &is_set);
    MPI_Keyval_free(&key);
    CHECK(!is_set && seen.value == &size && key == MPI_KEYVAL_INVALID);
}

static void a_types_attribute_follows_its_copy(void)
{
    MPI_Datatype copy;
    void *value;
    int key;
    int is_set;

    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, note_deletion, &key, &seen);
    MPI_Type_set_attr(MPI_INT, key, &next);
    MPI_Type_dup(MPI_INT, &copy);
    MPI_Type_delete_attr(MPI_INT, key);
    MPI_Type_get_attr(MPI_INT, key, &value, &is_set);
    CHECK(!is_set && seen.object == MPI_INT && seen.value == &next);
    MPI_Type_get_attr(copy, key, &value, &is_set);
    MPI_Type_free_keyval(&key);
    CHECK(is_set && value == &next && key == MPI_KEYVAL_INVALID);

    MPI_Datatype freed = copy;
    MPI_Type_free(&copy);
    CHECK(seen.object == freed);
}

static void a_window_has_attributes_of_its_own_and_the_programs(void)
{
    MPI_Win window = create_window();
    void *value;
    int key;
    int is_set;

    MPI_Win_get_attr(window, MPI_WIN_SIZE, &value, &is_set);
    CHECK(is_set && *(MPI_Aint *)value == 4 * sizeof(int));
    MPI_Win_get_attr(window, MPI_WIN_CREATE_FLAVOR, &value, &is_set);
    CHECK(is_set && *(int *)value == MPI_WIN_FLAVOR_CREATE);
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note_deletion, &key, &seen);
    MPI_Win_set_attr(window, key, &previous);
    MPI_Win_get_attr(window, key, &value, &is_set);
    CHECK(is_set && value == &previous);
    MPI_Win_delete_attr(window, key);
    MPI_Win_free_keyval(&key);
    CHECK(seen.object == window && seen.value == &previous && key == MPI_KEYVAL_INVALID);
    MPI_Win_free(&window);
}

static void a_communicators_handler_has_old_names_too(void)
{
    MPI_Errhandler handlers[3];
    MPI_Comm comm;

    MPI_Comm_dup(WORLD, &comm);
    MPI_Errhandler_create(note_error, &handlers[0]);
    MPI_Errhandler_set(comm, handlers[0]);
    MPI_Errhandler_get(comm, &handlers[1]);
    MPI_Comm_get_errhandler(comm, &handlers[2]);
    CHECK(handlers[1] == handlers[0] && handlers[2] == handlers[0]);
    for (size_t i = 0; i < COUNT_OF(handlers); i++)
        MPI_Errhandler_free(&handlers[i]);
    MPI_Send(NULL, 0, MPI_INT, size, 0, comm);
    CHECK(seen.object == comm && class_of(seen.code) == MPI_ERR_RANK);
    MPI_Comm_free(&comm);
}

static void a_windows_handler_gets_the_window(void)
{
    MPI_Win window = create_window();
    MPI_Errhandler handler;
    MPI_Errhandler told;

    MPI_Win_get_errhandler(window, &told);
    CHECK(told == MPI_ERRORS_ARE_FATAL);
    MPI_Win_create_errhandler(note_error, &handler);
    MPI_Win_set_errhandler(window, handler);
    MPI_Win_get_errhandler(window, &told);
    CHECK(told == handler && MPI_Win_call_errhandler(window, MPI_ERR_DISP) == MPI_SUCCESS);
    CHECK(seen.object == window && seen.code == MPI_ERR_DISP);
    MPI_Errhandler_free(&handler);
    MPI_Errhandler_free(&told);
    MPI_Win_free(&window);
}

static void c_sees_fortrans_attribute_through_a_pointer(void)
{
    MPI_Win window = create_window();
    MPI_Aint values[3];
    MPI_Aint *pointers[3];
    int keys[3];
    int is_set;

    MPI_Comm_create_keyval(NULL, NULL, &keys[0], NULL);
    MPI_Type_create_keyval(NULL, NULL, &keys[1], NULL);
    MPI_Win_create_keyval(NULL, NULL, &keys[2], NULL);
    MPII_Comm_set_attr(WORLD, keys[0], (void *)10, ATTRIBUTE_ADDRESS);
    MPII_Type_set_attr(MPI_INT, keys[1], (void *)11, ATTRIBUTE_ADDRESS);
    MPII_Win_set_attr(window, keys[2], (void *)12, ATTRIBUTE_ADDRESS);
    MPII_Comm_get_attr(WORLD, keys[0], &values[0], &is_set, ATTRIBUTE_ADDRESS);
    MPII_Type_get_attr(MPI_INT, keys[1], &values[1], &is_set, ATTRIBUTE_ADDRESS);
    MPII_Win_get_attr(window, keys[2], &values[2], &is_set, ATTRIBUTE_ADDRESS);
    MPI_Comm_get_attr(WORLD, keys[0], &pointers[0], &is_set);
    MPI_Type_get_attr(MPI_INT, keys[1], &pointers[1], &is_set);
    MPI_Win_get_attr(window, keys[2], &pointers[2], &is_set);
    for (int i = 0; i < 3; i++)
        CHECK(values[i] == 10 + i && *pointers[i] == 10 + i);
    MPI_Win_free(&window);
}

static int delete_by_proxy(MPI_Delete_function *function, int object, int key, int kind,
                           void *value, void *state)
{
    CHECK(function == note_deletion && kind == ATTRIBUTE_POINTER);
    return function(-object, key, value, state);
}

static void fortrans_key_calls_back_through_its_proxy(void)
{
    int key;

    MPI_Comm_create_keyval(NULL, note_deletion, &key, &seen);
    MPII_Keyval_set_proxy(key, NULL, (program_function *)delete_by_proxy);
    MPI_Comm_set_attr(WORLD, key, &rank);
    MPI_Comm_delete_attr(WORLD, key);
    CHECK(seen.object == -WORLD && seen.value == &rank);
    MPI_Comm_free_keyval(&key);
}

static void query_in_fortran(const int *state, MPI_Fint *status, MPI_Fint *error)
{
    status[MPI_F_TAG] = *state;
    *error = MPI_SUCCESS;
}

static void free_in_fortran(int *state, MPI_Fint *error)
{
    *state = 0;
    *error = MPI_SUCCESS;
}

static void fortrans_request_calls_back_with_an_error_argument(void)
{
    MPI_Request request;
    MPI_Status status;
    int state = 77;

    MPI_Grequest_start((MPI_Grequest_query_function *)(program_function *)query_in_fortran,
                       (MPI_Grequest_free_function *)(program_function *)free_in_fortran,
                       (MPI_Grequest_cancel_function *)(program_function *)query_in_fortran, &state,
                       &request);
    MPII_Grequest_set_lang_f77(request);
    MPI_Grequest_complete(request);
    CHECK(MPI_Wait(&request, &status) == MPI_SUCCESS && status.MPI_TAG == 77 && state == 0);
}

static void fortrans_adaptive_calls_give_their_results(void)
{
    MPI_Fint errors[6] = {-1, -1, -1, -1, -1, -1};

    ampi_load_stop_measure_(&errors[0]);
    ampi_load_reset_measure_(&errors[1]);
    ampi_load_start_measure_(&errors[2]);
    ampi_load_set_value_(&(double){1}, &errors[3]);
    ampi_set_migratable_(&(MPI_Fint){0}, &errors[4]);
    ampi_migrate_(&(MPI_Fint){MPI_INFO_NULL}, &errors[5]);
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        CHECK(errors[i] == MPI_SUCCESS);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    ampi_load_set_value_(&(double){-1}, &errors[0]);
    CHECK(class_of(errors[0]) == MPI_ERR_ARG);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(a_communicators_attribute_has_old_names_too),
        CASE(a_types_attribute_follows_its_copy),
        CASE(a_window_has_attributes_of_its_own_and_the_programs),
        CASE(a_communicators_handler_has_old_names_too),
        CASE(a_windows_handler_gets_the_window),
        CASE(c_sees_fortrans_attribute_through_a_pointer),
        CASE(fortrans_key_calls_back_through_its_proxy),
        CASE(fortrans_request_calls_back_with_an_error_argument),
        CASE(fortrans_adaptive_calls_give_their_results),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
