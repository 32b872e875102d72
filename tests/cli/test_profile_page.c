#include "support/browser.h"
#include "table/csv.h"

#include <sys/stat.h>

#define CACHES "1K:2:64,64K:8:64"

/* `walk` goes down the columns of `grid`, whose rows fall in one set. `left`, `middle` and `right` share another. */
static const char WALKS[] = "#include <stdio.h>\n"
                            "_Alignas(1024) volatile double grid[64][64];\n"
                            "_Alignas(1024) volatile int left, middle, right;\n"
                            "int main(void)\n"
                            "{\n"
                            "    for (int j = 0; j < 64; j++)\n"
                            "        for (int i = 0; i < 64; i++)\n"
                            "            (void)grid[i][j];\n" /* 8 */
                            "    for (int turn = 0; turn < 500; turn++) {\n"
                            "        left = turn;\n" /* 10 */
                            "        middle = turn;\n"
                            "        right = turn;\n"
                            "    }\n"
                            "    puts(\"done\");\n"
                            "}\n";

#define MARKUP "</script><img src=x onerror=document.title='run'><!-- {{data}} &amp;"

static const char TEMPLATES[] = "#include <cstdio>\n"
                                "template <class T> struct b { T i; };\n"
                                "template <class T> struct img { static T cells[4096]; };\n"
                                "template <class T> T img<T>::cells[4096];\n"
                                "template <class T> __attribute__((noinline)) void script()\n"
                                "{\n"
                                "    for (int i = 0; i < 4096; i++) img<b<T>>::cells[i].i = i; // " MARKUP " \xff\n"
                                "}\n"
                                "int main() { script<int>(); std::puts(\"" MARKUP "\"); }\n";

#define assert_shows(expression, text) assert_string_equal(browser_value(expression), text)

static char *open_profile(const char *name, const char *source)
{
    char *folder = browser_folder();
    g_free(temp_file(folder, name, source));
    g_auto(CommandRun) run =
        run_cachetrial(folder, "profile", name, "--cflags", "-O1", "--cache", CACHES, "--out", "out", NULL);
    assert_status(run, 0);
    browser_open(folder, "out/index.html");
    return folder;
}

/* The tests that share it each load it afresh. */
static const char *open_walks(const char *tab)
{
    static char *folder;
    if (folder)
        browser_open(folder, "out/index.html");
    else
        folder = open_profile("walks.c", WALKS);
    g_autofree char *link = g_strdup_printf("find('#tabs a', '%s')", tab);
    browser_click(link);
    return folder;
}

static void the_overview_and_the_variables_agree_with_the_csv(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = g_build_filename(open_walks("Overview"), "out", "misses.csv", NULL);
    g_autoptr(Table) misses = table_read(path, "level,variable,misses", NULL);
    assert_shows("all('.card dd.total')[0].textContent.replaceAll(',', '')", table_text(misses, 0, "misses"));
    assert_contains(browser_value("texts('.advice h3')"), "grid");

    browser_click("find('td a', 'grid')");
    assert_shows("texts('#tabs [aria-current]')", "Variables");
    assert_contains(browser_value("texts('tr.picked td')"), "grid||4,096|");
    assert_contains(browser_value("texts('.details')"), "double[64][64] · 32 KiB");
    browser_click("find('#levels a', 'L2')");
    assert_contains(browser_value("texts('tr.picked td')"), "grid||512|"); /* each of its lines once */
    browser_click("find('td a', 'left')");
    browser_click("find('#levels a', 'L1')");
    assert_contains(browser_value("find('.details table', 'Evicted by').textContent"), "right499");
}

