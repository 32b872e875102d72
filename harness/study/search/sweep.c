#include "study/search/sweep.h"

#include "base/files.h"
#include "base/process.h"
#include "table/csv.h"
#include "table/log.h"
#include "toolchain/digest.h"

#include <math.h>

#define LOG_COLUMNS "phase,tile,unroll,outcome,seconds,wall_seconds,fingerprint,detail"

enum {
    POINTS_BETWEEN_REFERENCES = 12,
    POINTS_PER_SUSPECT = 20, /* at least */
    LEADER_TURNOVER = 2,     /* how many times over the leaders may be replaced before only the best is followed */
    FINGERPRINT_DIGITS = 12,
};

static const double PROBE_SECONDS = 4e-3;
static const double SWEEP_SHARE = 0.8;

typedef struct {
    const SweepRequest *request;
    TableLog *log;
    char *fingerprint;
    GArray *samples;
    size_t swept, suspects, leaders; /* executions in each phase */
    size_t since_reference;          /* executions of points */
    GRand *random;
} Sweep;

static void sweep_clear(Sweep *sweep)
{
    table_log_close(sweep->log);
    g_free(sweep->fingerprint);
    g_array_unref(sweep->samples);
    g_rand_free(sweep->random);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sweep, sweep_clear)

static Variant variant_at(const SweepRequest *request, size_t point)
{
    return tiled_variant(request->tiled, design_tile(request->design, point), design_unroll(request->design, point));
}

/* Builds each unroll factor, and returns a digest of what the run's manifest and suite leave open. */
static char *prepare(const SweepRequest *request)
{
    const Design *design = request->design;
    g_autoptr(GChecksum) digest = digest_new();
    g_autofree Variant *builds = g_new(Variant, design->unrolls->len);
    for (size_t i = 0; i < design->unrolls->len; i++) {
        builds[i] = variant_at(request, i * design->tiles->len);
        digest_text(digest, builds[i].text);
    }
    digest_bytes(digest, &request->settings->cpu, sizeof request->settings->cpu);
    digest_bytes(digest, &request->settings->timeout_seconds, sizeof request->settings->timeout_seconds);
    progress_update(request->progress, "compiling", 0);
    trials_prepare(request->trials, builds, design->unrolls->len);
    g_autofree char *digits = digest_finish(digest);
    return g_strdup_printf("f%.*s", FINGERPRINT_DIGITS, digits);
}

static void remember(Sweep *sweep, const char *phase, Sample sample)
{
    g_array_append_val(sweep->samples, sample);
    sweep->swept += g_str_equal(phase, "sweep");
    sweep->suspects += g_str_equal(phase, "suspect");
    sweep->leaders += g_str_equal(phase, "leader");
    sweep->since_reference = sample.point == REFERENCE_POINT ? 0 : sweep->since_reference + 1;
}

static bool read_sample(const Design *design, const Table *rows, size_t row, const char *path, Sample *sample,
                        GError **error)
{
    const bool is_reference = g_str_equal(table_text(rows, row, "phase"), "reference");
    const bool has_run = g_str_equal(table_text(rows, row, "outcome"), "ok");
    *sample = (Sample){
        .point = is_reference
                     ? REFERENCE_POINT
                     : design_point(design, table_number(rows, row, "tile"), table_number(rows, row, "unroll")),
        .seconds = has_run || is_reference ? table_number(rows, row, "seconds") : INFINITY,
        .wall_seconds = table_number(rows, row, "wall_seconds"),
    };
    if (sample->point == design->points || !(sample->seconds > 0 && sample->wall_seconds >= 0))
        return fail_at(error, path, table_line(rows, row),
                       "this is no execution of a point of the space; remove the line");
    return true;
}

/* The one way in for samples, so that a resumed sweep sees the numbers that the first attempt saw. */
static bool take_row(Sweep *sweep, size_t row, GError **error)
{
    const Table *rows = table_log_rows(sweep->log);
    if (!g_str_equal(table_text(rows, row, "fingerprint"), sweep->fingerprint))
        return fail_at(error, sweep->request->log_path, table_line(rows, row),
                       "this execution is of other generated code, or another --cpu or --timeout; " WAY_OUT);
    Sample sample;
    if (!read_sample(sweep->request->design, rows, row, sweep->request->log_path, &sample, error))
        return false;
    remember(sweep, table_text(rows, row, "phase"), sample);
    return true;
}

static bool execute(Sweep *sweep, const char *phase, size_t point, GError **error)
{
    const SweepRequest *request = sweep->request;
    const Variant variant = point == REFERENCE_POINT ? trials_original(request->trials) : variant_at(request, point);
    const double start = clock_seconds();
    Probe probe;
    if (!trials_probe_generated(request->trials, &variant, 0, &probe, error))
        return false;
    const double wall_seconds = clock_seconds() - start;
    const bool has_failed = verdict_is_failure(probe.verdict);
    if (has_failed && point == REFERENCE_POINT)
        return fail_original(error, probe.verdict,
                             "the original of %s failed (%s): %s; it must give the same result every time",
                             request->workload, verdict_name(probe.verdict), probe.detail);

    g_autoptr(Table) row = table_new(LOG_COLUMNS);
    table_add_row(row);
    table_set_text(row, "phase", phase);
    if (point != REFERENCE_POINT) {
        table_set_integer(row, "tile", design_tile(request->design, point));
        table_set_integer(row, "unroll", design_unroll(request->design, point));
    }
    table_set_text(row, "outcome", has_failed ? verdict_name(probe.verdict) : "ok");
    if (!has_failed)
        table_set_format(row, "seconds", "%.5g", probe.seconds);
    table_set_format(row, "wall_seconds", "%.3g", wall_seconds);
    table_set_text(row, "fingerprint", sweep->fingerprint);
    table_set_text(row, "detail", probe.detail);
    return table_log_append(sweep->log, row, error) &&
           take_row(sweep, table_row_count(table_log_rows(sweep->log)) - 1, error);
}

