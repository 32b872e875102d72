#include "view/catalog.h"

#include "plot/json.h"
#include "view/excerpts.h"

#include <string.h>

enum { MOST_FUNCTIONS = 60, MOST_USES_OF_A_LINE = 12, MOST_MEMBERS = 48, ACCESSES = 0, MISSES = 1 };

typedef struct Entry Entry;
struct Entry {
    int number; /* on the page, or -1 */
    double weight;
    SourcePlace place;
    const char *label;
    const DataVariable *data;
    GHashTable *uses; /* of a line: an Entry for each variable's */
    Entry *variable;  /* of a use */
    Entry *hottest;   /* of a function: its line */
    guint64 counts[];
};

struct Catalog {
    unsigned levels;
    Entry *total;
    GPtrArray *entries; /* owns them all */
    GPtrArray *variables, *lines, *functions;
    GHashTable *line_of, *function_of;
    GPtrArray *shown_variables, *shown_lines; /* by number */
    unsigned lines_with_context;
};

static Entry *entry_new(Catalog *catalog, GPtrArray *list)
{
    Entry *entry = g_malloc0(sizeof(Entry) + sizeof(guint64) * COUNTS_PER_LEVEL * catalog->levels);
    entry->number = -1;
    g_ptr_array_add(catalog->entries, entry);
    if (list)
        g_ptr_array_add(list, entry);
    return entry;
}

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->uses, g_hash_table_unref);
    g_free(entry);
}

Catalog *catalog_new(unsigned levels)
{
    Catalog *catalog = g_new(Catalog, 1);
    *catalog = (Catalog){.levels = levels,
                         .entries = g_ptr_array_new_with_free_func(entry_free),
                         .variables = g_ptr_array_new(),
                         .lines = g_ptr_array_new(),
                         .functions = g_ptr_array_new(),
                         .line_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .function_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                         .shown_variables = g_ptr_array_new(),
                         .shown_lines = g_ptr_array_new()};
    catalog->total = entry_new(catalog, NULL);
    return catalog;
}

void catalog_free(Catalog *catalog)
{
    if (!catalog)
        return;
    GPtrArray *const lists[] = {catalog->entries,   catalog->variables,       catalog->lines,
                                catalog->functions, catalog->shown_variables, catalog->shown_lines};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        g_ptr_array_unref(lists[i]);
    g_hash_table_unref(catalog->line_of);
    g_hash_table_unref(catalog->function_of);
    g_free(catalog);
}

void catalog_add_variable(Catalog *catalog, const DataVariable *data, const char *label)
{
    Entry *variable = entry_new(catalog, catalog->variables);
    variable->data = data;
    variable->label = label;
}

/* Takes the key. */
static Entry *entry_at(Catalog *catalog, GHashTable *index, GPtrArray *list, char *key, const SourcePlace *place)
{
    Entry *entry = g_hash_table_lookup(index, key);
    if (!entry) {
        entry = entry_new(catalog, list);
        entry->place = *place;
    }
    g_hash_table_insert(index, key, entry);
    return entry;
}

static Entry *line_at(Catalog *catalog, const SourcePlace *place)
{
    if (!place->file || !place->line)
        return NULL;
    return entry_at(catalog, catalog->line_of, catalog->lines, g_strdup_printf("%u %s", place->line, place->file),
                    place);
}

static void add_counts(const Catalog *catalog, Entry *entry, const guint64 *counts)
{
    for (unsigned i = 0; i < COUNTS_PER_LEVEL * catalog->levels; i++)
        entry->counts[i] += counts[i];
}

