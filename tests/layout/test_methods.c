/* The methods on small programs, checked with nm and Cachegrind. */
#include "layout/method.h"
#include "layout/plan.h"
#include "strategy/strategy.h"
#include "support/laid_out.h"
#include "support/support.h"

#include <string.h>

enum { WAY_BYTES = 4096, RIVALS = 12 };
static const CacheLevel CACHE = {8 * WAY_BYTES, 8, 64};

/* Twelve functions that share the sets of an 8-way cache, by their alignment or by what lies between them. */
static Subject conflicting(bool by_alignment)
{
    g_autoptr(GString) text = g_string_new("#include <stdio.h>\nvolatile long sum;\n");
    for (unsigned i = 0; i < RIVALS; i++) {
        g_string_append_printf(text, "__attribute__((noinline, aligned(%d))) void hot%u(void) { sum += %u; }\n",
                               by_alignment ? WAY_BYTES : 64, i, i + 1);
        if (!by_alignment)
            g_string_append_printf(text, "__attribute__((aligned(64))) void idle%u(void) { __asm__(\".skip %d\"); }\n",
                                   i, WAY_BYTES - 64 - 32);
    }
    g_string_append(text, "void (*table[])(void) = {");
    for (unsigned i = 0; i < RIVALS; i++)
        g_string_append_printf(text, "hot%u, ", i);
    g_string_append_printf(text,
                           "};\nint main(void) { for (int i = 0; i < 240000; i++) table[i %% %d](); "
                           "printf(\"%%ld\\n\", sum); }\n",
                           RIVALS);
    return subject_from_text(text->str, "-O1 -fno-toplevel-reorder");
}

static char *ask(const char *script, const Executable *executable)
{
    g_autofree char *command = g_strdup_printf("set -- %s; %s", executable->command, script);
    g_auto(CommandRun) run = run_shell(NULL, command);
    assert_status(run, 0);
    return g_steal_pointer(&run.out);
}

static double misses(const Executable *executable)
{
    g_autofree char *count = ask("valgrind --tool=cachegrind --cache-sim=yes --I1=32768,8,64 --D1=32768,8,64 "
                                 "--LL=1048576,16,64 --cachegrind-out-file=out \"$1\" >/dev/null && "
                                 "awk '/^summary/ { print $3 }' out",
                                 executable);
    return g_ascii_strtod(count, NULL);
}

/* Each function's name, and its address within a way. */
static char *colors(const Executable *executable)
{
    return ask("nm -t d \"$1\" | awk '$2 ~ /[Tt]/ { print $3, $1 % 4096 }'", executable);
}

static LayoutRequest request_for(Subject *subject)
{
    return (LayoutRequest){
        .code = subject->code, .trials = subject->trials, .seed = 1, .cache = CACHE, .ga = GA_DEFAULTS};
}

static LayoutResult find(LayoutMethod method, const LayoutRequest *request)
{
    g_autoptr(GError) error = NULL;
    LayoutResult result;
    layout_find(method, request, &result, &error);
    assert_no_error(error);
    return result;
}

static void coloring_removes_conflicts_and_its_control_keeps_them(G_GNUC_UNUSED void **state)
{
    for (int by_alignment = 0; by_alignment < 2; by_alignment++) {
        g_auto(Subject) subject = conflicting(by_alignment);
        const Executable *original = code_original(subject.code);
        const LayoutRequest request = request_for(&subject);
        g_auto(LayoutResult) colored = find(LAYOUT_COLORING, &request), control = find(LAYOUT_PADDED, &request);
        subject_check(&subject, colored.executable);
        subject_check(&subject, control.executable);
        const double before = misses(original), after = misses(colored.executable);
        print_message("L1I misses: %.0f, then %.0f\n", before, after);
        assert_true(before > 200000 && after > 0 && after < 0.1 * before);

        g_autofree char *expected = colors(original), *kept = colors(control.executable);
        assert_contains(expected, "hot11 ");
        assert_string_equal(kept, expected);
        assert_true(control.executable->text_bytes > original->text_bytes);
        assert_near((double)control.executable->text_bytes, (double)colored.executable->text_bytes,
                    (double)WAY_BYTES / 2);
    }
}

static const char BRANCHY[] =
    "#include <stdio.h>\n#include <unistd.h>\n"
    "__attribute__((noinline)) long rare(long x) { return x * 3; }\n"
    "__attribute__((noinline)) long often(long x) { return x % 10 ? x : rare(x) + 1; }\n"
    "long (*volatile pointer)(long) = often;\n"
    "int main(int argc, char **argv) { long sum = 0;\n"
    "    for (long i = 0; i < 1000; i++) { sum += pointer(i); if (argc > 5) puts(argv[1]); }\n"
    "    printf(\"%ld\\n\", sum); fflush(stdout); _exit(0); }\n";

