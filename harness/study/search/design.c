#include "study/search/design.h"

#include "model/tile_space.h"

enum { DEFAULT_BUDGET = 400, MOST_TILES = 1000, MOST_SEEDS = 1001, MOST_RETIMES = 100 };

/* Fewer would hide the spread that the intervals come from. */
enum { LEAST_SEEDS = 5, LEAST_RETIMES = 2 };

static bool read_searches(const char *value, Design *design, GError **error)
{
    g_auto(GStrv) names = g_strsplit(value, " ", -1);
    for (GStrv name = names; *name; name++) {
        const Search *search = search_find(*name, error);
        if (!search)
            return false;
        if (design_search(design, *name) >= 0)
            return fail_input(error, "list %s once", search->name);
        design->searches[design->search_count++] = search;
    }
    return design->search_count > 0 || fail_input(error, "list at least one");
}

static bool are_searches(const char *value, GError **error)
{
    return read_searches(value, &(Design){0}, error);
}

static bool are_tiles(const char *value, GError **error)
{
    g_autoptr(GArray) tiles = key_counts(value);
    return key_is_counts(value, error) &&
           (tiles->len <= MOST_TILES || fail_input(error, "give at most %d sizes", MOST_TILES));
}

static bool are_unrolls(const char *value, GError **error)
{
    g_autoptr(GArray) unrolls = key_counts(value);
    return key_is_counts(value, error) && (g_array_index(unrolls, unsigned, unrolls->len - 1) <= TILE_SPACE_UNROLLS ||
                                           fail_input(error, "give factors of at most %d", TILE_SPACE_UNROLLS));
}

static bool is_within(const char *value, unsigned least, unsigned most, GError **error)
{
    return g_ascii_string_to_unsigned(value, 10, least, most, NULL, NULL) ||
           fail_input(error, "give a whole number from %u to %u", least, most);
}

static bool is_seed_count(const char *value, GError **error)
{
    return is_within(value, LEAST_SEEDS, MOST_SEEDS, error);
}

static bool is_retime_count(const char *value, GError **error)
{
    return is_within(value, LEAST_RETIMES, MOST_RETIMES, error);
}

const StudyKey DESIGN_KEYS[] = {
    {"strategies", "eo exec-cs exec-cm mod-cs1 mod-cs2 mod-cm auto", are_searches},
    {"tiles", "1-100", are_tiles},
    {"unrolls", "1-20", are_unrolls},
    {"leaders", "40", key_is_count},
    {"retimes", "4", is_retime_count},
    {"tie", "1%", key_is_share},
    {"seeds", "101", is_seed_count},
    {"confirm_after", "20", key_is_count},
    {"alpha", NULL, key_is_share},
    {"beta", NULL, key_is_share},
    {"gamma", NULL, key_is_share},
    {0},
};

bool design_check(const Suite *suite, GError **error)
{
    return search_settings_read(&SEARCH_DEFAULTS, g_hash_table_lookup(suite->keys, "alpha"),
                                g_hash_table_lookup(suite->keys, "beta"), g_hash_table_lookup(suite->keys, "gamma"),
                                error);
}

static const char *text_or_null(const Table *table, size_t row, const char *column)
{
    return *table_text(table, row, column) ? table_text(table, row, column) : NULL;
}

static bool read_row(Design *design, const Table *suites, size_t row, GError **error)
{
    g_autoptr(GHashTable) checked = keys_fallbacks(NULL);
    for (const StudyKey *key = DESIGN_KEYS; key->name; key++)
        if (key->fallback && !key_set(checked, key, table_text(suites, row, key->name), error))
            return false;
    design->suite = table_text(suites, row, "suite");
    design->tiles = key_counts(g_hash_table_lookup(checked, "tiles"));
    design->unrolls = key_counts(g_hash_table_lookup(checked, "unrolls"));
    design->points = (size_t)design->tiles->len * design->unrolls->len;
    design->leaders = (unsigned)table_number(suites, row, "leaders");
    design->retimes = (unsigned)table_number(suites, row, "retimes");
    design->tie = key_number(g_hash_table_lookup(checked, "tie"));
    design->seeds = (unsigned)table_number(suites, row, "seeds");
    design->confirm_after = (unsigned)table_number(suites, row, "confirm_after");
    const double budget = table_number(suites, row, "budget");
    design->budget = budget >= 1 && budget <= G_MAXINT ? (unsigned)budget : DEFAULT_BUDGET;
    design->settings = SEARCH_DEFAULTS;
    return read_searches(g_hash_table_lookup(checked, "strategies"), design, error) &&
           search_settings_read(&design->settings, text_or_null(suites, row, "alpha"),
                                text_or_null(suites, row, "beta"), text_or_null(suites, row, "gamma"), error);
}

bool design_read(Design *design, const Results *results, size_t row, GError **error)
{
    const bool is_read = read_row(design, results->suites, row, error);
    if (!is_read)
        g_prefix_error(error, "%s/suites.csv:%u: ", results->folder, table_line(results->suites, row));
    return is_read;
}

void design_clear(Design *design)
{
    g_clear_pointer(&design->tiles, g_array_unref);
    g_clear_pointer(&design->unrolls, g_array_unref);
}

unsigned design_tile(const Design *design, size_t point)
{
    return g_array_index(design->tiles, unsigned, point % design->tiles->len);
}

unsigned design_unroll(const Design *design, size_t point)
{
    return g_array_index(design->unrolls, unsigned, point / design->tiles->len);
}

static guint place_of(const GArray *counts, double count)
{
    guint place = 0;
    while (place < counts->len && g_array_index(counts, unsigned, place) != count)
        place++;
    return place;
}

size_t design_point(const Design *design, double tile, double unroll)
{
    const size_t column = place_of(design->tiles, tile), row = place_of(design->unrolls, unroll);
    return column < design->tiles->len && row < design->unrolls->len ? row * design->tiles->len + column
                                                                     : design->points;
}

size_t design_longest_search(const Design *design)
{
    return MIN(design->budget, design->points);
}

bool is_of_paper(const Search *search)
{
    return search - SEARCHES < PAPER_SEARCH_COUNT;
}

int design_search(const Design *design, const char *name)
{
    for (size_t i = 0; i < design->search_count; i++)
        if (g_ascii_strcasecmp(design->searches[i]->name, name) == 0)
            return (int)i;
    return -1;
}
