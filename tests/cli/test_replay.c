#include "support/support.h"
#include "table/csv.h"

#include <math.h>
#include <string.h>

enum { TILES = 5, UNROLLS = 4, ORDERS = 3, ROWS = TILES * UNROLLS * ORDERS };

/* One way of writing the same space. In a row, T, U and O stand for its parameters, S for its seconds, M for its
 * milliseconds with a decimal comma, and # for its number. */
typedef struct {
    const char *head, *row, *failed_row;
    const char *note; /* on stderr */
    bool is_backwards;
} Export;

static const Export CLEAN = {"tile,unroll,order,seconds\n", "T,U,O,S\n", .failed_row = "T,U,O,\n"};

/* Only tile 32, unroll 4 and order ikj is within 5% of its 1 ms. Tile 128 with unroll 8 fails. */
static void append_row(GString *text, const Export *export, int row)
{
    static const char *const orders[ORDERS] = {"ijk", "ikj", "kij"};
    const int tile = row / ORDERS / UNROLLS, unroll = row / ORDERS % UNROLLS, order = row % ORDERS;
    const int microseconds = 1000 + 110 * abs(tile - 2) + 70 * abs(unroll - 2) + 200 * abs(order - 1);
    for (const char *at = tile == 4 && unroll == 3 ? export->failed_row : export->row; *at; at++)
        if (*at == 'T' || *at == 'U')
            g_string_append_printf(text, "%d", *at == 'T' ? 8 << tile : 1 << unroll);
        else if (*at == 'O')
            g_string_append(text, orders[order]);
        else if (*at == 'S')
            g_string_append_printf(text, "0.%06d", microseconds);
        else if (*at == 'M')
            g_string_append_printf(text, "%d,%03d", microseconds / 1000, microseconds % 1000);
        else if (*at == '#')
            g_string_append_printf(text, "%d", row);
        else
            g_string_append_c(text, *at);
}

static char *space_text(const Export *export)
{
    GString *text = g_string_new(export->head);
    for (int row = 0; row < ROWS; row++)
        append_row(text, export, export->is_backwards ? ROWS - 1 - row : row);
    return g_string_free(text, false);
}

static CommandRun replay_in(const char *folder, const char *text, const char *flags)
{
    g_free(temp_file(folder, "space.csv", text));
    g_autofree char *script = g_strdup_printf("\"$CACHETRIAL\" replay space.csv %s", flags);
    return run_shell(folder, script);
}

static CommandRun replay(const char *text, const char *flags)
{
    g_autofree char *folder = temp_folder();
    return replay_in(folder, text, flags);
}

static Table *table_of(const char *text, const char *flags)
{
    g_auto(CommandRun) run = replay(text, flags);
    assert_status(run, 0);
    assert_true(g_str_has_prefix(run.out, "seed,executions_to_target,best_seconds\n"));
    return table_parse("stdout", run.out, strlen(run.out), NULL, NULL);
}

static void each_seed_has_a_row_and_a_miss_is_empty(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = space_text(&CLEAN);
    g_autoptr(Table) found = table_of(text, "--seeds 5 --seed 7 --csv");
    assert_int_equal(table_row_count(found), 5);
    for (size_t row = 0; row < 5; row++) {
        assert_near(table_number(found, row, "seed"), 7 + (double)row, 0);
        assert_in_range((int)table_number(found, row, "executions_to_target"), 1, ROWS / 2);
        assert_near(table_number(found, row, "best_seconds"), 0.001, 0);
    }
    g_autoptr(Table) brief = table_of(text, "--strategy EO --budget 20 --seeds 40 --csv");
    unsigned misses = 0;
    for (size_t row = 0; row < 40; row++) {
        const bool has_missed = *table_text(brief, row, "executions_to_target") == '\0';
        assert_int_equal(has_missed, table_number(brief, row, "best_seconds") > 0.00105);
        misses += has_missed;
    }
    assert_in_range(misses, 17, 36);
}

