/* Advice and patterns as `profile` and `simulate` print and save them. */
#include "support/support.h"

#define PROFILE "\"$CACHETRIAL\" profile order.c --cflags -O2 --cache 32K:8:64 "
#define SIMULATE "\"$CACHETRIAL\" simulate --cache 32K:8:64 "

static char *folder_with_program(void)
{
    g_autofree char *text = read_file(NULL, "tests/advice/programs/order.c");
    char *folder = temp_folder();
    g_free(temp_file(folder, "order.c", text));
    return folder;
}

static void a_note_starts_with_its_file_and_line(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_program();
    g_auto(CommandRun) plain = run_shell(folder, PROFILE);
    assert_status(plain, 0);
    assert_contains(plain.out, "\norder.c:21: note: loop order: the inner loop strides through `grid` 2400 bytes");
    assert_contains(plain.out, "\n    simulated again with that, L1 misses fall from ");
    assert_lacks(plain.out, "Strides");

    g_auto(CommandRun) csv = run_shell(folder, PROFILE "--csv --patterns --out out");
    assert_status(csv, 0);
    assert_lacks(csv.out, "note:");
    assert_contains(csv.err, "\norder.c:21: note: loop order");
    assert_contains(csv.err, "Push-back distances");
    g_autoptr(Table) advice = saved_table(folder, "out/advice.csv"), strides = saved_table(folder, "out/strides.csv");
    assert_string_equal(table_text(advice, 0, "cure"), "interchange");
    assert_string_equal(table_text(advice, 0, "variable"), "grid");
    assert_near(table_number(strides, 0, "distance_bytes"), 300 * sizeof(double), 0);
    assert_near(table_number(strides, 0, "count"), 900, 0);
    assert_near(table_number(strides, 0, "outer_bytes"), sizeof(double), 0);

    g_auto(CommandRun) refused = run_shell(folder, PROFILE "--counts-only --patterns");
    assert_status(refused, 2);
}

/* 900 rows of 2400 bytes, down 40 columns, beside a small array and a scalar; `fetch` is awk's statement for a fetch.
 */
#define COLUMN_WALK(fetch)                                                                                             \
    "awk 'function at(pc) { " fetch " } BEGIN { for (j = 0; j < 40; j++) for (i = 0; i < 900; i++) {"                  \
    "at(4096); printf \" L %x,8\\n\", 16777216 + 2400 * i + 8 * j; at(4100); printf \" M %x,8\\n\", 1048576 + 8 * j "  \
    "} }' >trace; "

static void a_trace_gets_advice_by_address(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_auto(CommandRun) run = run_shell(folder, COLUMN_WALK("printf \"I  %x,4\\n\", pc") SIMULATE "trace --out out");
    assert_status(run, 0);
    assert_contains(run.out, "\nnote: loop order: the inner loop strides through `data@0x1000000` 2400 bytes");
    g_autoptr(Table) advice = saved_table(folder, "out/advice.csv"), reuse = saved_table(folder, "out/reuse.csv");
    assert_near(table_number(advice, 0, "misses_saved"), 900 * 35, 900);
    assert_near(table_number(reuse, 1, "least_lines"), 512, 0);

    g_auto(CommandRun) bare =
        run_shell(folder, COLUMN_WALK("") SIMULATE "trace; echo; " SIMULATE "trace --no-kinds | tail -1");
    assert_contains(bare.out, "note: loop order");
    assert_true(g_str_has_suffix(bare.out, "32K:8:64\n"));
    g_auto(CommandRun) fetches = run_shell(folder, "echo 'I  1000,4' | " SIMULATE "- --patterns --out out");
    assert_status(fetches, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_note_starts_with_its_file_and_line),
        cmocka_unit_test(a_trace_gets_advice_by_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
