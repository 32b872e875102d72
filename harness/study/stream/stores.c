#include "study/stream/stores.h"

#include "strategy/stream.h"
#include "study/stream/versions.h"
#include "study/study.h"

#include <math.h>

void stores_add(Table *stores, const Workload *workload, const Kernel *kernel, const Caches *caches)
{
    for (StreamRule rule = STREAM_RULE_PAPER; rule <= STREAM_RULE_AUTO; rule++) {
        g_autoptr(GArray) decisions = stream_decisions(kernel, rule, caches, NULL);
        for (guint i = 0; decisions && i < decisions->len; i++) {
            const StoreDecision *store = &g_array_index(decisions, StoreDecision, i);
            g_autofree char *reason = study_portable_text(workload, store->reason);
            table_add_row(stores);
            table_set_text(stores, "workload", workload->name);
            table_set_text(stores, "strategy", rule == STREAM_RULE_PAPER ? STREAM_PAPER : STREAM_AUTO);
            table_set_text(stores, "array", store->array);
            table_set_text(stores, "decision", decision_name(store->decision));
            table_set_text(stores, "streams", store->streams ? "yes" : "no");
            table_set_integer(stores, "bytes", (gint64)kernel->bytes);
            table_set_integer(stores, "line", store->line);
            table_set_number(stores, "distance_bytes", store->distance_bytes);
            table_set_number(stores, "threshold_bytes", stream_threshold_bytes(rule, caches));
            table_set_text(stores, "reason", reason);
        }
    }
}

static bool holds(const Table *stores, size_t row, const char *column, const char *text)
{
    return g_str_equal(table_text(stores, row, column), text);
}

Table *stores_without(const Table *stores, const char *workload)
{
    Table *rest = table_new(STORE_COLUMNS);
    for (size_t row = 0; row < table_row_count(stores); row++)
        if (!holds(stores, row, "workload", workload))
            table_copy_row(rest, stores, row);
    return rest;
}

/* The largest number in a column, among the rows that have this text in another. */
static double largest_of(const Table *stores, const char *column, const char *other, const char *text)
{
    double largest = NAN;
    for (size_t row = 0; row < table_row_count(stores); row++)
        if (holds(stores, row, other, text))
            largest = fmax(largest, table_number(stores, row, column));
    return largest;
}

double stores_largest_bytes(const Table *stores, const char *workload)
{
    return largest_of(stores, "bytes", "workload", workload);
}

double stores_threshold_bytes(const Table *stores, const char *strategy)
{
    return largest_of(stores, "threshold_bytes", "strategy", strategy);
}

static bool is_of(const Table *stores, size_t row, const char *workload, const char *strategy, const char *streams)
{
    return holds(stores, row, "workload", workload) && holds(stores, row, "strategy", strategy) &&
           holds(stores, row, "streams", streams);
}

GStrv stores_streamed(const Table *stores, const char *workload, const char *strategy, double bytes)
{
    GPtrArray *arrays = g_ptr_array_new();
    for (size_t row = 0; row < table_row_count(stores); row++)
        if (is_of(stores, row, workload, strategy, "yes") && table_number(stores, row, "bytes") == bytes &&
            !g_ptr_array_find_with_equal_func(arrays, table_text(stores, row, "array"), g_str_equal, NULL))
            g_ptr_array_add(arrays, g_strdup(table_text(stores, row, "array")));
    g_ptr_array_add(arrays, NULL);
    return (GStrv)g_ptr_array_free(arrays, false);
}

double stores_switch_bytes(const Table *stores, const char *workload, const char *strategy)
{
    double high = INFINITY, low = -INFINITY;
    size_t above = 0, below = 0;
    for (size_t row = 0; row < table_row_count(stores); row++)
        if (is_of(stores, row, workload, strategy, "yes") && table_number(stores, row, "bytes") < high)
            high = table_number(stores, above = row, "bytes");
    for (size_t row = 0; row < table_row_count(stores); row++) {
        const double bytes = table_number(stores, row, "bytes");
        if (is_of(stores, row, workload, strategy, "no") && bytes > low && bytes < high &&
            holds(stores, row, "line", table_text(stores, above, "line")) &&
            holds(stores, row, "array", table_text(stores, above, "array")))
            low = table_number(stores, below = row, "bytes");
    }
    if (!isfinite(low + high))
        return NAN;
    const double near = table_number(stores, below, "distance_bytes");
    const double share = (table_number(stores, above, "threshold_bytes") - near) /
                         (table_number(stores, above, "distance_bytes") - near);
    /* Something other than the distance may have kept the store. */
    return share >= 0 && share <= 1 ? low + share * (high - low) : sqrt(low * high);
}
