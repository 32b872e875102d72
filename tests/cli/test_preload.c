#include "support/support.h"
#include "table/csv.h"

#define PRELOAD "\"$CACHETRIAL\" preload in.c "
#define SUM                                                                                                            \
    "int sum(int n, const int *a)\n{\n    int s = 0;\n    for (int i = 0; i < n; i++)\n        s += a[i] * i;\n"       \
    "    return s;\n}\n"

static Table *table_of(const char *csv)
{
    g_autoptr(GError) error = NULL;
    Table *table =
        table_parse("stdout", csv, strlen(csv), "variant,queue,cycles,calc,dcache,icache,interlock,branch", &error);
    assert_no_error(error);
    return table;
}

static void a_kernel_is_counted_alone_and_gains_from_a_queue(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(SUM);
    g_auto(CommandRun) run = run_shell(folder, PRELOAD "--set n=2000 --csv --out o");
    assert_status(run, 0);
    g_autoptr(Table) table = table_of(run.out);
    assert_int_equal(table_row_count(table), 10);
    for (size_t row = 0; row < 10; row++) {
        assert_string_equal(table_text(table, row, "variant"), row < 5 ? "original" : "preloaded");
        assert_near(table_number(table, row, "queue"), ((const double[]){0, 1, 8, 16, 32})[row % 5], 0);
        assert_near(table_number(table, row, "calc") + table_number(table, row, "dcache") +
                        table_number(table, row, "icache") + table_number(table, row, "interlock") +
                        table_number(table, row, "branch"),
                    table_number(table, row, "cycles"), 0);
        assert_true(table_number(table, row, "cycles") <= table_number(table, row % 5, "cycles"));
    }
    /* 8000 bytes are 250 lines of 120 cycles; the stack may add a few. */
    assert_near(table_number(table, 0, "dcache"), 250 * 120, 500);
    assert_true(table_number(table, 7, "dcache") < table_number(table, 2, "dcache") / 4);

    g_autofree char *listing = read_file(folder, "o/bundles.txt"), *loads = read_file(folder, "o/loads.csv");
    assert_contains(listing, "sum, original:\n@");
    assert_contains(strstr(listing, "sum, preloaded:"), "; in.c:5");
    assert_contains(loads, "original,sum,in.c,5,8,");
    g_autofree char *figure = read_file(folder, "o/preloaded.svg");
    assert_contains(figure, "preloaded, queue 8");
}

static void a_program_gets_its_arguments_input_and_machine(void **state)
{
    (void)state;
    g_autofree char *folder =
        folder_with("#include <stdio.h>\nint sum(int, const int *), a[999];\nint main(int c, char **v)\n"
                    "{ scanf(\"%d\", a + 2); printf(\"%s %d %zu\\n\", v[c - 1], sum(N, a), sizeof(long)); }\n");
    g_autofree char *second = temp_file(folder, "sum.c", SUM);
    g_auto(CommandRun) run = run_shell(
        folder, "echo 21 >input; \"$CACHETRIAL\" preload --show-machine | sed 's/^miss_cycles = 120/miss_cycles = 0/; "
                "s/^write_cycles = 16/write_cycles = 0/; s/^issue_width = 4/issue_width = 2/' >m.ini\n" PRELOAD
                "sum.c --cflags -DN=999 --run '\"a b\"' --stdin input --machine m.ini --queue 3 --strategy paper "
                "--csv --out o");
    assert_status(run, 0);
    g_autofree char *output = read_file(folder, "o/stdout.txt");
    assert_string_equal(output, "a b 42 4\n");
    assert_contains(run.err, "2 operations a cycle");
    g_autoptr(Table) table = table_of(run.out);
    assert_near(table_number(table, 0, "queue"), 3, 0);
    assert_near(table_number(table, 0, "dcache") + table_number(table, 0, "icache"), 0, 0);
}

static void an_order_of_evaluation_that_c_leaves_open_is_no_disagreement(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with("#include <stdio.h>\n#include <stdlib.h>\n"
                                          "int main(void) { printf(\"%d %d\", rand(), rand()); }");
    g_auto(CommandRun) run = run_shell(folder, PRELOAD "--queue 0 --list-function main");
    assert_status(run, 0);
    assert_contains(run.out, "main, preloaded:\n@");
}

static void a_program_without_prototypes_runs(void **state)
{
    (void)state;
    g_autofree char *folder =
        folder_with("main() { char *p = malloc(9); sprintf(p, \"%d\", next(3)); puts(p); return 0; }\n"
                    "next(x) { return x + 1; }\n");
    g_auto(CommandRun) run = run_shell(folder, PRELOAD "--queue 0 --out o");
    assert_status(run, 0);
    g_autofree char *output = read_file(folder, "o/stdout.txt");
    assert_string_equal(output, "4\n");
}

static void rows_that_keep_the_original_say_so(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(SUM);
    g_auto(CommandRun) run = run_shell(folder, PRELOAD "--set n=2000 --queue 0,8");
    assert_status(run, 0);
    assert_contains(run.out, "With a queue of 0 that schedule is slower");
}

