#include "trial/command.h"

#include "base/files.h"
#include "toolchain/digest.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>

enum { COPY_LIMIT_BYTES = 64 << 20, OUTPUT_LIMIT_BYTES = 1 << 30, QUOTED_BYTES = 80 };

struct OutputRules {
    const char *stdin_path;
    GPtrArray *files;  /* paths */
    GPtrArray *ignore; /* GRegex */
};

static bool needs_shell(const char *text)
{
    char quote = 0;
    for (const char *c = text; *c; c++) {
        if (*c == '\\' && quote != '\'' && c[1])
            c++;
        else if (*c == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *c))
            quote = *c;
        else if (quote != '\'' && strchr(quote ? "$`" : "$`|&;<>()*?[~\n", *c))
            return true;
    }
    return g_regex_match_simple("^\\s*\\w+=", text, G_REGEX_RAW, 0);
}

/* Installed programs, links and scripts often find their other files by where they are, so they stay there. */
static GBytes *read_movable(const char *program)
{
    GStatBuf status;
    if (!strchr(program, '/') || g_lstat(program, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_mode & (S_ISUID | S_ISGID) || g_access(program, X_OK) != 0)
        return NULL;
    size_t bytes = 0;
    g_autofree char *contents = file_read(program, COPY_LIMIT_BYTES, &bytes, NULL);
    if (!contents || !g_str_has_prefix(contents, "\177ELF") || memmem(contents, bytes, "$ORIGIN", strlen("$ORIGIN")))
        return NULL;
    return g_bytes_new_take(g_steal_pointer(&contents), bytes);
}

Command *command_parse(const char *text, GError **error)
{
    Command command = {0};
    if (needs_shell(text)) {
        g_autoptr(GStrvBuilder) words = g_strv_builder_new();
        g_strv_builder_add_many(words, "/bin/sh", "-c", text, NULL);
        command.argv = g_strv_builder_end(words);
    } else if (g_shell_parse_argv(text, NULL, &command.argv, NULL)) {
        command.executable = read_movable(command.argv[0]);
    } else {
        fail_input(error, "the command '%s' is empty or has an unclosed quote; type it as you would in a shell", text);
        return NULL;
    }
    return g_memdup2(&command, sizeof command);
}

void command_free(Command *command)
{
    if (!command)
        return;
    g_strfreev(command->argv);
    g_clear_pointer(&command->executable, g_bytes_unref);
    g_free(command);
}

void command_digest(const char *text, gint64 since, GChecksum *digest)
{
    g_auto(GStrv) words = NULL;
    const bool is_split = g_shell_parse_argv(text, NULL, &words, NULL);
    /* What we built lies somewhere else in each process, so only its contents count. */
    const char *scratch = scratch_folder(NULL);
    const bool is_ours = is_split && scratch && g_str_has_prefix(words[0], scratch) && digest_file(digest, words[0]);
    if (is_ours)
        digest_words(digest, words_of(words + 1));
    else
        digest_text(digest, text);
    for (GStrv word = is_ours ? words + 1 : words; word && *word; word++) {
        g_autofree char *program = word == words ? g_find_program_in_path(*word) : NULL;
        const char *path = program ? program : *word + strspn(*word, "<");
        GStatBuf status;
        if (g_stat(path, &status) == 0 &&
            status.st_ctim.tv_sec * G_USEC_PER_SEC + status.st_ctim.tv_nsec / 1000 < since)
            digest_file(digest, path);
    }
}

OutputRules *output_rules_new(const CommandRequest *request, GError **error)
{
    const char *input = request->stdin_path;
    if (input && !g_file_test(input, G_FILE_TEST_IS_REGULAR) && strcmp(input, "/dev/null") != 0) {
        fail_input(error, "%s: there is no such regular file; --stdin needs one that every run can read afresh", input);
        return NULL;
    }
    OutputRules *rules = g_new(OutputRules, 1);
    *rules = (OutputRules){input, g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref)};
    for (const char *const *path = request->outputs; path && *path; path++)
        g_ptr_array_add(rules->files, g_strdup(*path));
    for (const char *const *pattern = request->ignore; pattern && *pattern; pattern++) {
        g_autoptr(GError) cause = NULL;
        GRegex *regex = g_regex_new(*pattern, G_REGEX_RAW, 0, &cause);
        if (!regex) {
            fail_input(error, "--ignore: %s; give a Perl-compatible regular expression", cause->message);
            output_rules_free(rules);
            return NULL;
        }
        g_ptr_array_add(rules->ignore, regex);
    }
    return rules;
}

void output_rules_free(OutputRules *rules)
{
    if (!rules)
        return;
    g_ptr_array_unref(rules->files);
    g_ptr_array_unref(rules->ignore);
    g_free(rules);
}

static void string_free(void *string)
{
    g_string_free(string, TRUE);
}

static GString *without_ignored(const OutputRules *rules, const char *text, size_t bytes)
{
    GString *kept = g_string_sized_new(bytes);
    for (const char *line = text, *end = text + bytes, *next; line < end; line = next) {
        const char *newline = rules->ignore->len > 0 ? memchr(line, '\n', (size_t)(end - line)) : NULL;
        next = newline ? newline + 1 : end;
        bool is_ignored = false;
        for (unsigned i = 0; !is_ignored && i < rules->ignore->len; i++)
            is_ignored = g_regex_match_full(g_ptr_array_index(rules->ignore, i), line, (newline ? newline : end) - line,
                                            0, 0, NULL, NULL);
        if (!is_ignored)
            g_string_append_len(kept, line, next - line);
    }
    return kept;
}

