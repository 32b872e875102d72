#include "nest/read/unit.h"

#include "toolchain/llvm.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_MIB = 16 };

/* Debian ships omp.h with gcc but not with libclang. OpenMP is not parsed, so an empty one stands in for it. */
#define STAND_IN_FOLDER "/cachetrial-include"

char *string_take(CXString string)
{
    const char *bytes = clang_getCString(string);
    char *copy = g_strdup(bytes ? bytes : "");
    clang_disposeString(string);
    return copy;
}

char *cursor_name(CXCursor cursor)
{
    return string_take(clang_getCursorSpelling(cursor));
}

unsigned cursor_line(CXCursor cursor)
{
    unsigned line = 0;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), NULL, &line, NULL, NULL);
    return line;
}

bool unit_offset(const Unit *unit, CXSourceLocation location, unsigned *offset)
{
    CXFile file = NULL;
    clang_getExpansionLocation(location, &file, NULL, NULL, offset);
    return file && clang_File_isEqual(file, unit->file);
}

static bool load_text(Unit *unit, GError **error)
{
    struct stat status;
    if (stat(unit->path, &status) != 0)
        return fail_input(error, "%s: %s; check the path", unit->path, g_strerror(errno));
    if (!S_ISREG(status.st_mode) || status.st_size > (off_t)MAX_SOURCE_MIB << 20)
        return fail_input(error, "%s: this is not a file of at most %d MiB; name a C source file", unit->path,
                          MAX_SOURCE_MIB);
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(unit->path, &unit->text, &unit->length, &cause))
        return fail_input(error, "%s", cause->message);
    if (strlen(unit->text) != unit->length)
        return fail_at(error, unit->path, 1, "the file holds NUL bytes, as UTF-16 does; save it as UTF-8 text");
    return true;
}

/* Keeps the flags that change what the source means. Any other might be one that only gcc knows. */
static void add_parsing_flags(GPtrArray *arguments, const char *const *cflags, bool with_target)
{
    static const char *const with_value[] = {"-D",         "-U",       "-I",       "-isystem", "-iquote",
                                             "-idirafter", "-include", "-imacros", NULL};
    static const char *const alone[] = {"-ansi", "-fsigned-char", "-funsigned-char", "-pthread", "-ffast-math", NULL};
    for (const char *const *flag = cflags; flag && *flag; flag++) {
        bool matters = g_strv_contains(alone, *flag) || g_str_has_prefix(*flag, "-std=") ||
                       (with_target && g_regex_match_simple("^-m(arch=|cpu=|[^=]*$)", *flag, 0, 0));
        for (const char *const *prefix = with_value; *prefix; prefix++)
            matters |= g_str_has_prefix(*flag, *prefix);
        if (matters)
            g_ptr_array_add(arguments, g_strdup(*flag));
        if (g_strv_contains(with_value, *flag) && flag[1])
            g_ptr_array_add(arguments, g_strdup(*++flag));
    }
}

static bool fail_to_compile(const Unit *unit, CXDiagnostic diagnostic, GError **error)
{
    CXFile file = NULL;
    unsigned line = 0;
    clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, &line, NULL, NULL);
    g_autofree char *what = string_take(clang_getDiagnosticSpelling(diagnostic));
    if (!file)
        return fail_input(error, "%s: %s; check --cflags", unit->path, what);
    g_autofree char *path =
        clang_File_isEqual(file, unit->file) ? g_strdup(unit->path) : string_take(clang_getFileName(file));
    return fail_at(error, path, line, "%s; fix the source, or give the -I and -D flags that it needs with --cflags",
                   what);
}

/* Such as a -m flag that only gcc has. The compiler on trial has accepted the flags already. */
static bool is_about_target_flag(CXDiagnostic diagnostic)
{
    CXFile file = NULL;
    clang_getExpansionLocation(clang_getDiagnosticLocation(diagnostic), &file, NULL, NULL, NULL);
    g_autofree char *what = string_take(clang_getDiagnosticSpelling(diagnostic));
    return !file && strstr(what, "'-m");
}

