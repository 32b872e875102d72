/* Judging, and the log that it reads. */
#include "support/support.h"
#include "trial/judge.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>

#define HEADER "workload,variant,role,position,round,outcome,seconds,calls,fingerprint,detail\n"

static TrialRecord trial(unsigned position, Role role, unsigned round, double seconds)
{
    static const char *const names[] = {"a", "b", "c", "d"};
    return (TrialRecord){.workload = "w",
                         .variant = names[position],
                         .role = role,
                         .position = position,
                         .round = round,
                         .outcome = VERDICT_INCONCLUSIVE,
                         .seconds = seconds,
                         .calls = 1};
}

static void add(TrialLog *log, TrialRecord record)
{
    assert_true(trial_log_append(log, &record, NULL));
}

static const Judgement *at(const GArray *judgements, unsigned index)
{
    assert_true(index < judgements->len);
    return &g_array_index(judgements, Judgement, index);
}

/* The machine slows twentyfold, which pairing must cancel. The ratios are 1.01 ... 1.20, and the sign test's tables put
 * the 95% interval of 20 values at the 6th and 15th. */
static void speedups_are_paired_by_round_in_whatever_order_they_ran(G_GNUC_UNUSED void **state)
{
    g_autoptr(TrialLog) log = trial_log_open(NULL, NULL, NULL);
    for (unsigned round = 1; round <= 20; round++) {
        add(log, trial(2, ROLE_CONTROL, round, round / (round % 2 ? 1.03 : 0.99)));
        add(log, trial(1, ROLE_VARIANT, round, round / (1 + 0.01 * round)));
        add(log, trial(0, ROLE_BASELINE, 21 - round, 21 - round));
    }
    g_autoptr(GArray) judgements = trials_judge(log, "w");
    assert_int_equal(at(judgements, 0)->verdict, VERDICT_BASELINE);
    assert_near(at(judgements, 0)->median_seconds, 10.5, 1e-9);
    assert_int_equal(at(judgements, 1)->verdict, VERDICT_FASTER);
    assert_near(at(judgements, 1)->speedup, 1.105, 1e-4);
    assert_near(at(judgements, 1)->speedup_low, 1.06, 1e-9);
    assert_near(at(judgements, 1)->speedup_high, 1.15, 1e-9);
    assert_near(at(judgements, 1)->noise, 0.03, 1e-9);
    assert_int_equal(at(judgements, 2)->verdict, VERDICT_INCONCLUSIVE);
}

/* 15 losses in 20 have p = 0.041: enough for one variant, and not for two. */
static void verdicts_are_corrected_for_the_number_of_variants(G_GNUC_UNUSED void **state)
{
    g_autoptr(TrialLog) log = trial_log_open(NULL, NULL, NULL);
    for (unsigned round = 1; round <= 20; round++) {
        add(log, trial(0, ROLE_BASELINE, round, 1));
        add(log, trial(1, ROLE_VARIANT, round, 0.945 + 0.01 * round));
    }
    g_autoptr(GArray) alone = trials_judge(log, NULL);
    assert_int_equal(at(alone, 1)->verdict, VERDICT_SLOWER);

    for (unsigned round = 1; round <= 20; round++)
        add(log, trial(2, ROLE_VARIANT, round, 0.5));
    g_autoptr(GArray) together = trials_judge(log, NULL);
    assert_int_equal(at(together, 1)->verdict, VERDICT_INCONCLUSIVE);
    assert_true(at(together, 1)->repeats_needed > 20);
    assert_int_equal(at(together, 2)->verdict, VERDICT_FASTER);
}

