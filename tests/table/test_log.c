#include "base/files.h"
#include "support/support.h"
#include "table/log.h"

#include <string.h>

static const char *const NOTES[] = {"plain", "two\nlines, \"quoted\"", ""};
static const char WHOLE[] = "round,note\n0,plain\n1,\"two\nlines, \"\"quoted\"\"\"\n2,\n";

static bool append(TableLog *log, size_t round, GError **error)
{
    g_autoptr(Table) row = table_new("note,round");
    table_add_row(row);
    table_set_integer(row, "round", (gint64)round);
    table_set_text(row, "note", NOTES[round]);
    return table_log_append(log, row, error);
}

static void resuming_from_any_byte_loses_and_doubles_nothing(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = temp_file(NULL, "log.csv", "");
    for (size_t cut = 0; cut <= strlen(WHOLE); cut++) {
        assert_true(file_write(path, WHOLE, (gssize)cut, NULL));
        g_autoptr(GError) error = NULL;
        g_autoptr(TableLog) log = table_log_open(path, "round,note", &error);
        assert_no_error(error);
        size_t kept = table_row_count(table_log_rows(log));
        assert_int_equal(kept, (cut >= strlen("round,note\n0,plain\n")) + (cut >= strlen(WHOLE) - strlen("2,\n")) +
                                   (cut == strlen(WHOLE)));
        for (size_t round = kept; round < G_N_ELEMENTS(NOTES); round++)
            assert_true(append(log, round, NULL));
        g_autofree char *text = read_file(NULL, path);
        assert_string_equal(text, WHOLE);
        assert_string_equal(table_text(table_log_rows(log), 1, "note"), NOTES[1]);
    }
}

static void a_full_disk_leaves_whole_rows(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = temp_file(NULL, "log.csv", "round,note\n0,plain\n");
    g_autoptr(TableLog) log = table_log_open(path, "round,note", NULL);
    g_autoptr(GError) error = NULL;
    limit_file_size(25);
    append(log, 1, &error);
    limit_file_size(SIZE_MAX);
    assert_error(error, ERROR_FAILED, "free some disk space");
    assert_int_equal(table_row_count(table_log_rows(log)), 1);
    assert_true(append(log, 1, NULL) && append(log, 2, NULL));
    g_autofree char *text = read_file(NULL, path);
    assert_string_equal(text, WHOLE);
}

static void a_second_writer_is_refused(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = temp_file(NULL, "log.csv", WHOLE);
    g_autoptr(TableLog) first = table_log_open(path, "round,note", NULL);
    g_autoptr(GError) error = NULL;
    assert_null(table_log_open(path, "round,note", &error));
    assert_error(error, ERROR_FAILED, "another cachetrial");
}

static void a_foreign_or_damaged_file_is_left_alone(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"x,y\n1,2\n3", "log.csv:1: the columns are not round,note"},
                                           {"somebody's notes", "log.csv:1: the columns are not"},
                                           {"round,note\n0,\"a\n1,b\n2,c\n", "log.csv:2: a stray or unclosed quote"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = temp_file(NULL, "log.csv", cases[i][0]);
        g_autoptr(GError) error = NULL;
        assert_null(table_log_open(path, "round,note", &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
        g_autofree char *text = read_file(NULL, path);
        assert_string_equal(text, cases[i][0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(resuming_from_any_byte_loses_and_doubles_nothing),
        cmocka_unit_test(a_full_disk_leaves_whole_rows),
        cmocka_unit_test(a_second_writer_is_refused),
        cmocka_unit_test(a_foreign_or_damaged_file_is_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
