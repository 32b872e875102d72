#include "study/suite.h"

#include "base/files.h"
#include "base/resource.h"
#include "study/study.h"
#include "study/suite_claims.h"
#include "study/workloads.h"

#define BUNDLED_FOLDER "suites/"
#define EXTENSION ".ini"
#define SUITE_OF_NO_PAPER "loops"

enum { SUITE_LIMIT_BYTES = 1 << 20, DEFAULT_REPEATS = 20 };

static const char *const profile_names[PROFILE_COUNT + 1] = {"smoke", "standard", "paper", NULL};

const char *profile_name(Profile profile)
{
    return profile_names[profile];
}

bool profile_parse(const char *name, Profile *profile, GError **error)
{
    for (Profile candidate = 0; candidate < PROFILE_COUNT; candidate++)
        if (g_ascii_strcasecmp(name, profile_names[candidate]) == 0) {
            *profile = candidate;
            return true;
        }
    return fail_input(error, "there is no profile '%s'; choose smoke, standard or paper", name);
}

char *name_for_file(const char *name)
{
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    GString *safe = g_string_new(g_unichar_isalnum(g_utf8_get_char(valid)) ? "" : "x");
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_safe = g_unichar_isalnum(letter) || g_unichar_ismark(letter) || strchr("_.+", *at);
        g_string_append_unichar(safe, is_safe ? letter : '-');
    }
    return g_string_free(safe, false);
}

static Suite *suite_new(const char *path, const Study *study)
{
    Suite *suite = g_new0(Suite, 1);
    g_autofree char *stem = g_path_get_basename(path);
    if (g_str_has_suffix(stem, EXTENSION))
        stem[strlen(stem) - strlen(EXTENSION)] = '\0';
    suite->name = name_for_file(stem);
    suite->path = g_strdup(path);
    suite->study = study;
    suite->title = g_strdup(stem);
    suite->repeats = DEFAULT_REPEATS;
    suite->strategies = g_array_new(false, false, sizeof(const Strategy *));
    suite->workloads = g_array_new(false, true, sizeof(Workload));
    g_array_set_clear_func(suite->workloads, workload_clear);
    suite->workload_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    suite->keys = keys_fallbacks(study->keys);
    suite->claims = g_array_new(false, true, sizeof(Claim));
    g_array_set_clear_func(suite->claims, claim_clear);
    return suite;
}

void suite_free(Suite *suite)
{
    if (!suite)
        return;
    g_array_unref(suite->claims);
    g_hash_table_unref(suite->keys);
    g_hash_table_unref(suite->workload_names);
    g_array_unref(suite->workloads);
    g_array_unref(suite->strategies);
    g_free(suite->name);
    g_free(suite->path);
    g_free(suite->title);
    g_free(suite->note);
    g_free(suite);
}

static bool set_count(const char *path, const IniEntry *entry, unsigned *count, GError **error)
{
    g_auto(GStrv) words = entry_words(path, entry, error);
    guint64 value = 0;
    if (!words)
        return false;
    if (words[1] || !g_ascii_string_to_unsigned(words[0], 10, 1, KEY_MOST_COUNT, &value, NULL))
        return fail_at(error, path, entry->line, "%s is '%s'; give a whole number from 1 to %d", entry->key,
                       entry->value, KEY_MOST_COUNT);
    *count = (unsigned)value;
    return true;
}

static bool set_strategies(Suite *suite, const IniEntry *entry, GError **error)
{
    g_autofree char *spaced = g_strdelimit(g_strdup(entry->value), ",", ' ');
    const IniEntry list = {.key = entry->key, .value = spaced, .line = entry->line};
    g_auto(GStrv) names = entry_words(suite->path, &list, error);
    g_array_set_size(suite->strategies, 0);
    if (!names)
        return false;
    if (g_str_equal(names[0], "all") && !names[1])
        return true;
    for (size_t i = 0; names[i]; i++) {
        const Strategy *strategy = strategy_find(NULL, names[i], error);
        if (!strategy) {
            g_prefix_error(error, "%s:%u: ", suite->path, entry->line);
            return false;
        }
        for (guint earlier = 0; earlier < suite->strategies->len; earlier++)
            if (g_array_index(suite->strategies, const Strategy *, earlier) == strategy)
                return fail_at(error, suite->path, entry->line, "%s is listed twice; keep one", strategy->name);
        g_array_append_vals(suite->strategies, (const void *)&strategy, 1);
    }
    return true;
}