static void one_failure_outweighs_any_speed_and_survives_the_file(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *path = g_build_filename(folder, "trials.csv", NULL);
    g_autoptr(TrialLog) log = trial_log_open(path, NULL, NULL);
    for (unsigned round = 1; round <= 10; round++) {
        add(log, trial(0, ROLE_BASELINE, round, 1.0 / 3));
        add(log, trial(1, ROLE_VARIANT, round, 0.1));
    }
    TrialRecord failure = trial(1, ROLE_VARIANT, 11, NAN);
    failure.outcome = VERDICT_WRONG;
    failure.detail = "=y[1]: expected \"2\", got 3";
    add(log, failure);

    g_autoptr(TrialLog) read = trial_log_read(path, NULL);
    g_autoptr(GArray) judgements = trials_judge(read, NULL);
    assert_true(at(judgements, 0)->median_seconds == 1.0 / 3);
    g_autoptr(Table) table = judgements_table(judgements, NULL);
    assert_string_equal(table_text(table, 1, "verdict"), "wrong");
    assert_string_equal(table_text(table, 1, "speedup"), "");
    assert_string_equal(table_text(table, 1, "detail"), failure.detail);
}

static void a_log_cut_at_any_byte_keeps_its_whole_rows(G_GNUC_UNUSED void **state)
{
    const char *whole = HEADER "w,a,baseline,0,1,ok,0.5,1,f,\nw,b,variant,1,1,crashed,,0,f,\"one, two\"\n";
    const size_t second_row = (size_t)(strstr(whole, "w,b") - whole);
    for (size_t bytes = second_row; bytes < strlen(whole); bytes++) {
        g_autofree char *text = g_strndup(whole, bytes);
        g_autofree char *path = temp_file(NULL, "trials.csv", text);
        g_autoptr(TrialLog) read = trial_log_read(path, NULL);
        assert_non_null(read);
        assert_int_equal(g_array_index(trial_log_records(read), TrialRecord, 0).round, 1);
        g_autoptr(TrialLog) opened = trial_log_open(path, NULL, NULL);
        assert_int_equal(trial_log_records(opened)->len, 1);
    }
}

static void a_damaged_log_is_refused_with_its_line(G_GNUC_UNUSED void **state)
{
    static const char *const rows[] = {"w,a,baseline,0,1,ok,0.5,1,f,\n", "w,a,baseline,0,2,ok,soon,1,f,\n",
                                       "w,a,baseline,-1,2,ok,1,1,f,\n", "w,a,judge,0,2,ok,1,1,f,\n",
                                       "w,a,baseline,0,2,faster,1,1,f,\n"};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strconcat(HEADER, rows[0], rows[i], NULL);
        g_autofree char *path = temp_file(NULL, "trials.csv", text);
        g_autoptr(GError) error = NULL;
        assert_null(trial_log_read(path, &error));
        assert_error(error, ERROR_INPUT, "trials.csv:3: ");
    }
}

static void a_full_disk_is_an_error_that_loses_no_trial(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = temp_file(NULL, "trials.csv", HEADER);
    g_autoptr(TrialLog) log = trial_log_open(path, NULL, NULL);
    g_autoptr(GError) error = NULL;
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){500, usual.rlim_max});
    TrialRecord record = trial(0, ROLE_BASELINE, 1, 1);
    while (record.round < 100 && trial_log_append(log, &record, &error))
        record.round++;
    setrlimit(RLIMIT_FSIZE, &usual);

    assert_error(error, ERROR_FAILED, "free some disk space");
    g_autoptr(TrialLog) read = trial_log_read(path, NULL);
    assert_true(record.round > 5);
    assert_int_equal(trial_log_records(read)->len, record.round - 1);
    assert_int_equal(trial_log_records(log)->len, record.round - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speedups_are_paired_by_round_in_whatever_order_they_ran),
        cmocka_unit_test(verdicts_are_corrected_for_the_number_of_variants),
        cmocka_unit_test(one_failure_outweighs_any_speed_and_survives_the_file),
        cmocka_unit_test(a_log_cut_at_any_byte_keeps_its_whole_rows),
        cmocka_unit_test(a_damaged_log_is_refused_with_its_line),
        cmocka_unit_test(a_full_disk_is_an_error_that_loses_no_trial),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
