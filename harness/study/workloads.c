#include "study/workloads.h"

#include "base/files.h"
#include "base/process.h"
#include "base/resource.h"

#define BUNDLED "bundled:"
#define BUNDLED_FOLDER "kernels/"

enum { MOST_NAME_BYTES = 64, PREPROCESS_SECONDS = 60 };

GStrv entry_words(const char *path, const IniEntry *entry, GError **error)
{
    GStrv words = NULL;
    g_autoptr(GError) why = NULL;
    if (!g_shell_parse_argv(entry->value, NULL, &words, &why))
        fail_at(error, path, entry->line,
                why->code == G_SHELL_ERROR_EMPTY_STRING ? "'%s' has no value; give one, or remove the line"
                                                        : "'%s' has a quote that does not end; close it",
                entry->key);
    return words;
}

static bool find_file(const char *suite_path, Workload *workload, GError **error)
{
    if (g_str_has_prefix(workload->file, BUNDLED)) {
        g_autofree char *resource = g_strconcat(BUNDLED_FOLDER, workload->file + strlen(BUNDLED), NULL);
        if (resource_text(resource))
            return true;
        g_auto(GStrv) all = resource_list(BUNDLED_FOLDER);
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t i = 0; all[i]; i++)
            if (g_str_has_suffix(all[i], ".c"))
                g_string_append_printf(names, " %s", all[i] + strlen(BUNDLED_FOLDER));
        return fail_at(error, suite_path, workload->line, "there is no %s; choose from%s", workload->file, names->str);
    }
    g_autofree char *folder = g_path_get_dirname(suite_path);
    g_autofree char *real_folder = realpath(folder, NULL);
    workload->path = g_canonicalize_filename(workload->file, real_folder);
    if (g_file_test(workload->path, G_FILE_TEST_IS_REGULAR))
        return true;
    return fail_at(error, suite_path, workload->line,
                   "there is no file %s; give a path from the suite's folder, in quotes if it has spaces, or "
                   "bundled:NAME.c",
                   workload->path);
}

/* The settings of `common` that `own` does not replace, then those of `own`. */
static char *merge_settings(const char *common, const char *own)
{
    if (!common || !own)
        return g_strdup(own ? own : common);
    g_auto(GStrv) settings = g_strsplit(common, ",", -1);
    g_auto(GStrv) replaced = g_strsplit(own, ",", -1);
    for (size_t i = 0; replaced[i]; i++)
        g_strstrip(g_strdelimit(replaced[i], "=", '\0'));
    GString *merged = g_string_new(NULL);
    for (size_t i = 0; settings[i]; i++) {
        g_autofree char *name = g_strstrip(g_strndup(settings[i], strcspn(settings[i], "=")));
        if (!g_strv_contains((const char *const *)replaced, name))
            g_string_append_printf(merged, "%s,", settings[i]);
    }
    return g_string_free(g_string_append(merged, own), false);
}

enum { FLAG_FUNCTION, FLAG_INIT, FLAG_SET, FLAG_SET_PROFILE /* one for each profile */ };
enum { FLAG_COUNT = FLAG_SET_PROFILE + PROFILE_COUNT };

static const char *const flag_names[FLAG_COUNT] = {"--function",  "--init",         "--set",
                                                   "--set-smoke", "--set-standard", "--set-paper"};

/* Points `values` into the words. */
static bool parse_flags(const char *path, unsigned line, GStrv words, const char *values[FLAG_COUNT], GError **error)
{
    for (; *words; words++) {
        size_t length = strcspn(*words, "=");
        size_t flag = 0;
        while (flag < FLAG_COUNT &&
               (strlen(flag_names[flag]) != length || strncmp(flag_names[flag], *words, length) != 0))
            flag++;
        if (flag == FLAG_COUNT)
            return fail_at(error, path, line,
                           "'%s' is not a workload's flag; after the file use --function, --init, --set, --set-smoke, "
                           "--set-standard or --set-paper, each with one word such as n=300,alpha=1.5",
                           *words);
        if (values[flag])
            return fail_at(error, path, line, "%s is given twice; keep one, with commas between settings",
                           flag_names[flag]);
        values[flag] = (*words)[length] ? *words + length + 1 : *++words;
        if (!values[flag] || !*values[flag] || g_str_has_prefix(values[flag], "--"))
            return fail_at(error, path, line, "%s has no value; give one, or remove the flag", flag_names[flag]);
    }
    return true;
}

