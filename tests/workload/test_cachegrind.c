#include "support/support.h"
#include "workload/cachegrind.h"

enum { ROUNDS = 10000 };

/* Three functions that share a set of any cache whose ways are at most 32 KiB. */
static const char CONFLICTING[] =
    "#define F(name) __attribute__((noinline, aligned(32768))) void name(void) { __asm__ volatile(\"\"); }\n"
    "F(a) F(b) F(c)\n"
    "__attribute__((aligned(512))) int main(void) { for (int i = 0; i < 10000; i++) a(), b(), c(); }\n";

static FetchCounts fetches(const Program *program, const char *executable, const char *geometry)
{
    g_autoptr(GError) error = NULL;
    Caches wanted, caches;
    FetchCounts counts = {0};
    if (caches_parse(geometry, &wanted, &error) && cachegrind_caches(&wanted, &caches, &error))
        cachegrind_fetches(program, executable, &caches, true, &counts, &error);
    assert_no_error(error);
    return counts;
}

static void three_functions_thrash_two_ways_and_not_four(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = temp_file(NULL, "main.c", CONFLICTING);
    g_autoptr(Program) program =
        program_load(&(ProgramRequest){.sources = (const char *[]){path, NULL}, .cflags = "-O1"}, NULL);
    g_autofree char *executable = program_build(program, NULL, NULL, NULL);
    const FetchCounts two = fetches(program, executable, "athlon64");
    g_setenv("ONE_MORE_VARIABLE", "that the loader must not see", true);
    const FetchCounts four = fetches(program, executable, "I=128K:4:64,64K:2:64,512K:16:64");
    assert_near((double)(two.l1_misses - four.l1_misses), 3 * ROUNDS, 300);
    assert_true(two.l2_misses < ROUNDS && two.instructions > 6 * ROUNDS);
    assert_int_equal(two.instructions, four.instructions);
}

static void sets_become_a_power_of_two_and_unknown_caches_are_refused(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    Caches wanted, caches;
    assert_true(caches_parse("I=32K:8:64,48K:12:64,1536K:16:64,30M:12:64", &wanted, NULL) &&
                cachegrind_caches(&wanted, &caches, NULL));
    g_autofree char *text = caches_format(&caches);
    assert_string_equal(text, "48K:12:64,1536K:24:64");
    wanted.instruction.ways = 0;
    cachegrind_caches(&wanted, &caches, &error);
    assert_error(error, ERROR_INPUT, "--cache I=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_functions_thrash_two_ways_and_not_four),
        cmocka_unit_test(sets_become_a_power_of_two_and_unknown_caches_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
