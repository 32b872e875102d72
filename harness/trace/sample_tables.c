#include "trace/sampling.h"

#include <string.h>

#define COUNT_COLUMNS "samples,events,share_percent,mean_latency_cycles"

static void add_row(Table *table, const SampleProfile *profile, const char *variable, const SampleCounts *counts)
{
    table_add_row(table);
    table_set_text(table, "event", profile->event);
    table_set_text(table, "variable", variable);
    table_set_integer(table, "samples", (gint64)counts->samples);
    table_set_integer(table, "events", (gint64)counts->events);
    table_set_number(table, "share_percent", 100 * (double)counts->events / (double)profile->total.events);
    table_set_number(table, "mean_latency_cycles", (double)counts->latency_cycles / (double)counts->timed);
}

Table *sample_variables_table(const SampleProfile *profile, unsigned most)
{
    Table *table = table_new("event,variable," COUNT_COLUMNS);
    add_row(table, profile, "(all)", &profile->total);
    for (unsigned i = 0; i < MIN(profile->variables->len, most); i++) {
        const SampledVariable *variable = &g_array_index(profile->variables, SampledVariable, i);
        add_row(table, profile, variable->label, &variable->counts);
    }
    return table;
}

Table *sample_lines_table(const SampleProfile *profile, unsigned most, bool has_short_names)
{
    Table *table = table_new("event,file,line,function,variable," COUNT_COLUMNS);
    for (unsigned i = 0; i < MIN(profile->uses->len, most); i++) {
        const SampledUse *use = &g_array_index(profile->uses, SampledUse, i);
        add_row(table, profile, g_array_index(profile->variables, SampledVariable, use->variable).label, &use->counts);
        table_set_text(table, "file",
                       has_short_names && use->place.file ? strrchr(use->place.file, '/') + 1 : use->place.file);
        if (use->place.line)
            table_set_integer(table, "line", use->place.line);
        table_set_text(table, "function", use->place.function);
    }
    return table;
}