static void picking_a_variable_or_a_group_marks_its_uses(G_GNUC_UNUSED void **state)
{
    open_walks("Source");
    assert_shows("texts('mark')", "");
    browser_click("find('.picks a', 'middle')");
    assert_shows("all('.marked').map(line => line.dataset.line)", "3,11");
    assert_shows("texts('mark')", "middle|middle");
    browser_press("Enter"); /* the keyboard is still on it */
    assert_shows("texts('mark')", "");
    browser_click("find('.members', 'left')");
    assert_shows("all('.marked').map(line => line.dataset.line)", "10,11,12");
    assert_shows("texts('mark')", "left|middle|right");
}

static void a_miss_shows_where_it_would_hit(G_GNUC_UNUSED void **state)
{
    open_walks("Source");
    browser_click("all('[data-line=\"12\"] a')[0]");
    /* In two ways, the second store after `right` evicts it, and that is the one just before its next. */
    assert_contains(browser_value("texts('.move')"), "1 access earlier: before the access to middle at walks.c:11");
    assert_shows("all('.landing')[0].nextSibling.dataset.line", "11");
}

static void a_set_shows_its_contents_over_time(G_GNUC_UNUSED void **state)
{
    open_walks("Cache sets");
    assert_contains(browser_value("texts('h2')"), "Set 0 over time");
    assert_contains(browser_value("texts('.stay title')"), "left|middle|right|left");
    browser_click("all('.timeline a').find(step => step.textContent.startsWith('right'))");
    assert_contains(browser_value("texts('tr.picked td')"), "|replace|conflict miss|left|");
    browser_click("find('svg a', 'Set 3:')");
    assert_contains(browser_value("texts('h2')"), "Set 3 over time");
    assert_shows("all('.stay title').every(name => /^grid\\[\\d+\\]\\[(2[4-9]|3[01])\\]$/.test(name.textContent))",
                 "true");
}

static void strides_and_reuse_are_drawn(G_GNUC_UNUSED void **state)
{
    open_walks("Strides");
    assert_contains(browser_value("texts('.stride dd')"), "+512 B, 64 elements|64 accesses from grid[0][0]");
    assert_contains(browser_value("texts('.stride .access title')"), "grid[0][0]: miss|grid[1][0]: miss");
    assert_shows("all('.walk')[0].getBBox().width", "0"); /* straight down a column */

    browser_click("find('#tabs a', 'Reuse')");
    browser_click("find('.chips a', 'grid')");
    assert_contains(browser_value("texts('svg title')"), "32 to 63 lines: 3,584 accesses, 87.5%");
    assert_contains(browser_value("texts('.curve title')"), "grid, 2 KiB: 100%|grid, 4 KiB: 12.5%");
}

static void template_names_and_markup_stay_text(G_GNUC_UNUSED void **state)
{
    g_free(open_profile("<b>&amp;#.cpp", TEMPLATES));
    assert_contains(browser_value("texts('h1')"), "<b>&amp;#.cpp");
    assert_contains(browser_value("texts('td')"), "script<int>");
    browser_click("find('td a', 'cells')");
    assert_contains(browser_value("texts('.details')"), "b<int>[4096]");
    browser_click("find('td a', '#.cpp:7')");
    assert_contains(browser_value("texts('.line.open')"), "img<b<T>>::cells[i].i = i; // " MARKUP " \uFFFD");
    const int tabs = (int)g_ascii_strtoll(browser_value("all('#tabs a').length"), NULL, 10);
    assert_int_equal(tabs, 8);
    for (int i = 0; i < tabs; i++) {
        g_autofree char *tab = g_strdup_printf("all('#tabs a')[%d]", i);
        browser_click(tab);
        assert_shows("all('img, b, #view script, [onerror]').length + document.title", "0<b>&amp;#.cpp · cachetrial");
    }
    assert_shows("texts('.output')", MARKUP "\n");
}

