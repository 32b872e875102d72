#include "view/runs.h"

#include "table/csv.h"
#include "toolchain/digest.h"

#define COLUMNS "run,time,level,variable,accesses,misses,cold,capacity,conflict,coherence,output_digest"

enum { MOST_VARIABLES = 24, MOST_SHOWN_RUNS = 20 };

typedef struct {
    Table *table;
    gint64 number;
    const char *time, *digest;
} Run;

static void add_row(const Run *run, const char *level, const char *variable, guint64 misses)
{
    table_add_row(run->table);
    table_set_integer(run->table, "run", run->number);
    table_set_text(run->table, "time", run->time);
    table_set_text(run->table, "level", level);
    table_set_text(run->table, "variable", variable);
    table_set_integer(run->table, "misses", (gint64)misses);
    table_set_text(run->table, "output_digest", run->digest);
}

static void add_misses(const Run *run, const char *level, const char *variable, const MissCounts *counts,
                       bool has_kinds)
{
    add_row(run, level, variable, counts->misses);
    table_set_integer(run->table, "accesses", (gint64)counts->accesses);
    if (!has_kinds)
        return;
    table_set_integer(run->table, "cold", (gint64)counts->cold);
    table_set_integer(run->table, "capacity", (gint64)counts->capacity);
    table_set_integer(run->table, "conflict", (gint64)counts->conflict);
    table_set_integer(run->table, "coherence", (gint64)counts->coherence);
}

static void add_profile(const Run *run, const CacheProfile *profile)
{
    for (unsigned level = 0; level < profile->caches.levels; level++) {
        g_autofree char *name = g_strdup_printf("L%u", level + 1);
        add_misses(run, name, "(all)", &profile->totals[level], profile->tells_kinds);
        for (unsigned i = 0; i < MIN(profile->variable_count, MOST_VARIABLES); i++)
            add_misses(run, name, profile->variables[i].label, &profile->variables[i].levels[level],
                       profile->tells_kinds);
    }
}

static void add_samples(const Run *run, const SampleProfile *samples)
{
    add_row(run, samples->event, "(all)", samples->total.events);
    for (unsigned i = 0; i < MIN(samples->variables->len, MOST_VARIABLES); i++) {
        const SampledVariable *variable = &g_array_index(samples->variables, SampledVariable, i);
        add_row(run, samples->event, variable->label, variable->counts.events);
    }
}

static void copy_runs(Table *to, const Table *from, gint64 first)
{
    for (size_t row = 0; row < table_row_count(from); row++)
        if (table_number(from, row, "run") >= (double)first)
            table_copy_row(to, from, row);
}

Table *runs_add(const ProfileView *view, const ProcessResult *run, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, RUNS_NAME, NULL);
    g_autoptr(Table) earlier = table_read(path, COLUMNS, NULL), all = table_new(COLUMNS);
    if (earlier)
        copy_runs(all, earlier, 1);
    const size_t rows = table_row_count(all);

    g_autoptr(GChecksum) output = digest_new();
    if (run)
        digest_bytes(output, run->out->str, run->out->len);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *digest = digest_finish(output), *time = g_date_time_format(now, "%F %T");
    const Run latest = {all, rows ? (gint64)table_number(all, rows - 1, "run") + 1 : 1, time, run ? digest : NULL};
    if (view->profile)
        add_profile(&latest, view->profile);
    else
        add_samples(&latest, view->samples);
    if (!table_write(all, path, error))
        return NULL;
    Table *shown = table_new(COLUMNS);
    copy_runs(shown, all, latest.number - MOST_SHOWN_RUNS + 1);
    return shown;
}