bool unit_check(const Unit *unit, GError **error)
{
    bool compiles = true;
    for (unsigned d = 0; compiles && d < clang_getNumDiagnostics(unit->parsed); d++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(unit->parsed, d);
        if (clang_getDiagnosticSeverity(diagnostic) >= CXDiagnostic_Error && !is_about_target_flag(diagnostic))
            compiles = fail_to_compile(unit, diagnostic, error);
        clang_disposeDiagnostic(diagnostic);
    }
    return compiles;
}

static enum CXChildVisitResult collect_function(CXCursor cursor, CXCursor parent G_GNUC_UNUSED, CXClientData data)
{
    Unit *unit = data;
    unsigned offset = 0;
    if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor) &&
        unit_offset(unit, clang_getCursorLocation(cursor), &offset))
        g_array_append_val(unit->functions, cursor);
    return CXChildVisit_Continue;
}

/* False if libclang gives up before it has read the file, as it does on a CPU that it does not know. */
static bool run_parser(Unit *unit, const char *const *cflags, bool with_target)
{
    /* What gcc only warns of must not stop us, such as a global called `index`. */
    static const char *const always[] = {"-xc",
                                         "-Wno-everything",
                                         "-Wno-implicit-function-declaration",
                                         "-fno-builtin-index",
                                         "-fno-builtin-rindex",
                                         "-fno-spell-checking",
                                         "-idirafter",
                                         STAND_IN_FOLDER};
    g_autoptr(GPtrArray) arguments = g_ptr_array_new_with_free_func(g_free);
    add_parsing_flags(arguments, cflags, with_target);
    for (size_t a = 0; a < G_N_ELEMENTS(always); a++)
        g_ptr_array_add(arguments, g_strdup(always[a]));
    /* libclang does not look beside itself for its headers. */
    g_autofree char *resources = llvm_own_resources();
    if (resources)
        g_ptr_array_add(arguments, g_strconcat("-resource-dir=", resources, NULL));
    g_autofree char *name = unit->path[0] == '-' ? g_strconcat("./", unit->path, NULL) : g_strdup(unit->path);
    struct CXUnsavedFile files[] = {{name, unit->text, unit->length}, {STAND_IN_FOLDER "/omp.h", "", 0}};
    if (clang_parseTranslationUnit2(unit->index, name, (const char *const *)arguments->pdata, (int)arguments->len,
                                    files, G_N_ELEMENTS(files), CXTranslationUnit_DetailedPreprocessingRecord,
                                    &unit->parsed) != CXError_Success)
        return false;
    unit->file = clang_getFile(unit->parsed, name);
    return true;
}

bool flags_have_openmp(const char *const *cflags)
{
    for (const char *const *flag = cflags; flag && *flag; flag++)
        if (g_regex_match_simple("^-[fq]openmp(=|$)", *flag, 0, 0))
            return true;
    return false;
}

Unit *unit_parse(const ReadRequest *request, GError **error)
{
    g_autoptr(Unit) unit = g_rc_box_new0(Unit);
    unit->path = g_strdup(request->path);
    unit->text = g_strdup(request->text);
    unit->length = request->text ? strlen(request->text) : 0;
    unit->functions = g_array_new(false, false, sizeof(CXCursor));
    unit->index = clang_createIndex(0, 0);
    unit->has_openmp = flags_have_openmp(request->cflags);
    unit->reads_openmp = request->reads_openmp;
    if (!unit->text && !load_text(unit, error))
        return NULL;
    if (!run_parser(unit, request->cflags, true) && !run_parser(unit, request->cflags, false)) {
        fail_input(error, "%s: libclang could not parse this file; check it and --cflags", unit->path);
        return NULL;
    }
    clang_visitChildren(clang_getTranslationUnitCursor(unit->parsed), collect_function, unit);
    return g_steal_pointer(&unit);
}

