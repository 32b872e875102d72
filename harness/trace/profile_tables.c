#include "trace/profile_tables.h"

#include "table/csv.h"
#include "trace/labels.h"

#include <string.h>

/* People are not shown what has less than one in so many of a level's misses. */
enum { NEGLIGIBLE = 200 };

const char *protocol_name(CoherenceProtocol protocol)
{
    static const char *const names[] = {
        [COHERENCE_MESI] = "mesi", [COHERENCE_MSI] = "msi", [COHERENCE_MOESI] = "moesi"};
    return protocol < G_N_ELEMENTS(names) ? names[protocol] : NULL;
}

static void add_level_row(Table *table, unsigned level)
{
    table_add_row(table);
    table_set_format(table, "level", "L%u", level + 1);
}

static void add_counts(Table *table, const CacheProfile *profile, unsigned level, const MissCounts *counts)
{
    add_level_row(table, level);
    table_set_integer(table, "accesses", (gint64)counts->accesses);
    table_set_integer(table, "misses", (gint64)counts->misses);
    if (counts->accesses)
        table_set_number(table, "miss_percent", 100 * (double)counts->misses / (double)counts->accesses);
    if (!profile->tells_kinds)
        return;
    table_set_integer(table, "cold", (gint64)counts->cold);
    table_set_integer(table, "capacity", (gint64)counts->capacity);
    table_set_integer(table, "conflict", (gint64)counts->conflict);
    table_set_integer(table, "coherence", (gint64)counts->coherence);
}

void profile_table_add_total(Table *table, const CacheProfile *profile, unsigned level, const MissCounts *fetches)
{
    const CacheLevel *shape = fetches && level == 0 ? &profile->caches.instruction : &profile->caches.data[level];
    g_autofree char *spelling = caches_format(&(Caches){.data = {*shape}, .levels = 1});
    add_counts(table, profile, level, fetches ? fetches : &profile->totals[level]);
    table_set_format(table, "level", "L%u%s", level + 1, fetches ? "I" : "");
    table_set_text(table, "variable", "(all)");
    table_set_text(table, "cache", spelling);
}

static void set_place(Table *table, const char *column, const SourcePlace *place, unsigned most)
{
    if (place->file)
        table_set_format(table, column, "%s:%u", most == ALL_ROWS ? place->file : strrchr(place->file, '/') + 1,
                         place->line);
}

static void set_function(Table *table, const char *function, unsigned most)
{
    g_autofree char *shown = function && most != ALL_ROWS ? label_shorten(function) : g_strdup(function);
    table_set_text(table, "function", shown);
}

typedef struct {
    unsigned index;
    const MissCounts *counts;
} Ranked;

static int by_misses(const void *a, const void *b)
{
    const guint64 left = ((const Ranked *)a)->counts->misses, right = ((const Ranked *)b)->counts->misses;
    return (left < right) - (left > right);
}

static bool is_shown(guint64 misses, guint64 total, unsigned most)
{
    return most == ALL_ROWS || (misses > 0 && misses >= total / NEGLIGIBLE);
}

/* Of Ranked: a level's rows, from the variables if `codes` is NULL. */
static GArray *rank(const CacheProfile *profile, const ProfileCode *codes, unsigned count, unsigned level,
                    unsigned most)
{
    GArray *ranked = g_array_new(false, false, sizeof(Ranked));
    for (unsigned i = 0; i < count; i++) {
        const Ranked row = {i, (codes ? codes[i].levels : profile->variables[i].levels) + level};
        if (row.counts->accesses && is_shown(row.counts->misses, profile->totals[level].misses, most))
            g_array_append_val(ranked, row);
    }
    g_array_sort(ranked, by_misses);
    return g_array_set_size(ranked, MIN(ranked->len, most));
}

Table *profile_variables_table(const CacheProfile *profile, unsigned most)
{
    static const char *const storages[] = {[STORAGE_GLOBAL] = "global",
                                           [STORAGE_HEAP] = "heap",
                                           [STORAGE_STACK] = "stack",
                                           [STORAGE_THREAD] = "thread",
                                           [STORAGE_OTHER] = NULL};
    Table *table = table_new("level,variable," MISS_COLUMNS ",storage,bytes,place,cache,function");
    for (unsigned level = 0; level < profile->caches.levels; level++) {
        profile_table_add_total(table, profile, level, NULL);
        g_autoptr(GArray) ranked = rank(profile, NULL, profile->variable_count, level, most);
        for (unsigned i = 0; i < ranked->len; i++) {
            const ProfileVariable *variable = &profile->variables[g_array_index(ranked, Ranked, i).index];
            add_counts(table, profile, level, &variable->levels[level]);
            table_set_text(table, "variable", variable->label);
            set_place(table, "place", &variable->data.place, most);
            set_function(table, variable_function(&variable->data), most);
            if (most != ALL_ROWS || variable->data.storage == STORAGE_OTHER)
                continue;
            table_set_text(table, "storage", storages[variable->data.storage]);
            table_set_integer(table, "bytes", (gint64)variable->data.bytes);
        }
    }
    return table;
}

