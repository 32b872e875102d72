#include "support/support.h"
#include "table/csv.h"

#include <string.h>

static const char *cell(const Table *findings, const char *check, const char *column)
{
    for (size_t row = 0; row < table_row_count(findings); row++)
        if (strcmp(table_text(findings, row, "check"), check) == 0)
            return table_text(findings, row, column);
    fail_msg("doctor did not check %s", check);
    return "";
}

static void a_working_machine_is_measured(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_shell(NULL, "HWLOC_SYNTHETIC='l1d:1(size=32768) core:1 pu:1' "
                                             "\"$CACHETRIAL\" doctor --csv --repeats 6");
    assert_status(run, 0);
    g_autoptr(Table) findings = table_parse("stdout", run.out, strlen(run.out), "check,finding,remedy", NULL);
    assert_non_null(findings);
    assert_string_equal(cell(findings, "L1 cache", "finding"), "32 KiB, unknown ways, 64-byte lines");
    assert_contains(cell(findings, "cores", "remedy"), "not pinned");
    assert_contains(cell(findings, "noise", "finding"), "over 6 rounds");
    assert_contains(cell(findings, "L1 bandwidth", "finding"), "GB/s reading 16 KiB");
    /* No core comes near the upper bound, but a loop that the compiler had removed would pass it. */
    static const char *const rates[] = {"double peak", "float peak", "L1 bandwidth"};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        double rate = g_ascii_strtod(cell(findings, rates[i], "finding"), NULL);
        assert_true(rate > 0 && rate < 3000);
    }
}

static void missing_tools_get_a_remedy(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_shell(NULL, "PATH=$PWD HWLOC_SYNTHETIC='core:2 pu:1' \"$CACHETRIAL\" doctor");
    assert_status(run, 1);
    assert_contains(run.out, "apt-get install gnuplot-nox");
    assert_contains(run.out, "--cache");
    assert_contains(run.out, "compiler          does not work\n                  -> ");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_working_machine_is_measured),
        cmocka_unit_test(missing_tools_get_a_remedy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
