/* `verify` and `reference`, on runs whose figures are known. */
#include "support/made_up_run.h"
#include "support/support.h"

#include "study/seal.h"

/* The reference's two runs have speedups of 4 and 4.4, so 3.6 to 4.9 is allowed. */
static char *with_reference(MadeUpRun mine)
{
    char *folder = temp_folder();
    made_up_run_write(folder, (MadeUpRun){.name = "results/a", .speedup = 4});
    made_up_run_write(folder, (MadeUpRun){.name = "results/b", .speedup = 4.4});
    mine.name = "results/mine";
    made_up_run_write(folder, mine);
    g_auto(CommandRun) run = run_cachetrial(folder, "reference", "results/a", "results/b", NULL);
    assert_status(run, 0);
    return folder;
}

static void a_run_is_held_to_what_its_platform_shares_with_the_reference(G_GNUC_UNUSED void **state)
{
    static const struct {
        MadeUpRun run;
        int status;
        const char *says;
    } cases[] = {
        {{.speedup = 3.7}, 0, "8 of 8 speedups are within"},
        {{.speedup = 4.8}, 0, "the run decided 1 of 1 claims (100%)"},
        {{.speedup = 3.4}, 1, "4 of the 4 speedups of tune/auto in m are outside"},
        {{.speedup = 5.1}, 1, "outside the allowed 3.6–4.89"},
        {{.speedup = 1.5}, 1, "m/doubles is not-reproduced here and reproduced in the reference, by more than"},
        {{.speedup = 4, .cold = 1}, 1, "l-misses.csv:2: cold of p naive 512:2:32 L1 (all) is '1', but '0'"},
        {{.speedup = 9, .machine = "Loom"},
         0,
         "a different platform from the reference's: machine is Loom, not Abacus"},
        {{.speedup = 1.5, .machine = "Loom"}, 0, "on another platform that is a finding"},
        {{.speedup = 4, .machine = "Loom", .cold = 1}, 1, "cold of p"},
    };
    g_autofree char *folder = with_reference(cases[0].run);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        MadeUpRun mine = cases[i].run;
        mine.name = "results/mine";
        made_up_run_write(folder, mine);
        g_auto(CommandRun) run = run_cachetrial(folder, "verify", "--name", "mine", NULL);
        assert_contains(run.out, cases[i].says);
        assert_status(run, cases[i].status);
    }
}

static CommandRun verify_after(const char *folder, const char *edit, bool is_resealed)
{
    g_autofree char *script = g_strconcat("rm -rf edited; cp -r results/mine edited; cd edited; ", edit, NULL),
                    *edited = g_build_filename(folder, "edited", NULL);
    g_auto(CommandRun) editing = run_shell(folder, script);
    assert_status(editing, 0);
    assert_true(!is_resealed || seal_write(edited, NULL));
    return run_cachetrial(folder, "verify", "edited", NULL);
}

static void tampering_fails_on_any_platform(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *edit;
        bool is_resealed; /* so that another check must find it */
        const char *says;
    } cases[] = {
        {"sed -i s/,1000,/,1001,/ l-misses.csv; sed -i s/libc,1/libc,2/ manifest.csv", false,
         "l-misses.csv: a cell was changed"},
        {"sed -i 5d trials.csv", false, "trials.csv: it has 159 rows, and the run wrote 160"},
        {"rm checksums.csv", false, "checksums.csv: the file is gone"},
        {"rm checksums.csv; sed -i /^libc,/d manifest.csv", false, "checksums.csv: the file is gone"},
        {"rm rules.csv", false, "rules.csv: the file is gone"},
        {"sed -i s/,1000,70,/,1000,69,/ l-misses.csv", true,
         "l-misses.csv:2: misses is 69, but its parts add up to 70"},
        {"sed -i 3d l-misses.csv", true, "the row of p naive 512:2:32 L1 b is missing, going by the reference"},
        {"sed -i 3s/,4,/,5,/ summary.csv", true, "summary.csv:3: speedup of m/k1 tune/auto is '5', but '4'"},
        {"sed -i 4s/slower/faster/ m-cells.csv", true, "m-cells.csv:4: verdict of k1 tune/eo is 'faster'"},
        {"sed -i s/,reproduced,/,not-reproduced,/ claims.csv", true, "claims.csv:2: verdict of m doubles"},
        {"sed -i 2d claims.csv", true, "the row of m doubles is missing"},
        {"sed -i 2p summary.csv", true, "should not be there"},
        {"sed -i '$d' trials.csv", true, "some suite lacks measurements"},
    };
    g_autofree char *folder = with_reference((MadeUpRun){.speedup = 4, .machine = "Loom"});
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(CommandRun) run = verify_after(folder, cases[i].edit, cases[i].is_resealed);
        assert_contains(run.out, cases[i].says);
        assert_status(run, 1);
    }
}

