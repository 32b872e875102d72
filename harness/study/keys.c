#include "study/keys.h"

#include <math.h>

const StudyKey *key_find(const StudyKey *keys, const char *name)
{
    for (; keys && keys->name; keys++)
        if (g_ascii_strcasecmp(keys->name, name) == 0)
            return keys;
    return NULL;
}

GHashTable *keys_fallbacks(const StudyKey *keys)
{
    GHashTable *values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (; keys && keys->name; keys++)
        g_hash_table_insert(values, g_strdup(keys->name), g_strdup(keys->fallback));
    return values;
}

bool key_set(GHashTable *values, const StudyKey *key, const char *text, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) words = g_regex_split_simple("[\\s,]+", valid, 0, 0);
    g_autofree char *value = g_strstrip(g_strjoinv(" ", words));
    if (key->check && !key->check(value, error)) {
        g_prefix_error(error, "%s is '%s'; ", key->name, valid);
        return false;
    }
    g_hash_table_insert(values, g_strdup(key->name), g_steal_pointer(&value));
    return true;
}

bool key_is_count(const char *value, GError **error)
{
    return g_ascii_string_to_unsigned(value, 10, 1, KEY_MOST_COUNT, NULL, NULL) ||
           fail_input(error, "give a whole number from 1 to %d", KEY_MOST_COUNT);
}

double key_number(const char *value)
{
    char *end;
    const double number = g_ascii_strtod(value, &end);
    if (end == value || !isfinite(number))
        return NAN;
    end += strspn(end, " ");
    if (g_str_equal(end, "%"))
        return number / 100;
    return !*end || g_str_equal(end, "×") || g_str_equal(end, "x") ? number : NAN;
}

bool key_is_share(const char *value, GError **error)
{
    const double share = key_number(value);
    return (share >= 0 && share <= 1) || fail_input(error, "give a share such as 0.4 or 40%%, with a decimal point");
}

static bool append_range(GArray *counts, const char *word)
{
    g_auto(GStrv) parts = g_regex_split_simple("^(\\d{1,6})(?:(?:-|–)(\\d{1,6})(?:/(\\d{1,6}))?)?$", word, 0, 0);
    unsigned numbers[] = {0, 0, 1}; /* first, last, step */
    if (g_strv_length(parts) < 3)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(numbers) && *parts[i + 1]; i++)
        numbers[i] = (unsigned)g_ascii_strtoull(parts[i + 1], NULL, 10);
    const unsigned first = numbers[0], last = *parts[2] ? numbers[1] : first, step = numbers[2];
    const unsigned before = counts->len > 0 ? g_array_index(counts, unsigned, counts->len - 1) : 0;
    if (first <= before || last < first || last > KEY_MOST_COUNT || step == 0)
        return false;
    for (unsigned count = first; count <= last; count += step)
        g_array_append_val(counts, count);
    return true;
}

GArray *key_counts(const char *value)
{
    g_auto(GStrv) words = g_strsplit(value, " ", -1);
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(unsigned));
    for (GStrv word = words; *word; word++)
        if (!append_range(counts, *word))
            return NULL;
    return counts->len > 0 ? g_steal_pointer(&counts) : NULL;
}

bool key_is_counts(const char *value, GError **error)
{
    g_autoptr(GArray) counts = key_counts(value);
    return counts || fail_input(error, "give rising whole numbers from 1 to %d, or ranges such as 1-8 or 16-96/8",
                                KEY_MOST_COUNT);
}
