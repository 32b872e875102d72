#include "base/process.h"
#include "platform/counters.h"
#include "support/support.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

static void names_become_user_space_events(G_GNUC_UNUSED void **state)
{
    g_autoptr(Counters) counters = counters_new("cycles, page-faults,cycles", -1, NULL, NULL);
    assert_int_equal(counters->count, 2);
    const struct perf_event_attr *cycles = &counters->events[0].attr, *faults = &counters->events[1].attr;
    assert_true(cycles->type == PERF_TYPE_HARDWARE && cycles->config == PERF_COUNT_HW_CPU_CYCLES);
    assert_true(faults->type == PERF_TYPE_SOFTWARE && faults->config == PERF_COUNT_SW_PAGE_FAULTS);
    assert_true(cycles->disabled && cycles->exclude_kernel && !cycles->exclude_user);
}

static void an_unknown_name_is_an_input_error(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    assert_null(counters_new("cycles,cyclops", -1, NULL, &error));
    assert_error(error, ERROR_INPUT, "'cyclops'");
}

static void each_obstacle_has_its_own_remedy(G_GNUC_UNUSED void **state)
{
    assert_null(counter_obstacle(0, true));
    assert_contains(counter_obstacle(EACCES, false), "perf_event_paranoid");
    assert_contains(counter_obstacle(ENOENT, false), "virtual machines");
    assert_contains(counter_obstacle(ENOENT, true), "choose another");
    g_autoptr(Counters) counters = counters_new("context-switches", -1, NULL, NULL);
    assert_contains(counters->events[0].obstacle, "would read 0");
}

static void multiplexed_counts_are_scaled_and_unscheduled_ones_missing(G_GNUC_UNUSED void **state)
{
    const CounterReading before = {100, 1000, 1000};
    assert_near(counter_scale(&before, &(CounterReading){150, 1400, 1100}), 200, 0);
    assert_true(isnan(counter_scale(&before, &(CounterReading){100, 1400, 1000})));
}

static void a_commands_page_faults_are_counted(G_GNUC_UNUSED void **state)
{
    g_autoptr(Counters) counters = counters_new("page-faults,cycles", -1, NULL, NULL);
    ChildCounters watch = counters_watch_children(counters);
    g_auto(ProcessResult) result = {0};
    assert_true(process_run(&(ProcessRequest){.argv = (const char *const[]){"sh", "-c", "true", NULL}}, &result, NULL));
    double counts[2];
    counters_finish(&watch, counts);
    for (size_t i = 0; i < 2; i++)
        assert_int_equal(isnan(counts[i]) != 0, counters->events[i].obstacle != NULL);
    /* The kernel's own tally also has the faults before exec. */
    if (!counters->events[0].obstacle)
        assert_in_range(counts[0], 1, result.usage.ru_minflt + result.usage.ru_majflt);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_become_user_space_events),
        cmocka_unit_test(an_unknown_name_is_an_input_error),
        cmocka_unit_test(each_obstacle_has_its_own_remedy),
        cmocka_unit_test(multiplexed_counts_are_scaled_and_unscheduled_ones_missing),
        cmocka_unit_test(a_commands_page_faults_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
