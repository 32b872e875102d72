/* Surveys of made-up executions, in which the true times are known. */
#include "support/support.h"

#include "study/search/survey.h"

#include <math.h>

enum { COLUMNS = 12, ROWS = 10, POINTS = COLUMNS * ROWS };

/* Stripes in both directions, as vector widths and remainders make them. The best is point 2 of the first row. */
static double true_seconds(size_t point)
{
    const size_t row = point / COLUMNS, column = point % COLUMNS;
    return (column % 4 == 2 ? 1 : 1.6) * (1 + 0.01 * (double)column) * (row % 2 ? 1.4 : 1) * (1 + 0.02 * (double)row);
}

static void add(GArray *samples, size_t point, double seconds)
{
    const Sample sample = {point, seconds, 2 * seconds};
    g_array_append_val(samples, sample);
}

/* The machine is `slowness` times slower for the middle third. */
static GArray *sweep(double slowness)
{
    GArray *samples = g_array_new(false, false, sizeof(Sample));
    for (size_t point = 0; point < POINTS; point++) {
        const double pace = point / (POINTS / 3) == 1 ? slowness : 1;
        if (point % 4 == 0)
            add(samples, REFERENCE_POINT, 3 * pace);
        add(samples, point, true_seconds(point) * pace);
    }
    return samples;
}

static Sample *sample_of(GArray *samples, size_t point)
{
    Sample *sample = (Sample *)(void *)samples->data;
    while (sample->point != point)
        sample++;
    return sample;
}

static void a_slow_spell_is_divided_out(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) samples = sweep(1.5);
    g_auto(Survey) survey = survey_of(samples, POINTS);
    assert_near(survey.original_seconds, 3, 0);
    for (size_t point = 0; point < POINTS; point++)
        assert_near(survey.seconds[point] / true_seconds(point), 1.01, 0.011);
}

static void one_disturbed_reference_moves_nothing(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) samples = sweep(1);
    sample_of(samples, 40)[-1].seconds *= 10;
    g_auto(Survey) survey = survey_of(samples, POINTS);
    for (size_t point = 0; point < POINTS; point++)
        assert_near(survey.seconds[point], true_seconds(point), 0);
}

static void the_noise_is_the_larger_of_the_originals_and_the_leaders(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) samples = g_array_new(false, false, sizeof(Sample));
    for (int i = -1; i <= 1; i++) {
        add(samples, REFERENCE_POINT, 1 + 0.01 * i);
        add(samples, 0, 1 + 0.001 * i);
    }
    g_auto(Survey) steady = survey_of(samples, 1);
    assert_near(steady.noise, 0.0148, 1e-4);
    for (int i = -1; i <= 1; i += 2) {
        add(samples, 0, 1 + 0.1 * i);
        add(samples, 0, 1 + 0.1 * i);
    }
    g_auto(Survey) shaky = survey_of(samples, 1);
    assert_near(shaky.noise, 0.148, 1e-3);
}

static void a_lucky_leader_falls_back_and_a_failure_never_leads(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) samples = sweep(1);
    sample_of(samples, 7)->seconds = 0.5;
    sample_of(samples, 9)->seconds = 0.6;
    g_auto(Survey) before = survey_of(samples, POINTS);
    g_autoptr(GArray) lucky = survey_leaders(&before, 2);
    assert_memory_equal(lucky->data, ((size_t[]){7, 9}), 2 * sizeof(size_t));

    add(samples, 7, true_seconds(7));
    add(samples, 7, true_seconds(7));
    add(samples, 9, INFINITY);
    g_auto(Survey) after = survey_of(samples, POINTS);
    g_autoptr(GArray) leaders = survey_leaders(&after, POINTS);
    assert_int_equal(leaders->len, POINTS - 1);
    assert_int_equal(g_array_index(leaders, size_t, 0), 2);
}

static void only_disturbed_points_are_suspects(G_GNUC_UNUSED void **state)
{
    g_autoptr(GArray) samples = sweep(1);
    sample_of(samples, 2)->seconds *= 1.3;
    sample_of(samples, 66)->seconds *= 1.2;
    sample_of(samples, POINTS - 1)->seconds *= 2;
    sample_of(samples, 88)->seconds = INFINITY;
    g_auto(Survey) before = survey_of(samples, POINTS);
    g_autoptr(GArray) suspects = survey_suspects(&before, COLUMNS, POINTS);
    assert_int_equal(suspects->len, 3);
    assert_memory_equal(suspects->data, ((size_t[]){POINTS - 1, 2, 66}), 3 * sizeof(size_t));

    add(samples, 2, true_seconds(2));
    g_auto(Survey) after = survey_of(samples, POINTS);
    assert_near(after.seconds[2], true_seconds(2), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_spell_is_divided_out),
        cmocka_unit_test(one_disturbed_reference_moves_nothing),
        cmocka_unit_test(the_noise_is_the_larger_of_the_originals_and_the_leaders),
        cmocka_unit_test(a_lucky_leader_falls_back_and_a_failure_never_leads),
        cmocka_unit_test(only_disturbed_points_are_suspects),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
