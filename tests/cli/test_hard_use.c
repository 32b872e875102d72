/* What holds for every command: awkward names, a decimal-comma locale, Ctrl-C, and disks without room. */
#include "support/laid_out.h"
#include "support/support.h"

#define RUN "\"$CACHETRIAL\" "

/* Every file is called $N, then a letter or two. */
static const char FILES[] =
    "set -e; N=\"-l'\"'é \"a\" $x`id`,%s#=<b>&\\;'; export XDG_CACHE_HOME=\"$PWD/$N cache\"\n"
    "echo 'void k(int n, double *a) { for (int i = 0; i < n; i++) a[i] *= 1.5; }' >\"./${N}k.c\"\n"
    "echo 'static volatile int t[999]; int main(void) { for (int i = 0; i < 999; i++) t[i]++; }' >\"./${N}p.c\"\n"
    "printf '0 10\\n1 2000\\n' >\"./${N}t.din\"; printf 'tile,seconds\\n8,1.5\\n16,0.25\\n' >\"./${N}s.csv\"\n";

static CommandRun run_with_files(const char *script)
{
    g_autofree char *whole = g_strconcat(FILES, script, NULL);
    return run_shell(NULL, whole);
}

static void awkward_names_are_only_names(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_with_files(
        "mkdir \"./$N tmp\"; export TMPDIR=\"$PWD/$N tmp\"\n" RUN
        "tune --set n=64 --budget 1 --repeats 6 --out=\"${N}1\" --output=\"${N}o.c\" -- \"${N}k.c\"\n" RUN
        "layout --strategy padded --repeats 6 --out=\"${N}2\" --program=\"${N}o\" -- \"${N}p.c\"; \"./${N}o\"\n" RUN
        "profile --out=\"${N}3\" --din=\"${N}o.din\" -- \"${N}p.c\"\n" RUN
        "simulate --out=\"${N}4\" -- \"${N}o.din\"\n" RUN "replay --seeds 1 --out=\"${N}5\" -- \"${N}s.csv\"\n"
        "rmdir \"$TMPDIR\"; test -s \"./${N}o.c\"\n"
        "grep -qF \"l'é\" ./*3/lines.csv; grep -qF \"é\" ./*3/index.html\n"
        "if grep -rlF -e '#=<b>' -e uid= ./*[1-5] --include='*.html' --include='*.svg' >&2; then exit 9; fi");
    assert_status(run, 0);
}

static void clang_takes_a_source_with_its_folder(G_GNUC_UNUSED void **state)
{
    need_program("clang-19");
    g_auto(CommandRun) run = run_with_files("cp ./*p.c p.c; " RUN "profile ./p.c --cc clang-19 --csv");
    assert_status(run, 0);
    assert_contains(run.out, "L1,t,");
}

static void a_decimal_comma_changes_nothing(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_with_files(
        "printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \".\"\\ngrouping 3\\nEND LC_NUMERIC\\n' >comma.def\n"
        "localedef -c -i ./comma.def ./comma 2>/dev/null || :; export LOCPATH=\"$PWD\"\n"
        "[ \"$(LC_ALL=comma locale decimal_point)\" = , ] || exit 77\n"
        "for locale in C comma; do\n"
        "    LC_ALL=$locale " RUN "replay ./*s.csv --seeds 2 --csv --out $locale.out >$locale.txt\n"
        "done\n"
        "diff C.txt comma.txt; diff -r -x '*.pdf' C.out comma.out; cat comma.txt\n"
        "LC_ALL=comma " RUN "bench ./*k.c ./*k.c --set n=64 --repeats 6 --timeout 99.5 --csv");
    if (run.status == 77)
        skip();
    assert_status(run, 0);
    assert_contains(run.out, ",0.25\n");
    assert_true(g_regex_match_simple("k\\.c[^,]*,\\d\\.\\d+e-\\d+,1,", run.out, 0, 0));
}

