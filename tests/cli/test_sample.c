/* Each page that is written for the first time is one fault, so the programs say what the counts must be. */
#include "platform/sampler.h"
#include "support/browser.h"
#include "table/csv.h"

#define PROLOGUE                                                                                                       \
    "#include <pthread.h>\n"                                                                                           \
    "#include <stdlib.h>\n"                                                                                            \
    "#include <string.h>\n"                                                                                            \
    "#include <sys/prctl.h>\n"                                                                                         \
    "#include <sys/wait.h>\n"                                                                                          \
    "#include <unistd.h>\n"                                                                                            \
    "enum { PAGE = 1 << 16 }; /* the largest that there is */\n"                                                       \
    "#define TOUCH(data, pages) for (int i = 1; i <= pages; i++) ((volatile char *)data)[i * PAGE] = 1\n"              \
    "__attribute__((constructor)) static void small_pages(void) { prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); }\n"

static const char OWNERS[] = PROLOGUE
    "char table[12 * PAGE];\n" /* 10 */
    "__attribute__((noinline)) void *checked(size_t bytes) { void *p = malloc(bytes); if (!p) abort(); return p; }\n"
    "void *work(void *data) { TOUCH(data, 50); return NULL; }\n" /* 12 */
    "int main(void)\n"
    "{\n"
    "    TOUCH(table, 10);\n" /* 15 */
    "    for (volatile int turn = 0; turn < 2; turn++) {\n"
    "        char *first = checked(1024 * PAGE);\n"
    "        TOUCH(first, 20);\n" /* 18 */
    "        free(first);\n"
    "        char *second = checked(1024 * PAGE); /* where the first was */\n"
    "        TOUCH(second, 30);\n" /* 21 */
    "        free(second);\n"
    "    }\n"
    "    char *shared = checked(1024 * PAGE);\n"
    "    if (fork() == 0) { TOUCH(shared, 70); _exit(0); }\n"
    "    wait(NULL);\n"
    "    pthread_t thread;\n"
    "    pthread_create(&thread, NULL, work, shared);\n"
    "    pthread_join(thread, NULL);\n"
    "    volatile size_t bytes = 4096;\n"
    "    for (int i = 101; i <= 107; i++) memset(shared + i * PAGE - (size_t)shared % PAGE, 1, bytes);\n" /* 31 */
    "    volatile char local[12 * PAGE];\n"
    "    TOUCH(local, 9 + (bytes == 0)); /* which keeps it an array */\n" /* 33 */
    "    return ((volatile char *)shared)[PAGE] - 1;\n"
    "}\n";

static void need_sampling(void)
{
    SampledEvent event;
    assert_true(sampled_event_find("page-faults", 0, PMU_FOLDER, &event, NULL));
    g_autoptr(Sampler) sampler = sampler_open(&event, "page-faults", NULL);
    if (!sampler)
        skip();
}

/* The lines' table, from a run that must end with `status`. */
static Table *sample(const char *folder, const char *name, const char *source, const char *more, int status)
{
    need_sampling();
    g_free(temp_file(folder, name, source));
    g_autofree char *script = g_strdup_printf("\"$CACHETRIAL\" profile %s --sample page-faults --cflags '-O2 -pthread "
                                              "-fno-stack-clash-protection' --out out %s",
                                              name, more);
    g_auto(CommandRun) run = run_shell(folder, script);
    assert_status(run, status);
    g_autofree char *path = g_build_filename(folder, "out", "sampled-lines.csv", NULL);
    Table *lines = table_read(path, "variable,line,samples,events", NULL);
    assert_non_null(lines);
    return lines;
}

static int count_at(const Table *lines, const char *column, const char *variable, int line)
{
    double count = 0;
    for (size_t row = 0; row < table_row_count(lines); row++)
        if (g_str_equal(table_text(lines, row, "variable"), variable) && table_number(lines, row, "line") == line)
            count += table_number(lines, row, column);
    return (int)count;
}

static void faults_go_to_their_variables_and_lines(G_GNUC_UNUSED void **state)
{
    static const char *const ways[] = {"", "--cc clang-19"};
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autofree char *folder = temp_folder();
        g_autoptr(Table) lines = sample(folder, "owners.c", OWNERS, ways[i], 0);
        assert_int_equal(count_at(lines, "events", "table", 15), 10);
        assert_int_equal(count_at(lines, "events", "first", 18), 2 * 20);
        assert_int_equal(count_at(lines, "events", "second", 21), 2 * 30);
        assert_int_equal(count_at(lines, "events", "shared", 12), 50);
        assert_int_equal(count_at(lines, "events", "shared", 25), 0); /* another process's */
        assert_int_equal(count_at(lines, "events", "shared", 31), 7);
        assert_int_equal(count_at(lines, "events", "local", 33), 9);
    }
}

static void many_blocks_do_not_outrun_the_log_and_a_crash_keeps_its_samples(G_GNUC_UNUSED void **state)
{
    static const char source[] =
        PROLOGUE "int main(void)\n"
                 "{\n"
                 "    for (int i = 0; i < 100000; i++) { void *volatile p = malloc(8); free(p); }\n"
                 "    char *last = new char[1024 * PAGE];\n"
                 "    TOUCH(last, 400);\n" /* 14 */
                 "    abort();\n"
                 "}\n";
    g_autofree char *folder = temp_folder();
    g_autoptr(Table) lines = sample(folder, "many.cpp", source, "--period 10", 1);
    /* Each CPU that it runs on keeps its own remainder. */
    assert_in_range(count_at(lines, "samples", "last", 14), 20, 60);
    assert_int_equal(count_at(lines, "events", "last", 14), 10 * count_at(lines, "samples", "last", 14));
}

static void the_page_shows_samples_on_the_source(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = browser_folder();
    table_free(sample(folder, "owners.c", OWNERS, "", 0));
    browser_open(folder, "out/index.html");
    assert_string_equal(browser_value("texts('#tabs a')"), "Overview|Variables|Source|Output");
    browser_click("find('td a', 'second')");
    browser_click("find('.actions a', 'Mark in the source')");
    assert_string_equal(browser_value("all('.marked .gutter').map(gutter => gutter.innerText.split('\\n'))"),
                        "20,60,21");
}

static void what_sampling_cannot_do_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"--sample cyclops", "'cyclops'"},
                                           {"--period 5", "--sample"},
                                           {"--sample page-faults --period 0", "--period"},
                                           {"--sample page-faults --cache 1K:2:64", "--cache"},
                                           {"--sample page-faults --function main", "--function"}};
    g_autofree char *folder = folder_with("int main(void) {}\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *script = g_strconcat("\"$CACHETRIAL\" profile in.c ", cases[i][0], NULL);
        g_auto(CommandRun) run = run_shell(folder, script);
        assert_status(run, 2);
        assert_contains(run.err, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(faults_go_to_their_variables_and_lines),
        cmocka_unit_test(many_blocks_do_not_outrun_the_log_and_a_crash_keeps_its_samples),
        cmocka_unit_test(the_page_shows_samples_on_the_source),
        cmocka_unit_test(what_sampling_cannot_do_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, browser_stop);
}
