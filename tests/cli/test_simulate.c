#include "support/support.h"
#include "table/csv.h"

#include <string.h>

/* Has the dynamic linker, the heap, libc's string functions, accesses that span lines, and output between records. */
static const char PROGRAM[] = "#include <stdio.h>\n"
                              "#include <stdlib.h>\n"
                              "#include <string.h>\n"
                              "static int compare(const void *a, const void *b) { return strcmp(a, b); }\n"
                              "static double A[40][64], B[40][64];\n"
                              "int main(void)\n"
                              "{\n"
                              "    char (*words)[37] = calloc(400, 37);\n"
                              "    for (int i = 0; i < 400; i++)\n"
                              "        sprintf(words[i], \"%d\", rand());\n"
                              "    qsort(words, 400, 37, compare);\n"
                              "    fputs(\"sorted...\", stderr);\n"
                              "    for (int i = 0; i < 40; i++)\n"
                              "        for (int j = 0; j < 40; j++)\n"
                              "            A[j][i] += B[i][j] + words[i + j][1];\n"
                              "    fprintf(stderr, \"%f\\n\", A[3][4]);\n"
                              "}\n";

/* Both tools must see the same stack, so they get the same environment. The dynamic linker looks a few bytes past the
 * end of LD_PRELOAD, which would find random ones if Valgrind had to add it as the last variable. */
#define VALGRIND "env -i LD_PRELOAD= LAST=1 \"$(command -v valgrind)\" "

static Table *table_of(const char *folder, const char *script)
{
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, 0);
    g_autoptr(GError) error = NULL;
    Table *table = table_parse("stdout", run.out, strlen(run.out), NULL, &error);
    assert_no_error(error);
    return table;
}

static void assert_count(const Table *ours, size_t row, const char *column, const Table *theirs, const char *event,
                         const char *other_event)
{
    const double expected = table_number(theirs, 0, event) + (other_event ? table_number(theirs, 0, other_event) : 0);
    assert_true(expected > 0);
    assert_near(table_number(ours, row, column), expected, 0);
}

static void a_lackey_trace_gives_cachegrinds_counts_exactly(G_GNUC_UNUSED void **state)
{
    static const char *const geometries[][2] = {
        {"48K:12:64,1M:16:64", "--I1=32768,8,64 --D1=49152,12,64 --LL=1048576,16,64"},
        {"I=2K:2:32,1K:1:32,16K:4:64", "--I1=2048,2,32 --D1=1024,1,32 --LL=16384,4,64"},
        {"I=4K:4:64,6K:3:128,20K:20:64", "--I1=4096,4,64 --D1=6144,3,128 --LL=20480,20,64"},
        {"ultrasparc1", "--I1=16384,2,32 --D1=16384,1,32 --LL=524288,1,64"},
    };
    g_autofree char *folder = temp_folder();
    g_free(temp_file(folder, "program.c", PROGRAM));
    g_auto(CommandRun) traced =
        run_shell(folder, "cc -O2 program.c -o program && " VALGRIND "--tool=lackey --trace-mem=yes ./program 2>trace");
    assert_status(traced, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(geometries); i++) {
        g_autofree char *simulate =
            g_strdup_printf("\"$CACHETRIAL\" simulate trace --csv --cache %s", geometries[i][0]);
        g_autofree char *cachegrind =
            g_strdup_printf(VALGRIND "--tool=cachegrind --cache-sim=yes %s --cachegrind-out-file=counts ./program 2>log"
                                     " && sed -n 's/ *$//; s/^events: //p; s/^summary: //p' counts | tr ' ' ,",
                            geometries[i][1]);
        g_autoptr(Table) ours = table_of(folder, simulate), theirs = table_of(folder, cachegrind);
        assert_count(ours, 0, "accesses", theirs, "Dr", "Dw");
        assert_count(ours, 0, "writes", theirs, "Dw", NULL);
        assert_count(ours, 0, "misses", theirs, "D1mr", "D1mw");
        assert_count(ours, 0, "write_misses", theirs, "D1mw", NULL);
        assert_count(ours, 1, "misses", theirs, "DLmr", "DLmw");
        assert_count(ours, 1, "write_misses", theirs, "DLmw", NULL);
        assert_count(ours, 2, "accesses", theirs, "Ir", NULL);
        assert_count(ours, 2, "misses", theirs, "I1mr", NULL);
        assert_count(ours, 3, "misses", theirs, "ILmr", NULL);
    }
}

