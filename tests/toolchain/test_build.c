#include "base/process.h"
#include "support/support.h"
#include "toolchain/build.h"
#include "toolchain/store.h"

#include <glib/gstdio.h>
#include <utime.h>

static Toolchain *plain_toolchain(const char *cflags)
{
    g_autoptr(GError) error = NULL;
    Toolchain *toolchain = toolchain_new(NULL, cflags, NULL, &error);
    assert_no_error(error);
    return toolchain;
}

static char *build(const Toolchain *toolchain, const BuildRequest *request)
{
    g_autoptr(GError) error = NULL;
    char *product = toolchain_build(toolchain, request, &error);
    assert_no_error(error);
    return product;
}

static int exit_status(const char *program)
{
    g_auto(ProcessResult) result = {0};
    assert_true(process_run(&(ProcessRequest){.argv = (const char *[]){program, NULL}}, &result, NULL));
    return result.status;
}

static ino_t inode(const char *path)
{
    GStatBuf status;
    assert_int_equal(g_stat(path, &status), 0);
    return status.st_ino;
}

static void a_product_is_reused_until_a_header_or_flag_changes(G_GNUC_UNUSED void **state)
{
    g_autoptr(Toolchain) toolchain = plain_toolchain("-DEXTRA=0");
    g_autofree char *folder = temp_folder();
    g_autofree char *path = g_build_filename(folder, "main.c", NULL);
    g_free(temp_file(folder, "a $ and # header.h", "#define STATUS 3\n"));
    const BuildRequest request = {.text = "#include \"a $ and # header.h\"\nint main(void) { return STATUS + EXTRA; }",
                                  .path = path};

    g_autofree char *first = build(toolchain, &request);
    const ino_t built = inode(first);
    g_autofree char *again = build(toolchain, &request);
    assert_int_equal(exit_status(first), 3);
    assert_int_equal(inode(again), built);

    g_free(temp_file(folder, "a $ and # header.h", "#define STATUS 4\n"));
    g_autofree char *edited = build(toolchain, &request);
    assert_int_equal(exit_status(edited), 4);

    g_autoptr(Toolchain) other = plain_toolchain("-DEXTRA=10");
    g_autofree char *flagged = build(other, &request);
    assert_int_equal(exit_status(flagged), 14);
}

static void a_changed_object_in_libs_is_linked_again(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *path = g_build_filename(folder, "answer.c", NULL);
    g_autofree char *libs = g_shell_quote(path);
    for (int answer = 1; answer <= 2; answer++) {
        g_autofree char *text = g_strdup_printf("int answer = %d;\n", answer);
        g_free(temp_file(folder, "answer.c", text));
        g_autoptr(Toolchain) toolchain = toolchain_new(NULL, "", libs, NULL);
        g_autofree char *program =
            build(toolchain, &(BuildRequest){.text = "extern int answer; int main(void) { return answer; }"});
        assert_int_equal(exit_status(program), answer);
    }
}

static void a_shared_object_can_be_linked_with(G_GNUC_UNUSED void **state)
{
    g_autoptr(Toolchain) toolchain = plain_toolchain("");
    g_autofree char *library = build(toolchain, &(BuildRequest){.kind = BUILD_SHARED,
                                                                .text = "int answer(void) { return ANSWER; }",
                                                                .flags = (const char *[]){"-DANSWER=7", NULL}});
    g_autofree char *program =
        build(toolchain, &(BuildRequest){.text = "int answer(void); int main(void) { return answer(); }",
                                         .inputs = (const char *[]){library, NULL}});
    assert_int_equal(exit_status(program), 7);
}

static void errors_name_the_users_file_and_line(G_GNUC_UNUSED void **state)
{
    g_autoptr(Toolchain) toolchain = plain_toolchain("");
    g_autoptr(GError) error = NULL;
    BuildRequest request = {.text = "int main(void)\n{\n    return nonsense;\n}\n", .path = "my \"best\" é.c"};
    assert_null(toolchain_build(toolchain, &request, &error));
    assert_error(error, ERROR_INPUT, "my \"best\" é.c:3: ");
    assert_contains(error->message, "nonsense");

    g_clear_error(&error);
    request.text = "int elsewhere(void); int main(void) { return elsewhere(); }";
    assert_null(toolchain_build(toolchain, &request, &error));
    assert_error(error, ERROR_INPUT, "elsewhere");
    assert_contains(error->message, "--libs");
}

