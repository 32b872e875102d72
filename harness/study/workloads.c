#include "study/workloads.h"

#include "base/resource.h"
#include "study/study.h"

enum { MOST_NAME_BYTES = 64 };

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

/* `path` stays NULL for a bundled file. */
static bool find_file(const char *suite_path, const char *file, char **path, GError **error)
{
    if (g_str_has_prefix(file, BUNDLED)) {
        g_autofree char *resource = g_strconcat(BUNDLED_KERNELS, file + strlen(BUNDLED), NULL);
        if (resource_text(resource))
            return true;
        g_auto(GStrv) all = resource_list(BUNDLED_KERNELS);
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t i = 0; all[i]; i++)
            if (!g_str_has_suffix(all[i], ".h"))
                g_string_append_printf(names, " %s", all[i] + strlen(BUNDLED_KERNELS));
        return fail_input(error, "there is no %s; choose from%s", file, names->str);
    }
    g_autofree char *folder = g_path_get_dirname(suite_path);
    g_autofree char *real_folder = realpath(folder, NULL);
    *path = g_canonicalize_filename(file, real_folder);
    return g_file_test(*path, G_FILE_TEST_IS_REGULAR) ||
           fail_input(error,
                      "there is no file %s; give a path from the suite's folder, in quotes if it has spaces, or "
                      "bundled:NAME.c",
                      *path);
}

char *source_path(const char *suite_path, const char *file, GError **error)
{
    g_autofree char *path = NULL;
    if (!find_file(suite_path, file, &path, error))
        return NULL;
    return path ? g_steal_pointer(&path) : bundled_unpack(file + strlen(BUNDLED), error);
}

