#include "support/support.h"

/* Runs mk/packages.sh on a made-up machine: its PATH has a few real tools, and stand-ins for those that could install
 * anything. It lacks gnuplot, linters, clang, valgrind and the pkg-config module hwloc, until apt-get "installs" them.
 */
static CommandRun set_up(const char *before, const char *goals)
{
    g_autofree char *packages = project_path("mk/packages.sh");
    g_autofree char *quoted = g_shell_quote(packages);
    g_autofree char *script = g_strdup_printf(
        "for tool in grep env; do ln -s \"$(command -v $tool)\" .; done\n"
        "fake() { printf '#!/bin/sh\\n%%s\\n' \"$2\" >$1; chmod +x $1; }\n"
        "fake cc true; fake gcc true; fake c++ true; fake gfortran true; fake id 'echo 1000'; fake sudo 'printf \"sudo "
        "\"; exec \"$@\"'\n"
        "fake pkg-config '[ $2 != hwloc ] || [ -e installed ]'; fake spare true\n"
        "fake apt-get \"echo apt-get \\\"\\$@\\\"; [ \\$1 = update ] || { : >installed; $(command -v cp) spare "
        "gnuplot; $(command -v cp) spare valgrind; }\"\n"
        "mkdir -p include/llvm-c; : >include/llvm-c/Core.h\n"
        "mkdir -p include/clang-c; echo clang_getCursorBinaryOperatorKind >include/clang-c/Index.h\n"
        "export LLVM_PREFIX=. HOST_CC=cc INSTALL=; unset CLANG_FORMAT CLANG_TIDY; %s\n"
        "PATH=$PWD %s build %s",
        before, quoted, goals);
    return run_shell(NULL, script);
}

static void a_goal_installs_only_what_it_lacks(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = set_up("", "reproduce");
    assert_status(run, 0);
    assert_string_equal(run.err, "Missing packages: libhwloc-dev gnuplot-nox valgrind\n");
    assert_contains(run.out, "sudo apt-get install");
    assert_contains(run.out, "--no-install-recommends libhwloc-dev gnuplot-nox valgrind\n");
}

static void root_needs_no_sudo(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = set_up("fake id 'echo 0'", "");
    assert_status(run, 0);
    assert_contains(run.out, "--no-install-recommends libhwloc-dev\n");
    assert_lacks(run.out, "sudo");
}

static void without_leave_or_apt_it_lists_and_stops(G_GNUC_UNUSED void **state)
{
    static const char *const ways[] = {"INSTALL=no", "rm apt-get", "rm sudo"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_auto(CommandRun) run = set_up(ways[i], "lint bench");
        assert_status(run, 1);
        assert_contains(run.err,
                        "Missing packages: libhwloc-dev clang-format-19 clang-tidy-19 clang-19 likwid bolt-19");
        assert_string_equal(run.out, "");
    }
}

static void tests_get_an_emulator_only_where_that_removes_nothing(G_GNUC_UNUSED void **state)
{
    static const char *const machines[] = {"fake dpkg 'echo amd64'", "fake dpkg 'echo arm64'", "rm apt-get",
                                           "fake dpkg 'echo amd64'; fake dpkg-query 'echo installed'"};
    for (size_t i = 0; i < G_N_ELEMENTS(machines); i++) {
        g_autofree char *before = g_strconcat("INSTALL=no; ", machines[i], NULL);
        g_auto(CommandRun) run = set_up(before, "test");
        assert_contains(run.err, " jq ");
        assert_int_equal(strstr(run.err, " g++-aarch64-linux-gnu qemu-user") != NULL, i == 0);
    }
}

static void an_include_against_the_layers_is_caught(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *rules = read_file(NULL, "mk/layers.awk");
    g_free(temp_file(folder, "layers.awk", rules));
    g_free(temp_file(folder, "harness/stats/a.c", "#include \"base/a.h\"\n#include \"table/a.h\"\n"));
    g_auto(CommandRun) run = run_shell(folder, "awk -f layers.awk harness/stats/a.c");
    assert_status(run, 1);
    assert_contains(run.out, "harness/stats/a.c:2: stats may not include from table");
    assert_lacks(run.out, "a.c:1:");
}

static void the_runner_counts_failures_and_deaths(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *runner = read_file(NULL, "mk/run-tests.sh");
    g_free(temp_file(folder, "run", runner));
    g_free(temp_file(folder, "leaks", "#!/bin/sh\necho '[ RUN      ] a'; echo '[       OK ] a'; exit 23"));
    g_free(temp_file(folder, "fails", "#!/bin/sh\necho '[ RUN      ] a'; echo '[ RUN      ] b'; exit 2"));
    g_auto(CommandRun) run = run_shell(folder, "chmod +x *; ./run ./leaks ./fails");
    assert_status(run, 1);
    assert_true(g_str_has_suffix(run.out, "\n1 passed, 3 failed\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_goal_installs_only_what_it_lacks),
        cmocka_unit_test(root_needs_no_sudo),
        cmocka_unit_test(without_leave_or_apt_it_lists_and_stops),
        cmocka_unit_test(tests_get_an_emulator_only_where_that_removes_nothing),
        cmocka_unit_test(an_include_against_the_layers_is_caught),
        cmocka_unit_test(the_runner_counts_failures_and_deaths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
