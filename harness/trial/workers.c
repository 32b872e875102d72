#include "trial/workers.h"

#include "base/files.h"
#include "base/process.h"
#include "workload/driver.h"

typedef struct {
    Worker worker;
    GError *error;
    Variant variant; /* until it is built */
    const char *runtime;
    bool is_strict;
} Entry;

struct Workers {
    const Kernel *kernel;
    GHashTable *runtimes; /* paths, by toolchain identity */
    GHashTable *entries;
    GPtrArray *wanted;
};

static void entry_free(void *data)
{
    Entry *entry = data;
    g_clear_pointer(&entry->worker.executable, g_bytes_unref);
    g_free(entry->worker.key);
    g_clear_error(&entry->error);
    g_free(entry);
}

Workers *workers_new(const Kernel *kernel)
{
    Workers *workers = g_new(Workers, 1);
    *workers = (Workers){
        .kernel = kernel,
        .runtimes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .entries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, entry_free),
        .wanted = g_ptr_array_new(),
    };
    return workers;
}

void workers_free(Workers *workers)
{
    if (!workers)
        return;
    g_hash_table_unref(workers->runtimes);
    g_hash_table_unref(workers->entries);
    g_ptr_array_unref(workers->wanted);
    g_free(workers);
}

static const char *runtime_for(Workers *workers, const Toolchain *toolchain, GError **error)
{
    char *runtime = g_hash_table_lookup(workers->runtimes, toolchain->identity);
    if (!runtime && (runtime = driver_build_runtime(toolchain, error)))
        g_hash_table_insert(workers->runtimes, g_strdup(toolchain->identity), runtime);
    return runtime;
}

static Entry *entry_for(Workers *workers, const Variant *variant, bool is_strict)
{
    const Toolchain *toolchain = variant->toolchain ? variant->toolchain : workers->kernel->toolchain;
    const char *path = variant->path ? variant->path : workers->kernel->function->path;
    g_autofree char *key = g_strjoin("\n", is_strict ? "strict" : "", toolchain->identity, path, variant->text, NULL);
    Entry *entry = g_hash_table_lookup(workers->entries, key);
    if (entry)
        return entry;

    entry = g_new(Entry, 1);
    *entry = (Entry){
        .variant = {.path = path, .text = variant->text, .is_assembly = variant->is_assembly, .toolchain = toolchain},
        .is_strict = is_strict};
    g_hash_table_insert(workers->entries, g_steal_pointer(&key), entry);
    entry->runtime = runtime_for(workers, toolchain, &entry->error);
    if (entry->runtime)
        g_ptr_array_add(workers->wanted, entry);
    return entry;
}

void workers_want(Workers *workers, const Variant *variant, bool is_strict)
{
    entry_for(workers, variant, is_strict);
}

static void build_entry(size_t index, void *data)
{
    const Workers *workers = data;
    Entry *entry = g_ptr_array_index(workers->wanted, index);
    g_autofree char *path =
        driver_build(workers->kernel, &entry->variant, entry->runtime, entry->is_strict, &entry->error);
    size_t bytes = 0;
    char *contents = path ? file_read(path, G_MAXINT, &bytes, &entry->error) : NULL;
    if (contents)
        entry->worker = (Worker){g_bytes_new_take(contents, bytes), g_path_get_basename(path)};
}

void workers_build(Workers *workers, Progress *progress)
{
    if (workers->wanted->len > 0)
        process_parallel(workers->wanted->len, build_entry, workers, progress, "compiling");
    g_ptr_array_set_size(workers->wanted, 0);
}

const Worker *workers_get(Workers *workers, const Variant *variant, bool is_strict, GError **error)
{
    const Entry *entry = entry_for(workers, variant, is_strict);
    workers_build(workers, NULL);
    if (!entry->error)
        return &entry->worker;
    g_propagate_error(error, g_error_copy(entry->error));
    return NULL;
}