/* Found first, because it says what the other entries may be. */
static const Study *find_study(const char *path, const GArray *entries, GError **error)
{
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = &g_array_index(entries, IniEntry, i);
        if (!g_str_equal(entry->section, "suite") || g_ascii_strcasecmp(entry->key, "study") != 0)
            continue;
        g_auto(GStrv) words = entry_words(path, entry, error);
        const Study *study = words ? study_find(words[1] ? entry->value : words[0], error) : NULL;
        if (words && !study)
            g_prefix_error(error, "%s:%u: ", path, entry->line);
        return study;
    }
    return study_find("matrix", NULL);
}

static bool set_own(Suite *suite, const StudyKey *key, const IniEntry *entry, GError **error)
{
    g_auto(GStrv) words = entry_words(suite->path, entry, error);
    if (!words)
        return false;
    g_autofree char *text = g_strjoinv(" ", words);
    const bool is_sound = key_set(suite->keys, key, text, error);
    if (!is_sound)
        g_prefix_error(error, "%s:%u: ", suite->path, entry->line);
    return is_sound;
}

static bool set_text(char **text, const IniEntry *entry)
{
    g_free(*text);
    *text = g_utf8_make_valid(entry->value, -1);
    return true;
}

/* An entry of [suite] or of a profile's section. */
static bool apply_setting(Suite *suite, const IniEntry *entry, GError **error)
{
    g_autofree char *key = g_ascii_strdown(entry->key, -1);
    bool is_general = g_str_equal(entry->section, "suite");
    if (is_general && g_str_equal(key, "study"))
        return true;
    if (is_general && g_str_equal(key, "title"))
        return !*entry->value || set_text(&suite->title, entry);
    if (g_str_equal(key, "note"))
        return set_text(&suite->note, entry);
    if (g_str_equal(key, "repeats"))
        return set_count(suite->path, entry, &suite->repeats, error);
    if (g_str_equal(key, "budget"))
        return set_count(suite->path, entry, &suite->budget, error);
    if (suite->study->has_strategies && g_str_equal(key, "strategies"))
        return set_strategies(suite, entry, error);
    const StudyKey *own = key_find(suite->study->keys, key);
    if (own)
        return set_own(suite, own, entry, error);
    g_autoptr(GString) others = g_string_new(suite->study->has_strategies ? "strategies, " : "");
    for (own = suite->study->keys; own && own->name; own++)
        g_string_append_printf(others, "%s, ", own->name);
    return fail_at(error, suite->path, entry->line,
                   "[%s] has no key '%s'; use %s%snote, repeats or budget, and list kernels under [workloads]",
                   entry->section, entry->key, is_general ? "study, title, " : "", others->str);
}

static bool apply_entry(Suite *suite, const IniEntry *entry, Profile profile, GError **error)
{
    if (g_str_equal(entry->section, "workloads"))
        return workloads_add(suite, entry, profile, error);
    if (section_is_claim(entry->section))
        return true;
    if (g_str_equal(entry->section, "suite"))
        return apply_setting(suite, entry, error);
    if (g_strv_contains(profile_names, entry->section)) {
        /* Only checked here: the chosen profile's entries are applied last, wherever they stand. */
        g_autoptr(Suite) scratch = suite_new(suite->path, suite->study);
        suite->is_reduced |= profile != PROFILE_PAPER;
        return apply_setting(scratch, entry, error);
    }
    if (entry->section_line == 0)
        return fail_at(error, suite->path, entry->line, "'%s' is in no section; put [suite] or [workloads] above it",
                       entry->key);
    return fail_at(error, suite->path, entry->section_line,
                   "there is no section [%s]; use [suite], [workloads], [claim NAME], [smoke], [standard] or [paper]",
                   entry->section);
}

/* A clash between keys is put down to the last that the message names. */
static bool check_keys(const Suite *suite, const GArray *entries, Profile profile, GError **error)
{
    if (!suite->study->check || suite->study->check(suite, error))
        return true;
    unsigned line = 1;
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = &g_array_index(entries, IniEntry, i);
        if ((g_str_equal(entry->section, "suite") || g_str_equal(entry->section, profile_name(profile))) &&
            key_find(suite->study->keys, entry->key) && (!error || strcasestr((*error)->message, entry->key)))
            line = entry->line;
    }
    g_prefix_error(error, "%s:%u: ", suite->path, line);
    return false;
}

