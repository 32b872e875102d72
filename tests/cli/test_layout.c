#include "support/laid_out.h"
#include "support/support.h"

#define LAYOUT "\"$CACHETRIAL\" layout a.c --cflags -O1 -o app "
#define QUICK_GA "--strategy ga --population 3 --generations 1 --children 1 --newcomers 1 --repeats 6 "

/* It sleeps to be long enough to time. Its argument makes it misbehave. */
static char *folder_with_program(void)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "a.c",
                     "#include <stdio.h>\n#include <unistd.h>\n"
                     "__attribute__((noinline)) long step(long x) { return x % 3 ? x / 2 : x * 5 + 1; }\n"
                     "int main(int argc, char **argv) { long sum = 0; const char mode = argc > 1 ? *argv[1] : 0;\n"
                     "    for (long i = 0; i < 1000; i++) sum += step(i);\n"
                     "    if (mode != 's') usleep(mode == 'l' ? 200000 : 11000);\n"
                     "    if (mode == 'p') printf(\"process %d\\n\", getpid());\n"
                     "    printf(\"%ld\\n\", sum); return mode == 'f' ? 3 : 0; }\n"));
    return folder;
}

static void check_refusal(const char *folder, const char *script, int status, const char *part)
{
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, status);
    assert_contains(run.err, part);
    assert_lacks(run.err, "/cachetrial-");
}

static void auto_writes_a_right_program_that_its_layout_builds_again(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_program();
    g_auto(CommandRun) run =
        run_shell(folder, LAYOUT "--run p --ignore ^process --budget 12 --repeats 6 --csv && "
                                 "mv app first && " LAYOUT "--apply app.layout && cmp app first && "
                                 "cc -O1 a.c -o plain && [ \"$(./app)\" = \"$(./plain)\" ]");
    assert_status(run, 0);
    assert_contains(run.out, "variant,median_seconds,speedup,speedup_low,speedup_high,verdict");
    assert_int_equal(strstr(run.err, "Wrote the original") == NULL, strstr(run.out, ",faster,") != NULL);
}

static void a_layout_survives_editors_and_is_refused_when_damaged_or_for_other_code(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_program();
    g_auto(CommandRun) run =
        run_shell(folder, LAYOUT QUICK_GA "--out results && mv app first && " LAYOUT QUICK_GA
                                          "--out results && cmp app first && sed -i '1i/* a comment */' a.c && "
                                          "sed 's/$/ \\r/' app.layout >dos && " LAYOUT "--apply dos && cmp app first");
    assert_status(run, 0);
    assert_contains(run.out, "The search believed in");
    assert_contains(run.err, "resuming the trials");

    check_refusal(folder, "sed '$d' app.layout >bad; " LAYOUT "--apply bad", 2, "cut short");
    check_refusal(folder, "sed 3d app.layout >bad; " LAYOUT "--apply bad", 2, "lines were lost");
    check_refusal(folder, "sed '3s/$/ x/' app.layout >bad; " LAYOUT "--apply bad", 2, "bad:3: this line is damaged");
    check_refusal(folder, "sed '3s/$/ 99/' app.layout >bad; " LAYOUT "--apply bad", 2, "cannot be placed so");
    check_refusal(folder, "sed '1s/1/2/' app.layout >bad; " LAYOUT "--apply bad", 2, "format 2");
    check_refusal(folder, LAYOUT "--apply a.c", 2, "a.c:1: this is not a layout");
    check_refusal(folder, "sed -i s/1000/1001/ a.c; " LAYOUT "--apply app.layout", 2, "saved for other code");
    g_auto(CommandRun) untouched = run_shell(folder, "cmp app first");
    assert_status(untouched, 0);
}

static void a_program_that_cannot_be_judged_is_told_what_to_do(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_program();
    check_refusal(folder, LAYOUT "--run p", 1, "--ignore");
    check_refusal(folder, LAYOUT "--run f", 1, "exited with status 3");
    check_refusal(folder, LAYOUT "--run s", 2, "too short to time");
    check_refusal(folder, LAYOUT "--run l --time-budget 1", 2, "too long for a budget");
    g_auto(CommandRun) listing = run_shell(folder, "ls");
    assert_string_equal(listing.out, "a.c\n");
}