/* The compiler presses Ctrl-C, once it has a child and a temporary file of its own. */
static void ctrl_c_leaves_no_child_no_temporary_file_and_the_old_output(G_GNUC_UNUSED void **state)
{
    static const char *const commands[] = {
        "bench ./*k.c ./*k.c --set n=64",
        "tune ./*k.c --set n=64 -o old",
        "layout ./*p.c -o old",
        "profile ./*p.c --din old",
        "run suite.ini",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *script = g_strconcat(
            "mkdir tmp; echo old >old; chmod +x old; cp ./*k.c in.c\n"
            "printf '[workloads]\\nk = in.c --set n=64\\n' >suite.ini; mkfifo alive\n"
            "cat >stopper <<E\n#!/bin/sh\ncase \"\\$*\" in *-MD*)\n"
            "    exec 3>\"$PWD/alive\"; mktemp; sleep 3600 & kill -INT \\$PPID; wait\n"
            "esac\nexec cc \"\\$@\"\nE\nchmod +x stopper; cat alive &\n"
            "TMPDIR=\"$PWD/tmp\" " RUN,
            commands[i], " --cc ./stopper || echo $?\nwait; ls -A tmp; find . -name '.cachetrial*'; cat old", NULL);
        g_auto(CommandRun) run = run_with_files(script);
        assert_status(run, 0);
        assert_string_equal(run.out, "130\nold\n");
    }
}

static void sizes_beyond_an_int_or_memory_get_a_message(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"n=2147483648,m=1", "out of range"},
                                           {"n=2147483647,m=100000", "memory"},
                                           {"n=2147483647,m=9223372036854775807", "memory"}};
    g_autofree char *folder = folder_with("void k(int n, long m, double a[n][m]) { a[0][0] = 1; }\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(CommandRun) run = run_cachetrial(folder, "bench", "in.c", "in.c", "--set", cases[i][0], NULL);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

static void input_past_a_limit_or_in_another_encoding_gets_its_cause(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {"{ echo 'int f(int a) { return'; yes - | head -n 99999; echo 'a; }'; } >deep.c\n"
         "ulimit -s 8192; " RUN "stream deep.c -o out.c",
         "nests"},
        {"{ printf '[suite]\\nnote = '; yes 'word \\' | head -n 20000; } >s.ini; " RUN "run s.ini",
         "s.ini:2: the value of 'note' is over"},
        {"printf '; caf\\351\\n[suite]\\ntitle = caf\\351\\n' >s.ini; " RUN "run s.ini",
         "s.ini:3: this line is not in UTF-8"},
        {"iconv -t UTF-16 ./*p.c >p.c; " RUN "profile p.c", "p.c:1: the file is in UTF-16"},
        {"iconv -t UTF-16 ./*p.c >p.c; " RUN "preload p.c", "p.c:1: the file is in UTF-16"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(CommandRun) run = run_with_files(cases[i][0]);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

/* It has no effect but its result, and a million dependent steps take any CPU over 0.1 ms. */
static void the_compiler_cannot_remove_a_pure_kernel(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with("__attribute__((const)) static unsigned k(int n, unsigned x)\n"
                                          "{ for (int i = 0; i < n; i++) x = x * x + 1; return x; }\n");
    g_auto(CommandRun) run =
        run_cachetrial(folder, "bench", "in.c", "in.c", "--set", "n=1000000,x=3", "--repeats", "6", "--out", ".", NULL);
    assert_status(run, 0);
    g_autoptr(Table) summary = saved_table(folder, "summary.csv");
    assert_true(table_number(summary, 0, "median_seconds") > 1e-4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_names_are_only_names),
        cmocka_unit_test(clang_takes_a_source_with_its_folder),
        cmocka_unit_test(a_decimal_comma_changes_nothing),
        cmocka_unit_test(ctrl_c_leaves_no_child_no_temporary_file_and_the_old_output),
        cmocka_unit_test(sizes_beyond_an_int_or_memory_get_a_message),
        cmocka_unit_test(input_past_a_limit_or_in_another_encoding_gets_its_cause),
        cmocka_unit_test(the_compiler_cannot_remove_a_pure_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
