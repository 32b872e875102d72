#include "support/support.h"

#include "plot/bar_chart.h"
#include "plot/curve_chart.h"
#include "plot/grid_map.h"
#include "plot/heat_map.h"
#include "plot/size_chart.h"
#include "plot/speedup_chart.h"

#include <math.h>
#include <sys/stat.h>

static const char *const odd_names[] = {
    "it's `echo ran` @macro", "a_b^c{d} 50% %s", "<b>\"q\"</b> & ]]>", "&#x3c; \\n \\U+221E \\", "'; print 1 #", "é Ω",
};
enum { NAMES = G_N_ELEMENTS(odd_names) };

static void collect_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize length, void *shown,
                         G_GNUC_UNUSED GError **error)
{
    g_string_append_len(shown, text, (gssize)length);
}

/* What a reader sees in STEM.svg, which must be well-formed. STEM.pdf must be there too. */
static char *shown_text(const char *stem)
{
    g_autofree char *pdf_path = g_strconcat(stem, ".pdf", NULL);
    g_autofree char *pdf = read_file(NULL, pdf_path);
    assert_true(g_str_has_prefix(pdf, "%PDF-"));
    g_autofree char *svg_path = g_strconcat(stem, ".svg", NULL);
    g_autofree char *svg = read_file(NULL, svg_path);
    assert_lacks(svg, "]]>");
    GString *shown = g_string_new(NULL);
    static const GMarkupParser parser = {.text = collect_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, shown, NULL);
    g_autoptr(GError) error = NULL;
    g_markup_parse_context_parse(context, svg, -1, &error);
    assert_no_error(error);
    g_string_replace(shown, "\u200B", "", 0);
    return g_string_free(shown, false);
}

static char *new_stem(void)
{
    g_autofree char *folder = temp_folder();
    return g_build_filename(folder, "|figure", NULL);
}

static bool draw_one(const char *name, double speedup, const char *stem, GError **error)
{
    const SpeedupRow row = {name, speedup, NAN, NAN, NAN, false, "", "remark"};
    return speedup_chart_draw(&(SpeedupChart){.rows = &row, .count = 1}, stem, error);
}