void catalog_add_use(Catalog *catalog, unsigned variable, const SourcePlace *place, const guint64 *counts)
{
    Entry *used = catalog->variables->pdata[variable], *line = line_at(catalog, place);
    Entry *function = entry_at(catalog, catalog->function_of, catalog->functions,
                               g_strconcat(place->function, "\n", place->file, NULL), place);
    add_counts(catalog, catalog->total, counts);
    add_counts(catalog, used, counts);
    add_counts(catalog, function, counts);
    if (!line)
        return;
    add_counts(catalog, line, counts);
    if (!function->hottest || line->counts[MISSES] > function->hottest->counts[MISSES])
        function->hottest = line;
    if (!line->uses)
        line->uses = g_hash_table_new(NULL, NULL);
    Entry *use = g_hash_table_lookup(line->uses, used);
    if (!use) {
        use = entry_new(catalog, NULL);
        use->variable = used;
        use->number = (int)g_hash_table_size(line->uses);
        g_hash_table_insert(line->uses, used, use);
    }
    add_counts(catalog, use, counts);
}

static void refer(GPtrArray *shown, GString *json, const char *key, Entry *entry)
{
    if (entry && entry->number < 0) {
        entry->number = (int)shown->len;
        g_ptr_array_add(shown, entry);
    }
    if (json && entry)
        json_integer(json, key, entry->number);
    else if (json)
        json_text(json, key, NULL);
}

void catalog_refer_to_variable(Catalog *catalog, GString *json, const char *key, unsigned variable)
{
    refer(catalog->shown_variables, json, key, catalog->variables->pdata[variable]);
}

void catalog_refer_to_place(Catalog *catalog, GString *json, const char *key, const SourcePlace *place)
{
    refer(catalog->shown_lines, json, key, line_at(catalog, place));
}

static int heaviest_first(const void *left, const void *right)
{
    const Entry *a = *(Entry *const *)left, *b = *(Entry *const *)right;
    return a->weight != b->weight ? (a->weight < b->weight) - (a->weight > b->weight) : a->number - b->number;
}

/* What matters at any one level matters. Accesses only break ties. */
static void keep_heaviest(const Catalog *catalog, GPtrArray *list, unsigned most)
{
    const guint64 *total = catalog->total->counts;
    for (unsigned i = 0; i < list->len; i++) {
        Entry *entry = list->pdata[i];
        entry->weight = 1e-6 * (double)entry->counts[ACCESSES] / (double)MAX(total[ACCESSES], 1);
        for (unsigned at = MISSES; at < COUNTS_PER_LEVEL * catalog->levels; at += COUNTS_PER_LEVEL)
            entry->weight += (double)entry->counts[at] / (double)MAX(total[at], 1);
    }
    g_ptr_array_sort(list, heaviest_first);
    g_ptr_array_set_size(list, (int)MIN(list->len, most));
}

void counts_write(GString *json, const char *key, const guint64 *counts, unsigned levels)
{
    unsigned length = COUNTS_PER_LEVEL * levels;
    while (length && !counts[length - 1])
        length--;
    json_open(json, key, '[');
    for (unsigned i = 0; i < length; i++)
        json_count(json, NULL, counts[i]);
    json_close(json, ']');
}

