/* Runs on a PATH that lacks a tool, and then on one that has it. None has gnuplot. */
#include "support/support.h"

#define PRELUDE                                                                                                        \
    "have() { mkdir -p bin; for tool; do ln -s \"$(command -v $tool)\" bin; done; }\n"                                 \
    "run() { PATH=$PWD/bin \"$CACHETRIAL\" run s.ini --name r --cache I=8K:1:64,32K:8:64,256K:8:64; }\n"

/* Returns the terminal's text, after checking that the exit status is 0. */
static char *run_script(const char *folder, const char *script)
{
    g_autofree char *whole = g_strconcat(PRELUDE, script, NULL);
    g_auto(CommandRun) run = run_shell(folder, whole);
    assert_status(run, 0);
    return g_strconcat(run.out, run.err, NULL);
}

static void assert_claim(const char *folder, size_t row, const char *verdict, const char *detail)
{
    g_autoptr(Table) claims = saved_table(folder, "results/r/claims.csv");
    assert_contains(table_text(claims, row, "detail"), detail);
    assert_string_equal(table_text(claims, row, "verdict"), verdict);
}

static void assert_said_everywhere(const char *folder, const char *terminal, const char *text)
{
    g_autofree char *page = read_file(folder, "plots/r/index.html");
    assert_contains(terminal, text);
    assert_contains(page, text);
    assert_lacks(terminal, "unfinished");
    assert_lacks(terminal, "nothing left to do");
}

static void programs_and_their_misses_wait_for_their_tools(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "p.c", "int puts(const char *);\nint main(void) { return puts(\"p\") < 0; }\n"));
    g_free(
        temp_file(folder, "q.cpp", "extern \"C\" int puts(const char *);\nint main() { return puts(\"q\") < 0; }\n"));
    g_free(temp_file(folder, "f.f90", "print *, 1\nend\n"));
    g_free(temp_file(folder, "h.c", "#include <no/such/header.h>\n"));
    g_free(temp_file(folder, "s.ini",
                     "[suite]\nstudy = layout\nstrategies = coloring\ncaches = host\nsimulate = O1\nrepeats = 6\n"
                     "counters = none\n[workloads]\np = p.c --cflags -O1\nq = q.cpp --cflags -O2\n"
                     "f = f.f90 --cflags -O3\nh = h.c --cflags -O3 --package libsuch-dev\n"
                     "[claim time]\nsays = x\nrule = gain(coloring, O1) < 200%\n"
                     "[claim misses]\nsays = x\nrule = l1i_cut(coloring, host, O1) < 200%\n"
                     "[claim c++]\nsays = x\nrule = gain(coloring, O2) < 200%\n"
                     "[claim all]\nsays = x\nrule = gain(coloring, all) < 200%\n"));
    g_autofree char *without = run_script(folder, "have cc as ld; run");
    assert_said_everywhere(folder, without, "q is left out: there is no c++; install g++");
    assert_said_everywhere(folder, without, "f is left out: there is no gfortran; install it");
    assert_said_everywhere(folder, without, "h is left out: its headers cannot be read; install libsuch-dev");
    assert_said_everywhere(folder, without, "p is not simulated: there is no valgrind; install it");
    assert_said_everywhere(folder, without, "no figures because gnuplot");
    g_autofree char *skipped = read_file(folder, "results/r/skipped.csv");
    assert_contains(skipped, "s,p,simulation,\"there is no valgrind");
    assert_claim(folder, 0, "reproduced", "holds");
    assert_claim(folder, 1, "inconclusive", "not measured, as p is not simulated: there is no valgrind");
    assert_claim(folder, 2, "inconclusive", "not measured, as q is left out: there is no c++");
    assert_claim(folder, 3, "inconclusive", ", but q is left out");

    /* Debian's valgrind cannot be called through a link. */
    g_autofree char *with = run_script(folder, "have c++; printf '#!/bin/sh\\nexec %s \"$@\"' $(command -v valgrind) > "
                                               "bin/valgrind; chmod +x bin/valgrind; run");
    assert_lacks(with, "not simulated");
    assert_said_everywhere(folder, with, "Skipped");
    assert_claim(folder, 1, "reproduced", "holds");
    assert_claim(folder, 2, "reproduced", "holds");
    assert_claim(folder, 3, "inconclusive", ", but f is left out");

    g_autofree char *lost = run_script(folder, "rm bin/c++; run");
    assert_contains(lost, "q keeps its results");
    assert_claim(folder, 2, "reproduced", "holds");
}

/* The clang beside LLVM's library is found on any PATH, so the library is loaded from a folder that has none. */
static void without_clang_only_the_model_is_skipped(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "s.ini",
                     "[suite]\nstudy = preload\nqueues = 0 8\nrepeats = 1\n"
                     "[workloads]\nk = bundled:integer/mvm.c --set n=8\n"
                     "[claim model]\nsays = x\nrule = stalls(kernels) < 100%\n"));
    g_autofree char *without =
        run_script(folder, "have cc as ld; mkdir alone; export LD_LIBRARY_PATH=$(ldd \"$CACHETRIAL\" | "
                           "awk '/libLLVM/ { system(\"ln -s \" $3 \" alone\") } END { print \"alone\" }')\n"
                           "run && grep ^s/k, results/r/trials.csv");
    assert_said_everywhere(folder, without, "k is not simulated: there is no clang; install clang-");
    assert_claim(folder, 0, "inconclusive", "there is no clang");

    g_autofree char *with = run_script(folder, "run");
    assert_lacks(with, "Skipped");
    assert_claim(folder, 0, "reproduced", "holds");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(programs_and_their_misses_wait_for_their_tools),
        cmocka_unit_test(without_clang_only_the_model_is_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
