#include "workload/program.h"

#include "base/files.h"
#include "toolchain/flags.h"
#include "workload/program_parts.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

enum { SOURCE_LIMIT_BYTES = 256 << 20, MAINS_NAMED = 4 };

bool program_unit_is_compiled(const ProgramUnit *unit)
{
    return unit->language <= LANGUAGE_FORTRAN;
}

char *program_path(const ProgramRequest *request, const char *name)
{
    return name && request->directory ? g_canonicalize_filename(name, request->directory) : g_strdup(name);
}

static const ProgramUnit *first_unit_in(const Program *program, Language language)
{
    for (unsigned i = 0; i < program->unit_count; i++)
        if (program->units[i].language == language)
            return &program->units[i];
    return NULL;
}

/* Variables and wildcards are expanded once, here, so that no shell starts inside a timed run. */
static bool read_arguments(Program *program, const char *text, GError **error)
{
    g_autofree char *line = g_strstrip(g_strdup(text ? text : ""));
    wordexp_t words;
    g_autofree char *here = g_get_current_dir();
    const bool is_away = !g_str_equal(here, program->directory) && chdir(program->directory) == 0;
    const int status = wordexp(line, &words, WRDE_NOCMD);
    if (is_away && chdir(here) != 0)
        return fail_file(error, here, "return to", errno);
    if (status == WRDE_BADCHAR || status == WRDE_CMDSUB)
        return fail_input(error,
                          "--run %s: only arguments go here; give the input with --stdin, leave the output to "
                          "be captured, and quote any of |&;<>(){}` that the program should see",
                          line);
    if (status != 0)
        return fail_input(error, "--run %s: cannot be split into words; close its quotes", line);
    program->arguments = words_copy(words_of(words.we_wordv));
    wordfree(&words);
    return true;
}

/* What gfortran would link with, for another driver. */
static bool add_fortran_runtime(const Toolchain *gfortran, GStrvBuilder *libs, GError **error)
{
    static const char *const names[] = {"gfortran", "quadmath"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *question = g_strdup_printf("-print-file-name=lib%s.so", names[i]);
        const CompilerCall call = {.name = gfortran->cc[0], .words = (const char *[]){question, NULL}};
        g_autofree char *path = toolchain_call(gfortran, &call, error);
        if (!path)
            return false;
        g_autofree char *folder = g_path_get_dirname(path);
        if (g_path_is_absolute(path))
            g_strv_builder_add_many(libs, "-L", folder, "-l", names[i], NULL);
    }
    return true;
}

/* Without a database the user's flags serve both steps, as they would in one command. */
static GStrv link_flags(const Program *program, const ProgramRequest *request, const char *const *cflags)
{
    GPtrArray *flags = g_ptr_array_new();
    for (unsigned i = 0; request->database && i < program->unit_count; i++)
        flags_add_for_linking(flags, words_of(program->units[i].flags));
    g_auto(GStrv) common = flags_for_compiling(cflags, LANGUAGE_OBJECT, NULL);
    for (GStrv flag = common; *flag; flag++) {
        if (g_str_has_prefix(*flag, "-x"))
            flag += !(*flag)[2] && flag[1] ? 1 : 0;
        else
            g_ptr_array_add(flags, g_strdup(*flag));
    }
    g_ptr_array_add(flags, NULL);
    return (GStrv)g_ptr_array_free(flags, FALSE);
}

static bool choose_linker(Program *program, const ProgramRequest *request, const char *const *cc,
                          const char *const *cflags, GError **error)
{
    static const Language preferred[] = {LANGUAGE_CXX, LANGUAGE_C, LANGUAGE_FORTRAN, LANGUAGE_ASSEMBLY};
    const ProgramUnit *driver = NULL, *fortran = first_unit_in(program, LANGUAGE_FORTRAN);
    for (size_t i = 0; !driver && i < G_N_ELEMENTS(preferred); i++)
        driver = first_unit_in(program, preferred[i]);

    g_auto(GStrv) given = NULL;
    if (!toolchain_split("--libs", request->libs ? request->libs : "", &given, error))
        return false;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    /* In one command the linker would meet a library named in the flags too early to use it. */
    for (const char *const *flag = cflags; *flag; flag++)
        if (g_str_has_prefix(*flag, "-l") && (*flag)[2])
            g_strv_builder_add(all, *flag);
    words_add(all, words_of(given));
    if (fortran && fortran != driver && !add_fortran_runtime(fortran->toolchain, all, error))
        return false;
    g_auto(GStrv) libs = g_strv_builder_end(all), flags = link_flags(program, request, cflags);
    program->toolchain =
        toolchain_from_words(driver ? words_of(driver->toolchain->cc) : cc, words_of(flags), words_of(libs), error);
    return program->toolchain != NULL;
}