static void write_shape(GString *json, const DataShape *shape)
{
    json_text(json, "type", shape->element_type);
    json_count(json, "elementBytes", shape->element_bytes);
    json_open(json, "lengths", '[');
    for (unsigned i = 0; i < shape->rank; i++)
        json_count(json, NULL, shape->lengths[i]);
    json_close(json, ']');
    json_open(json, "members", '[');
    for (unsigned i = 0; i < MIN(shape->member_count, MOST_MEMBERS); i++) {
        json_open(json, NULL, '[');
        json_text(json, NULL, shape->members[i].name);
        json_count(json, NULL, shape->members[i].offset);
        json_count(json, NULL, shape->members[i].bytes);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_variable(Catalog *catalog, GString *json, const Entry *variable)
{
    static const char *const storages[] = {[STORAGE_GLOBAL] = "global",
                                           [STORAGE_HEAP] = "heap",
                                           [STORAGE_STACK] = "stack",
                                           [STORAGE_THREAD] = "thread-local",
                                           [STORAGE_OTHER] = ""};
    const DataVariable *data = variable->data;
    json_open(json, NULL, '{');
    json_text(json, "label", variable->label);
    json_text(json, "name", data->name);
    json_text(json, "storage", storages[data->storage]);
    catalog_refer_to_place(catalog, json, "line", &data->place);
    json_count(json, "bytes", data->bytes);
    json_count(json, "blocks", data->blocks);
    write_shape(json, &data->shape);
    counts_write(json, "counts", variable->counts, catalog->levels);
    json_close(json, '}');
}

static void write_uses(const Catalog *catalog, GString *json, const Entry *line)
{
    g_autoptr(GPtrArray) uses = g_ptr_array_new();
    for (unsigned i = 0; line->uses && i < catalog->shown_variables->len; i++)
        if (g_hash_table_contains(line->uses, catalog->shown_variables->pdata[i]))
            g_ptr_array_add(uses, g_hash_table_lookup(line->uses, catalog->shown_variables->pdata[i]));
    keep_heaviest(catalog, uses, MOST_USES_OF_A_LINE);
    json_open(json, "uses", '[');
    for (unsigned i = 0; i < uses->len; i++) {
        const Entry *use = uses->pdata[i];
        json_open(json, NULL, '[');
        json_integer(json, NULL, use->variable->number);
        counts_write(json, NULL, use->counts, catalog->levels);
        json_close(json, ']');
    }
    json_close(json, ']');
}

static void write_lines(const Catalog *catalog, GString *json, const ProgramRequest *program)
{
    g_autoptr(Excerpts) excerpts = excerpts_new(program);
    json_open(json, "lines", '[');
    for (unsigned i = 0; i < catalog->shown_lines->len; i++) {
        const Entry *line = catalog->shown_lines->pdata[i];
        json_open(json, NULL, '{');
        json_count(json, "file",
                   excerpts_want(excerpts, line->place.file, line->place.line, i < catalog->lines_with_context));
        json_count(json, "number", line->place.line);
        counts_write(json, "counts", line->counts, catalog->levels);
        write_uses(catalog, json, line);
        json_close(json, '}');
    }
    json_close(json, ']');
    excerpts_write(excerpts, json, "files");
}

static void write_functions(Catalog *catalog, GString *json)
{
    keep_heaviest(catalog, catalog->functions, MOST_FUNCTIONS);
    json_open(json, "functions", '[');
    for (unsigned i = 0; i < catalog->functions->len; i++) {
        const Entry *function = catalog->functions->pdata[i];
        json_open(json, NULL, '{');
        json_text(json, "name", function->place.function);
        refer(catalog->shown_lines, json, "line", function->hottest);
        counts_write(json, "counts", function->counts, catalog->levels);
        json_close(json, '}');
    }
    json_close(json, ']');
}

void catalog_list(Catalog *catalog, GString *json)
{
    json_count(json, "variableCount", catalog->variables->len);
    json_count(json, "lineCount", catalog->lines->len);
    g_autoptr(GPtrArray) variables = g_ptr_array_copy(catalog->variables, NULL, NULL); /* whose order numbers them */
    keep_heaviest(catalog, variables, MOST_LISTED_VARIABLES);
    for (unsigned i = 0; i < variables->len; i++)
        refer(catalog->shown_variables, NULL, NULL, variables->pdata[i]);
    keep_heaviest(catalog, catalog->lines, MOST_LISTED_LINES);
    for (unsigned i = 0; i < catalog->lines->len; i++)
        refer(catalog->shown_lines, NULL, NULL, catalog->lines->pdata[i]);
    write_functions(catalog, json);
    for (unsigned i = 0; i < catalog->shown_variables->len; i++)
        catalog_refer_to_place(catalog, NULL, NULL, &((Entry *)catalog->shown_variables->pdata[i])->data->place);
    catalog->lines_with_context = catalog->shown_lines->len;
}

void catalog_write(Catalog *catalog, GString *json, const ProgramRequest *program)
{
    json_open(json, "variables", '[');
    for (unsigned i = 0; i < catalog->shown_variables->len; i++)
        write_variable(catalog, json, catalog->shown_variables->pdata[i]);
    json_close(json, ']');
    write_lines(catalog, json, program);
}
