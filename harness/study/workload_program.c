/* Loading a suite's whole programs. */
#include "study/workloads.h"

static const char *given(const Workload *workload, const char *flag)
{
    return g_hash_table_lookup(workload->given, flag);
}

/* Changes a bundled file's name to its path. */
static bool unbundle(const Suite *suite, char **name, GError **error)
{
    if (!*name || !g_str_has_prefix(*name, BUNDLED))
        return true;
    g_autofree char *spelling = *name;
    *name = source_path(suite->path, spelling, error);
    return *name != NULL;
}

static char *suite_folder(const Suite *suite, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(suite->path);
    return suite->is_bundled ? bundled_unpack(NULL, error) : g_canonicalize_filename(folder, NULL);
}

/* The run's words, and then the line's. NULL if neither has any. */
static char *joined(const char *run_words, const char *line_words)
{
    return *run_words || line_words ? g_strjoin(" ", run_words, line_words, NULL) : NULL;
}

static char *missing_compiler(const Workload *workload, const Toolchain *toolchain)
{
    for (GStrv source = workload->sources; *source; source++) {
        Language language;
        if (!language_of_path(*source, &language) || (language != LANGUAGE_CXX && language != LANGUAGE_FORTRAN))
            continue;
        g_auto(GStrv) cc = language_compiler(language, words_of(toolchain->cc));
        g_autofree char *found = g_find_program_in_path(cc[0]);
        if (!found)
            return g_strdup_printf("there is no %s; install %s", cc[0], g_str_equal(cc[0], "c++") ? "g++" : "it");
    }
    return NULL;
}

static Program *load(const Suite *suite, const Workload *workload, const Toolchain *toolchain, GError **error)
{
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(g_free);
    for (unsigned i = 0; workload->sources[i]; i++) {
        g_ptr_array_add(sources, g_strdup(workload->sources[i]));
        if (!unbundle(suite, (char **)&sources->pdata[i], error))
            return NULL;
    }
    g_ptr_array_add(sources, NULL);
    g_autofree char *stdin_path = g_strdup(given(workload, "stdin")), *folder = NULL;
    g_auto(GStrv) outputs = NULL;
    if (!unbundle(suite, &stdin_path, error) || !(folder = suite_folder(suite, error)) ||
        (given(workload, "output") && !toolchain_split("--output", given(workload, "output"), &outputs, error)))
        return NULL;

    g_autofree char *cc = words_quote(words_of(toolchain->cc)), *run_libs = words_quote(words_of(toolchain->libs));
    g_autofree char *run_cflags = g_strjoinv(" ", toolchain->cflags),
                    *quoted = words_quote(words_of(toolchain->cflags));
    g_autofree char *cflags = joined(g_str_equal(run_cflags, DEFAULT_CFLAGS) ? "" : quoted, given(workload, "cflags"));
    g_autofree char *libs = joined(run_libs, given(workload, "libs"));
    const ProgramRequest request = {
        .sources = (const char *const *)sources->pdata,
        .database = given(workload, "compile-commands"),
        .cc = g_str_equal(cc, DEFAULT_CC) ? NULL : cc,
        .cflags = cflags,
        .libs = libs,
        .arguments = given(workload, "run"),
        .stdin_path = stdin_path,
        .outputs = words_of(outputs),
        .ignore = (const char *[]){given(workload, "ignore"), NULL},
        .directory = folder,
    };
    return program_load(&request, error);
}

bool workload_load_program(const Suite *suite, Workload *workload, const Toolchain *toolchain, GError **error)
{
    if (!given(workload, "compile-commands") && (workload->skipped = missing_compiler(workload, toolchain)))
        return true;
    g_autoptr(Program) program = load(suite, workload, toolchain, error);
    if (!program)
        return false;
    g_autoptr(GError) cause = NULL;
    g_autofree char *digest = program_checksum(program, &cause);
    if (digest) {
        workload->checksum = text_checksum(digest);
        workload->program = g_steal_pointer(&program);
    } else if (given(workload, "package") && g_error_matches(cause, CT_ERROR, ERROR_INPUT)) {
        workload->skipped = g_strdup_printf("its headers cannot be read; install %s", given(workload, "package"));
    } else {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    return true;
}