static void each_fault_has_its_message_and_status(void **state)
{
    (void)state;
    static const struct {
        const char *source, *flags;
        int status;
        const char *message;
    } cases[] = {
        {"#include <string.h>\nint main(int c, char **v) {\nreturn strlen((char *)(c << 28)); }", "", 1,
         "the program reads address 0x10000000"},
        {"int main(void) { volatile int i = 0;\nfor (;;) i++; }", "--timeout 0.01", 1, "in.c:2: in main on the model"},
        {"#include <assert.h>\nint main(int c, char **v) {\nassert(c == 3); }", "", 1,
         "in.c:3: in main on the model, the program aborts after saying \"in.c:3: the assertion c == 3 failed\""},
        {"#include <stdio.h>\nint main(void) { int x; printf(\"%p\", &x); }", "", 1, "the native build disagrees"},
        {"int main(void) { return 3; }", "", 1,
         "exits with status 3; check --run and --stdin, and that main returns 0"},
        {"#include <pthread.h>\nint main(void) {}", "", 2, "in.c:1: pthread.h: this system header is not in the"},
        {"void f(int n, float a[n]) { for (int i = 0; i < n; i++) a[i]++; }", "--set n=4", 2, "in.c:1: a is floating"},
        {SUM, "", 2, "or a kernel's sizes with --set"},
        {SUM, "--set n=400000000", 2, "pass the model's 768 MiB"},
        {SUM, "--set n=4 --run 5", 2, "leave out one or the other"},
        {SUM, "--queue 1,-2", 2, "--queue is '1,-2'"},
        {SUM, "--machine in.c", 2, "in.c:1: "},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folder = folder_with(cases[i].source), *script = g_strconcat(PRELOAD, cases[i].flags, NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, cases[i].status);
        assert_contains(run.err, cases[i].message);
        assert_string_equal(run.out, "");
    }
}

#define SUITE                                                                                                          \
    "[suite]\nstudy = preload\nmachine = m.ini\nqueues = 0, 8\nrepeats = 6\n[workloads]\nk = in.c --set n=4000\n"      \
    "p = count.c --generator 'make.c 3000'\nbad = wild.c\n"                                                            \
    "[claim stalls]\nsays = s\nrule = stalls(kernels) > 50% and speedup(k, auto) > 2 and hidden(stalled, auto) > "     \
    "10%\n"                                                                                                            \
    "[claim queue]\nsays = q\nrule = most_queue_gain(all, 0, 8) > 900%\n"                                              \
    "[claim absent]\nsays = a\nrule = queue_gain(p, 0, 5) > 0\n"

static void a_suite_mixes_kernels_and_programs_and_resumes(void **state)
{
    (void)state;
    g_autofree char *folder = folder_with(SUM);
    static const char *const files[][2] = {
        {"s.ini", SUITE},
        {"m.ini", "[memory]\nmiss_cycles = 100\n"},
        {"make.c",
         "#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char **v) { printf(\"%*d\", atoi(v[1]), c); }"},
        {"count.c", "#include <stdio.h>\nint main(void) { int n = 0; while (getchar() > 0) n++; return n != 3000; }"},
        {"wild.c", "int main(void) { return *(volatile int *)8; }"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        g_free(temp_file(folder, files[i][0], files[i][1]));
    g_auto(CommandRun) run = run_shell(folder, "\"$CACHETRIAL\" run s.ini --name r");
    assert_status(run, 1);
    assert_contains(run.out, "wild.c:1: in main on the model");
    assert_contains(run.out, "1 reproduced (stalls); 1 inconclusive (absent); 1 not-reproduced (queue)");
    assert_contains(run.out, "Prefetching on this machine against the model: k ");
    g_autofree char *cycles = read_file(folder, "results/r/s-cycles.csv"),
                    *host = read_file(folder, "plots/r/s-host.svg");
    assert_contains(cycles, "\np,preload/paper,8,");
    assert_contains(host, "k, this machine");

    g_auto(CommandRun) resumed = run_shell(folder, "rm results/r/raw/s/k.csv; \"$CACHETRIAL\" report results/r; "
                                                   "\"$CACHETRIAL\" run s.ini --name r");
    assert_contains(resumed.out, "1 of its workloads are not simulated");
    g_autofree char *again = read_file(folder, "results/r/s-cycles.csv");
    assert_string_equal(again, cycles);
    g_auto(CommandRun) changed = run_shell(folder, "echo write_cycles = 9 >>m.ini; \"$CACHETRIAL\" run s.ini --name r");
    assert_status(changed, 2);
    assert_contains(changed.err, "the machine or the generator has changed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_kernel_is_counted_alone_and_gains_from_a_queue),
        cmocka_unit_test(a_program_gets_its_arguments_input_and_machine),
        cmocka_unit_test(an_order_of_evaluation_that_c_leaves_open_is_no_disagreement),
        cmocka_unit_test(a_program_without_prototypes_runs),
        cmocka_unit_test(rows_that_keep_the_original_say_so),
        cmocka_unit_test(each_fault_has_its_message_and_status),
        cmocka_unit_test(a_suite_mixes_kernels_and_programs_and_resumes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
