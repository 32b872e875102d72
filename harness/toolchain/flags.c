#include "toolchain/flags.h"

#include <string.h>

static bool matches(const char *flag, const char *alternatives)
{
    g_autofree char *pattern = g_strdup_printf("^(%s)$", alternatives);
    return g_regex_match_simple(pattern, flag, G_REGEX_RAW, 0);
}

/* Whether the next word is its value, and so no flag of its own. */
static bool takes_value(const char *const *flag)
{
    return flag[1] &&
           matches(*flag,
                   "-[oxBDIJU]|-M[FJQT]|-X\\w+|-mllvm|-target|-include|-i(quote|system|sysroot)|--param|--sysroot");
}

static void add_folder(GStrvBuilder *kept, const char *folder, const char *directory)
{
    g_autofree char *path = g_canonicalize_filename(folder, directory);
    g_autofree char *flag = g_strconcat("-I", path, NULL);
    g_strv_builder_add(kept, flag);
}

GStrv flags_for_compiling(const char *const *flags, Language language, const char *directory)
{
    g_autoptr(GStrvBuilder) kept = g_strv_builder_new();
    for (; flags && *flags; flags++) {
        const char *flag = *flags, *value = takes_value(flags) ? *++flags : NULL;
        if (matches(flag, "-[cSE-]|-o(?!bj).*|-M.*|-Wp,-M.*|-save-temps.*|-gsplit-dwarf|--coverage|-ftest-coverage|"
                          "-fprofile-arcs|-fpreprocessed") ||
            !language_takes_flag(language, flag))
            continue;
        if (language == LANGUAGE_FORTRAN && matches(flag, "-[IJ].*"))
            add_folder(kept, value ? value : flag + strlen("-I"), directory);
        else if (!matches(flag, "-J.*"))
            g_strv_builder_add_many(kept, flag, value, NULL);
    }
    if (language == LANGUAGE_FORTRAN)
        add_folder(kept, ".", directory);
    return g_strv_builder_end(kept);
}

GStrv flags_from_anywhere(const char *const *flags, const char *directory)
{
    g_autoptr(GRegex) with_path =
        g_regex_new("^(-I|-iquote|-isystem|-idirafter|-include|-imacros)(.*)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) moved = g_strv_builder_new();
    for (; *flags; flags++) {
        g_auto(GStrv) parts = g_regex_split(with_path, *flags, 0);
        if (g_strv_length(parts) < 3 || (!*parts[2] && !flags[1])) {
            g_strv_builder_add(moved, *flags);
            continue;
        }
        const char *given = *parts[2] ? parts[2] : *++flags;
        g_autofree char *path = g_canonicalize_filename(given, directory);
        /* A file to include may be one to look for in the folders. */
        g_strv_builder_add_many(moved, parts[1], g_file_test(path, G_FILE_TEST_EXISTS) ? path : given, NULL);
    }
    return g_strv_builder_end(moved);
}

void flags_add_for_linking(GPtrArray *link_flags, const char *const *flags)
{
    for (; *flags; flags++) {
        g_autofree char *flag = g_strdup(matches(*flags, "-fno-(pie|PIE|pic|PIC)") ? "-no-pie" : *flags);
        const char *value = takes_value(flags) ? *++flags : NULL;
        if (value && matches(flag, "-target|--sysroot")) {
            const bool is_target = g_str_equal(flag, "-target");
            g_free(flag);
            flag = g_strconcat(is_target ? "--target=" : "--sysroot=", value, NULL);
        } else if (value) {
            continue;
        }
        if (matches(flag, "-O.*|-m.*|-pthread|-pg|-static.*|-no-pie|-stdlib=.*|-Wl,.*|--(sysroot|target)=.*|"
                          "-f(openmp|openacc|lto|sanitize=|use-ld=|fast-math|unsafe-math-optimizations).*") &&
            !g_ptr_array_find_with_equal_func(link_flags, flag, g_str_equal, NULL))
            g_ptr_array_add(link_flags, g_steal_pointer(&flag));
    }
}

bool flags_ask_for_lto(const char *const *flags)
{
    bool is_asked = false;
    for (; *flags; flags++)
        if (matches(*flags, "-flto(=.*)?|-fno-lto"))
            is_asked = g_str_has_prefix(*flags, "-flto");
    return is_asked;
}