/* The compiler would take an hour over each of these steps. */
static void a_slow_compiler_is_stopped_at_the_time_budget(G_GNUC_UNUSED void **state)
{
    static const char *const steps[] = {"-fprofile-generate", "-flto-partition"};
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_autofree char *folder = folder_with_program();
        g_autofree char *script = g_strdup_printf(
            "echo '#!/bin/sh\ncase \"$*\" in *%s*) sleep 3600; esac; exec gcc \"$@\"' >slow; chmod +x slow; " LAYOUT
            "--cc ./slow --time-budget 3 --budget 8 --repeats 6 && ./app",
            steps[i]);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 0);
        assert_contains(run.err, "there was no time for");
        assert_lacks(run.err, "leaving out");
    }
}

static void only_executables_and_layouts_are_overwritten(G_GNUC_UNUSED void **state)
{
    static const char *const flags[] = {"-o notes.h",           "--save notes.h",           "-o notes",
                                        "-o input --run input", "-o input --stdin ./input", "-o input --output input",
                                        "-o input --libs input"};
    g_autofree char *folder = folder_with_program();
    g_auto(CommandRun) made = run_shell(folder, "echo mine | tee notes.h notes.layout input; chmod +x input");
    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        g_autofree char *script = g_strconcat("\"$CACHETRIAL\" layout a.c ",
                                              g_str_has_prefix(flags[i], "-o") ? "" : "-o app ", flags[i], NULL);
        check_refusal(folder, script, 2, "overwrit");
    }
    g_auto(CommandRun) kept = run_shell(folder, "cat notes.h notes.layout input");
    assert_string_equal(kept.out, "mine\nmine\nmine\n");
}

static void auto_says_when_nothing_can_move(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_program();
    g_auto(CommandRun) run =
        run_shell(folder, "sed -i -E 's/(int main|long step)/__attribute__((section(\"own\"))) &/' a.c; " LAYOUT
                          "--placement-only --repeats 6");
    assert_status(run, 0);
    assert_contains(run.out, "no function that ran can be moved");
    assert_contains(run.out, "it has a section of its own");
}

static void code_for_another_architecture_is_named_as_such(G_GNUC_UNUSED void **state)
{
#ifdef __aarch64__
    skip();
#endif
    need_program("aarch64-linux-gnu-gcc");
    g_autofree char *folder = folder_with_program();
    check_refusal(folder, LAYOUT "--cc aarch64-linux-gnu-gcc --run f", 2, "another architecture");
}

static void bad_usage_is_refused_before_any_work(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = folder_with_program();
    check_refusal(folder, "\"$CACHETRIAL\" layout a.c", 2, "-o PROGRAM");
    check_refusal(folder, "\"$CACHETRIAL\" layout a.c -o a.c", 2, "would overwrite");
    check_refusal(folder, LAYOUT "--out ./app", 2, "name another folder");
    check_refusal(folder, "mkfifo pipe; \"$CACHETRIAL\" layout a.c -o pipe", 2, "give --save FILE");
    check_refusal(folder, LAYOUT "--libs -Wl,--no-such-option", 2, "--no-such-option");
    check_refusal(folder, LAYOUT "--strategy bolt", 2, "choose from auto, ga");
    check_refusal(folder, LAYOUT "--population 10", 2, "--strategy ga");
    check_refusal(folder, LAYOUT "--strategy ga --population 9", 2, "no survivor");
    check_refusal(folder, LAYOUT "--time-budget soon", 2, "a number above 0");
    check_refusal(folder, "\"$CACHETRIAL\" tune a.c -o b.c --strategy layout/ga", 2, "cachetrial layout");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_writes_a_right_program_that_its_layout_builds_again),
        cmocka_unit_test(a_layout_survives_editors_and_is_refused_when_damaged_or_for_other_code),
        cmocka_unit_test(a_program_that_cannot_be_judged_is_told_what_to_do),
        cmocka_unit_test(a_slow_compiler_is_stopped_at_the_time_budget),
        cmocka_unit_test(only_executables_and_layouts_are_overwritten),
        cmocka_unit_test(auto_says_when_nothing_can_move),
        cmocka_unit_test(code_for_another_architecture_is_named_as_such),
        cmocka_unit_test(bad_usage_is_refused_before_any_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
