/* The tool interface, between MPI_Init and MPI_Finalize. Errors are fatal here, so every error that
 * comes back has been returned and not raised. */
#include "migration.h"

#include <string.h>

typedef unsigned long long reading;

static MPI_T_pvar_session session;

static void begin(void)
{
    int provided;

    CHECK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) == MPI_SUCCESS);
    CHECK(provided == MPI_THREAD_SINGLE);
    CHECK(MPI_T_pvar_session_create(&session) == MPI_SUCCESS);
}

static void end(void)
{
    CHECK(MPI_T_pvar_session_free(&session) == MPI_SUCCESS && session == MPI_T_PVAR_SESSION_NULL);
    CHECK(MPI_T_finalize() == MPI_SUCCESS);
}

static MPI_T_pvar_handle measure(const char *name, int variable_class)
{
    MPI_T_pvar_handle handle;
    int index;
    int count;

    CHECK(MPI_T_pvar_get_index(name, variable_class, &index) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count) == MPI_SUCCESS);
    CHECK(count == 1);
    return handle;
}

static reading value_of(MPI_T_pvar_handle handle)
{
    reading value;

    CHECK(MPI_T_pvar_read(session, handle, &value) == MPI_SUCCESS);
    return value;
}

static void pass_on(int length)
{
    char bytes[100] = {0};

    MPI_Sendrecv_replace(bytes, length, MPI_BYTE, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
}

static void it_works_only_while_it_is_started(void)
{
    char text[MPI_MAX_ERROR_STRING];
    int number;

    CHECK(MPI_T_cvar_get_num(&number) == MPI_T_ERR_NOT_INITIALIZED);
    CHECK(MPI_T_init_thread(99, &number) == MPI_T_ERR_INVALID);
    begin();
    CHECK(MPI_T_init_thread(MPI_THREAD_FUNNELED, &number) == MPI_SUCCESS);
    CHECK(MPI_T_finalize() == MPI_SUCCESS);
    CHECK(MPI_T_cvar_get_num(NULL) == MPI_T_ERR_INVALID);
    end();
    CHECK(MPI_T_finalize() == MPI_T_ERR_NOT_INITIALIZED);
    CHECK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES) == MPI_T_ERR_NOT_INITIALIZED);
    MPI_Error_string(MPI_T_ERR_INVALID_NAME, text, &number);
    CHECK(strstr(text, "name") && class_of(MPI_T_ERR_INVALID_NAME) == MPI_T_ERR_INVALID_NAME);
}

static void a_setting_is_described_with_its_words(void)
{
    char name[32] = "untouched";
    char help[5];
    int lengths[] = {0, sizeof help};
    int index;
    int number;
    int scope;
    MPI_Datatype type;
    MPI_T_enum words;

    begin();
    CHECK(MPI_T_cvar_get_index("LAMA_MPI_NOTHING", &index) == MPI_T_ERR_INVALID_NAME);
    CHECK(MPI_T_cvar_get_index("LAMA_MPI_RENDEZVOUS", &index) == MPI_SUCCESS);
    MPI_T_cvar_get_info(index, name, &lengths[0], NULL, &type, &words, help, &lengths[1], &number,
                        &scope);
    CHECK(lengths[0] == sizeof "LAMA_MPI_RENDEZVOUS" && strcmp(name, "untouched") == 0);
    CHECK(lengths[1] > 5 && strcmp(help, "how ") == 0);
    CHECK(type == MPI_INT && number == MPI_T_BIND_NO_OBJECT && scope == MPI_T_SCOPE_READONLY);
    MPI_T_enum_get_info(words, &number, name, &lengths[0]);
    CHECK(number == 4 && strcmp(name, "LAMA_MPI_RENDEZVOUS") == 0);
    MPI_T_enum_get_item(words, 3, &number, name, &lengths[0]);
    CHECK(number == 3 && strcmp(name, "fragments") == 0);
    CHECK(MPI_T_enum_get_item(words, 4, &number, NULL, NULL) == MPI_T_ERR_INVALID_INDEX);
    CHECK(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &number, NULL, NULL) == MPI_T_ERR_INVALID_HANDLE);
    end();
}

static void a_setting_that_is_in_use_is_read_and_not_written(void)
{
    MPI_T_cvar_handle handle;
    int index;
    int value;

    begin();
    MPI_T_cvar_get_num(&index);
    CHECK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &value) == MPI_T_ERR_INVALID_INDEX);
    MPI_T_cvar_get_index("LAMA_MPI_CREDITS", &index);
    CHECK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &value) == MPI_SUCCESS && value == 1);
    CHECK(MPI_T_cvar_write(handle, &value) == MPI_T_ERR_CVAR_SET_NEVER);
    CHECK(MPI_T_cvar_read(handle, &value) == MPI_SUCCESS && value == 1 << 20);
    CHECK(MPI_T_cvar_handle_free(&handle) == MPI_SUCCESS && handle == MPI_T_CVAR_HANDLE_NULL);
    CHECK(MPI_T_cvar_read(handle, &value) == MPI_T_ERR_INVALID_HANDLE);
    end();
}

