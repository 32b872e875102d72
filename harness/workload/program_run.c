/* Running a built program, and training the compiler on such a run. */
#include "base/files.h"
#include "toolchain/digest.h"
#include "workload/program_parts.h"

#include <glib/gstdio.h>
#include <string.h>

#define MERGED_PROFILE "merged.profdata"

enum { QUOTED_BYTES = 200 };

static GStrv command_words(const Program *program, const ProgramRun *run)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *executable = g_canonicalize_filename(run->executable, NULL);
    words_add(command, run->wrapper);
    g_strv_builder_add(command, executable);
    words_add(command, run->arguments ? run->arguments : words_of(program->arguments));
    return g_strv_builder_end(command);
}

char *program_command(const Program *program, const char *executable, const char *const *arguments)
{
    g_auto(GStrv) words = command_words(program, &(ProgramRun){.executable = executable, .arguments = arguments});
    return words_quote(words_of(words));
}

bool program_fail_run(ProcessResult *result, GError **error)
{
    g_autofree char *how = process_describe(result);
    const char *said = g_strchomp(result->err->str), *newline = strrchr(said, '\n');
    g_autofree char *last_line = g_utf8_make_valid(newline ? newline + 1 : said, -1);
    return fail_step(error, "the program %s%s%.*s%s; %s", how, *last_line ? " (" : "", QUOTED_BYTES, last_line,
                     *last_line ? ")" : "",
                     result->end == PROCESS_TIMED_OUT ? "raise --timeout, or give it a smaller input"
                                                      : "check that it works on its own with this --run and --stdin");
}

bool program_run(const Program *program, const ProgramRun *run, ProcessResult *result, GError **error)
{
    g_auto(GStrv) argv = command_words(program, run);
    const ProcessRequest request = {.argv = words_of(argv),
                                    .directory = program->directory,
                                    .environment = run->environment,
                                    .input_path = program->stdin_path,
                                    .timeout_seconds = run->timeout_seconds};
    g_auto(ProcessResult) unwanted = {0};
    if (!result)
        result = &unwanted;
    return process_run(&request, result, error) && (process_succeeded(result) || program_fail_run(result, error));
}

void profile_add_flags(const Program *program, unsigned index, const char *profile, GStrvBuilder *flags, GChecksum *key)
{
    /* One link takes one compiler's runtime, so gfortran's units do not count beside clang's. */
    const bool is_clang = program->units[index].toolchain->is_clang;
    if (is_clang != program->toolchain->is_clang)
        return;
    /* gcc names a unit's counts after its output, which is somewhere else each time. */
    g_autofree char *base = g_strdup_printf("/unit-%u", index);
    if (!is_clang)
        g_strv_builder_add_many(flags, "-dumpbase", base, "-fprofile-correction", NULL);
    g_autofree char *counts = !profile   ? NULL
                              : is_clang ? g_build_filename(profile, MERGED_PROFILE, NULL)
                                         : g_strconcat(profile, base, ".gcda", NULL);
    g_autofree char *flag =
        profile ? g_strconcat("-fprofile-use=", is_clang ? counts : profile, NULL) : g_strdup("-fprofile-generate");
    g_strv_builder_add(flags, flag);
    digest_text(key, base);
    digest_text(key, profile ? "use" : "generate");
    if (counts)
        digest_file(key, counts);
}

static GStrv list_counts(const char *folder)
{
    g_autoptr(GStrvBuilder) paths = g_strv_builder_new();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_stat(path, &status) == 0 && status.st_size > 0)
            g_strv_builder_add(paths, path);
    }
    return g_strv_builder_end(paths);
}

static bool merge_counts(const Toolchain *clang, const char *folder, const char *const *counts, GError **error)
{
    const CompilerCall call = {.name = clang->cc[0], .words = (const char *[]){"-print-prog-name=llvm-profdata", NULL}};
    g_autofree char *name = toolchain_call(clang, &call, error);
    if (!name)
        return false;
    g_autofree char *tool = g_find_program_in_path(g_strchomp(name));
    if (!tool)
        return fail_step(error, "%s needs llvm-profdata to read a profile; install its llvm package", clang->version);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, tool, "merge", "-o", MERGED_PROFILE, NULL);
    words_add(command, counts);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_autofree char *printed = process_output(&(ProcessRequest){.argv = words_of(argv), .directory = folder}, error);
    return printed != NULL;
}

char *program_train(const Program *program, const ProgramExtras *extras, const ProgramRun *run, Progress *progress,
                    GError **error)
{
    g_assert(!extras || !extras->profile);
    g_autofree char *executable = program_build_counting(program, extras, COUNTERS_ON, progress, error);
    g_autofree char *folder = executable ? scratch_path("profile", error) : NULL;
    if (!folder || !folder_create(folder, error))
        return NULL;
    ProgramRun training = run ? *run : (ProgramRun){0};
    g_autofree char *for_gcc = g_strconcat("GCOV_PREFIX=", folder, NULL);
    g_autofree char *for_clang = g_strconcat("LLVM_PROFILE_FILE=", folder, "/%m.profraw", NULL);
    g_autoptr(GStrvBuilder) settings = g_strv_builder_new();
    words_add(settings, training.environment);
    g_strv_builder_add_many(settings, for_gcc, "GCOV_PREFIX_STRIP=0", for_clang, NULL);
    g_auto(GStrv) environment = g_strv_builder_end(settings);
    training.executable = executable;
    if (extras && extras->deadline > 0)
        training.timeout_seconds = CLAMP(extras->deadline - clock_seconds(), G_MINDOUBLE,
                                         training.timeout_seconds > 0 ? training.timeout_seconds : G_MAXINT);
    training.environment = words_of(environment);
    progress_update(progress, "training", 1);
    if (!program_run(program, &training, NULL, error))
        return NULL;

    g_auto(GStrv) counts = list_counts(folder);
    if (!*counts) {
        fail_step(error,
                  "the training run left no profile; end the program by returning from main or with exit, not _exit");
        return NULL;
    }
    return !program->toolchain->is_clang || merge_counts(program->toolchain, folder, words_of(counts), error)
               ? g_steal_pointer(&folder)
               : NULL;
}