static void the_profile_counts_exactly_and_cold_blocks_move_away(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = subject_from_text(BRANCHY, "-O0");
    const Profile *profile = profile_take(subject.code, subject.trials, NULL);
    const unsigned main = subject_routine(&subject, "main"), often = subject_routine(&subject, "often");
    const GraphEdge expected[] = {{main, often, 1000}, {often, subject_routine(&subject, "rare"), 100}};
    assert_int_equal(profile->calls->len, 2);
    assert_memory_equal(profile->calls->data, expected, sizeof expected);
    const BlockCount entry = profile_blocks(profile, often)[0];
    assert_int_equal(entry.entered, 1000);
    assert_int_equal(MIN(entry.fell, block_count_taken(entry)), 100);

    g_autoptr(Layout) layout = plan_layout(subject.code, profile, &STYLES[0]);
    g_autoptr(Executable) executable = layout_finish(layout, subject.code, NULL);
    g_autofree char *order =
        ask("nm -n \"$1\" | awk '$3 ~ /^(main|often|rare|cachetrial)/ { printf \"%s \", $3 }'", executable);
    assert_string_equal(order, "main often rare main.split ");
}

static void alignment_is_kept_where_another_file_can_see_it(G_GNUC_UNUSED void **state)
{
    g_autofree char *callees = temp_file(NULL, "callees.c",
                                         "__attribute__((aligned(1024))) int unseen(void) { return 1; }\n"
                                         "__attribute__((aligned(1024))) int seen(void) { return 2; }\n");
    g_autofree char *caller =
        temp_file(NULL, "caller.c",
                  "int unseen(void), seen(void), (*volatile pointer)(void) = seen;\n"
                  "int main(void) { return unseen() + pointer() - 3 + ((long)pointer % 1024 != 0); }\n");
    g_auto(Subject) subject = subject_new((const char *[]){caller, callees, NULL}, NULL, "-O1 -g");
    g_autoptr(Layout) layout = plan_layout(subject.code, profile_take(subject.code, subject.trials, NULL), &STYLES[0]);
    assert_int_equal(layout->placements->len, 3);
    for (unsigned i = 0; i < layout->placements->len; i++) {
        const Placement *placement = &g_array_index(layout->placements, Placement, i);
        assert_int_equal(placement->alignment == 10, g_str_equal(placement->name, "seen"));
    }
    g_autoptr(Executable) executable = layout_finish(layout, subject.code, NULL);
    subject_check(&subject, executable);

    const LayoutRequest request = request_for(&subject);
    g_auto(LayoutResult) colored = find(LAYOUT_COLORING, &request);
    subject_check(&subject, colored.executable);
}

static void coloring_says_when_it_can_afford_no_call(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = conflicting(false);
    LayoutRequest request = request_for(&subject);
    request.ga.most_genes = request.ga.most_padding_bytes = 1;
    request.cache = (CacheLevel){1 << 20, 1, 64};
    g_auto(LayoutResult) colored = find(LAYOUT_COLORING, &request);
    assert_null(colored.executable);
    assert_contains(colored.detail, "would add more than");
}

static void an_interrupted_evolution_goes_on_from_its_journal(G_GNUC_UNUSED void **state)
{
    g_auto(Subject) subject = subject_from_text(BRANCHY, "-O1");
    g_autofree char *folder = temp_folder();
    g_autoptr(TableLog) journal = ga_journal_open(folder, NULL);
    LayoutRequest request = request_for(&subject);
    request.ga = (GaSettings){4, 2, 1, 1, 5, 100, 0.38};
    request.journal = journal;
    request.workload = "branchy";
    request.executions = 5;
    g_auto(LayoutResult) begun = find(LAYOUT_GA, &request);
    assert_int_equal(table_row_count(table_log_rows(journal)), 5 + 4);
    request.executions = 0;
    g_auto(LayoutResult) finished = find(LAYOUT_GA, &request), again = find(LAYOUT_GA, &request);
    assert_int_equal(table_row_count(table_log_rows(journal)), 8 + 5);
    assert_int_equal(finished.generations->len, 3);
    assert_memory_equal(finished.generations->data, begun.generations->data, sizeof(GaGeneration));
    assert_memory_equal(finished.generations->data, again.generations->data, 3 * sizeof(GaGeneration));
    assert_true(finished.believed_speedup == again.believed_speedup);
    g_autofree char *one = ask("cksum <\"$1\"", finished.executable), *other = ask("cksum <\"$1\"", again.executable);
    assert_string_equal(one, other);
    subject_check(&subject, finished.executable);
}

