#include "support/support.h"

#include "base/version.h"

/* Runs a script in which `project_make` is make in the project, told not to rebuild the program under test. */
static CommandRun with_make(const char *folder, const char *script)
{
    g_autofree char *root = project_path(".");
    g_autofree char *quoted = g_shell_quote(root);
    g_autofree char *whole = g_strdup_printf("set -e; unset MAKEFLAGS DESTDIR PREFIX; project=%s; build='%s'\n"
                                             "project_make() { make -s -C \"$project\" BUILD=$build "
                                             "-o $build/cachetrial \"$@\"; }\n%s",
                                             quoted, BUILD_FOLDER, script);
    return run_shell(folder, whole);
}

static void an_installation_runs_anywhere_and_uninstalls_only_itself(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run =
        with_make(NULL, "(umask 077; project_make install DESTDIR=\"$PWD/stage\" PREFIX='/opt/a b') >&2\n"
                        "cd 'stage/opt/a b'; bin/cachetrial --version; find . ! -perm -044\n"
                        "ls share/man/man1 share/bash-completion/completions share/doc/*/docs\n"
                        "echo mine >share/doc/cachetrial/docs/notes; cd ../../..\n"
                        "for twice in 1 2; do DESTDIR=$PWD/stage project_make uninstall PREFIX='/opt/a b'; done\n"
                        "echo left:; find stage -type f");
    assert_status(run, 0);
    assert_true(g_str_has_prefix(run.out, "cachetrial " CACHETRIAL_VERSION));
    assert_lacks(run.out, "./");
    assert_contains(run.out, "share/man/man1:\ncachetrial.1\n");
    assert_contains(run.out, "completions:\ncachetrial\n");
    assert_contains(run.out, "\ninstall.md\n");
    assert_true(g_str_has_suffix(run.out, "left:\nstage/opt/a b/share/doc/cachetrial/docs/notes\n"));
}

static void a_prefix_may_start_with_a_tilde(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = with_make(NULL, "project_make -n install HOME=/home/me 'PREFIX=~/.local'");
    assert_contains(run.out, "'/home/me/.local/bin/cachetrial'");
}

static void the_man_page_keeps_every_word_of_the_help(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = with_make(NULL, "project_make $build/cachetrial.1; cd \"$project\"\n"
                                             "groff -man -ww -Tascii -P-cbou $build/cachetrial.1 | tr -s ' \\n' ' '");
    assert_status(run, 0);
    assert_string_equal(run.err, "");
    static const char *const commands[] = {NULL, "doctor", "bench", "tune", "simulate", "run", "report"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_auto(CommandRun) help = run_cachetrial(NULL, "help", commands[i], NULL);
        g_auto(GStrv) lines = g_strsplit(help.out, "\n", -1);
        assert_true(g_strv_length(lines) > 5);
        for (GStrv line = lines + 1; *line; line++) {
            g_auto(GStrv) words = g_regex_split_simple(" +", g_strstrip(*line), 0, 0);
            g_autofree char *text = g_strjoinv(" ", words);
            if (!g_str_has_suffix(text, ":"))
                assert_contains(run.out, text);
        }
    }
}

static void completion_offers_commands_flags_choices_and_suites(G_GNUC_UNUSED void **state)
{
    /* The words as bash splits them, with _ for an empty one, and what it is given back. */
    static const char *const cases[][2] = {
        {"si", "simulate\n"},
        {"help doc", "doctor\n"},
        {"tune --re", "--reassociate --repeats\n"},
        {"tune -o", "-o\n"},
        {"tune -p _", "(-o dirnames)\n"},
        {"tune --csv m", "(-o default)\n"},
        {"run --profile s", "smoke standard\n"},
        {"run --profile = p", "paper\n"},
        {"run --out _", "(-o dirnames)\n"},
        {"run --name m", "(-o default)\n"},
        {"run all m", "matrix mine.ini\n"},
        {"nonsense --", "\n"},
    };
    g_autofree char *folder = temp_folder();
    g_autofree char *completion = read_file(NULL, "packaging/completion.bash");
    g_autofree char *driver = g_strconcat(completion,
                                          "compopt() { [[ $2 = filenames ]] || options+=\"($*)\"; }\n"
                                          "COMP_WORDS=(\"$CACHETRIAL\" \"${@/#_/}\") COMP_CWORD=$#\n"
                                          "_cachetrial \"$CACHETRIAL\" \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"\n"
                                          "echo \"${COMPREPLY[*]:-$options}\"",
                                          NULL);
    g_free(temp_file(folder, "complete", driver));
    g_free(temp_file(folder, "mine.ini", ""));
    g_free(temp_file(folder, "mine.c", ""));
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat("bash complete ", cases[i][0], NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_string_equal(run.out, cases[i][1]);
        assert_string_equal(run.err, "");
    }
}

static void a_tarball_knows_its_commit_without_git(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = with_make(
        NULL, "unset GIT_DIR GIT_INDEX_FILE; export GIT_CONFIG_GLOBAL=/dev/null; here=$PWD\n"
              "(cd \"$project\"; cp -R --parents Makefile .gitattributes mk harness/base/version.h \"$here\")\n"
              "echo '$Format:%H$' >mk/commit.txt\n"
              "git init -q; git add .; git -c user.name=test -c user.email= commit -qm test\n"
              "make -s dist; tar -xf build/*.tar.gz; make -s -C cachetrial-* -o packages build/version.c\n"
              "grep -F \"\\\"$(git rev-parse --short=12 HEAD)\\\"\" cachetrial-*/build/version.c\n"
              "! make -s -C cachetrial-* dist");
    assert_status(run, 0);
    assert_contains(run.err, "needs a git clone");
}

static void a_bundle_moves_and_keeps_its_libraries_to_itself(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with("#include <only_in_the_bundle.h>\n"
                                          "void fill(int n, int a[n]) { for (int i = 0; i < n; i++) a[i] = 1; }\n");
    g_auto(CommandRun) run =
        with_make(folder, "project_make bundle BUNDLE=tests/bundle; mv \"$project/$build/tests/bundle\" a:b\n"
                          "ln -s a:b/bin/cachetrial link; unset LD_LIBRARY_PATH\n"
                          "(cd a:b/runtime/lib/clang/*/include; : >only_in_the_bundle.h); : >only_in_the_bundle.h\n"
                          "printf '#!/bin/sh\\nenv >\"$SEEN\"; exec cc -I\"${SEEN%%/*}\" \"$@\"' >spy; chmod +x spy\n"
                          "SEEN=$PWD/seen ./link stream in.c -o out.c --cc ./spy\n"
                          "a:b/runtime/bin/clang -fno-integrated-cc1 -c in.c\n"
                          "LD_DEBUG=files ./link --version 2>&1 | grep 'calling init: .*libisl'");
    assert_status(run, 0);
    assert_contains(run.out, "a:b/runtime/");
    g_autofree char *environment = read_file(folder, "seen");
    assert_lacks(environment, "LD_LIBRARY_PATH");
    assert_lacks(environment, "a:b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_installation_runs_anywhere_and_uninstalls_only_itself),
        cmocka_unit_test(a_prefix_may_start_with_a_tilde),
        cmocka_unit_test(the_man_page_keeps_every_word_of_the_help),
        cmocka_unit_test(completion_offers_commands_flags_choices_and_suites),
        cmocka_unit_test(a_tarball_knows_its_commit_without_git),
        cmocka_unit_test(a_bundle_moves_and_keeps_its_libraries_to_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
