#include "cli/insight.h"

#include "base/files.h"
#include "base/units.h"
#include "cli/output.h"
#include "table/csv.h"

#include <string.h>

enum { MOST_ROWS = 12 };

void insight_clear(Insight *insight)
{
    patterns_free(insight->patterns);
    g_clear_pointer(&insight->advice, g_array_unref);
}

/* Names come from the user's files, and must not break the line or steer a terminal. */
static void append_line(GString *text, const char *start, const char *rest)
{
    g_autofree char *line = g_strconcat(start, rest, NULL);
    for (const char *c = line; *c; c++)
        g_string_append_c(text, g_ascii_iscntrl(*c) ? '?' : *c);
    g_string_append_c(text, '\n');
}

static char *note_at(const SourcePlace *place)
{
    return place->file && place->line ? g_strdup_printf("%s:%u: note: ", path_from_here(place->file), place->line)
                                      : g_strdup("note: ");
}

static void append_unseen(GString *text, const ProfileUse *use, const CacheProfile *profile)
{
    const SourcePlace *place = &profile->sites[use->site].place;
    g_autofree char *start = note_at(place);
    g_autofree char *rest = g_strdup_printf("`%s` misses most here, in a part of the run that was not recorded; for "
                                            "advice on it, make the run shorter or add --function '%s'",
                                            profile->variables[use->variable].label, place->function);
    append_line(g_string_append_c(text, '\n'), start, rest);
}

static void append_advice(GString *text, const Advice *advice, const CacheProfile *profile)
{
    g_autofree char *start = note_at(&advice->place);
    g_autofree char *summary = advice_summary(advice), *prediction = advice_prediction(advice, profile);
    append_line(text, start, summary);
    if (!advice->is_alternative)
        append_line(text, "    ", advice->evidence);
    append_line(text, "    ", prediction);
}

/* Its first rows, or for a histogram those of the total, with files by their short paths. */
static Table *excerpt_of(const Table *whole, bool is_histogram)
{
    Table *table = table_new(table_column_name(whole, is_histogram));
    for (size_t column = is_histogram; column < table_column_count(whole); column++)
        table_add_column(table, table_column_name(whole, column));
    for (size_t row = 0; row < table_row_count(whole); row++) {
        if (is_histogram ? !g_str_equal(table_text(whole, row, "variable"), "(all)") : row == MOST_ROWS)
            break;
        table_copy_row(table, whole, row);
        for (size_t column = 0; column < table_column_count(table); column++) {
            const char *name = table_column_name(table, column);
            if (g_str_has_suffix(name, "file"))
                table_set_text(table, name, path_from_here(table_text(whole, row, name)));
        }
    }
    return table;
}

/* The distances that miss are one row, since there can be dozens. */
static Table *short_set_reuse(const ReuseHistogram *histogram, unsigned ways)
{
    Table *table = table_new("set_reuse_lines,accesses");
    const unsigned shown = MIN(ways, MOST_ROWS);
    guint64 rest = histogram->accesses - histogram->first_uses;
    for (unsigned distance = 0; distance <= shown; distance++) {
        table_add_row(table);
        table_set_format(table, "set_reuse_lines", "%u%s", distance, distance < shown ? "" : " or more");
        table_set_integer(table, "accesses", (gint64)(distance < shown ? histogram->set_reuse[distance] : rest));
        rest -= histogram->set_reuse[distance];
    }
    return table;
}

static void append_patterns(GString *text, const Patterns *patterns, const CacheProfile *profile)
{
    static const char *const headings[PATTERN_TABLES] = {
        [PATTERN_STRIDES] = "Strides, each with its longest run",
        [PATTERN_GROUPS] = "Address groups",
        [PATTERN_REUSE] = "Reuse distances; the last row is first uses",
        [PATTERN_SET_REUSE] = "Set reuse distances",
        [PATTERN_MISS_RATIO] = "Miss ratios of fully associative caches",
        [PATTERN_PUSH_BACK] = "Push-back distances, in accesses",
    };
    g_autofree char *recorded = units_count(profile->recording.recorded),
                    *total = units_count(profile->recording.total);
    g_string_append_printf(text, "\nPatterns at L1, in %s of the %s accesses.\n", recorded, total);
    for (PatternTable which = 0; which < PATTERN_TABLES; which++) {
        g_autoptr(Table) whole = pattern_table(patterns, profile, which);
        g_autoptr(Table) table = which == PATTERN_SET_REUSE
                                     ? short_set_reuse(&patterns->total, profile->caches.data[0].ways)
                                     : excerpt_of(whole, which == PATTERN_REUSE || which == PATTERN_MISS_RATIO);
        g_autofree char *rows = table_row_count(table) ? table_to_text(table) : g_strdup("none\n");
        g_string_append_printf(text, "\n%s:\n%s", headings[which], rows);
    }
}

static bool save(Table *taken, const char *folder, const char *name, GError **error)
{
    g_autoptr(Table) table = taken;
    g_autofree char *path = g_strdup_printf("%s/%s.csv", folder, name);
    return table_write(table, path, error);
}

bool insight_report(const CacheProfile *profile, const Options *options, bool shows_patterns, Insight *insight,
                    GError **error)
{
    *insight = (Insight){shows_patterns || options->out ? patterns_find(profile) : NULL, advice_give(profile)};
    g_autoptr(GString) text = g_string_new(NULL);
    if (shows_patterns)
        append_patterns(text, insight->patterns, profile);
    for (guint i = 0; i < insight->advice->len; i++)
        append_advice(g_string_append(text, i ? "" : "\n"), &g_array_index(insight->advice, Advice, i), profile);
    const ProfileUse *unseen = advice_unseen(profile);
    if (unseen)
        append_unseen(text, unseen, profile);
    else if (insight->advice->len == 0 && profile->tells_kinds && !options->csv)
        g_string_append(text, "\nNo advice: no cure that was tried would save much.\n");
    output_aside(options->csv, text->str);
    for (PatternTable which = 0; options->out && which < PATTERN_TABLES; which++)
        if (!save(pattern_table(insight->patterns, profile, which), options->out, pattern_table_name(which), error))
            return false;
    return !options->out || save(advice_table(insight->advice, profile), options->out, "advice", error);
}