static void an_edited_reference_passes_no_run(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = with_reference((MadeUpRun){.speedup = 9});
    g_auto(CommandRun) run = verify_after(folder, "sed -i /^speedup,/d ../results/reference/*/variation.csv", false);
    assert_contains(run.out, "variation.csv: it has 1 rows, and the run wrote 9");
    assert_status(run, 1);
}

static void a_spreadsheet_may_save_the_tables_again(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = with_reference((MadeUpRun){.speedup = 4.1});
    g_auto(CommandRun) run = verify_after(
        folder,
        "for f in trials.csv summary.csv l-misses.csv; do "
        "{ printf '\\357\\273\\277'; head -n 1 $f; tail -n +2 $f | sort -r; } | "
        "awk -F, -v OFS=';' '{ for (i = 1; i <= NF; i++) if ($i ~ /^[0-9]+[.]/) { $i = sprintf(\"%.15g\", $i); "
        "sub(/[.]/, \",\", $i) } $1 = $1; print $0 \"\\r\" }' >new && mv new $f; done",
        false);
    assert_status(run, 0);
}

static void a_column_that_an_earlier_version_lacked_is_no_fault(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = with_reference((MadeUpRun){.speedup = 4.1});
    g_auto(CommandRun) run = verify_after(folder, "cut -d, -f1-10 summary.csv >new; mv new summary.csv", true);
    assert_status(run, 0);
}

static void a_reference_is_portable_and_can_be_reported_on(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = with_reference((MadeUpRun){.speedup = 4});
    g_auto(CommandRun) run =
        run_shell(folder, "! grep -r someone results/reference && gzip -dc results/reference/standard/trials.csv.gz | "
                          "cmp - results/a/trials.csv && \"$CACHETRIAL\" verify results/reference/standard && "
                          "PATH= \"$CACHETRIAL\" report results/reference/standard && "
                          "grep -q trials.csv.gz plots/reference/standard/index.html");
    assert_status(run, 0);
    assert_contains(run.out, "4 of 4 kernels got faster");
}

static void what_cannot_be_a_reference_is_refused_and_the_old_one_stays(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = with_reference((MadeUpRun){.speedup = 4, .machine = "Loom"});
    g_auto(CommandRun) other = run_cachetrial(folder, "reference", "results/a", "results/mine", NULL);
    assert_status(other, 2);
    assert_contains(other.err, "does not repeat results/a: machine is Loom");
    g_auto(CommandRun) cut = run_shell(folder, "sed -i 9d results/b/trials.csv; \"$CACHETRIAL\" reference results/b");
    assert_status(cut, 2);
    assert_contains(cut.err, "not fit for a reference");
    g_auto(CommandRun) kept = run_cachetrial(folder, "verify", "results/a", NULL);
    assert_status(kept, 0);
    g_auto(CommandRun) none = run_cachetrial(folder, "verify", "results/a", "--reference", "elsewhere", NULL);
    assert_status(none, 2);
    assert_contains(none.err, "elsewhere/standard: there is no reference of this profile");
}

static void report_says_that_claims_are_stale_and_leaves_them(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    made_up_run_write(folder, (MadeUpRun){.name = "results/a", .speedup = 4});
    g_auto(CommandRun) fresh = run_shell(folder, "PATH= \"$CACHETRIAL\" report results/a");
    assert_lacks(fresh.err, "claims.csv");
    g_auto(CommandRun) run =
        run_shell(folder, "sed -i 's/> 2/> 9/' results/a/rules.csv; PATH= \"$CACHETRIAL\" report results/a");
    assert_contains(run.err, "claims.csv has other claims or verdicts");
    g_autofree char *claims = read_file(folder, "results/a/claims.csv");
    assert_contains(claims, "> 2");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_held_to_what_its_platform_shares_with_the_reference),
        cmocka_unit_test(tampering_fails_on_any_platform),
        cmocka_unit_test(an_edited_reference_passes_no_run),
        cmocka_unit_test(a_spreadsheet_may_save_the_tables_again),
        cmocka_unit_test(a_column_that_an_earlier_version_lacked_is_no_fault),
        cmocka_unit_test(a_reference_is_portable_and_can_be_reported_on),
        cmocka_unit_test(what_cannot_be_a_reference_is_refused_and_the_old_one_stays),
        cmocka_unit_test(report_says_that_claims_are_stale_and_leaves_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