static void a_heat_map_shows_names_as_they_are(G_GNUC_UNUSED void **state)
{
    HeatCell cells[NAMES * NAMES];
    for (unsigned i = 0; i < NAMES * NAMES; i++) {
        cells[i] = (HeatCell){.kind = i % 4, .ratio = (i + 1) / 10.0};
        g_snprintf(cells[i].label, sizeof cells[i].label, "cell %u.", i);
    }
    static const char *const groups[NAMES] = {"left_1", "left_1", "", "right", "right", "right"};
    const HeatMap map = {
        {"title_1 `echo ran`", NULL, "note"}, "scale", odd_names, odd_names, NAMES, NAMES, cells, groups};
    g_autofree char *stem = new_stem();
    g_autoptr(GError) error = NULL;
    heat_map_draw(&map, stem, &error);
    assert_no_error(error);
    g_autofree char *shown = shown_text(stem);
    assert_contains(shown, map.caption.title);
    assert_contains(shown, "left_1");
    assert_lacks(strstr(shown, "left_1") + 1, "left_1");
    for (size_t i = 0; i < NAMES; i++)
        assert_contains(shown, odd_names[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        assert_contains(shown, cells[i].label);
}

static void a_bar_chart_shows_rows_with_and_without_bars(G_GNUC_UNUSED void **state)
{
    Bar rows[NAMES];
    for (unsigned i = 0; i < NAMES; i++)
        rows[i] = (Bar){odd_names[i], i == 0, HUE_BLUE, i < 2 ? NAN : 100.0 * i, NAN, NAN, "figures", "remark"};
    for (size_t count = 2; count <= NAMES; count += NAMES - 2) {
        g_autofree char *stem = new_stem();
        assert_true(bar_chart_draw(&(BarChart){.rows = rows, .count = count}, stem, NULL));
        g_autofree char *shown = shown_text(stem);
        for (size_t i = 0; i < count; i++)
            assert_contains(shown, odd_names[i]);
        assert_contains(shown, count == NAMES ? "500" : "remark");
    }
}

static void a_size_chart_shows_the_marks_within_its_sizes(G_GNUC_UNUSED void **state)
{
    const SizePoint known[] = {{4096, 0.5, 0.01, 0.6}, {1 << 20, 1.5, NAN, NAN}};
    const SizePoint unknown[] = {{4096, NAN, NAN, NAN}, {1 << 20, NAN, NAN, NAN}};
    const SizeSeries series[] = {{odd_names[0], HUE_GREY, unknown}, {odd_names[2], HUE_BLUE, known}};
    const SizeMark marks[] = {{"inside", .bytes = 5000},
                              {"beyond", .bytes = 1e9},
                              {"keyed", 4096, true, HUE_PINK},
                              {"nowhere", NAN, true, HUE_PINK}};
    for (size_t count = 1; count <= 2; count++) {
        g_autofree char *stem = new_stem();
        assert_true(size_chart_draw(&(SizeChart){{0}, "x", "y", count, series, count, marks, 4}, stem, NULL));
        g_autofree char *shown = shown_text(stem);
        assert_contains(shown, series[count - 1].name);
        assert_contains(shown, "8 KiB");
        for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
            assert_true((strstr(shown, marks[i].name) != NULL) == (i % 2 == 0));
    }
}

static void any_mix_of_punctuation_stays_text(G_GNUC_UNUSED void **state)
{
    enum { COUNT = 200, LENGTH = 8 };
    static const char letters[] = "'''\"\"\\`@#;&{}[]<>%$^_x";
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    char names[COUNT][LENGTH + 1] = {0};
    SpeedupRow rows[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        for (size_t at = 0; at < LENGTH; at++)
            names[i][at] = letters[g_rand_int_range(random, 0, sizeof letters - 1)];
        rows[i] = (SpeedupRow){names[i], 2, 1.5, 2.5, 0.1, true, "", ""};
    }
    g_autofree char *stem = new_stem();
    g_autoptr(GError) error = NULL;
    speedup_chart_draw(&(SpeedupChart){.rows = rows, .count = COUNT}, stem, &error);
    assert_no_error(error);
    g_autofree char *shown = shown_text(stem);
    for (size_t i = 0; i < COUNT; i++)
        assert_contains(shown, names[i]);
}

static void a_name_is_one_line_and_loses_its_middle_if_long(G_GNUC_UNUSED void **state)
{
    g_autofree char *filling = g_strnfill(5000, 'x');
    g_autofree char *name = g_strconcat("one\nexit\xff", filling, "end", NULL);
    g_autofree char *stem = new_stem();
    assert_true(draw_one(name, NAN, stem, NULL));
    g_autofree char *shown = shown_text(stem);
    assert_contains(shown, "one exit\uFFFDx");
    assert_contains(shown, "x…x");
    assert_contains(shown, "xend");
}

static void a_curve_chart_names_its_curves_and_marks_round_costs(G_GNUC_UNUSED void **state)
{
    static const double costs[] = {0.03, 1, 70}, shares[] = {0, 0.5, 1};
    const Curve curves[] = {{odd_names[1], 0, shares}, {odd_names[4], CURVE_COLOURS - 1, shares}};
    const CurveChart chart = {
        .costs = costs, .cost_count = G_N_ELEMENTS(costs), .curves = curves, .curve_count = G_N_ELEMENTS(curves)};
    g_autofree char *stem = new_stem();
    assert_true(curve_chart_draw(&chart, stem, NULL));
    g_autofree char *shown = shown_text(stem);
    assert_contains(shown, odd_names[1]);
    assert_contains(shown, odd_names[4]);
    assert_contains(shown, "0.05");
    assert_lacks(shown, "0.02");
}

static void a_grid_map_takes_one_point_or_only_failures(G_GNUC_UNUSED void **state)
{
    static const unsigned values[] = {17, 29};
    static const struct {
        size_t columns;
        double ratios[2];
        const char *shown;
    } cases[] = {{2, {NAN, 3}, "3.00×"}, {1, {0.5}, "0.50×"}, {2, {NAN, NAN}, "29"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const GridMap map = {.columns = {"across", values, cases[i].columns},
                             .rows = {"up", values, 1},
                             .ratios = cases[i].ratios,
                             .near_best = 1.05};
        g_autofree char *stem = new_stem();
        g_autoptr(GError) error = NULL;
        grid_map_draw(&map, stem, &error);
        assert_no_error(error);
        g_autofree char *shown = shown_text(stem);
        assert_contains(shown, cases[i].shown);
    }
}

static void the_axis_has_round_ticks_at_every_scale(G_GNUC_UNUSED void **state)
{
    static const struct {
        double speedup;
        const char *tick;
    } cases[] = {{1.03, "1.02×"}, {3, "2.5×"}, {40, "32×"}, {0.05, "1/16×"}, {0.15, "1/2×"}, {0.4, "0.6×"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *stem = new_stem();
        assert_true(draw_one("name", cases[i].speedup, stem, NULL));
        g_autofree char *shown = shown_text(stem);
        assert_contains(shown, "1×");
        assert_contains(shown, cases[i].tick);
    }
}

static void an_unfinished_drawing_is_an_error_and_leaves_no_file(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *saved_path = g_strdup(g_getenv("PATH"));
    g_autofree char *stem = g_build_filename(folder, "figure", NULL);
    g_autoptr(GError) error = NULL;
    g_setenv("PATH", folder, true);
    bool could_draw = figure_can_draw(NULL);
    g_autofree char *mock = temp_file(folder, "gnuplot", "#!/bin/sh\necho '<svg>'\n");
    chmod(mock, 0700);
    draw_one("name", 2, stem, &error);
    g_setenv("PATH", saved_path, true);
    assert_false(could_draw);
    assert_error(error, ERROR_FAILED, "without drawing it");
    g_autofree char *svg = g_strconcat(stem, ".svg", NULL);
    assert_false(g_file_test(svg, G_FILE_TEST_EXISTS));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_heat_map_shows_names_as_they_are),
        cmocka_unit_test(a_bar_chart_shows_rows_with_and_without_bars),
        cmocka_unit_test(a_size_chart_shows_the_marks_within_its_sizes),
        cmocka_unit_test(any_mix_of_punctuation_stays_text),
        cmocka_unit_test(a_name_is_one_line_and_loses_its_middle_if_long),
        cmocka_unit_test(a_curve_chart_names_its_curves_and_marks_round_costs),
        cmocka_unit_test(a_grid_map_takes_one_point_or_only_failures),
        cmocka_unit_test(the_axis_has_round_ticks_at_every_scale),
        cmocka_unit_test(an_unfinished_drawing_is_an_error_and_leaves_no_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
