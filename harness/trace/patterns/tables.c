#include "trace/patterns/patterns.h"

typedef struct {
    Table *table;
    const Patterns *patterns;
    const CacheProfile *profile;
} Sheet;

static void set_use(const Sheet *sheet, const char *prefix, unsigned site, unsigned variable)
{
    g_autofree char *name = g_strconcat(prefix, "variable", NULL), *file = g_strconcat(prefix, "file", NULL),
                    *line = g_strconcat(prefix, "line", NULL);
    const SourcePlace *place = &sheet->profile->sites[site].place;
    table_set_text(sheet->table, name, sheet->profile->variables[variable].label);
    table_set_text(sheet->table, file, place->file);
    if (place->line)
        table_set_integer(sheet->table, line, place->line);
}

static void add_strides(const Sheet *sheet)
{
    for (guint i = 0; i < sheet->patterns->strides->len; i++) {
        const StridePattern *pattern = &g_array_index(sheet->patterns->strides, StridePattern, i);
        table_add_row(sheet->table);
        set_use(sheet, "", pattern->longest.site, pattern->longest.variable);
        table_set_integer(sheet->table, "start_bytes", pattern->longest.offset);
        table_set_integer(sheet->table, "distance_bytes", pattern->longest.distance);
        table_set_integer(sheet->table, "count", (gint64)pattern->longest.count);
        table_set_integer(sheet->table, "runs", (gint64)pattern->runs);
        if (pattern->runs > 1)
            table_set_integer(sheet->table, "outer_bytes", pattern->outer_distance);
        table_set_integer(sheet->table, "accesses", (gint64)pattern->accesses);
        table_set_integer(sheet->table, "misses", (gint64)pattern->misses);
    }
}

static void add_groups(const Sheet *sheet)
{
    for (guint i = 0; i < sheet->patterns->groups->len; i++) {
        const AddressGroup *group = &g_array_index(sheet->patterns->groups, AddressGroup, i);
        for (const GroupMember *member = group->members; member < group->members + group->member_count; member++) {
            table_add_row(sheet->table);
            table_set_integer(sheet->table, "group", i + 1);
            table_set_integer(sheet->table, "occurrences", (gint64)group->occurrences);
            table_set_integer(sheet->table, "lines", group->lines);
            table_set_integer(sheet->table, "packed_lines", group->packed_lines);
            table_set_integer(sheet->table, "place", member->place);
            set_use(sheet, "", member->site, member->variable);
            table_set_integer(sheet->table, "offset_bytes", member->offset);
        }
    }
}

static void add_push_backs(const Sheet *sheet)
{
    for (guint i = 0; i < sheet->patterns->push_backs->len; i++) {
        const PushBack *push_back = &g_array_index(sheet->patterns->push_backs, PushBack, i);
        table_add_row(sheet->table);
        set_use(sheet, "", push_back->site, push_back->variable);
        table_set_integer(sheet->table, "misses", (gint64)push_back->misses);
        table_set_integer(sheet->table, "least", push_back->least);
        table_set_integer(sheet->table, "median", push_back->median);
        table_set_integer(sheet->table, "most", push_back->most);
        set_use(sheet, "evictor_", push_back->evictor_site, push_back->evictor_variable);
    }
}

/* A negative bound is left empty. */
static void add_bin(Table *table, const char *variable, gint64 least, gint64 most, guint64 accesses)
{
    if (!accesses)
        return;
    table_add_row(table);
    table_set_text(table, "variable", variable);
    if (least >= 0)
        table_set_integer(table, "least_lines", least);
    if (most >= 0)
        table_set_integer(table, "most_lines", most);
    table_set_integer(table, "accesses", (gint64)accesses);
}

static void add_histogram(const Sheet *sheet, PatternTable which, const char *variable, const ReuseHistogram *histogram)
{
    for (unsigned bin = 0; which == PATTERN_REUSE && bin < REUSE_BINS; bin++)
        add_bin(sheet->table, variable, ((gint64)1 << bin) / 2, ((gint64)1 << bin) - 1, histogram->reuse[bin]);
    for (int bin = 0; which == PATTERN_SET_REUSE && bin < SET_REUSE_BINS; bin++)
        add_bin(sheet->table, variable, bin, bin + 1 < SET_REUSE_BINS ? bin : -1, histogram->set_reuse[bin]);
    if (which != PATTERN_MISS_RATIO) {
        add_bin(sheet->table, variable, -1, -1, histogram->first_uses);
        return;
    }
    for (unsigned bin = 0; histogram->accesses && bin < MAX(reuse_bins_used(histogram), 1); bin++) {
        table_add_row(sheet->table);
        table_set_text(sheet->table, "variable", variable);
        table_set_integer(sheet->table, "cache_bytes", (gint64)sheet->profile->caches.data[0].line_bytes << bin);
        table_set_number(sheet->table, "miss_ratio", reuse_miss_ratio(histogram, bin));
        table_set_number(sheet->table, "first_use_ratio", (double)histogram->first_uses / (double)histogram->accesses);
    }
}

#define HISTOGRAM_COLUMNS "variable,least_lines,most_lines,accesses"

static const struct {
    const char *name, *columns;
    void (*fill)(const Sheet *sheet); /* NULL for those that come from the histograms */
} TABLES[PATTERN_TABLES] = {
    [PATTERN_STRIDES] = {"strides",
                         "variable,file,line,start_bytes,distance_bytes,count,runs,outer_bytes,accesses,misses",
                         add_strides},
    [PATTERN_GROUPS] = {"groups", "group,occurrences,lines,packed_lines,place,variable,offset_bytes,file,line",
                        add_groups},
    [PATTERN_REUSE] = {"reuse", HISTOGRAM_COLUMNS, NULL},
    [PATTERN_SET_REUSE] = {"set-reuse", HISTOGRAM_COLUMNS, NULL},
    [PATTERN_MISS_RATIO] = {"miss-ratio", "variable,cache_bytes,miss_ratio,first_use_ratio", NULL},
    [PATTERN_PUSH_BACK] = {"push-back",
                           "variable,file,line,misses,least,median,most,evictor_variable,evictor_file,evictor_line",
                           add_push_backs},
};

const char *pattern_table_name(PatternTable which)
{
    return TABLES[which].name;
}

Table *pattern_table(const Patterns *patterns, const CacheProfile *profile, PatternTable which)
{
    const Sheet sheet = {table_new(TABLES[which].columns), patterns, profile};
    if (TABLES[which].fill) {
        TABLES[which].fill(&sheet);
        return sheet.table;
    }
    add_histogram(&sheet, which, "(all)", &patterns->total);
    for (unsigned v = 0; v < profile->variable_count; v++)
        add_histogram(&sheet, which, profile->variables[v].label, &patterns->variables[v]);
    return sheet.table;
}
