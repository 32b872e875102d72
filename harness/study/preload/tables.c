#include "study/preload/tables.h"

#include <math.h>

#define KEYS "workload,variant,"
#define PARTS "cycles,calc,dcache,icache,interlock,branch,"
#define DISTANCES "static_distance,dynamic_distance,overlap,normalised_distance"
#define CYCLE_NUMBERS "queue," PARTS "operations,code_bytes,spills,spills_run,loads,misses," DISTANCES ",scheduled_for"
#define FUNCTION_NUMBERS "queue," PARTS "spills,loads,misses," DISTANCES
#define LOAD_NUMBERS "line,queue,loads,misses,dcache," DISTANCES ",extra_cycles,prefetch_bytes"
#define DISTANCE_NUMBERS "queue,from_cycles,to_cycles,static_loads,dynamic_loads"

const ModelTableForm MODEL_TABLE_FORMS[MODEL_TABLE_COUNT] = {
    {"cycles", KEYS CYCLE_NUMBERS ",detail", CYCLE_NUMBERS},
    {"functions", KEYS "function," FUNCTION_NUMBERS, FUNCTION_NUMBERS},
    {"loads", KEYS "function,file," LOAD_NUMBERS, LOAD_NUMBERS},
    {"distances", KEYS DISTANCE_NUMBERS, DISTANCE_NUMBERS},
};

const char *const PART_NAMES[PART_COUNT] = {"calc", "dcache", "icache", "interlock", "branch"};

/* Functions and loads that take less of the cycles than this are left out. */
static const double LEAST_SHARE = 0.0001;

ModelTables model_tables_new(void)
{
    ModelTables tables;
    for (ModelTable t = 0; t < MODEL_TABLE_COUNT; t++)
        tables.of[t] = table_new(MODEL_TABLE_FORMS[t].columns);
    return tables;
}

void model_tables_clear(ModelTables *tables)
{
    for (ModelTable t = 0; t < MODEL_TABLE_COUNT; t++)
        g_clear_pointer(&tables->of[t], table_free);
}

/* One run, and the first cells of its rows. */
typedef struct {
    const char *workload, *variant;
    unsigned queue;
    const Preloaded *made;
    const Simulation *run;
} Source;

static void start_row(Table *table, const Source *source)
{
    table_add_row(table);
    table_set_text(table, "workload", source->workload);
    table_set_text(table, "variant", source->variant);
    table_set_integer(table, "queue", source->queue);
}

static void set_count(Table *table, const char *column, uint64_t count)
{
    table_set_integer(table, column, (gint64)count);
}

static void set_parts(Table *table, uint64_t cycles, const CycleParts *parts)
{
    const uint64_t counts[PART_COUNT] = {parts->calc, parts->dcache, parts->icache, parts->interlock, parts->branch};
    set_count(table, "cycles", cycles);
    for (size_t p = 0; p < PART_COUNT; p++)
        set_count(table, PART_NAMES[p], counts[p]);
}

static void set_mean(Table *table, const char *column, uint64_t sum, uint64_t count)
{
    table_set_number(table, column, count > 0 ? round(100 * (double)sum / (double)count) / 100 : NAN);
}

static void set_loads(Table *table, const SiteProfile *loads)
{
    set_count(table, "loads", loads->accesses);
    set_count(table, "misses", loads->misses);
    set_mean(table, "static_distance", loads->all.static_cycles, loads->all.uses);
    set_mean(table, "dynamic_distance", loads->all.dynamic_cycles, loads->all.uses);
    set_mean(table, "overlap", loads->all.overlap, loads->all.uses);
    set_mean(table, "normalised_distance", loads->normalised_cycles, loads->late.uses);
}

/* The source's own loads in one function, or with UINT32_MAX in all. */
static SiteProfile loads_in(const Source *source, uint32_t function)
{
    const Image *image = source->made->image;
    SiteProfile sum = {0};
    for (uint32_t s = 0; s < image->site_count; s++) {
        const Site *site = &image->sites[s];
        const SiteProfile *profile = &source->run->sites[s];
        if (site->is_store || site->is_frame || (function != UINT32_MAX && site->function != function))
            continue;
        sum.accesses += profile->accesses;
        sum.misses += profile->misses;
        sum.all.uses += profile->all.uses;
        sum.all.static_cycles += profile->all.static_cycles;
        sum.all.dynamic_cycles += profile->all.dynamic_cycles;
        sum.all.overlap += profile->all.overlap;
        sum.late.uses += profile->late.uses;
        sum.normalised_cycles += profile->normalised_cycles;
    }
    return sum;
}

/* The code of the functions that ran, so that a kernel's growth is not lost in the library's size. */
static void add_cycles(Table *table, const Source *source, unsigned chosen, const char *detail)
{
    const Image *image = source->made->image;
    uint64_t operations = 0, spills = 0;
    for (uint32_t f = 0; f < image->function_count; f++) {
        const ImageFunction *function = &image->functions[f];
        if (source->run->functions[f].operations == 0 || g_str_equal(function->name, KERNEL_CALLER))
            continue;
        spills += function->spills;
        for (uint32_t b = 0; b < function->bundle_count; b++)
            operations += image->bundles[function->first_bundle + b].count;
    }
    const SiteProfile loads = loads_in(source, UINT32_MAX);
    start_row(table, source);
    set_parts(table, source->run->cycles, &source->run->total.parts);
    set_count(table, "operations", source->run->total.operations);
    set_count(table, "code_bytes", operations * OPERATION_BYTES);
    set_count(table, "spills", spills);
    set_count(table, "spills_run", source->run->total.spills);
    set_loads(table, &loads);
    set_count(table, "scheduled_for", chosen);
    table_set_text(table, "detail", detail);
}

