#include "support/support.h"
#include "table/csv.h"

#include <math.h>
#include <string.h>

static Table *parse(const char *text, GError **error)
{
    return table_parse("t.csv", text, strlen(text), "a,b", error);
}

static void any_text_and_number_comes_back_exactly(G_GNUC_UNUSED void **state)
{
    static const char alphabet[] = "=+-@'\" ,;\t\r\n1.ea";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(Table) table = table_new("a,b");
    double numbers[3000];
    for (size_t row = 0; row < G_N_ELEMENTS(numbers); row++) {
        char text[7] = "";
        for (int i = g_rand_int_range(random, 0, sizeof text); i-- > 0;)
            text[i] = alphabet[g_rand_int_range(random, 0, sizeof alphabet - 1)];
        numbers[row] = ldexp(g_rand_double(random) - 0.5, g_rand_int_range(random, -200, 200));
        table_add_row(table);
        table_set_text(table, "a", text);
        table_set_number(table, "b", numbers[row]);
    }
    g_autofree char *csv = table_to_csv(table);
    g_autoptr(GError) error = NULL;
    g_autoptr(Table) back = parse(csv, &error);
    assert_no_error(error);
    assert_int_equal(table_row_count(back), G_N_ELEMENTS(numbers));
    for (size_t row = 0; row < G_N_ELEMENTS(numbers); row++) {
        assert_string_equal(table_text(back, row, "a"), table_text(table, row, "a"));
        assert_near(table_number(back, row, "b"), numbers[row], 0);
    }
}

static void formulas_are_guarded_and_numbers_are_not(G_GNUC_UNUSED void **state)
{
    g_autoptr(Table) table = table_new("a,b,c,d,e");
    table_add_row(table);
    table_set_text(table, "a", "=1+1");
    table_set_text(table, "b", "-O3");
    table_set_number(table, "c", -0.1);
    table_set_number(table, "d", NAN);
    table_set_text(table, "e", "n=1,\"m\"");
    g_autofree char *csv = table_to_csv(table);
    assert_string_equal(csv, "a,b,c,d,e\n'=1+1,'-O3,-0.1,,\"n=1,\"\"m\"\"\"\n");
}

static void a_spreadsheets_file_reads_by_column_name(G_GNUC_UNUSED void **state)
{
    g_autoptr(Table) table = parse("\357\273\277\"b\", extra , a\r\n\r\n 2 ,\"x\r\ny\", 1\r\n,,\r\n4,,3", NULL);
    assert_int_equal(table_row_count(table), 2);
    assert_near(table_number(table, 0, "b"), 2, 0);
    assert_near(table_number(table, 1, "a"), 3, 0);
    assert_true(isnan(table_number(table, 1, "extra")));
    assert_int_equal(table_line(table, 0), 3);
    assert_int_equal(table_line(table, 1), 6);
}

static void broken_files_name_the_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"", "t.csv:1: the file is empty"},
                                           {"c;b\n", "t.csv:1: no column 'a'"},
                                           {"a,b,a\n", "t.csv:1: two columns"},
                                           {"a,b\n1,2\n3\n", "t.csv:3: 1 cells where the first row has 2"},
                                           {"a,b\n1,\"2\n3,4\n", "t.csv:2: a stray or unclosed quote"},
                                           {"a,b\n\n1,2\"\n", "t.csv:3: a stray or unclosed quote"},
                                           {"a,b\n1,2.5\n1,\"2,5\"\n", "t.csv:3: b is '2,5'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(Table) table = parse(cases[i][0], &error);
        assert_false(table && table_check_numbers(table, "t.csv", "a,b", &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

static void people_get_aligned_columns_with_units(G_GNUC_UNUSED void **state)
{
    g_autoptr(Table) table = parse("a,median_seconds,b,unused\nété,0.0042,1,\n\"x\ny\",12,12.34567,\n", NULL);
    g_autofree char *text = table_to_text(table);
    assert_string_equal(text, "a     median      b\n"
                              "été  4.20 ms  1.000\n"
                              "x y   12.0 s  12.35\n");
    g_autoptr(Table) bounded = parse("a,a_low,b\n1,1,3\n1.5,,3\n", NULL);
    g_autofree char *alike = table_to_text(bounded);
    assert_contains(alike, "1.000  1.000  3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_and_number_comes_back_exactly),
        cmocka_unit_test(formulas_are_guarded_and_numbers_are_not),
        cmocka_unit_test(a_spreadsheets_file_reads_by_column_name),
        cmocka_unit_test(broken_files_name_the_line),
        cmocka_unit_test(people_get_aligned_columns_with_units),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