static void counters_count_while_they_are_started(void)
{
    reading value = 1000;

    begin();

    MPI_T_pvar_handle messages = measure("messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle bytes = measure("bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
    pass_on(1);
    CHECK(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES) == MPI_SUCCESS);
    pass_on(10);
    pass_on(20);
    CHECK(MPI_T_pvar_stop(session, messages) == MPI_SUCCESS);
    pass_on(40);
    CHECK(value_of(messages) == 2 && value_of(bytes) == 70);
    CHECK(MPI_T_pvar_write(session, messages, &value) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_start(session, messages) == MPI_SUCCESS);
    CHECK(MPI_T_pvar_readreset(session, bytes, &value) == MPI_SUCCESS && value == 70);
    pass_on(5);
    CHECK(value_of(messages) == 1001 && value_of(bytes) == 5);
    CHECK(MPI_T_pvar_reset(session, MPI_T_PVAR_ALL_HANDLES) == MPI_SUCCESS);
    CHECK(value_of(messages) == 0 && value_of(bytes) == 0);
    end();
}

static void the_queues_show_what_waits(void)
{
    MPI_Request requests[3];
    char bytes[3][30] = {{0}};

    begin();

    MPI_T_pvar_handle posted = measure("posted_receives", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle messages = measure("unexpected_messages", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle held = measure("unexpected_bytes", MPI_T_PVAR_CLASS_LEVEL);
    MPI_T_pvar_handle most = measure("most_unexpected_bytes", MPI_T_PVAR_CLASS_HIGHWATERMARK);
    for (int tag = 0; tag < 3; tag++)
        MPI_Irecv(bytes[tag], 30, MPI_BYTE, previous, tag, WORLD, &requests[tag]);
    CHECK(value_of(posted) == 3 && cancel(&requests[2]) && value_of(posted) == 2);
    MPI_Barrier(WORLD);
    for (int tag = 3; tag >= 0; tag--)
        MPI_Send(bytes[2], 30, MPI_BYTE, next, tag, WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    /* A rank that is ahead may have begun the next barrier, whose messages are empty. */
    CHECK(value_of(posted) == 0 && value_of(messages) >= 2 && value_of(held) == 60);
    CHECK(size > 1 || value_of(messages) == 2);
    for (int tag = 2; tag < 4; tag++)
        MPI_Recv(bytes[2], 30, MPI_BYTE, previous, tag, WORLD, MPI_STATUS_IGNORE);
    CHECK(value_of(held) == 0 && value_of(most) >= 60);
    CHECK(MPI_T_pvar_start(session, held) == MPI_T_ERR_PVAR_NO_STARTSTOP);
    CHECK(MPI_T_pvar_reset(session, most) == MPI_T_ERR_PVAR_NO_WRITE);
    end();
}

static void a_handle_belongs_to_its_session(void)
{
    MPI_T_pvar_session other;
    reading value;
    int index;

    begin();

    MPI_T_pvar_handle handle = measure("messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle freed = handle;
    MPI_T_pvar_session_create(&other);
    MPI_T_pvar_start(other, MPI_T_PVAR_ALL_HANDLES);
    pass_on(1);
    CHECK(value_of(handle) == 0);
    CHECK(MPI_T_pvar_read(other, handle, &value) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_pvar_read(session, MPI_T_PVAR_ALL_HANDLES, &value) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_pvar_read(MPI_T_PVAR_SESSION_NULL, handle, &value) == MPI_T_ERR_INVALID_SESSION);
    CHECK(MPI_T_pvar_handle_free(session, &handle) == MPI_SUCCESS && !handle);
    CHECK(MPI_T_pvar_read(session, freed, &value) == MPI_T_ERR_INVALID_HANDLE);
    CHECK(MPI_T_pvar_get_index("messages_sent", MPI_T_PVAR_CLASS_LEVEL, &index) ==
          MPI_T_ERR_INVALID_NAME);
    end();
}

/* Marks the variables of a category, and of those below it. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as the categories */
static void visit(int category, int *control_marks, int *performance_marks)
{
    int counts[4];
    int members[100];

    MPI_T_category_get_info(category, NULL, NULL, NULL, NULL, &counts[0], &counts[1], &counts[2]);
    MPI_T_category_get_cvars(category, counts[0], members);
    for (int i = 0; i < counts[0]; i++)
        control_marks[members[i]]++;
    MPI_T_category_get_pvars(category, counts[1], members);
    for (int i = 0; i < counts[1]; i++)
        performance_marks[members[i]]++;
    MPI_T_category_get_categories(category, counts[2], members);
    for (int i = 0; i < counts[2]; i++)
        visit(members[i], control_marks, performance_marks);
    CHECK(MPI_T_category_get_num_events(category, &counts[3]) == MPI_SUCCESS && counts[3] == 0);
    CHECK(MPI_T_category_get_events(category, 0, NULL) == MPI_SUCCESS);
}

static void each_variable_is_in_one_category(void)
{
    int marks[2][100] = {{0}};
    int numbers[2] = {-1, -1};
    int index;
    int count;

    begin();
    MPI_T_category_get_index("settings", &index);
    visit(index, marks[0], marks[1]);
    MPI_T_category_get_cvars(index, 1, numbers);
    CHECK(numbers[0] == 0 && numbers[1] == -1);
    MPI_T_category_get_index("counters", &index);
    visit(index, marks[0], marks[1]);
    MPI_T_cvar_get_num(&count);
    for (index = 0; index < 100; index++)
        CHECK(marks[0][index] == (index < count));
    MPI_T_pvar_get_num(&count);
    for (index = 0; index < 100; index++)
        CHECK(marks[1][index] == (index < count));
    MPI_T_category_get_num(&count);
    CHECK(count == 5 && MPI_T_category_get_pvars(count, 0, NULL) == MPI_T_ERR_INVALID_INDEX);
    MPI_T_category_changed(&numbers[0]);
    MPI_T_category_changed(&numbers[1]);
    CHECK(numbers[0] == numbers[1]);
    end();
}

static void each_counter_does_what_its_description_says(void)
{
    int count;

    begin();
    MPI_T_pvar_get_num(&count);
    for (int index = 0; index < count; index++) {
        char name[64];
        int length = sizeof name;
        int variable_class;
        int is_read_only;
        int is_continuous;
        int is_atomic;
        MPI_Datatype type;

        MPI_T_pvar_get_info(index, name, &length, NULL, &variable_class, &type, NULL, NULL, NULL,
                            NULL, &is_read_only, &is_continuous, &is_atomic);

        MPI_T_pvar_handle handle = measure(name, variable_class);
        reading value = value_of(handle);
        CHECK(type == MPI_UNSIGNED_LONG_LONG);
        CHECK((MPI_T_pvar_start(session, handle) != MPI_SUCCESS) == is_continuous);
        CHECK((MPI_T_pvar_write(session, handle, &value) != MPI_SUCCESS) == is_read_only);
        CHECK((MPI_T_pvar_readreset(session, handle, &value) == MPI_SUCCESS) == is_atomic);
    }
    end();
}

static void there_are_no_events(void)
{
    const MPI_T_cb_safety safety = MPI_T_CB_REQUIRE_NONE;
    MPI_T_event_registration none = NULL;
    MPI_Count time;
    MPI_Info info;
    int number;

    begin();
    CHECK(MPI_T_event_get_num(&number) == MPI_SUCCESS && number == 0);
    CHECK(MPI_T_source_get_num(&number) == MPI_SUCCESS && number == 0);
    CHECK(MPI_T_event_get_index("any", &number) == MPI_T_ERR_INVALID_NAME);

    const int by_index[] = {
        MPI_T_source_get_info(0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        MPI_T_source_get_timestamp(0, &time),
        MPI_T_event_get_info(0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        MPI_T_event_handle_alloc(0, NULL, MPI_INFO_NULL, &none),
    };
    const int by_handle[] = {
        MPI_T_event_handle_free(none, NULL, NULL),
        MPI_T_event_handle_get_info(none, &info),
        MPI_T_event_handle_set_info(none, MPI_INFO_NULL),
        MPI_T_event_register_callback(none, safety, MPI_INFO_NULL, NULL, NULL),
        MPI_T_event_callback_get_info(none, safety, &info),
        MPI_T_event_callback_set_info(none, safety, MPI_INFO_NULL),
        MPI_T_event_set_dropped_handler(none, NULL),
        MPI_T_event_read(NULL, 0, &number),
        MPI_T_event_copy(NULL, &number),
        MPI_T_event_get_timestamp(NULL, &time),
        MPI_T_event_get_source(NULL, &number),
    };
    for (size_t i = 0; i < COUNT_OF(by_index); i++)
        CHECK(by_index[i] == MPI_T_ERR_INVALID_INDEX);
    for (size_t i = 0; i < COUNT_OF(by_handle); i++)
        CHECK(by_handle[i] == MPI_T_ERR_INVALID_HANDLE);
    end();
}

static void measurements_go_on_when_their_rank_moves(void)
{
    begin();

    MPI_T_pvar_handle stopped = measure("messages_sent", MPI_T_PVAR_CLASS_COUNTER);
    MPI_T_pvar_handle running = measure("bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE);
    MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES);
    pass_on(10);
    MPI_T_pvar_stop(session, stopped);
    if (getenv("MOVE") || getenv("SAVE"))
        move_or_save();
    pass_on(20);
    CHECK(value_of(stopped) == 1 && value_of(running) == 30);
    end();
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        CASE(it_works_only_while_it_is_started),
        CASE(a_setting_is_described_with_its_words),
        CASE(a_setting_that_is_in_use_is_read_and_not_written),
        CASE(counters_count_while_they_are_started),
        CASE(the_queues_show_what_waits),
        CASE(a_handle_belongs_to_its_session),
        CASE(each_variable_is_in_one_category),
        CASE(each_counter_does_what_its_description_says),
        CASE(there_are_no_events),
        CASE(measurements_go_on_when_their_rank_moves),
    };

    return run_cases(argc, argv, cases, COUNT_OF(cases));
}