static void unit_clear(void *box)
{
    Unit *unit = box;
    clang_disposeTranslationUnit(unit->parsed);
    clang_disposeIndex(unit->index);
    g_array_unref(unit->functions);
    g_free(unit->text);
    g_free(unit->path);
}

void unit_free(Unit *unit)
{
    if (unit)
        g_rc_box_release_full(unit, unit_clear);
}

static enum CXChildVisitResult stop_at_loop(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                            CXClientData data G_GNUC_UNUSED)
{
    const bool is_loop =
        cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt || cursor.kind == CXCursor_DoStmt;
    return is_loop ? CXChildVisit_Break : CXChildVisit_Recurse;
}

bool cursor_has_loop(CXCursor cursor)
{
    return clang_visitChildren(cursor, stop_at_loop, NULL) != 0;
}

/* Where the bytes of a location's file continue, or NULL. A macro's own tokens lie where it is used. */
static const char *bytes_at(CXCursor cursor, CXSourceLocation location, CXFile *file)
{
    unsigned offset = 0;
    clang_getFileLocation(location, file, NULL, NULL, &offset);
    const char *bytes = *file ? clang_getFileContents(clang_Cursor_getTranslationUnit(cursor), *file, NULL) : NULL;
    return bytes ? bytes + offset : NULL;
}

char *cursor_text(CXCursor cursor)
{
    CXFile files[2];
    const char *begin = bytes_at(cursor, clang_getRangeStart(clang_getCursorExtent(cursor)), &files[0]);
    const char *end = bytes_at(cursor, clang_getRangeEnd(clang_getCursorExtent(cursor)), &files[1]);
    return begin && clang_File_isEqual(files[0], files[1]) && begin < end ? g_strndup(begin, (size_t)(end - begin))
                                                                          : NULL;
}

bool cursor_mentions(CXCursor cursor, const char *text)
{
    g_autofree char *source = cursor_text(cursor);
    return source && strstr(source, text);
}

bool cursor_is_spelled(CXCursor cursor, const char *word)
{
    CXFile file = NULL;
    const char *bytes = bytes_at(cursor, clang_getCursorLocation(cursor), &file);
    const size_t length = strlen(word);
    return bytes && strncmp(bytes, word, length) == 0 && !g_ascii_isalnum(bytes[length]) && bytes[length] != '_';
}

/* How strongly a function suggests that it is the kernel: by having loops, and more so by `#pragma scop`. */
static int promise(CXCursor function)
{
    if (!cursor_has_loop(function))
        return 0;
    return cursor_mentions(function, "#pragma scop") ? 2 : 1;
}

bool unit_choose(const Unit *unit, const char *name, const char *helper, CXCursor *function, GError **error)
{
    g_autoptr(GString) choices = g_string_new(NULL);
    int best = -1;
    unsigned ties = 0;
    for (unsigned f = 0; f < unit->functions->len; f++) {
        const CXCursor candidate = g_array_index(unit->functions, CXCursor, f);
        g_autofree char *its_name = cursor_name(candidate);
        if (strcmp(its_name, "main") == 0 || g_strcmp0(its_name, helper) == 0)
            continue;
        g_string_append_printf(choices, "%s%s", choices->len ? ", " : "", its_name);
        if (name && strcmp(name, its_name) != 0)
            continue;
        const int score = promise(candidate);
        ties += score == best;
        if (score > best) {
            best = score;
            ties = 0;
            *function = candidate;
        }
    }
    if (choices->len == 0)
        return fail_at(error, unit->path, 1,
                       "the file defines no function to run%s; put the loops in a function of their own",
                       unit->functions->len ? " besides main or that of --init" : "");
    if (best < 0)
        return fail_at(error, unit->path, 1, "the file defines no function `%s` to run; it has %s", name, choices->str);
    if (ties > 0)
        return fail_at(error, unit->path, cursor_line(*function),
                       "several functions could be the kernel; choose one with --function: %s", choices->str);
    return true;
}