/* Takes the words before the first flag, and returns the rest; NULL after an error. */
static GStrv take_sources(const Suite *suite, const Study *study, GStrv words, Workload *workload, GError **error)
{
    if (!study->has_programs) {
        workload->file = g_strdup(words[0]);
        return find_file(suite->path, workload->file, &workload->path, error) ? words + 1 : NULL;
    }
    g_autoptr(GStrvBuilder) sources = g_strv_builder_new();
    for (; *words && **words != '-'; words++)
        g_strv_builder_add(sources, *words);
    workload->sources = g_strv_builder_end(sources);
    workload->file = words_quote(words_of(workload->sources));
    return words;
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

static bool are_profiles(const char *value, GError **error)
{
    g_auto(GStrv) names = g_strsplit(value, " ", -1);
    Profile profile;
    for (GStrv name = names; *name; name++)
        if (!profile_parse(*name, &profile, NULL))
            return fail_input(error, "choose from smoke, standard and paper");
    return true;
}

static bool is_disjoint(const char *value, GError **error)
{
    return g_ascii_strcasecmp(value, "disjoint") == 0 ||
           fail_input(error, "write --arrays disjoint, or remove the flag");
}

static const StudyKey kernel_flags[] = {
    {.name = "function"},
    {.name = "init"},
    {.name = "set"},
    {.name = "orders"},
    {"only", NULL, are_profiles},
    {"arrays", NULL, is_disjoint},
    {0},
};

static const StudyKey program_flags[] = {
    {.name = "compile-commands"},
    {.name = "cflags"},
    {.name = "libs"},
    {.name = "run"},
    {.name = "stdin"},
    {.name = "output"},
    {.name = "ignore"},
    {.name = "package"},
    {"only", NULL, are_profiles},
    {0},
};

static const StudyKey *common_flags(const Study *study)
{
    return study->has_programs ? program_flags : kernel_flags;
}

/* Whether it is a flag's name, bare or with a profile's after it. */
static bool is_flag(const Study *study, const char *name)
{
    g_autofree char *bare = g_strdup(name);
    char *dash = strrchr(bare, '-');
    Profile profile;
    if (dash && profile_parse(dash + 1, &profile, NULL))
        *dash = '\0';
    return key_find(common_flags(study), bare) || key_find(study->flags, bare);
}

static bool fail_flag(const Study *study, const char *word, GError **error)
{
    g_autoptr(GString) own = g_string_new(NULL);
    for (const StudyKey *flag = study->flags; flag && flag->name; flag++)
        g_string_append_printf(own, "--%s, ", flag->name);
    if (study->has_programs)
        return fail_input(
            error,
            "'%s' is not a program's flag; after the sources use %s-p, --cflags, --libs, --run, --stdin, --output, "
            "--ignore, --package or --only, or one for a profile such as --run-smoke, each with its value in quotes",
            word, own->str);
    return fail_input(
        error,
        "'%s' is not a workload's flag; after the file use %s--function, --init, --arrays, --orders, --only or "
        "--set, or one for a profile such as --set-smoke, each with one word such as n=300,alpha=1.5",
        word, own->str);
}

/* Fills `given` with each flag's name, without the dashes, and its value within the words. */
static bool parse_flags(const Study *study, GStrv words, GHashTable *given, GError **error)
{
    for (; *words; words++) {
        const size_t length = strcspn(*words, "=");
        g_autofree char *flag =
            g_str_equal(*words, "-p") ? g_strdup("--compile-commands") : g_ascii_strdown(*words, (gssize)length);
        if (!g_str_has_prefix(flag, "--") || !is_flag(study, flag + 2))
            return fail_flag(study, *words, error);
        char *value = (*words)[length] ? *words + length + 1 : *++words;
        /* A program's arguments and flags may themselves start with two dashes. */
        if (!value || !*value || (g_str_has_prefix(value, "--") && (!study->has_programs || is_flag(study, value + 2))))
            return fail_input(error, "%s has no value; give one, or remove the flag", flag);
        if (!g_hash_table_insert(given, g_strdup(flag + 2), value))
            return fail_input(error, "%s is given twice; keep one, with %s", flag,
                              study->has_programs ? "all its values in one pair of quotes" : "commas between settings");
    }
    return true;
}

static const char *profile_value(GHashTable *given, const char *flag, Profile profile)
{
    g_autofree char *name = g_strjoin("-", flag, profile_name(profile), NULL);
    return g_hash_table_lookup(given, name);
}

static const char *flag_value(GHashTable *given, const char *flag, Profile profile)
{
    const char *own = profile_value(given, flag, profile);
    return own ? own : g_hash_table_lookup(given, flag);
}

/* The checked values of `flags` under a profile. */
static GHashTable *flag_values(GHashTable *given, const StudyKey *flags, Profile profile, GError **error)
{
    g_autoptr(GHashTable) values = keys_fallbacks(flags);
    for (; flags && flags->name; flags++) {
        const char *value = flag_value(given, flags->name, profile);
        if (value && !key_set(values, flags, value, error))
            return NULL;
    }
    return g_steal_pointer(&values);
}

typedef struct {
    Suite *suite;
    const Study *study; /* the suite's, as it takes this line */
    const IniEntry *entry;
    const Workload *source; /* has the file */
    GHashTable *given;
} Line;

static void describe_program(const Line *line, Profile profile, Workload *workload)
{
    workload->sources = g_strdupv(line->source->sources);
    workload->given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    GString *text = g_string_new(NULL);
    for (const StudyKey *flag = program_flags; flag->name; flag++) {
        const char *value = flag_value(line->given, flag->name, profile);
        if (!value || g_str_equal(flag->name, "only"))
            continue;
        g_hash_table_insert(workload->given, g_strdup(flag->name), g_strdup(value));
        g_autofree char *quoted = words_quote((const char *[]){value, NULL});
        g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", flag->name, quoted);
    }
    workload->set = g_string_free(text, false);
}

static bool add_workload(const Line *line, Profile profile, const char *order, GHashTable *flags, GArray *workloads,
                         GError **error)
{
    g_autofree char *spelling = g_strjoin("-", line->entry->key, order, NULL);
    Workload workload = {
        .name = name_for_file(spelling),
        .line = line->entry->line,
        .file = g_strdup(line->source->file),
        .path = g_strdup(line->source->path),
        .function = g_strdup(flag_value(line->given, "function", profile)),
        .init = g_strdup(flag_value(line->given, "init", profile)),
        .set = merge_settings(g_hash_table_lookup(line->given, "set"), profile_value(line->given, "set", profile)),
        .order = g_strdup(order),
        .is_disjoint = flag_value(line->given, "arrays", profile) != NULL,
        .flags = g_hash_table_ref(flags),
    };
    if (line->source->sources)
        describe_program(line, profile, &workload);
    g_array_append_val(workloads, workload);
    g_hash_table_add(line->suite->workload_names, g_strdup(workload.name));
    for (guint i = 0; i + 1 < workloads->len; i++)
        if (g_ascii_strcasecmp(g_array_index(workloads, Workload, i).name, workload.name) == 0)
            return fail_input(error, "line %u also has a workload %s; rename one",
                              g_array_index(workloads, Workload, i).line, workload.name);
    return true;
}

static bool add_under(const Line *line, Profile profile, GArray *workloads, GError **error)
{
    g_autoptr(GHashTable) common = flag_values(line->given, common_flags(line->study), profile, error);
    g_autoptr(GHashTable) own = common ? flag_values(line->given, line->study->flags, profile, error) : NULL;
    if (!own)
        return false;
    const char *only = g_hash_table_lookup(common, "only");
    if (only && !strcasestr(only, profile_name(profile)))
        return true;
    const char *listed = g_hash_table_lookup(common, "orders");
    if (!listed)
        return add_workload(line, profile, NULL, own, workloads, error);
    g_auto(GStrv) orders = g_strsplit(listed, " ", -1);
    for (GStrv order = orders; *order; order++)
        if (!add_workload(line, profile, *order, own, workloads, error))
            return false;
    return true;
}

static bool depends_on_profile(GHashTable *given)
{
    GHashTableIter flags;
    void *name;
    g_hash_table_iter_init(&flags, given);
    Profile profile;
    while (g_hash_table_iter_next(&flags, &name, NULL))
        if (g_str_equal(name, "only") || (strrchr(name, '-') && profile_parse(strrchr(name, '-') + 1, &profile, NULL)))
            return true;
    return false;
}

/* What the line says of the other profiles is checked too. */
static bool add_line(const Line *line, GStrv words, Profile chosen, GError **error)
{
    if (!parse_flags(line->study, words, line->given, error))
        return false;
    line->suite->is_reduced |= chosen != PROFILE_PAPER && depends_on_profile(line->given);
    for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
        g_autoptr(GArray) others = g_array_new(false, false, sizeof(Workload));
        g_array_set_clear_func(others, workload_clear);
        if (!add_under(line, profile, profile == chosen ? line->suite->workloads : others, error))
            return false;
    }
    return true;
}