static Suite *suite_parse(const char *path, const char *text, Profile profile, GError **error)
{
    g_autoptr(GArray) entries = ini_entries(path, text, error);
    if (!entries)
        return NULL;
    const Study *study = find_study(path, entries, error);
    if (!study)
        return NULL;
    g_autoptr(Suite) suite = suite_new(path, study);
    for (guint i = 0; i < entries->len; i++)
        if (!apply_entry(suite, &g_array_index(entries, IniEntry, i), profile, error))
            return NULL;
    for (guint i = 0; i < entries->len; i++) {
        const IniEntry *entry = &g_array_index(entries, IniEntry, i);
        if (g_str_equal(entry->section, profile_name(profile)) && !apply_setting(suite, entry, error))
            return NULL;
    }
    if (suite->workloads->len == 0) {
        fail_at(error, path, 1,
                "the suite has no workloads under the %s profile; add [workloads] and a line such as mine = mine.c %s",
                profile_name(profile), study->has_programs ? "--run 'ARGS'" : "--set n=300");
        return NULL;
    }
    if (study->has_strategies && suite->strategies->len == 0)
        for (const Strategy *const *strategy = strategy_registry(); *strategy; strategy++)
            g_array_append_vals(suite->strategies, (const void *)strategy, 1);
    return check_keys(suite, entries, profile, error) && suite_read_claims(suite, entries, error)
               ? g_steal_pointer(&suite)
               : NULL;
}

static GStrv bundled_names(void)
{
    GStrv names = resource_list(BUNDLED_FOLDER);
    for (GStrv name = names; *name; name++) {
        g_autofree char *path = *name;
        *name = g_strndup(path + strlen(BUNDLED_FOLDER), strlen(path) - strlen(BUNDLED_FOLDER EXTENSION));
    }
    return names;
}

char *suite_bundled_list(void)
{
    g_auto(GStrv) names = bundled_names();
    return g_strjoinv(" ", names);
}

GStrv suite_expand(const char *const *sources)
{
    g_auto(GStrv) names = bundled_names();
    g_autoptr(GStrvBuilder) expanded = g_strv_builder_new();
    for (const char *const *source = sources; *source; source++) {
        if (strcmp(*source, "all") != 0) {
            g_strv_builder_add(expanded, *source);
            continue;
        }
        for (GStrv name = names; *name; name++)
            if (strcmp(*name, SUITE_OF_NO_PAPER) != 0 && !g_strv_contains(sources, *name))
                g_strv_builder_add(expanded, *name);
    }
    return g_strv_builder_end(expanded);
}

Suite *suite_read(const char *source, Profile profile, GError **error)
{
    g_autofree char *resource = g_strconcat(BUNDLED_FOLDER, source, EXTENSION, NULL);
    if (resource_text(resource)) {
        Suite *suite = suite_parse(resource, resource_text(resource), profile, error);
        if (suite)
            suite->is_bundled = true;
        return suite;
    }
    if (!g_file_test(source, G_FILE_TEST_EXISTS)) {
        g_autofree char *names = suite_bundled_list();
        fail_input(error, "%s: there is no such suite; give an INI file, `all`, or one of the bundled suites: %s",
                   source, names);
        return NULL;
    }
    g_autofree char *text = file_read_text(source, SUITE_LIMIT_BYTES, error);
    return text ? suite_parse(source, text, profile, error) : NULL;
}

bool suite_load_kernels(Suite *suite, const Toolchain *toolchain, GError **error)
{
    for (guint i = 0; i < suite->workloads->len; i++) {
        Workload *workload = &g_array_index(suite->workloads, Workload, i);
        if (!(workload->sources ? workload_load_program(suite, workload, toolchain, error)
                                : workload_load(workload, toolchain, error)) ||
            (suite->study->accepts && !suite->study->accepts(suite, workload, error))) {
            g_prefix_error(error, "%s:%u: ", suite->path, workload->line);
            return false;
        }
    }
    return true;
}
