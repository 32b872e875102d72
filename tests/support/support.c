#include "support/support.h"

#include "base/files.h"
#include "base/process.h"
#include "table/csv.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Only there to end a hang: a loaded machine under sanitizers must stay well inside it. */
enum { COMMAND_TIMEOUT_SECONDS = 600 };

char *temp_folder(void)
{
    g_autoptr(GError) error = NULL;
    char *path = scratch_path("l'été 1", &error);
    assert_no_error(error);
    folder_create(path, &error);
    assert_no_error(error);
    return path;
}

char *temp_file(const char *folder, const char *name, const char *text)
{
    g_autofree char *fresh = folder ? NULL : temp_folder();
    char *path = g_build_filename(folder ? folder : fresh, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autoptr(GError) error = NULL;
    if (folder_create(parent, &error))
        file_write(path, text, -1, &error);
    assert_no_error(error);
    return path;
}

char *folder_with(const char *text)
{
    char *folder = temp_folder();
    g_free(temp_file(folder, "in.c", text));
    return folder;
}

char *read_file(const char *folder, const char *name)
{
    g_autofree char *path = folder ? g_build_filename(folder, name, NULL) : g_strdup(name);
    g_autoptr(GError) error = NULL;
    char *text = file_read(path, G_MAXINT, NULL, &error);
    assert_no_error(error);
    return text;
}

Table *saved_table(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    g_autoptr(GError) error = NULL;
    Table *table = table_read(path, NULL, &error);
    assert_no_error(error);
    return table;
}

void limit_file_size(size_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = MIN(bytes, limit.rlim_max);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &limit);
}

char *project_path(const char *name)
{
    return g_canonicalize_filename(name, NULL);
}

const char *cachetrial_path(void)
{
    static char *path;
    if (!path)
        path = project_path(BUILD_FOLDER "/cachetrial");
    return path;
}

void command_run_clear(CommandRun *run)
{
    g_clear_pointer(&run->out, g_free);
    g_clear_pointer(&run->err, g_free);
}

static CommandRun run_in(const char *folder, const char *const *argv)
{
    g_autofree char *fresh = folder ? NULL : temp_folder();
    g_autofree char *command = g_strconcat("CACHETRIAL=", cachetrial_path(), NULL);
    const ProcessRequest request = {.argv = argv,
                                    .directory = folder ? folder : fresh,
                                    .environment = (const char *const[]){command, NULL},
                                    .timeout_seconds = COMMAND_TIMEOUT_SECONDS};
    g_auto(ProcessResult) result = {0};
    g_autoptr(GError) error = NULL;
    process_run(&request, &result, &error);
    assert_no_error(error);
    return (CommandRun){result.end == PROCESS_EXITED ? result.status : 128 + result.status, g_strdup(result.out->str),
                        g_strdup(result.err->str)};
}

CommandRun run_cachetrial(const char *folder, ...)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add(words, cachetrial_path());
    va_list arguments;
    va_start(arguments, folder);
    for (const char *word; (word = va_arg(arguments, const char *));)
        g_strv_builder_add(words, word);
    va_end(arguments);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    return run_in(folder, (const char *const *)argv);
}

CommandRun run_shell(const char *folder, const char *script)
{
    return run_in(folder, (const char *const[]){"sh", "-c", script, NULL});
}

/* cmocka's own print_error cuts messages at 1 KiB. */
static G_GNUC_PRINTF(3, 4) void fail_check(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, bool expected, const char *file, int line)
{
    if (!text || (strstr(text, part) != NULL) != expected)
        fail_check(file, line, "expected %s'%s' in:\n%s\n", expected ? "" : "no ", part, text ? text : "(null)");
}

void check_status(const CommandRun *run, int expected, const char *file, int line)
{
    if (run->status != expected)
        fail_check(file, line, "exit status %d, not %d\nstdout:\n%s\nstderr:\n%s\n", run->status, expected, run->out,
                   run->err);
}

void check_no_error(const GError *error, const char *file, int line)
{
    if (error)
        fail_check(file, line, "unexpected error: %s\n", error->message);
}

void check_error(const GError *error, ErrorCode code, const char *part, const char *file, int line)
{
    const char *message = error ? error->message : "(no error)";
    if (!error || g_error_matches(error, CT_ERROR, ERROR_INPUT) != (code == ERROR_INPUT))
        fail_check(file, line, "expected an error of kind %d, got: %s\n", (int)code, message);
    check_contains(message, part, true, file, line);
}

void check_near(double value, double expected, double tolerance, const char *file, int line)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_check(file, line, "%.17g is not within %g of %.17g\n", value, tolerance, expected);
}