static bool file_matches(const char *path, const char *pattern)
{
    g_autofree char *text = path ? file_read(path, SOURCE_LIMIT_BYTES, NULL, NULL) : NULL;
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

typedef struct {
    const Program *program;
    bool *has_main; /* by unit */
} Mains;

/* A main may be in a comment or under an #if, so the compiler has the last word. */
static void confirm_main(size_t index, void *data)
{
    Mains *mains = data;
    if (!mains->has_main[index])
        return;
    const ProgramExtras quick = {.flags = (const char *[]){"-O0", "-g0", NULL}};
    g_autofree char *assembly =
        program_compile_unit(mains->program, (unsigned)index, BUILD_ASSEMBLY, &quick, COUNTERS_OFF, NULL);
    mains->has_main[index] = file_matches(assembly, "^\\s*\\.globa?l\\s+main\\b");
}

/* Finds out before the whole project is compiled, where the linker would only say so after. */
static bool check_one_main(const Program *program, GError **error)
{
    g_autofree bool *has_main = g_new0(bool, program->unit_count);
    unsigned count = 0;
    for (unsigned i = 0; i < program->unit_count; i++) {
        const ProgramUnit *unit = &program->units[i];
        has_main[i] = program_unit_is_compiled(unit) &&
                      file_matches(unit->path, unit->language == LANGUAGE_FORTRAN ? "(?i)^\\s*program\\s"
                                                                                  : "\\bmain\\s*\\([^;]*\\{");
        count += has_main[i] ? 1 : 0;
    }
    if (count < 2)
        return true;
    process_parallel(program->unit_count, confirm_main, &(Mains){program, has_main}, NULL, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    count = 0;
    for (unsigned i = 0; i < program->unit_count; i++)
        if (has_main[i] && ++count <= MAINS_NAMED)
            g_string_append_printf(names, "%s%s", count > 1 ? ", " : "", program->units[i].name);
    return count < 2 ||
           fail_input(error, "%u sources define main (%s%s); name the sources of one program, or with -p their folders",
                      count, names->str, count > MAINS_NAMED ? ", ..." : "");
}

Program *program_load(const ProgramRequest *request, GError **error)
{
    g_autoptr(Program) program = g_new0(Program, 1);
    program->compilers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)toolchain_free);
    program->directory = request->directory ? g_strdup(request->directory) : g_get_current_dir();
    program->stdin_path = program_path(request, request->stdin_path);
    program->outputs = words_copy(request->outputs);
    for (unsigned i = 0; program->outputs[i]; i++) {
        g_free(program->outputs[i]);
        program->outputs[i] = program_path(request, request->outputs[i]);
    }
    program->ignore = words_copy(request->ignore);
    g_auto(GStrv) cc = NULL, cflags = NULL;
    if (!read_arguments(program, request->arguments, error) ||
        !toolchain_split("--cc", request->cc ? request->cc : DEFAULT_CC, &cc, error) ||
        !toolchain_split("--cflags",
                         request->cflags     ? request->cflags
                         : request->database ? ""
                                             : DEFAULT_CFLAGS,
                         &cflags, error) ||
        !program_find_units(program, request, words_of(cc), words_of(cflags), error) ||
        !choose_linker(program, request, words_of(cc), words_of(cflags), error) ||
        (first_unit_in(program, LANGUAGE_FORTRAN) && !program_make_modules(program, error)) ||
        !check_one_main(program, error))
        return NULL;
    for (unsigned i = 0; i < program->unit_count; i++)
        program->uses_lto |= flags_ask_for_lto(words_of(program->units[i].flags));
    return g_steal_pointer(&program);
}

void program_free(Program *program)
{
    if (!program)
        return;
    for (unsigned i = 0; i < program->unit_count; i++) {
        ProgramUnit *unit = &program->units[i];
        g_free(unit->name);
        g_free(unit->path);
        g_free(unit->directory);
        g_strfreev(unit->flags);
        g_strfreev(unit->reads);
    }
    if (program->modules)
        folder_remove(program->modules);
    g_free(program->units);
    toolchain_free(program->toolchain);
    g_free(program->directory);
    g_strfreev(program->arguments);
    g_free(program->stdin_path);
    g_strfreev(program->outputs);
    g_strfreev(program->ignore);
    g_hash_table_unref(program->compilers);
    g_free(program->modules);
    g_free(program->modules_key);
    g_free(program);
}
