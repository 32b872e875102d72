#include "view/profile_page.h"

#include "base/files.h"
#include "base/resource.h"
#include "plot/json.h"
#include "plot/page.h"
#include "view/parts.h"
#include "view/runs.h"

#include <glib/gstdio.h>

#define FILES "harness/view/page/"

enum { OUTPUT_END_BYTES = 16 << 10 };

static const char *const SCRIPTS[] = {"data.js", "elements.js", "overview.js", "variables.js", "source.js",
                                      "sets.js", "strides.js",  "reuse.js",    "runs.js",      "main.js"};

/* The start and the end of a long stream. A NUL would end the text, so it is shown as its symbol. */
static void write_stream(GString *json, const char *key, const GString *stream)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < stream->len; i++) {
        if (i == OUTPUT_END_BYTES && stream->len > 3 * (size_t)OUTPUT_END_BYTES) {
            g_string_append_printf(text, "\n[… %zu bytes left out …]\n", stream->len - 2 * i);
            i = stream->len - i;
        }
        if (stream->str[i])
            g_string_append_c(text, stream->str[i]);
        else
            g_string_append(text, "␀");
    }
    json_text(json, key, text->str);
}

static void write_output(GString *json, const ProcessResult *run)
{
    g_autofree char *ending = process_describe(run);
    json_open(json, "output", '{');
    json_text(json, "ending", ending);
    json_integer(json, "succeeded", process_succeeded(run));
    write_stream(json, "out", run->out);
    write_stream(json, "err", run->err);
    json_close(json, '}');
}

#define FLAT_SAMPLES(counts)                                                                                           \
    ((guint64[COUNTS_PER_LEVEL]){(counts).samples, (counts).events, (counts).timed, (counts).latency_cycles})

static void write_samples(GString *json, const ProfileView *view)
{
    const SampleProfile *samples = view->samples;
    g_autoptr(Catalog) catalog = catalog_new(1);
    for (unsigned i = 0; i < samples->variables->len; i++) {
        const SampledVariable *variable = &g_array_index(samples->variables, SampledVariable, i);
        catalog_add_variable(catalog, &variable->data, variable->label);
    }
    for (unsigned i = 0; i < samples->uses->len; i++) {
        const SampledUse *use = &g_array_index(samples->uses, SampledUse, i);
        catalog_add_use(catalog, use->variable, &use->place, FLAT_SAMPLES(use->counts));
    }
    json_text(json, "event", samples->event);
    json_count(json, "lost", samples->lost);
    counts_write(json, "counts", FLAT_SAMPLES(samples->total), 1);
    catalog_list(catalog, json);
    catalog_write(catalog, json, view->program);
}

static void write_profile(GString *json, const ProfileView *view)
{
    g_autoptr(Catalog) catalog = catalog_new(view->profile->caches.levels);
    const PageData data = {json, catalog, view->profile};
    page_data_misses(&data, view->advice);
    const bool has_patterns = view->patterns && view->patterns->total.accesses;
    if (has_patterns)
        page_data_patterns(&data, view->patterns);
    catalog_list(catalog, json);
    if (has_patterns)
        page_data_sets(&data);
    catalog_write(catalog, json, view->program);
}

static bool write_data(GString *json, const ProfileView *view, const char *folder, GError **error)
{
    const ProcessResult *run = view->profile ? &view->profile->run : view->samples ? &view->samples->run : NULL;
    json_open(json, NULL, '{');
    json_text(json, "title", view->title);
    json_integer(json, "edition", view->edition);
    if (view->profile)
        write_profile(json, view);
    else if (view->samples)
        write_samples(json, view);
    if (run && run->out)
        write_output(json, run);
    if (run && view->edition) {
        g_autoptr(Table) runs = runs_add(view, run->out ? run : NULL, folder, error);
        if (!runs)
            return false;
        json_table(json, "runs", runs);
    }
    json_close(json, '}');
    return true;
}

bool profile_page_write(const ProfileView *view, const char *folder, GError **error)
{
    g_autoptr(GString) data = g_string_new(NULL), script = g_string_new(NULL);
    if (!write_data(data, view, folder, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(SCRIPTS); i++) {
        g_autofree char *name = g_strconcat(FILES, SCRIPTS[i], NULL);
        g_string_append(script, resource_text(name));
    }
    g_autofree char *style =
        g_strconcat(resource_text("harness/plot/page.css"), resource_text(FILES "profile.css"), NULL);
    g_autofree char *path = g_build_filename(folder, PROFILE_PAGE_NAME, NULL);
    const char *const slots[] = {"style", style, "data", data->str, "script", script->str, NULL};
    return page_write_template(FILES "profile.html", slots, path, error);
}

bool profile_page_start(const char *title, gint64 edition, const char *folder, GError **error)
{
    g_autofree char *runs = g_build_filename(folder, RUNS_NAME, NULL);
    g_unlink(runs);
    return profile_page_write(&(ProfileView){.title = title, .edition = edition}, folder, error);
}

/* A page from a plain file may not fetch its neighbours, but it may run them. */
bool profile_page_announce(const char *folder, gint64 edition, LoopState state, const char *message, GError **error)
{
    static const char *const states[] = {
        [LOOP_RUNNING] = "running", [LOOP_WAITING] = "waiting", [LOOP_FAILED] = "failed", [LOOP_STOPPED] = "stopped"};
    g_autoptr(GString) script = g_string_new("showStatus({");
    json_integer(script, "edition", edition);
    json_text(script, "state", states[state]);
    json_text(script, "message", message);
    g_string_append(script, "});\n");
    g_autofree char *path = g_build_filename(folder, "status.js", NULL);
    return file_write(path, script->str, -1, error);
}
