/* A user's own suite for the stream study, on a made-up machine with three cores and tiny caches. */
#include "support/support.h"
#include "table/csv.h"

#include <math.h>

#define MACHINE "HWLOC_SYNTHETIC='l3:1(size=131072) l2:3(size=32768) l1d:1(size=8192) core:1 pu:1' "
#define RUN MACHINE "\"$CACHETRIAL\" run s.ini --name r --cflags -O1"
#define HEAD "void blend(int n, const double a[n], double out[n])\n"

static const double HIERARCHY_BYTES = 131072 + 32768 + 8192;

static char *project(const char *workload)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "k.c", HEAD "{\n    for (int i = 0; i < n; i++)\n        out[i] = 2 * a[i];\n}\n"));
    g_free(temp_file(folder, "own/factor.h", "#define FACTOR 2\n"));
    g_free(temp_file(folder, "own/k.c", "#include \"factor.h\"\n" HEAD "{ while (n--) out[n] = FACTOR * a[n]; }\n"));
    g_autofree char *suite = g_strconcat("[suite]\nstudy = stream\nrepeats = 2\nsizes = 3\ntolerance = 100%\n"
                                         "[claim picks]\nsays = It picks out.\nrule = misplaced(k, stream/paper) <= 0\n"
                                         "[workloads]\nk = ",
                                         workload, "\n", NULL);
    g_free(temp_file(folder, "s.ini", suite));
    return folder;
}

static void check_script(const char *folder, const char *script, int status, const char *message)
{
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, status);
    assert_contains(status == 2 ? run.err : run.out, message);
}

/* From half of L1 to four times the hierarchy, and each rule streams exactly where the distance passes its threshold.
 */
static void check_sweep(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "results/r/s-stores.csv", NULL);
    g_autoptr(Table) stores = table_read(path, NULL, NULL);
    double least = INFINITY, most = 0;
    for (size_t row = 0; row < table_row_count(stores); row++) {
        least = fmin(least, table_number(stores, row, "bytes"));
        most = fmax(most, table_number(stores, row, "bytes"));
        const bool is_far = table_number(stores, row, "distance_bytes") > table_number(stores, row, "threshold_bytes");
        assert_string_equal(table_text(stores, row, "streams"), is_far ? "yes" : "no");
    }
    assert_near(least, 4096, 16);
    assert_near(most, 4.0 * HIERARCHY_BYTES, 16);
}

static void a_users_kernel_gets_every_experiment_and_the_run_resumes(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder =
        project("k.c --set n=40000 --streams out --intrinsics own/k.c --forms scalar,scalar-stream "
                "--figure \"It's `mine`: <b>\"");
    check_script(folder, RUN, 0, "1 reproduced (picks)");
    check_sweep(folder);
    check_script(folder,
                 "cd results/r/variants/s/k; tail -n +2 scalar.c | cmp - scalar-stream.c && "
                 "for f in scalar.c scalar-stream.c; do cc -O1 -S $f -o - | grep -qE 'movnt|stnp'; printf $?; done",
                 0, "10");
    check_script(folder, "grep -v sweep results/r/s-comparisons.csv | cut -d, -f2,3,6,7 | xargs", 0,
                 "versions,,1, pollution,L2,1,8192 pollution,L3,1,32768 cores,2,2, cores,3,3,\n");
    check_script(folder, "cd plots/r; LC_ALL=C ls *.pdf | xargs", 0,
                 "s-cores-k.pdf s-pollution-k.pdf s-sweep-k.pdf s-times-it-s--mine-.pdf\n");
    check_script(folder, "cat plots/r/s-sweep-k.svg", 0, "stream/auto switches");
    check_script(folder,
                 "mkdir away; cp results/r/*.csv away; \"$CACHETRIAL\" report away --out again >/dev/null &&"
                 " for f in plots/r/*.svg; do cmp $f again/plots/away/${f##*/} || exit; done; echo same",
                 0, "same");
    check_script(folder, RUN, 0, "nothing left to do");

    /* A recheck depends on the clock, so those are not counted. */
#define TRIALS "grep -v recheck results/r/trials.csv | cut -d, -f1-5 | sort"
    check_script(folder, TRIALS " >whole; sed -i '20,$d' results/r/trials.csv; \"$CACHETRIAL\" report results/r", 0,
                 "is unfinished");
    check_script(folder, RUN " && " TRIALS " | cmp - whole", 0, "1 reproduced (picks)");
    check_script(folder, "echo >>own/k.c; " RUN, 2, "own/k.c has changed");
}

static void wrong_intrinsics_fail_the_run(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project("k.c --set n=100 --streams out --intrinsics own/k.c --experiments none");
    check_script(folder, "sed -i s/2/3/ own/factor.h; " RUN, 1, "wrong, intrinsics on k");
    check_script(folder, "cat results/r/claims.csv", 0, "as the caches hold all its arrays");
}

static void a_size_at_which_the_original_fails_is_left_out(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = project("k.c --set n=40000 --experiments sweep");
    check_script(folder, "sed -i 's/i = 0/i = 1000/' k.c; " RUN, 0,
                 "Left out: k (sweep, 4 KiB): k.c:1: blend changes no");
    check_script(folder, RUN, 0, "nothing left to do");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_users_kernel_gets_every_experiment_and_the_run_resumes),
        cmocka_unit_test(wrong_intrinsics_fail_the_run),
        cmocka_unit_test(a_size_at_which_the_original_fails_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