static int compare_functions(const void *left, const void *right, void *original)
{
    const FunctionProfile *functions = ((const Simulation *)original)->functions;
    const uint64_t one = cycle_parts_sum(&functions[*(const uint32_t *)left].parts);
    const uint64_t other = cycle_parts_sum(&functions[*(const uint32_t *)right].parts);
    return (one < other) - (one > other);
}

/* In the order of their cycles in the original. */
static void add_functions(Table *table, const Source *source, Simulation *original)
{
    const Image *image = source->made->image;
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t f = 0; f < image->function_count; f++)
        if ((double)cycle_parts_sum(&original->functions[f].parts) >= LEAST_SHARE * (double)original->cycles)
            g_array_append_val(order, f);
    g_array_sort_with_data(order, compare_functions, original);
    for (guint i = 0; i < order->len; i++) {
        const uint32_t f = g_array_index(order, uint32_t, i);
        const CycleParts *parts = &source->run->functions[f].parts;
        const SiteProfile loads = loads_in(source, f);
        start_row(table, source);
        table_set_text(table, "function", image->functions[f].name);
        set_parts(table, cycle_parts_sum(parts), parts);
        set_count(table, "spills", image->functions[f].spills);
        set_loads(table, &loads);
    }
}

static uint64_t stalls_of(const SiteProfile *profile)
{
    return profile->wait_cycles + profile->queue_cycles;
}

static void add_loads(Table *table, const Source *source, const Simulation *original)
{
    const Image *image = source->made->image;
    for (uint32_t s = 0; s < image->site_count; s++) {
        const Site *site = &image->sites[s];
        const uint64_t stalls = stalls_of(&source->run->sites[s]);
        if (site->is_store || site->is_frame ||
            (double)MAX(stalls, stalls_of(&original->sites[s])) < LEAST_SHARE * (double)original->cycles)
            continue;
        g_autofree char *file = site->line > 0 ? g_path_get_basename(image->files[site->file]) : NULL;
        const SiteDistance distance = source->made->distances ? source->made->distances[s] : (SiteDistance){0};
        start_row(table, source);
        table_set_text(table, "function", image->functions[site->function].name);
        table_set_text(table, "file", file);
        table_set_number(table, "line", file ? (double)site->line : NAN);
        set_count(table, "dcache", stalls);
        set_loads(table, &source->run->sites[s]);
        set_count(table, "extra_cycles", distance.extra_cycles);
        table_set_number(table, "prefetch_bytes", distance.prefetches ? (double)distance.ahead_bytes : NAN);
    }
}

/* In bins that double: up to 3, 4 to 7, and so on. */
static void add_distances(Table *table, const Source *source)
{
    for (unsigned from = 1, end = 4; from < DISTANCE_BINS; from = end, end *= 2) {
        uint64_t static_loads = 0, dynamic_loads = 0;
        for (unsigned cycles = from; cycles < end; cycles++) {
            static_loads += source->run->static_distances[cycles];
            dynamic_loads += source->run->dynamic_distances[cycles];
        }
        start_row(table, source);
        set_count(table, "from_cycles", from);
        table_set_number(table, "to_cycles", end < DISTANCE_BINS ? (double)end - 1 : NAN);
        set_count(table, "static_loads", static_loads);
        set_count(table, "dynamic_loads", dynamic_loads);
    }
}

void model_tables_add(ModelTables *tables, const char *workload, const Sweep *sweep)
{
    const SweptSchedule *original = &sweep->schedules[0];
    for (const SweptSchedule *schedule = original; schedule < original + sweep->count; schedule++)
        for (guint q = 0; q < sweep->queues->len; q++) {
            const bool is_dropped = schedule != original && schedule->runs[q] == original->runs[q];
            const Source source = {workload, schedule->name, g_array_index(sweep->queues, unsigned, q),
                                   is_dropped ? &original->made : &schedule->made, schedule->runs[q]};
            add_cycles(tables->of[MODEL_CYCLES], &source, sweep->queue,
                       is_dropped ? "keeps the original, which is faster with this queue" : schedule->made.detail);
            if (source.queue != sweep->queue)
                continue;
            add_functions(tables->of[MODEL_FUNCTIONS], &source, original->made.simulation);
            add_loads(tables->of[MODEL_LOADS], &source, original->made.simulation);
            add_distances(tables->of[MODEL_DISTANCES], &source);
        }
}

double model_cycles(const ModelTables *tables, const char *workload, const char *variant, double queue,
                    const char *column)
{
    const Table *cycles = tables->of[MODEL_CYCLES];
    for (size_t row = 0; row < table_row_count(cycles); row++)
        if (g_str_equal(table_text(cycles, row, "workload"), workload) &&
            g_str_equal(table_text(cycles, row, "variant"), variant) && table_number(cycles, row, "queue") == queue)
            return table_number(cycles, row, column);
    return NAN;
}

GPtrArray *model_values(const ModelTables *tables, const char *column)
{
    const Table *cycles = tables->of[MODEL_CYCLES];
    GPtrArray *values = g_ptr_array_new_with_free_func(g_free);
    for (size_t row = 0; row < table_row_count(cycles); row++)
        if (!g_ptr_array_find_with_equal_func(values, table_text(cycles, row, column), g_str_equal, NULL))
            g_ptr_array_add(values, g_strdup(table_text(cycles, row, column)));
    return values;
}

double model_chosen_queue(const ModelTables *tables)
{
    const Table *cycles = tables->of[MODEL_CYCLES];
    return table_row_count(cycles) > 0 ? table_number(cycles, 0, "scheduled_for") : NAN;
}
