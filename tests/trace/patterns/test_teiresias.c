/* Teiresias against trying every pattern that a short text holds. Patterns are spelled as "A.BC". */
#include "support/support.h"
#include "trace/patterns/teiresias.h"

#include <string.h>

enum { LENGTH = 13 };

static size_t count_occurrences(const char *text, const char *pattern)
{
    size_t count = 0;
    for (size_t start = 0; start + strlen(pattern) <= strlen(text); start++) {
        bool matches = true;
        for (size_t i = 0; pattern[i]; i++)
            matches &= pattern[i] == '.' || pattern[i] == text[start + i];
        count += matches;
    }
    return count;
}

/* The pattern of the text's positions in `mask`; NULL if they are too few or too sparse. */
static char *pattern_at(const char *text, unsigned mask, const MotifRules *rules)
{
    unsigned places[LENGTH], length = 0;
    for (unsigned i = 0; i < LENGTH; i++)
        if (mask >> i & 1)
            places[length++] = i;
    for (unsigned i = 0; i + rules->symbols <= length; i++)
        if (places[i + rules->symbols - 1] - places[i] >= rules->span)
            return NULL;
    if (length < rules->symbols || length == 0)
        return NULL;
    char *pattern = g_strnfill(places[length - 1] - places[0] + 1, '.');
    for (unsigned i = 0; i < length; i++)
        pattern[places[i] - places[0]] = text[places[i]];
    return pattern;
}

static GHashTable *maximal_by_trying_all(const char *text, const MotifRules *rules)
{
    g_autofree size_t *counts = g_new0(size_t, 1 << LENGTH);
    for (unsigned mask = 0; mask < 1 << LENGTH; mask++) {
        g_autofree char *pattern = pattern_at(text, mask, rules);
        counts[mask] = pattern ? count_occurrences(text, pattern) : 0;
    }
    GHashTable *maximal = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (unsigned mask = 0; mask < 1 << LENGTH; mask++) {
        bool is_maximal = counts[mask] >= rules->support;
        for (unsigned more = (mask + 1) | mask; is_maximal && more < 1 << LENGTH; more = (more + 1) | mask)
            is_maximal = counts[more] != counts[mask];
        if (is_maximal)
            g_hash_table_insert(maximal, pattern_at(text, mask, rules), GSIZE_TO_POINTER(counts[mask]));
    }
    return maximal;
}

static void it_finds_each_maximal_pattern_once(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned found = 0;
    for (unsigned round = 0; round < 48; round++) {
        const MotifRules rules = {2 + round % 2, 3 + round % 3, 2 + round / 6 % 2, 0};
        char text[LENGTH + 1] = {0};
        guint64 sequence[LENGTH];
        for (size_t i = 0; i < LENGTH; i++)
            sequence[i] = (guint64)(text[i] = (char)g_rand_int_range(random, 'A', round < 24 ? 'C' : 'D'));
        g_autoptr(GHashTable) expected = maximal_by_trying_all(text, &rules);
        g_autoptr(GArray) motifs = motifs_find(sequence, LENGTH, &rules);
        for (guint m = 0; m < motifs->len; m++) {
            const Motif *motif = &g_array_index(motifs, Motif, m);
            unsigned mask = 0;
            for (unsigned i = 0; i < motif->length; i++)
                mask |= 1U << (motif->first + motif->places[i]);
            g_autofree char *pattern = pattern_at(text, mask, &rules);
            assert_non_null(pattern);
            assert_int_equal(GPOINTER_TO_SIZE(g_hash_table_lookup(expected, pattern)), motif->occurrences);
            g_hash_table_remove(expected, pattern);
        }
        assert_int_equal(g_hash_table_size(expected), 0);
        found += motifs->len;
    }
    assert_true(found > 200);
}

static void a_long_pattern_is_given_by_its_start(G_GNUC_UNUSED void **state)
{
    guint64 sequence[300];
    for (size_t i = 0; i < G_N_ELEMENTS(sequence); i++)
        sequence[i] = i % 100;
    g_autoptr(GArray) motifs = motifs_find(sequence, G_N_ELEMENTS(sequence), &(MotifRules){2, 4, 3, 0});
    assert_int_equal(motifs->len, 1);
    assert_int_equal(g_array_index(motifs, Motif, 0).first, 0);
    assert_int_equal(g_array_index(motifs, Motif, 0).length, MOTIF_MOST_SYMBOLS);
}

static void the_effort_bounds_a_search_that_would_not_end(G_GNUC_UNUSED void **state)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    guint64 sequence[5000];
    for (size_t i = 0; i < G_N_ELEMENTS(sequence); i++)
        sequence[i] = g_rand_int(random) % 2;
    g_autoptr(GArray) motifs = motifs_find(sequence, G_N_ELEMENTS(sequence), &(MotifRules){2, 6, 2, 50000});
    assert_in_range(motifs->len, 1, 50000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_each_maximal_pattern_once),
        cmocka_unit_test(a_long_pattern_is_given_by_its_start),
        cmocka_unit_test(the_effort_bounds_a_search_that_would_not_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