static void a_compiler_or_flag_that_does_not_work_is_refused(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][3] = {
        {"no-such-compiler", NULL, "--cc"}, {"true", NULL, "neither gcc nor clang"},
        {" ", NULL, "--cc is empty"},       {NULL, "-fno-such-flag", "-fno-such-flag"},
        {NULL, "'-O2", "close its quotes"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(toolchain_new(cases[i][0], cases[i][1], NULL, &error));
        assert_error(error, ERROR_INPUT, cases[i][2]);
    }
}

static void vectors_follow_the_flags(G_GNUC_UNUSED void **state)
{
    g_autoptr(Toolchain) plain = plain_toolchain("-O2");
    assert_int_equal(plain->vector_bytes, 16);
#ifdef __x86_64__
    g_autoptr(Toolchain) avx2 = plain_toolchain("-mavx2");
    g_autoptr(Toolchain) avx512 = plain_toolchain("-mavx512f");
    assert_int_equal(avx2->vector_bytes, 32);
    assert_int_equal(avx2->vector_registers, 16);
    assert_int_equal(avx512->vector_bytes, 64);
    assert_int_equal(avx512->vector_registers, 32);
#endif
}

typedef struct {
    const Toolchain *toolchain;
    char *products[4];
} Race;

static void build_the_same(size_t index, void *data)
{
    Race *race = data;
    race->products[index] =
        toolchain_build(race->toolchain, &(BuildRequest){.text = "int main(void) { return 9; }"}, NULL);
}

static void builds_of_one_text_may_race(G_GNUC_UNUSED void **state)
{
    g_autoptr(Toolchain) toolchain = plain_toolchain("");
    Race race = {.toolchain = toolchain};
    process_parallel(G_N_ELEMENTS(race.products), build_the_same, &race, NULL, "");
    for (size_t i = 0; i < G_N_ELEMENTS(race.products); i++) {
        assert_non_null(race.products[i]);
        assert_int_equal(exit_status(race.products[i]), 9);
        g_free(race.products[i]);
    }
}

static void trimming_drops_what_was_used_longest_ago(G_GNUC_UNUSED void **state)
{
    g_autoptr(Toolchain) toolchain = plain_toolchain("");
    const BuildRequest large = {.kind = BUILD_OBJECT, .text = "char table[4 << 20] = {1};"};
    g_autofree char *old = build(toolchain, &large);
    g_autofree char *recent = build(toolchain, &(BuildRequest){.kind = BUILD_OBJECT, .text = "char small = 1;"});
    assert_int_equal(g_utime(old, &(struct utimbuf){1000, 1000}), 0);
    store_trim(4 << 20);
    assert_false(g_file_test(old, G_FILE_TEST_EXISTS));
    assert_true(g_file_test(recent, G_FILE_TEST_EXISTS));
    g_autofree char *rebuilt = build(toolchain, &large);
    assert_true(g_file_test(rebuilt, G_FILE_TEST_EXISTS));
}

static void a_cache_that_is_noexec_or_takes_no_file_still_gives_a_program(G_GNUC_UNUSED void **state)
{
    g_autoptr(Toolchain) toolchain = plain_toolchain("-O0");
    const BuildRequest request = {.text = "int main(void) { return 41; }"};
    g_autofree char *stored = build(toolchain, &request);
    assert_int_equal(g_chmod(stored, 0644), 0);
    g_autofree char *copy = build(toolchain, &request);
    assert_int_equal(exit_status(copy), 41);

    g_autofree char *folder = store_folder();
    g_auto(CommandRun) block = run_shell(folder, "for list in *.headers; do rm $list; mkdir $list; done");
    g_autofree char *unstored = build(toolchain, &request);
    assert_int_equal(exit_status(unstored), 41);
}

int main(void)
{
    g_autofree char *cache = temp_folder();
    g_setenv("XDG_CACHE_HOME", cache, TRUE);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_product_is_reused_until_a_header_or_flag_changes),
        cmocka_unit_test(a_changed_object_in_libs_is_linked_again),
        cmocka_unit_test(a_shared_object_can_be_linked_with),
        cmocka_unit_test(errors_name_the_users_file_and_line),
        cmocka_unit_test(a_compiler_or_flag_that_does_not_work_is_refused),
        cmocka_unit_test(vectors_follow_the_flags),
        cmocka_unit_test(builds_of_one_text_may_race),
        cmocka_unit_test(trimming_drops_what_was_used_longest_ago),
        cmocka_unit_test(a_cache_that_is_noexec_or_takes_no_file_still_gives_a_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
