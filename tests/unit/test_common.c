#include "tests/unit/support.h"

#include "common/file.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

static char *read_as_text(const char *bytes, size_t length, size_t limit, struct error *error)
{
    int file = memfd_create("test", 0);
    char *path = text_format("/proc/self/fd/%d", file);

    assert_int_equal(write(file, bytes, length), length);

    char *text = file_read_text(path, limit, error);
    free(path);
    close(file);
    return text;
}

#define READ_LITERAL(literal, error) read_as_text(literal, sizeof(literal) - 1, MEBIBYTE, error)

TEST(quoting_leaves_one_printable_line)
{
    assert_string_equal(text_quote("a\nb\033[2J\\%s\xc3").text, "a\\x0ab\\x1b[2J\\x5c%s\\xc3");
}

TEST(quoting_cuts_long_text_and_says_so)
{
    char text[5000] = "";

    memset(text, '\n', sizeof text - 1);

    struct quoted quoted = text_quote(text);
    assert_in_range(strlen(quoted.text), 200, sizeof quoted.text - 1);
    assert_string_equal(quoted.text + strlen(quoted.text) - 7, "\\x0a...");
}

TEST(numbers_stop_at_their_limit_and_never_wrap)
{
    static const char *const refused[] = {"",           "-1",  "+1",   "101",
                                          "4294967297", "1 2", "0x10", "1e2"};
    unsigned number = 7;

    for (size_t i = 0; i < ARRAY_LENGTH(refused); i++)
        assert_false(text_to_number(refused[i], 100, &number));
    assert_int_equal(number, 7);
    assert_true(text_to_number(" 0100\t", 100, &number));
    assert_int_equal(number, 100);
}

TEST(text_files_read_alike_however_they_were_saved)
{
    struct error error;

    assert_and_free(READ_LITERAL("\xef\xbb\xbfx\r\ny\r\n", &error), "x\ny\n");
    assert_and_free(READ_LITERAL("x\ry\r", &error), "x\ny\n");
    assert_and_free(READ_LITERAL("\xff\xfex\0\r\0\n\0y\0", &error), "x\ny");
    assert_and_free(READ_LITERAL("\xfe\xff\0x\0\n", &error), "x\n");
    assert_and_free(READ_LITERAL("", &error), "");
}

TEST(a_binary_or_oversized_file_is_refused)
{
    struct error error;

    assert_null(READ_LITERAL("x\0y", &error));
    assert_contains(error.text, "not a text file");
    assert_and_free(read_as_text("1234", 4, 4, &error), "1234");
    assert_null(read_as_text("12345", 5, 4, &error));
    assert_contains(error.text, "larger than the limit");
    assert_null(file_read_text("/dev/zero", MEBIBYTE, &error));
    assert_contains(error.text, "limit of 1 MiB");
}

TEST(reading_a_silent_pipe_ends_at_the_deadline)
{
    int ends[2];

    assert_int_equal(pipe(ends), 0);
    assert_null(file_read_descriptor(ends[0], MEBIBYTE, 1, NULL));
    assert_int_equal(errno, ETIMEDOUT);
    close(ends[0]);
    close(ends[1]);
}

TEST(setting_a_variable_replaces_every_copy_and_no_namesake)
{
    struct words variables = split("A=1 AB=2 A=3 C=4");

    variables_set(&variables, "A", "5");
    variables_set(&variables, "C", NULL);
    assert_string_equal(variables_get(variables.items, "A"), "5");
    assert_and_free(join(&variables), "AB=2 A=5");
    for (int i = 0; i < 100; i++)
        words_add(&variables, "D=6");
    assert_null(variables.items[102]);
    words_clear(&variables);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quoting_leaves_one_printable_line),
        cmocka_unit_test(quoting_cuts_long_text_and_says_so),
        cmocka_unit_test(numbers_stop_at_their_limit_and_never_wrap),
        cmocka_unit_test(text_files_read_alike_however_they_were_saved),
        cmocka_unit_test(a_binary_or_oversized_file_is_refused),
        cmocka_unit_test(reading_a_silent_pipe_ends_at_the_deadline),
        cmocka_unit_test(setting_a_variable_replaces_every_copy_and_no_namesake),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