bool workload_parse(const char *path, const IniEntry *entry, Profile profile, Workload *workload, GError **error)
{
    workload->name = name_for_file(entry->key);
    workload->line = entry->line;
    if (!g_str_equal(workload->name, entry->key) || strlen(entry->key) > MOST_NAME_BYTES)
        return fail_at(error, path, entry->line,
                       "'%s' cannot name a workload; start with a letter or digit, and use at most %d of those and "
                       "_ . + -",
                       entry->key, MOST_NAME_BYTES);
    g_auto(GStrv) words = entry_words(path, entry, error);
    const char *values[FLAG_COUNT] = {0};
    if (!words)
        return false;
    workload->file = g_strdup(words[0]);
    if (!find_file(path, workload, error) || !parse_flags(path, entry->line, words + 1, values, error))
        return false;
    workload->function = g_strdup(values[FLAG_FUNCTION]);
    workload->init = g_strdup(values[FLAG_INIT]);
    workload->set = merge_settings(values[FLAG_SET], values[FLAG_SET_PROFILE + (size_t)profile]);
    return true;
}

void workload_clear(Workload *workload)
{
    g_free(workload->name);
    g_free(workload->file);
    g_free(workload->path);
    g_free(workload->function);
    g_free(workload->init);
    g_free(workload->set);
    g_free(workload->checksum);
    kernel_free(workload->kernel);
}

/* Compilers need the bundled kernels and their headers as files. The folder is named after its contents, so it is the
 * same when a run resumes, and programs of different versions can share it. */
static char *unpack_bundled(const char *name, GError **error)
{
    g_auto(GStrv) resources = resource_list(BUNDLED_FOLDER);
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (size_t i = 0; resources[i]; i++)
        g_checksum_update(checksum, (const guchar *)resource_text(resources[i]), -1);
    g_autofree char *root =
        g_strdup_printf("%s/cachetrial/bundled/%.16s", g_get_user_cache_dir(), g_checksum_get_string(checksum));
    for (size_t i = 0; resources[i]; i++) {
        g_autofree char *path = g_build_filename(root, resources[i], NULL);
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *present = file_read(path, strlen(resource_text(resources[i])), NULL, NULL);
        if (g_strcmp0(present, resource_text(resources[i])) != 0 &&
            !(folder_create(folder, error) && file_write(path, resource_text(resources[i]), -1, error)))
            return NULL;
    }
    return g_build_filename(root, BUNDLED_FOLDER, name, NULL);
}

char *text_checksum(const char *text)
{
    g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    return g_strconcat("sha256:", digits, NULL);
}

/* Of the text, which proposals copy, and of what the preprocessor makes of it, which takes in the headers. */
static char *source_checksum(const Workload *workload, const Toolchain *toolchain, GError **error)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_addv(words, (const char **)(void *)toolchain->cc);
    g_strv_builder_addv(words, (const char **)(void *)toolchain->cflags);
    g_strv_builder_add_many(words, "-E", "-P", "-x", "c", workload->path, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    const ProcessRequest request = {.argv = (const char *const *)argv, .timeout_seconds = PREPROCESS_SECONDS};
    g_autofree char *expanded = process_output(&request, error);
    if (!expanded)
        return NULL;
    g_autofree char *both = g_strconcat(workload->kernel->function->text, expanded, NULL);
    return text_checksum(both);
}

bool workload_load(Workload *workload, const Toolchain *toolchain, GError **error)
{
    if (!workload->path)
        workload->path = unpack_bundled(workload->file + strlen(BUNDLED), error);
    if (!workload->path)
        return false;
    const KernelRequest request = {
        .path = workload->path, .function = workload->function, .set = workload->set, .init = workload->init};
    workload->kernel = kernel_load(&request, toolchain, error);
    workload->checksum = workload->kernel ? source_checksum(workload, toolchain, error) : NULL;
    return workload->checksum != NULL;
}