static size_t retime_allowance(const Design *design)
{
    return MIN(design->leaders, design->points) * design->retimes * LEADER_TURNOVER;
}

static void tell_progress(const Sweep *sweep)
{
    const Design *design = sweep->request->design;
    const double swept = (double)sweep->swept / (double)design->points;
    const double retimed = (double)sweep->leaders / (double)retime_allowance(design);
    progress_update(sweep->request->progress, swept < 1 ? "measuring the space" : "timing points again",
                    swept < 1 ? SWEEP_SHARE * swept : SWEEP_SHARE + (1 - SWEEP_SHARE) * fmin(retimed, 1));
}

/* In random order, executes those of `points` that have had fewer than `enough` executions. */
static bool execute_lacking(Sweep *sweep, const char *phase, GArray *points, const Survey *survey, unsigned enough,
                            GError **error)
{
    size_t *order = (size_t *)(void *)points->data;
    for (guint left = points->len; left > 0; left--) {
        const gint32 drawn = g_rand_int_range(sweep->random, 0, (gint32)left);
        const size_t point = order[drawn];
        order[drawn] = order[left - 1];
        if (survey->executions[point] >= enough)
            continue;
        tell_progress(sweep);
        if ((sweep->since_reference >= POINTS_BETWEEN_REFERENCES &&
             !execute(sweep, "reference", REFERENCE_POINT, error)) ||
            !execute(sweep, phase, point, error))
            return false;
    }
    return true;
}

static bool open_log(Sweep *sweep, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(sweep->request->log_path);
    if (!folder_create(folder, error) || !(sweep->log = table_log_open(sweep->request->log_path, LOG_COLUMNS, error)))
        return false;
    for (size_t row = 0; row < table_row_count(table_log_rows(sweep->log)); row++)
        if (!take_row(sweep, row, error))
            return false;
    /* The machine may have changed its pace since the last attempt. */
    sweep->since_reference = POINTS_BETWEEN_REFERENCES;
    return true;
}

static void refresh(const Sweep *sweep, Survey *survey)
{
    survey_clear(survey);
    *survey = survey_of(sweep->samples, sweep->request->design->points);
}

static bool time_all(Sweep *sweep, Survey *survey, GError **error)
{
    g_autoptr(GArray) all = g_array_new(false, false, sizeof(size_t));
    for (size_t point = 0; point < sweep->request->design->points; point++)
        g_array_append_val(all, point);
    refresh(sweep, survey);
    return execute_lacking(sweep, "sweep", all, survey, 1, error);
}

/* One interruption could otherwise hide the best point. */
static bool time_suspects(Sweep *sweep, Survey *survey, GError **error)
{
    const Design *design = sweep->request->design;
    const size_t allowance = design->points / POINTS_PER_SUSPECT;
    if (sweep->leaders > 0 || sweep->suspects >= allowance)
        return true;
    refresh(sweep, survey);
    g_autoptr(GArray) suspects = survey_suspects(survey, design->tiles->len, allowance - sweep->suspects);
    return execute_lacking(sweep, "suspect", suspects, survey, 2, error);
}

/* A leader that was only lucky falls back, and the point that takes its place is timed again in turn. */
static bool time_leaders(Sweep *sweep, Survey *survey, GError **error)
{
    const Design *design = sweep->request->design;
    size_t before;
    do {
        before = sweep->leaders;
        refresh(sweep, survey);
        g_autoptr(GArray) leaders = survey_leaders(survey, before >= retime_allowance(design) ? 1 : design->leaders);
        if (!execute_lacking(sweep, "leader", leaders, survey, 1 + design->retimes, error))
            return false;
    } while (sweep->leaders > before);
    return true;
}

bool sweep_space(const SweepRequest *request, Survey *survey, GError **error)
{
    const guint32 seeds[] = {request->settings->seed, g_str_hash(request->workload)};
    g_auto(Sweep) sweep = {.request = request,
                           .fingerprint = prepare(request),
                           .samples = g_array_new(false, false, sizeof(Sample)),
                           .random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds))};
    trials_set_probe_seconds(request->trials, PROBE_SECONDS);
    return open_log(&sweep, error) && time_all(&sweep, survey, error) && time_suspects(&sweep, survey, error) &&
           time_leaders(&sweep, survey, error);
}

bool sweep_read(const Design *design, const char *log_path, Survey *survey, GError **error)
{
    g_autoptr(Table) rows = table_read(log_path, LOG_COLUMNS, error);
    if (!rows)
        return false;
    g_autoptr(GArray) samples =
        g_array_set_size(g_array_new(false, false, sizeof(Sample)), (guint)table_row_count(rows));
    for (size_t row = 0; row < samples->len; row++)
        if (!read_sample(design, rows, row, log_path, &g_array_index(samples, Sample, row), error))
            return false;
    *survey = survey_of(samples, design->points);
    return true;
}