#define DIN "printf '0 0\\n1 80\\n2 1000\\n0 0\\n0 40\\n0 80\\n' >t; "
#define SIMULATE "\"$CACHETRIAL\" simulate "
#define DIN_ROW "L1,(all),5,5,3,1,1,0,100,1,1,"

static void files_pipes_and_gzip_give_the_same_table(G_GNUC_UNUSED void **state)
{
    static const char *const scripts[] = {
        DIN SIMULATE "t --cache 128:1:64 --csv",
        DIN "cat t | " SIMULATE "- --cache '128 B : 1 : 64' --csv",
        DIN "(head -n 2 t | gzip; tail -n +3 t | gzip) >t.gz; " SIMULATE "t.gz --cache 128:1:64 --csv",
        DIN SIMULATE "t --cache 128:1:64 --out new/folder >/dev/null && cat new/folder/misses.csv",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_auto(CommandRun) run = run_shell(NULL, scripts[i]);
        assert_status(run, 0);
        assert_contains(run.out, "level,variable,accesses,misses,cold,capacity,conflict,coherence,");
        assert_contains(run.out, "\n" DIN_ROW ",128:1:64\nL1I,(all),1,1,1,0,0,0,");
    }
}

static void flags_and_presets_shape_the_simulation(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {DIN SIMULATE "t --csv --cache 128:1:64 --write back", DIN_ROW "1,"},
        {DIN SIMULATE "t --csv --cache 128:1:64 --no-kinds", "L1,(all),5,5,,,,,"},
        {DIN SIMULATE "t --csv --cache 128:1:64 --data-only | tail -n 1", DIN_ROW},
        {DIN SIMULATE "t --csv --cache 1KiB:full:64", "L1,(all),5,3,3,0,0,0,60,1,1,,1K:16:64"},
        {DIN SIMULATE "t --csv --cache 'Ryzen 2700X'", "L3,(all),3,3,3,0,0,0,100,1,1,,8M:16:64\nL1I"},
        {DIN SIMULATE "t --csv --cache Pentium-III", ",256K:8:32\n"},
        {DIN SIMULATE "t --csv --cache athlon64", ",512K:16:64\n"},
        {"printf '0 0\\nnot a record\\n0 0\\n' | " SIMULATE "- --cache 128:1:64 --skip-bad-lines 2>&1",
         "(standard input):2: skipped text that is no record, on 1 line in all"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(CommandRun) run = run_shell(NULL, cases[i][0]);
        assert_status(run, 0);
        assert_contains(run.out, cases[i][1]);
    }
}

static void bad_input_gets_one_message_and_no_table(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {
        {SIMULATE, "give one trace"},
        {SIMULATE "missing --cache pentium3", "missing: cannot read"},
        {SIMULATE ". --cache pentium3", ".: cannot read: Is a directory"},
        {SIMULATE "/dev/zero --cache pentium3", "/dev/zero:1: NUL bytes"},
        {DIN "iconv -t UTF-16 t >u; " SIMULATE "u --cache pentium3", "u:1: the file is UTF-16; pipe it in: iconv"},
        {DIN "gzip <t | head -c -4 >t.gz; " SIMULATE "t.gz --cache pentium3", "t.gz:6: the gzip data is cut off"},
        {DIN SIMULATE "t --cache pentium9", "choose from pentium3, athlon64, ultrasparc1, ryzen2700x"},
        {DIN SIMULATE "t --cache I=32K:8:64", "no data cache"},
        {DIN SIMULATE "t --cache 32K:0:64", "associativity of L1 is unknown"},
        {DIN SIMULATE "t --cache 32K:8:64,9000G:8:64", "L2 has 150994944000 lines"},
        {DIN SIMULATE "t --cache pentium3 --write around", "no policy 'around'"},
        {DIN SIMULATE "t --cache pentium3 --write back,back,back", "3 policies for 2 levels"},
        {DIN "HWLOC_SYNTHETIC='core:2 pu:1' " SIMULATE "t", "does not tell its caches"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(CommandRun) run = run_shell(NULL, cases[i][0]);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
        assert_string_equal(run.out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lackey_trace_gives_cachegrinds_counts_exactly),
        cmocka_unit_test(files_pipes_and_gzip_give_the_same_table),
        cmocka_unit_test(flags_and_presets_shape_the_simulation),
        cmocka_unit_test(bad_input_gets_one_message_and_no_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