static void exports_give_the_result_of_the_clean_file(G_GNUC_UNUSED void **state)
{
    static const Export exports[] = {
        {"\xEF\xBB\xBFTile;UNROLL;Order;Time (ms)\r\n", "T;U;O;M\r\n;;;\r\n", "T;U;O;n/a\r\n\r\n", "'n/a'", false},
        {"seconds,order,unroll,tile\n", "S,\"O\", U ,T.0\n", "-1,O,U,T\n", "'-1'", true},
        {"tile,unroll,order,time,compile_time,GFLOP/s,device\n", "T,U,O,S,7.#1,#.5,gpu\n",
         "T,U,O,RuntimeFailedConfig,7.#1,,gpu\n", "compile_time (a measurement)", false},
        {",number,value,duration,params_order,params_tile,params_unroll,state\n", "#,#,S,0 days 00:00:#,O,T,U,good\n",
         "#,#,,0 days 00:00:#,O,T,U,fail\n", "took 'value'", false},
        {"tile,unroll,order,objective,elapsed_sec\n", "T,U,O,S,#.25\n", "T,U,O,1e20,#.25\n", "'1e20'", false},
        {"tile,unroll,order,seconds,Status\n", "T,U,O,S,no error\n", "T,U,O,1e-5,crashed\n", "by 'Status': 3", false},
        {"tile,unroll,order,seconds,valid\n", "T,U,O,S,true\n", "T,U,O,1e-5,false\n", "by 'valid': 3", false},
        {"tile,unroll,order,seconds,exit code\n", "T,U,O,S,0\n", "T,U,O,1e-5,139\n", "by 'exit code': 3", false},
        {"tile;unroll;order;ms;valid\n", "T;U;O;M;wahr\n", "T;U;O;0,01;falsch\n", "by 'valid': 3", false},
        {"tile;unroll;order;ms;failed\n", "T;U;O;M;faux\n", "T;U;O;0,01;vrai\n", "by 'failed': 3", false},
        {"tile,unroll,order,seconds,ok\n", "T,U,O,S,1.00\n", "T,U,O,1e-5,0.00\n", "by 'ok': 3", false},
        {"tile,unroll,order,seconds,correct\n", "T,U,O,S,yes\n", "T,U,O,1e-5,wrong\n", "by 'correct': 3", false},
        {"tile,unroll,order,seconds,status\n", "T,U,O,S,true\n", "T,U,O,1e-5,false\n", "by 'status': 3", false},
        {"tile,unroll,order,seconds,error\n", "T,U,O,S,\n", "T,U,O,1e-5,segfault\n", "by 'error': 3", false},
        {"tile,unroll,order,seconds,error,state\n", "T,U,O,S,#e-9,ran\n", "T,U,O,,,oom\n", "state (book", false},
        {"tile,unroll,order,s\n", "T,U,O,S\n", "T,U,O,\n", "took 's'", false},
        {"tile,unroll,order,seconds\n", "T,U,loops O,S\n", "T,U,Loops O,\n", "only in letter case", false},
        {"run,tile,unroll,order,seconds\n", "1,T,U,O,S\n2,T,U,O,9\n3,T,U,O,1e-9\n", "1,T,U,O,\n", "median", false},
    };
    g_autofree char *clean_text = space_text(&CLEAN);
    g_auto(CommandRun) clean = replay(clean_text, "--seeds 6");
    assert_contains(clean.out, "60 configurations of 3 parameters, of which 3 failed");
    assert_string_equal(clean.err, "");
    for (size_t e = 0; e < G_N_ELEMENTS(exports); e++) {
        g_autofree char *text = space_text(&exports[e]);
        g_auto(CommandRun) run = replay(text, "--seeds 6");
        assert_status(run, 0);
        assert_contains(run.err, exports[e].note);
        assert_string_equal(run.out, clean.out);
    }
}

static void points_between_semicolons_may_mark_thousands(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) grouped = replay("tile;seconds\n8;1.080\n16;903\n32;2.400\n", "--csv --seeds 1");
    assert_status(grouped, 0);
    assert_contains(grouped.out, ",903\n");
    g_auto(CommandRun) decimal = replay("tile;seconds\n8;1.125\n16;903\n32;2.4\n", "--csv --seeds 1");
    assert_contains(decimal.out, ",1.125\n");
}

static void flags_name_the_columns(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run =
        replay("a,b,build,kernel\n1,1,5,30\n2,1,6,10\n2,2,7,40\n", "--time Kernel --unit us --parameters a");
    assert_contains(run.out, "2 configurations of 1 parameter,");
    assert_contains(run.out, "The best takes 25.0");
}

static void optional_flags_may_all_be_absent(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = replay("lto,fast,seconds\n,,4\n-flto,,3\n,-Ofast,2\n-flto,-Ofast,1\n", "");
    assert_contains(run.out, "4 configurations of 2 parameters");
}

/* As in a tuner's log, where one parameter alone tells every row apart. */
static void a_random_sample_keeps_its_parameters(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"x,y,mode,user,seconds\n", "not parameters: user (follows"},
        {"params_x,params_y,params_mode,user,seconds\n", "not parameters: user (not marked"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_autoptr(GString) text = g_string_new(cases[c][0]);
        for (int row = 0; row < 50; row++) {
            const int x = row * 17 % 50, y = row * 7 % 41, time = 100 + abs(x - 20) * 3 + abs(y - 15) + row % 2;
            g_string_append_printf(text, "0.%02d,%d,%c,%d.%02d,%d\n", x, y, "ab"[row % 2], time - 9, row, time);
        }
        g_auto(CommandRun) run = replay(text->str, "--seeds 1");
        assert_contains(run.out, "50 configurations of 3 parameters");
        assert_contains(run.err, cases[c][1]);
    }
}

