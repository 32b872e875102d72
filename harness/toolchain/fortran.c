#include "toolchain/fortran.h"

#include "base/files.h"
#include "base/words.h"

enum { SOURCE_LIMIT_BYTES = 256 << 20 };

#define STATEMENT "(?:^|;)[ \\t\\d]*"
#define STATEMENT_END "[ \\t]*(?=$|[;!]|(?<=^.{72}))"

typedef struct {
    GStrv folders;
    GStrvBuilder *defines, *uses;
    GPtrArray *reads;
} Scan;

static GRegex *regex_new(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

/* Adds `form`, which refers to the pattern's groups, for each match. */
static void collect(const char *text, const char *pattern, const char *form, GStrvBuilder *found)
{
    g_autoptr(GRegex) regex = regex_new(pattern);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *word = g_match_info_expand_references(match, form, NULL);
        g_strv_builder_add(found, word);
    }
}

/* Notes the first file of this name. NULL if there is none, or it was noted before. */
static const char *find_new(Scan *scan, const char *beside, const char *name)
{
    g_autofree char *own_folder = g_path_get_dirname(beside);
    g_autofree char *path = g_canonicalize_filename(name, own_folder);
    for (GStrv folder = scan->folders; !g_file_test(path, G_FILE_TEST_IS_REGULAR); folder++) {
        if (!*folder)
            return NULL;
        g_free(path);
        path = g_canonicalize_filename(name, *folder);
    }
    if (g_ptr_array_find_with_equal_func(scan->reads, path, g_str_equal, NULL))
        return NULL;
    g_ptr_array_add(scan->reads, path);
    return g_steal_pointer(&path);
}

static bool scan_file(Scan *scan, const char *path, GError **error)
{
    g_autofree char *lines = file_read_text(path, SOURCE_LIMIT_BYTES, error);
    if (!lines)
        return false;
    g_autoptr(GRegex) continuation =
        regex_new("^([^!\\n]*)&[ \\t]*(?:!.*)?\\n(?:[ \\t]*(?:!.*)?\\n)*(?:[ \\t]*&)?|\\n {5}[^\\s\\w!#]");
    g_autofree char *text = g_regex_replace(continuation, lines, -1, 0, "\\1", 0, NULL);
    collect(text, STATEMENT "module[ \\t]+(\\w+)" STATEMENT_END, "\\L\\1", scan->defines);
    collect(text, STATEMENT "use(?:[ \\t]*(?:,[ \\t]*non_intrinsic[ \\t]*)?::[ \\t]*|[ \\t]+)(\\w+)", "\\L\\1",
            scan->uses);
    collect(text, STATEMENT "submodule\\s*\\(\\s*(\\w+)[\\s\\w:]*\\)\\s*(\\w+)", "\\L\\1@\\2", scan->defines);
    collect(text, STATEMENT "submodule\\s*\\(\\s*(\\w+)", "\\L\\1", scan->uses);
    collect(text, STATEMENT "submodule\\s*\\(\\s*(\\w+)\\s*:\\s*(\\w+)", "\\L\\1@\\2", scan->uses);

    g_autoptr(GStrvBuilder) included = g_strv_builder_new();
    collect(text, "^[ \\t#]*include[ \\t]*['\"<]([^'\">\\n]+)", "\\1", included);
    g_auto(GStrv) names = g_strv_builder_end(included);
    for (GStrv name = names; *name; name++) {
        const char *found = find_new(scan, path, *name);
        if (found && !scan_file(scan, found, error))
            return false;
    }
    return true;
}

bool fortran_scan(const char *path, const char *const *folders, FortranNeeds *needs, GError **error)
{
    g_autofree char *own_folder = g_path_get_dirname(path);
    g_autoptr(GStrvBuilder) search = g_strv_builder_new(), defines = g_strv_builder_new(), uses = g_strv_builder_new();
    g_strv_builder_add(search, own_folder);
    words_add(search, folders);
    g_auto(GStrv) searched = g_strv_builder_end(search);
    Scan scan = {searched, defines, uses, g_ptr_array_new()};
    const bool ok = scan_file(&scan, path, error);
    needs->defines = g_strv_builder_end(defines);
    needs->uses = g_strv_builder_end(uses);
    for (GStrv module = needs->uses; *module; module++) {
        g_autofree char *name = g_strconcat(*module, ".mod", NULL);
        find_new(&scan, path, name);
    }
    g_ptr_array_add(scan.reads, NULL);
    needs->reads = (GStrv)g_ptr_array_free(scan.reads, FALSE);
    return ok;
}

void fortran_needs_clear(FortranNeeds *needs)
{
    g_strfreev(needs->defines);
    g_strfreev(needs->uses);
    g_strfreev(needs->reads);
}
