#include "trial/manifest.h"

#include "base/version.h"
#include "platform/machine.h"
#include "table/csv.h"

#include <string.h>

struct Manifest {
    Table *facts;
    GHashTable *binding; /* keys */
};

void manifest_add(Manifest *manifest, const char *key, const char *value, bool is_binding)
{
    table_add_row(manifest->facts);
    table_set_text(manifest->facts, "key", key);
    table_set_text(manifest->facts, "value", value);
    if (is_binding)
        g_hash_table_add(manifest->binding, g_strdup(key));
}

static void add_owned(Manifest *manifest, const char *key, char *value, bool is_binding)
{
    manifest_add(manifest, key, value, is_binding);
    g_free(value);
}

static void add_machine(Manifest *manifest, const Machine *machine)
{
    char load[G_ASCII_DTOSTR_BUF_SIZE];
    manifest_add(manifest, "machine", machine->cpu_model, true);
    manifest_add(manifest, "architecture", machine->architecture, true);
    manifest_add(manifest, "caches", machine->caches, true);
    add_owned(manifest, "cores", g_strdup_printf("%u", machine->cores), false);
    manifest_add(manifest, "cpus", machine->cpus, false);
    add_owned(manifest, "cpu", g_strdup_printf("%d", machine->core.cpu), false);
    manifest_add(manifest, "kernel", machine->kernel, true);
    manifest_add(manifest, "governor", machine->governor, true);
    manifest_add(manifest, "turbo", machine->turbo, true);
    manifest_add(manifest, "smt", machine->smt, true);
    add_owned(manifest, "page_bytes", g_strdup_printf("%zu", machine->page_bytes), true);
    manifest_add(manifest, "huge_pages", machine->huge_pages, true);
    manifest_add(manifest, "load", g_ascii_formatd(load, sizeof load, "%.2f", machine->load), false);
}

Manifest *manifest_new(const Toolchain *toolchain, const TrialSettings *settings, GError **error)
{
    g_autoptr(Machine) machine = machine_describe(settings->cpu, error);
    if (!machine)
        return NULL;
    Manifest *manifest = g_new(Manifest, 1);
    manifest->facts = table_new("key,value");
    manifest->binding = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    manifest_add(manifest, "format", G_STRINGIFY(RESULTS_FORMAT), true);
    manifest_add(manifest, "version", CACHETRIAL_VERSION, false);
    manifest_add(manifest, "commit", version_commit(), false);
    add_owned(manifest, "started", g_date_time_format(now, "%FT%TZ"), false);
    add_machine(manifest, machine);
    if (toolchain) {
        manifest_add(manifest, "compiler", toolchain->version, true);
        add_owned(manifest, "cc", g_strjoinv(" ", toolchain->cc), true);
        add_owned(manifest, "cflags", g_strjoinv(" ", toolchain->cflags), true);
        add_owned(manifest, "libs", g_strjoinv(" ", toolchain->libs), true);
    }
    add_owned(manifest, "seed", g_strdup_printf("%u", settings->seed), true);
    add_owned(manifest, "repeats", g_strdup_printf("%u", settings->repeats), false);
    manifest_add(manifest, "events", settings->events, true);
    return manifest;
}

void manifest_free(Manifest *manifest)
{
    if (!manifest)
        return;
    table_free(manifest->facts);
    g_hash_table_unref(manifest->binding);
    g_free(manifest);
}

char *manifest_binding_keys(const Manifest *manifest)
{
    GString *keys = g_string_new(NULL);
    for (size_t row = 0; row < table_row_count(manifest->facts); row++)
        if (g_hash_table_contains(manifest->binding, table_text(manifest->facts, row, "key")))
            g_string_append_printf(keys, "%s%s", keys->len > 0 ? " " : "", table_text(manifest->facts, row, "key"));
    return g_string_free(keys, false);
}

static bool check_fact(const Table *saved, const char *path, const char *key, const char *value, GError **error)
{
    size_t row = 0;
    while (row < table_row_count(saved) && strcmp(table_text(saved, row, "key"), key) != 0)
        row++;
    bool is_saved = row < table_row_count(saved);
    const char *before = is_saved ? table_text(saved, row, "value") : "";
    return strcmp(before, value) == 0 ||
           fail_at(error, path, is_saved ? table_line(saved, row) : 1,
                   "this run began with %s '%s', not '%s', and trials are never mixed; write to another folder, or "
                   "delete this one to start afresh",
                   key, before, value);
}

bool manifest_save(const Manifest *manifest, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "manifest.csv", NULL);
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return table_write(manifest->facts, path, error);

    g_autoptr(Table) saved = table_read(path, "key,value", error);
    if (!saved)
        return false;
    for (size_t row = 0; row < table_row_count(manifest->facts); row++) {
        const char *key = table_text(manifest->facts, row, "key");
        if (g_hash_table_contains(manifest->binding, key) &&
            !check_fact(saved, path, key, table_text(manifest->facts, row, "value"), error))
            return false;
    }
    return true;
}