static void the_papers_strategies_read_their_models_from_columns(G_GNUC_UNUSED void **state)
{
    static const char text[] = "tile,unroll,seconds,hit_rate,working_set_share\n"
                               "8,1,4,0.99,0.1\n16,1,1,0.8,0.3\n8,2,3,0.9,0.2\n16,2,2,0.7,0.6\n";
    g_autoptr(Table) by_hits = table_of(text, "--strategy mod-cs1 --seeds 1 --csv");
    assert_near(table_number(by_hits, 0, "executions_to_target"), 3, 0);
    g_autoptr(Table) by_tiles = table_of(text, "--strategy mod-cm --seeds 1 --csv");
    assert_near(table_number(by_tiles, 0, "executions_to_target"), 1, 0);
    g_auto(CommandRun) narrow = replay(text, "--strategy exec-cm --beta 50% --gamma 0.7");
    assert_contains(narrow.out, "admitted only 1 of");
    assert_contains(narrow.out, "Median executions: not reached. Random search needs 2.");
}

static void bad_input_is_named_with_its_line(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"", "", "space.csv:1: the file is empty"},
        {"a,seconds\n", "", "space.csv:1: no rows"},
        {"a,b\n1,2\n", "", "space.csv:1: no column 'seconds'"},
        {"a,seconds\n1,2\n2,1.2.3\n", "", "space.csv:3: seconds is '1.2.3'"},
        {"a,seconds\n1,2\n2\n", "", "space.csv:3: "},
        {"a,seconds\n1,1\n2,2\n3,3\n4x,4\n", "", "space.csv:5: a is '4x' among numbers"},
        {"a,seconds\n1,\n2,failed\n", "", "no row has a time"},
        {"a,seconds,ok\n1,1,no\n2,2,no\n", "", "marked as failed"},
        {"a,seconds,status\n1,2,ok\n2,1,OOM\n", "", "space.csv:3: status is 'OOM', which may"},
        {"a,seconds,status\n1,2,0\n2,1,139\n", "", "space.csv:3: status is '139', which may"},
        {"a,seconds\n1,2\n2,3\nA,Seconds\n3,4\n", "", "space.csv:4: the column names again"},
        {"a,b,seconds\n1,1,2\n1,2,3\n2,1,4\n2,2,5\nMin,,2\n", "", "space.csv:6: a time without parameters"},
        {"a,b,seconds\n1,1,2\n1,2,3\n2,1,4\n2,2,5\n,,0.4\n", "", "space.csv:6: a time without parameters"},
        {"a,seconds\n1,1\n1,2\n", "", "is a parameter that varies"},
        {"a,GFLOP/s\n1,1\n2,2\n", "--time gflop/s", "more of 'GFLOP/s' is better"},
        {"a,seconds,estimate\n1,1,1\n2,2,0\n", "", "space.csv:3: estimate is '0'"},
        {"a,seconds\n1,1\n2,2\n", "--strategy mod-cs1", "space.csv:1: mod-cs1 needs each point's hit_rate"},
        {"a,seconds\n1,1\n2,2\n", "--strategy ga", "choose one of eo,"},
        {"a,seconds\n1,1\n2,2\n", "--parameters a,z", "no column 'z'"},
        {"a,seconds\n1,1\n2,2\n", "--unit h", "--unit is 'h'"},
        {"a,seconds\n1,1\n2,2\n", "--seeds 0", "--seeds"},
    };
    for (size_t c = 0; c < G_N_ELEMENTS(cases); c++) {
        g_auto(CommandRun) run = replay(cases[c][0], cases[c][1]);
        assert_contains(run.err, cases[c][2]);
        assert_status(run, 2);
        assert_string_equal(run.out, "");
    }
}

static void out_keeps_the_table_and_a_figure(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *text = space_text(&CLEAN);
    g_auto(CommandRun) run = replay_in(folder, text, "--csv --out kept");
    assert_status(run, 0);
    g_autofree char *table = read_file(folder, "kept/replay.csv");
    assert_string_equal(table, run.out);
    g_autofree char *figure = read_file(folder, "kept/replay.svg");
    assert_contains(figure, "Searching space.csv");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_seed_has_a_row_and_a_miss_is_empty),
        cmocka_unit_test(exports_give_the_result_of_the_clean_file),
        cmocka_unit_test(points_between_semicolons_may_mark_thousands),
        cmocka_unit_test(flags_name_the_columns),
        cmocka_unit_test(optional_flags_may_all_be_absent),
        cmocka_unit_test(a_random_sample_keeps_its_parameters),
        cmocka_unit_test(the_papers_strategies_read_their_models_from_columns),
        cmocka_unit_test(bad_input_is_named_with_its_line),
        cmocka_unit_test(out_keeps_the_table_and_a_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