static void a_large_program_makes_a_small_page(G_GNUC_UNUSED void **state)
{
    enum { VARIABLES = 1500 };
    g_autoptr(GString) source = g_string_new("int main(void)\n{\n");
    for (int i = 0; i < VARIABLES; i++)
        g_string_append_printf(source, "    static volatile char v%d[64]; v%d[0] = 1;\n%.*s", i, i, 20,
                               "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n");
    g_string_append(source, "    static volatile char worst[1 << 16];\n"
                            "    for (int i = 0; i < 1 << 16; i += 64) worst[i] = 1;\n}\n");
    g_autofree char *folder = open_profile("large.c", source->str), *page = read_file(folder, "out/index.html");
    assert_in_range(strlen(page), 1, 512 << 10);
    browser_click("find('#tabs a', 'Source')");
    assert_contains(browser_value("texts('#focus')"), "worst[i] = 1;");
    assert_shows("(box => box.top > 0 && box.bottom < innerHeight)(all('#focus')[0].getBoundingClientRect())", "true");
    /* The sets' histories name variables that were not worth listing, each with its own line. */
    browser_click("find('#tabs a', 'Cache sets')");
    assert_shows("all('.steps tbody tr').filter(row => /^v/.test(row.cells[2].textContent)).map(row =>"
                 "`large.c:${3 + 21 * parseInt(row.cells[2].textContent.slice(1))}` === row.cells[3].textContent)"
                 ".reduce((a, b) => a && b)",
                 "true");
}

static void an_amalgamation_shows_the_text_of_files_that_are_gone(G_GNUC_UNUSED void **state)
{
    g_free(open_profile("all.c", "#line 40 \"parts/data.h\"\n"
                                 "volatile char data[1 << 14];\n"
                                 "#line 7 \"parts/main.c\"\n"
                                 "int main(void) {\n"
                                 "    for (int i = 0; i < 1 << 14; i += 64) data[i] = 1;\n"
                                 "}\n"));
    browser_click("find('td a', 'main.c:8')");
    assert_contains(browser_value("texts('.line.open')"), "data[i] = 1;");
    browser_click("find('#tabs a', 'Variables')");
    browser_click("find('.details a', 'data.h:40')");
    assert_shows("texts('.marked > code')", "volatile char data[1 << 14];");
}

static void a_trace_has_the_views_that_need_no_names(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = browser_folder();
    g_auto(CommandRun) run = run_shell(folder, "for i in 1 2 3 4; do printf '0 1000\\n0 1400\\n0 1800\\n'; done |"
                                               "\"$CACHETRIAL\" simulate - --cache " CACHES " --out .");
    assert_status(run, 0);
    browser_open(folder, "index.html");
    assert_shows("texts('#tabs a')", "Overview|Advice|Variables|Cache sets|Strides|Reuse");
    assert_shows("texts('.card:first-child dd')", "0|12|3|0|9");
    browser_click("find('#tabs a', 'Cache sets')");
    assert_contains(browser_value("texts('.steps tr:nth-child(4) td')"), "0x1000|1|replace|conflict miss|0x1400");
    browser_click("find('#tabs a', 'Strides')");
    assert_contains(browser_value("texts('.stride dd')"), "+1,024 B");

    g_auto(CommandRun) bare =
        run_shell(folder, "echo 0 1000 | \"$CACHETRIAL\" simulate - --no-kinds --cache " CACHES " --out .");
    browser_open(folder, "index.html");
    assert_shows("texts('#tabs a, .card:first-child dd')", "Overview|0|1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_overview_and_the_variables_agree_with_the_csv),
        cmocka_unit_test(picking_a_variable_or_a_group_marks_its_uses),
        cmocka_unit_test(a_miss_shows_where_it_would_hit),
        cmocka_unit_test(a_set_shows_its_contents_over_time),
        cmocka_unit_test(strides_and_reuse_are_drawn),
        cmocka_unit_test(template_names_and_markup_stay_text),
        cmocka_unit_test(a_large_program_makes_a_small_page),
        cmocka_unit_test(an_amalgamation_shows_the_text_of_files_that_are_gone),
        cmocka_unit_test(a_trace_has_the_views_that_need_no_names),
    };
    return cmocka_run_group_tests(tests, NULL, browser_stop);
}