/* What the last run wrote must not pass for this one's output. Deleting it could destroy a file named by mistake, so it
 * is dated back instead, and gets its date again if the command leaves it alone. */
static const struct timespec LONG_AGO = {.tv_sec = 1000000000};

static void set_date(const char *path, struct timespec date)
{
    utimensat(AT_FDCWD, path, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, date}, 0);
}

static struct timespec date_back(const char *path)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return LONG_AGO;
    set_date(path, LONG_AGO);
    return status.st_mtim;
}

static bool was_written(const char *path, struct timespec date)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0)
        return false;
    if (status.st_mtim.tv_sec != LONG_AGO.tv_sec)
        return true;
    set_date(path, date);
    return false;
}

static bool spawn(const Trials *trials, const Command *command, bool as_copy, const OutputRules *rules,
                  ProcessResult *result, double *counts, GError **error)
{
    g_auto(GStrv) argv = g_strdupv(command->argv);
    g_autofree char *folder = NULL;
    bool ok = true;
    if (as_copy) {
        g_autofree char *name = g_path_get_basename(argv[0]);
        if (!(folder = scratch_path("copy", error)))
            return false;
        g_free(argv[0]);
        argv[0] = g_build_filename(folder, name, NULL);
        ok = folder_create(folder, error) && scratch_write(argv[0], g_bytes_get_data(command->executable, NULL),
                                                           (gssize)g_bytes_get_size(command->executable), error);
    }
    if (ok) {
        ChildCounters watch = counters_watch_children(trials->counters);
        ok = trials_spawn(trials, (const char *const *)argv, rules->stdin_path, result, error);
        counters_finish(&watch, counts);
    }
    if (folder)
        folder_remove(folder);
    return ok;
}

static GPtrArray *collect(const OutputRules *rules, const ProcessResult *result, GError **error)
{
    g_autoptr(GPtrArray) outputs = g_ptr_array_new_with_free_func(string_free);
    g_ptr_array_add(outputs, without_ignored(rules, result->out->str, result->out->len));
    for (unsigned i = 0; i < rules->files->len; i++) {
        size_t bytes = 0;
        g_autofree char *text = file_read(g_ptr_array_index(rules->files, i), OUTPUT_LIMIT_BYTES, &bytes, error);
        if (!text)
            return NULL;
        g_ptr_array_add(outputs, without_ignored(rules, text, bytes));
    }
    return g_steal_pointer(&outputs);
}

GPtrArray *command_execute(const Trials *trials, const Command *command, bool as_copy, const OutputRules *rules,
                           Measurement *measurement, GError **error)
{
    g_autofree struct timespec *dates = g_new(struct timespec, rules->files->len);
    for (unsigned i = 0; i < rules->files->len; i++)
        dates[i] = date_back(g_ptr_array_index(rules->files, i));
    *measurement = measurement_empty();
    g_auto(ProcessResult) result = {0};
    const bool has_run = spawn(trials, command, as_copy, rules, &result, measurement->counts, error);
    const char *missing = NULL;
    for (unsigned i = 0; i < rules->files->len; i++)
        if (!was_written(g_ptr_array_index(rules->files, i), dates[i]))
            missing = g_ptr_array_index(rules->files, i);
    if (!has_run)
        return NULL;

    static const Verdict outcomes[] = {
        [PROCESS_EXITED] = VERDICT_WRONG, [PROCESS_SIGNALLED] = VERDICT_CRASHED, [PROCESS_TIMED_OUT] = VERDICT_TIMEOUT};
    measurement->seconds = result.seconds;
    measurement->calls = 1;
    if (result.is_truncated)
        measurement_fail(measurement, VERDICT_WRONG,
                         "printed over %d MiB (send that to a file, and name it with --output)",
                         PROCESS_OUTPUT_LIMIT >> 20);
    else if (!process_succeeded(&result))
        measurement_fail_process(measurement, outcomes[result.end], &result);
    else if (missing)
        measurement_fail(measurement, VERDICT_WRONG, "did not write %s", missing);
    return verdict_is_failure(measurement->outcome) ? g_ptr_array_new() : collect(rules, &result, error);
}

static char *quote_line(const GString *text, size_t start)
{
    if (start >= text->len)
        return g_strdup("its end");
    int length = (int)MIN(strcspn(text->str + start, "\n"), QUOTED_BYTES);
    return g_strdup_printf("'%.*s'%s", length, text->str + start,
                           start + (size_t)length == text->len ? " without a newline" : "");
}

char *outputs_find_difference(const OutputRules *rules, const GPtrArray *expected, const GPtrArray *got)
{
    for (unsigned i = 0; i < expected->len; i++) {
        const GString *right = g_ptr_array_index(expected, i), *wrong = g_ptr_array_index(got, i);
        if (right->len == wrong->len && memcmp(right->str, wrong->str, right->len) == 0)
            continue;
        size_t line = 1, start = 0, at = 0;
        for (; at < MIN(right->len, wrong->len) && right->str[at] == wrong->str[at]; at++) {
            if (right->str[at] == '\n') {
                line++;
                start = at + 1;
            }
        }
        if (at - start > QUOTED_BYTES / 2)
            start = at - QUOTED_BYTES / 2;
        g_autofree char *right_line = quote_line(right, start);
        g_autofree char *wrong_line = quote_line(wrong, start);
        return g_strdup_printf("%s, line %zu: expected %s, got %s",
                               i == 0 ? "stdout" : (const char *)g_ptr_array_index(rules->files, i - 1), line,
                               right_line, wrong_line);
    }
    return NULL;
}