static bool names_kernel(GStrv words)
{
    while (*words &&
           !g_regex_match_simple("^--(set|function|init)(-\\w+)?(=|$)", *words, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        words++;
    return *words != NULL;
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Workload, workload_clear)

bool workloads_add(Suite *suite, const IniEntry *entry, Profile profile, GError **error)
{
    g_auto(Workload) source = {.name = name_for_file(entry->key), .line = entry->line};
    if (!g_str_equal(source.name, entry->key) || strlen(entry->key) > MOST_NAME_BYTES)
        return fail_at(error, suite->path, entry->line,
                       "'%s' cannot name a workload; start with a letter or digit, and use at most %d of those and "
                       "_ . + -",
                       entry->key, MOST_NAME_BYTES);
    g_auto(GStrv) words = entry_words(suite->path, entry, error);
    if (!words)
        return false;
    Study study = *suite->study;
    study.has_programs &= !(study.has_kernels_too && names_kernel(words));
    GStrv flags = take_sources(suite, &study, words, &source, error);
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const bool is_sound = flags && add_line(&(Line){suite, &study, entry, &source, given}, flags, profile, error);
    if (!is_sound)
        g_prefix_error(error, "%s:%u: ", suite->path, entry->line);
    return is_sound;
}

void workload_clear(void *workload)
{
    Workload *self = workload;
    g_free(self->name);
    g_free(self->file);
    g_free(self->path);
    g_free(self->function);
    g_free(self->init);
    g_free(self->set);
    g_free(self->order);
    g_clear_pointer(&self->flags, g_hash_table_unref);
    g_free(self->checksum);
    kernel_free(self->kernel);
    g_clear_pointer(&self->given, g_hash_table_unref);
    g_strfreev(self->sources);
    program_free(self->program);
    g_free(self->skipped);
}