static Table *code_table(const CacheProfile *profile, const char *columns, const ProfileCode *codes, unsigned count,
                         unsigned most)
{
    Table *table = table_new(columns);
    for (unsigned level = 0; level < profile->caches.levels; level++) {
        g_autoptr(GArray) ranked = rank(profile, codes, count, level, most);
        for (unsigned i = 0; i < ranked->len; i++) {
            const ProfileCode *code = &codes[g_array_index(ranked, Ranked, i).index];
            add_counts(table, profile, level, &code->levels[level]);
            set_place(table, "place", &code->place, most);
            set_function(table, code->place.function, most);
        }
    }
    return table;
}

Table *profile_functions_table(const CacheProfile *profile, unsigned most)
{
    return code_table(profile, "level,function," MISS_COLUMNS ",place", profile->functions, profile->function_count,
                      most);
}

Table *profile_lines_table(const CacheProfile *profile, unsigned most)
{
    return code_table(profile, "level,place," MISS_COLUMNS ",function", profile->lines, profile->line_count, most);
}

Table *profile_evictions_table(const CacheProfile *profile, unsigned most)
{
    Table *table = table_new("level,evictor,victim,misses,conflict");
    unsigned rows[MAX_CACHE_LEVELS] = {0};
    for (unsigned i = 0; i < profile->eviction_count; i++) {
        const ProfileEviction *eviction = &profile->evictions[i];
        if (rows[eviction->level]++ >= most ||
            !is_shown(eviction->misses, profile->totals[eviction->level].misses, most))
            continue;
        add_level_row(table, eviction->level);
        table_set_text(table, "evictor", profile->variables[eviction->evictor].label);
        table_set_text(table, "victim", profile->variables[eviction->victim].label);
        table_set_integer(table, "misses", (gint64)eviction->misses);
        table_set_integer(table, "conflict", (gint64)eviction->conflicts);
    }
    return table;
}

Table *profile_sharing_table(const CacheProfile *profile, unsigned most)
{
    Table *table = table_new("variable,place,sharing,false_misses,true_misses,lines,threads,offset,written,"
                             "written_offset,written_place");
    for (unsigned i = 0; i < MIN(profile->sharing_count, most); i++) {
        const ProfileSharing *sharing = &profile->sharings[i];
        if (!is_shown(sharing->false_misses + sharing->true_misses, profile->totals[0].misses, most))
            continue;
        table_add_row(table);
        table_set_text(table, "variable", profile->variables[sharing->variable].label);
        set_place(table, "place", &profile->sites[sharing->site].place, most);
        table_set_text(table, "sharing", sharing->false_misses > sharing->true_misses ? "false" : "true");
        table_set_integer(table, "false_misses", (gint64)sharing->false_misses);
        table_set_integer(table, "true_misses", (gint64)sharing->true_misses);
        table_set_integer(table, "lines", (gint64)sharing->lines);
        table_set_integer(table, "threads", __builtin_popcountll(sharing->threads));
        table_set_integer(table, "offset", (gint64)sharing->offset);
        table_set_text(table, "written", profile->variables[sharing->writer_variable].label);
        table_set_integer(table, "written_offset", (gint64)sharing->writer_offset);
        set_place(table, "written_place", &profile->sites[sharing->writer_site].place, most);
    }
    return table;
}

Table *profile_traffic_table(const CacheProfile *profile)
{
    Table *table = table_new("protocol,cores,private_levels,invalidations,upgrades,transfers,write_backs");
    if (profile->thread_count < 2)
        return table;
    table_add_row(table);
    table_set_text(table, "protocol", protocol_name(profile->protocol));
    table_set_integer(table, "cores", profile->thread_count);
    table_set_integer(table, "private_levels", profile->private_levels);
    table_set_integer(table, "invalidations", (gint64)profile->traffic.invalidations);
    table_set_integer(table, "upgrades", (gint64)profile->traffic.upgrades);
    table_set_integer(table, "transfers", (gint64)profile->traffic.transfers);
    table_set_integer(table, "write_backs", (gint64)profile->traffic.write_backs);
    return table;
}

/* Takes the table. */
static bool write_table(Table *table, const char *folder, const char *name, GError **error)
{
    g_autoptr(Table) owned = table;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return table_write(owned, path, error);
}

bool profile_tables_write(const CacheProfile *profile, const char *folder, GError **error)
{
    return write_table(profile_variables_table(profile, ALL_ROWS), folder, "misses.csv", error) &&
           write_table(profile_functions_table(profile, ALL_ROWS), folder, "functions.csv", error) &&
           write_table(profile_lines_table(profile, ALL_ROWS), folder, "lines.csv", error) &&
           write_table(profile_evictions_table(profile, ALL_ROWS), folder, "evictions.csv", error) &&
           write_table(profile_sharing_table(profile, ALL_ROWS), folder, "sharing.csv", error) &&
           write_table(profile_traffic_table(profile), folder, "traffic.csv", error);
}