static void check_recipes(const char *cc)
{
    g_autofree char *source = temp_file(NULL, "a.c",
                                        "#include <stdio.h>\nint main(int argc, char **argv) { long sum = 0;"
                                        "for (long i = 0; i < 999; i++) sum += i % 7 > argc ? puts(\"\") : i;"
                                        "printf(\"%ld\", sum); }\n");
    g_auto(Subject) subject = subject_new((const char *[]){source, NULL}, cc, "-O2 -g");
    g_autoptr(GError) error = NULL;
    g_autofree char *profile = program_train(subject.program, NULL, NULL, NULL, &error);
    g_autofree char *path = g_strconcat(source, ".layout", NULL);
    for (const Recipe *recipe = RECIPES; !error && recipe < RECIPES + RECIPE_COUNT; recipe++) {
        g_autoptr(Code) code = code_from_recipe(subject.program, recipe, profile, 0, NULL, &error);
        assert_no_error(error);
        g_autoptr(Layout) layout = plan_layout(code, profile_take(code, subject.trials, NULL), &STYLES[0]);
        g_autoptr(Executable) built = layout_finish(layout, code, NULL);
        assert_true(layout_set_recipe(layout, subject.code, code, recipe, profile, NULL) &&
                    layout_save(layout, path, NULL));
        g_autoptr(Layout) loaded = layout_load(path, &error);
        g_autoptr(Executable) applied = loaded ? layout_apply(loaded, subject.code, NULL, &error) : NULL;
        assert_no_error(error);
        subject_check(&subject, applied);
        g_autofree char *one = ask("cksum <\"$1\"", built), *other = ask("cksum <\"$1\"", applied);
        assert_string_equal(one, other);
    }
    assert_no_error(error);
}

static void a_saved_recipe_of_gcc_gives_the_same_executable(G_GNUC_UNUSED void **state)
{
    check_recipes("gcc");
}

static void a_saved_recipe_of_clang_gives_the_same_executable(G_GNUC_UNUSED void **state)
{
    need_program("clang-19");
    check_recipes("clang-19");
}

/* clang quotes each byte of such a constant in a comment, NULs included. */
static void floating_constants_in_clangs_debug_information_are_read(G_GNUC_UNUSED void **state)
{
    need_program("clang-19");
    g_autofree char *source = temp_file(NULL, "a.c",
                                        "#include <stdio.h>\nint main(int argc, char **argv) { double x = 2.5;"
                                        "puts(\"\"); x = 1; puts(\"\"); x = argc; printf(\"%g\", x); }\n");
    g_auto(Subject) subject = subject_new((const char *[]){source, NULL}, "clang-19", "-O2 -g");
    assert_string_equal(subject.output, "\n\n1");
}

static void clang_and_gfortran_are_not_optimised_together(G_GNUC_UNUSED void **state)
{
    need_program("clang-19");
    need_program("gfortran");
    g_autofree char *caller = temp_file(NULL, "a.c", "void f_(void); int main(void) { f_(); }\n");
    g_autofree char *callee = temp_file(NULL, "f.f90", "subroutine f\nend\n");
    g_auto(Subject) subject = subject_new((const char *[]){caller, callee, NULL}, "clang-19", "-O1");
    g_autoptr(GError) error = NULL;
    assert_null(code_from_recipe(subject.program, recipe_find("lto"), NULL, 0, NULL, &error));
    assert_contains(error->message, "use --cc gcc");
}

static void the_strategies_lay_out_a_kernel(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_new(NULL, "-O1", NULL, NULL);
    g_autoptr(Kernel) kernel =
        kernel_load(&(KernelRequest){.path = "kernels/fir.c", .set = "n=64,taps=8"}, toolchain, NULL);
    g_autoptr(Trials) trials = trials_open_kernel(kernel, &(TrialSettings){.repeats = 6, .cpu = -1}, NULL, NULL);
    const Caches caches = {.instruction = CACHE};
    const StrategyRequest request = {.kernel = kernel, .trials = trials, .budget = 2, .caches = &caches};
    for (LayoutMethod method = 0; method < LAYOUT_METHODS; method++) {
        const Strategy *strategy = strategy_find("layout", layout_method_name(method), NULL);
        g_auto(Proposal) proposal = {0};
        strategy->propose(strategy, &request, &proposal, &error);
        assert_no_error(error);
        assert_int_not_equal(proposal.kind, PROPOSAL_NOT_APPLICABLE);
        if (method != LAYOUT_GA)
            continue;
        assert_contains(proposal.text, ".skip");
        Probe probe;
        assert_true(trials_probe(trials, &(Variant){.text = proposal.text, .is_assembly = proposal.is_assembly}, 0,
                                 &probe, NULL));
        assert_int_equal(probe.verdict, VERDICT_INCONCLUSIVE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(coloring_removes_conflicts_and_its_control_keeps_them),
        cmocka_unit_test(the_profile_counts_exactly_and_cold_blocks_move_away),
        cmocka_unit_test(alignment_is_kept_where_another_file_can_see_it),
        cmocka_unit_test(coloring_says_when_it_can_afford_no_call),
        cmocka_unit_test(an_interrupted_evolution_goes_on_from_its_journal),
        cmocka_unit_test(a_saved_recipe_of_gcc_gives_the_same_executable),
        cmocka_unit_test(a_saved_recipe_of_clang_gives_the_same_executable),
        cmocka_unit_test(floating_constants_in_clangs_debug_information_are_read),
        cmocka_unit_test(clang_and_gfortran_are_not_optimised_together),
        cmocka_unit_test(the_strategies_lay_out_a_kernel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
