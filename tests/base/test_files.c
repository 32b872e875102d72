#include "base/files.h"
#include "base/process.h"
#include "base/resource.h"
#include "base/units.h"
#include "support/support.h"

static void a_failed_write_keeps_the_old_file_and_leaves_no_other(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *path = temp_file(folder, "file", "old");
    g_autoptr(GError) error = NULL;
    limit_file_size(5);
    file_write(path, "longer than the limit", -1, &error);
    limit_file_size(SIZE_MAX);
    assert_error(error, ERROR_FAILED, "free some disk space");
    g_auto(CommandRun) run = run_shell(folder, "ls -A; cat file");
    assert_string_equal(run.out, "file\nold");
}

static void a_draft_replaces_the_file_only_when_kept_whole(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_autofree char *path = temp_file(folder, "file", "old");
    static const struct {
        size_t room;
        bool is_kept;
        const char *left;
    } cases[] = {{SIZE_MAX, false, "file\nold"}, {2, true, "file\nold"}, {SIZE_MAX, true, "file\nnew"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        FILE *draft = file_draft(path, NULL);
        fputs("new", draft);
        limit_file_size(cases[i].room);
        const bool ok = cases[i].is_kept ? file_keep_draft(draft, path, NULL) : fclose(draft) == 0;
        limit_file_size(SIZE_MAX);
        assert_int_equal(ok, cases[i].room == SIZE_MAX);
        g_auto(CommandRun) run = run_shell(folder, "ls -A; cat file");
        assert_string_equal(run.out, cases[i].left);
    }
}

static void a_scratch_folder_that_is_full_or_noexec_is_named_as_tmpdir(G_GNUC_UNUSED void **state)
{
    g_autofree char *path = temp_file(NULL, "program", "");
    g_autoptr(GError) full = NULL, noexec = NULL;
    limit_file_size(2);
    scratch_write(path, "longer", -1, &full);
    limit_file_size(SIZE_MAX);
    assert_error(full, ERROR_FAILED, "set TMPDIR");
    assert_null(process_output(&(ProcessRequest){.argv = (const char *[]){path, NULL}}, &noexec));
    assert_error(noexec, ERROR_INPUT, "set TMPDIR");
}

static void a_full_device_is_reported_and_not_replaced(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    assert_false(file_write("/dev/full", "x", -1, &error));
    assert_error(error, ERROR_FAILED, "No space left");
}

static void writing_keeps_links_and_permissions(G_GNUC_UNUSED void **state)
{
    g_autofree char *folder = temp_folder();
    g_auto(CommandRun) before = run_shell(folder, "echo old >real; chmod 640 real; ln -s real link");
    g_autofree char *link = g_build_filename(folder, "link", NULL);
    assert_true(file_write(link, "new", -1, NULL));
    g_auto(CommandRun) after = run_shell(folder, "readlink link; stat -c %a real; cat real");
    assert_string_equal(after.out, "real\n640\nnew");
}

static void text_reads_alike_however_it_was_saved(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *bytes;
        gssize length;
    } saved[] = {{"a\nb\n", -1}, {"\357\273\277a\r\nb\r\n", -1}, {"a\rb\r", -1}, {"\377\376a\0\r\0\n\0b\0\n\0", 12}};
    g_autofree char *path = temp_file(NULL, "text", "");
    for (size_t i = 0; i < G_N_ELEMENTS(saved); i++) {
        assert_true(file_write(path, saved[i].bytes, saved[i].length, NULL));
        g_autofree char *text = file_read_text(path, 100, NULL);
        assert_string_equal(text, "a\nb\n");
    }
}

static void unusable_files_are_input_errors(G_GNUC_UNUSED void **state)
{
    static const char *const cases[][2] = {{"/dev/zero", "larger than the limit of 64 MiB"},
                                           {"/proc/self/cmdline", "not a text file"},
                                           {"/", "Is a directory"},
                                           {"no such file", "No such file"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(file_read_text(cases[i][0], 64 << 20, &error));
        assert_error(error, ERROR_INPUT, cases[i][1]);
    }
}

static void only_abandoned_scratch_folders_are_swept(G_GNUC_UNUSED void **state)
{
    g_auto(CommandRun) run = run_shell(NULL, "p=cachetrial-scratch; mkdir $p-dead $p-live $p-young other; "
                                             "touch $p-dead/file; touch -d yesterday $p-dead $p-live other; "
                                             "TMPDIR=$PWD flock $p-live /proc/$PPID/exe --use-scratch; ls");
    assert_string_equal(run.out, "cachetrial-scratch-live\ncachetrial-scratch-young\nother\n");
}

static void embedded_files_match_the_tree(G_GNUC_UNUSED void **state)
{
    g_auto(GStrv) paths = resource_list("kernels/");
    assert_true(g_strv_length(paths) > 0);
    for (GStrv path = paths; *path; path++) {
        g_autofree char *text = read_file(NULL, *path);
        assert_true(g_str_has_prefix(*path, "kernels/"));
        assert_string_equal(resource_text(*path), text);
    }
    assert_null(resource_text("kernels/"));
}

static void units_round_without_spilling_a_digit(G_GNUC_UNUSED void **state)
{
    static const struct {
        char *(*format)(double);
        double value;
        const char *text;
    } cases[] = {
        {units_bytes, 512, "512 B"},        {units_bytes, 49152, "48 KiB"},       {units_bytes, 1610612736, "1.5 GiB"},
        {units_seconds, 4.2e-3, "4.20 ms"}, {units_seconds, 0.99996, "1.00 s"},   {units_seconds, 9.996e-6, "10.0 us"},
        {units_seconds, 8.12e-7, "812 ns"}, {units_duration, 59.7, "1 min 00 s"}, {units_duration, 3900, "1 h 05 min"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = cases[i].format(cases[i].value);
        assert_string_equal(text, cases[i].text);
    }
}

int main(int argc, G_GNUC_UNUSED char **argv)
{
    if (argc > 1)
        return scratch_folder(NULL) ? 0 : 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_write_keeps_the_old_file_and_leaves_no_other),
        cmocka_unit_test(a_draft_replaces_the_file_only_when_kept_whole),
        cmocka_unit_test(a_scratch_folder_that_is_full_or_noexec_is_named_as_tmpdir),
        cmocka_unit_test(a_full_device_is_reported_and_not_replaced),
        cmocka_unit_test(writing_keeps_links_and_permissions),
        cmocka_unit_test(text_reads_alike_however_it_was_saved),
        cmocka_unit_test(unusable_files_are_input_errors),
        cmocka_unit_test(only_abandoned_scratch_folders_are_swept),
        cmocka_unit_test(embedded_files_match_the_tree),
        cmocka_unit_test(units_round_without_spilling_a_digit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
