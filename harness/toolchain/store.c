#include "toolchain/store.h"

#include "base/files.h"
#include "toolchain/digest.h"

#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>

enum { STORE_LIMIT_BYTES = 512 << 20, TRIM_ONCE_IN = 128 };

char *store_folder(void)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "cachetrial", "builds", NULL);
    if (g_mkdir_with_parents(folder, 0700) == 0 && access(folder, W_OK) == 0)
        return g_steal_pointer(&folder);
    const char *scratch = scratch_folder(NULL);
    return scratch ? g_strdup(scratch) : g_steal_pointer(&folder);
}

static char *store_path(const char *key, const char *suffix)
{
    g_autofree char *folder = store_folder();
    return g_strconcat(folder, "/", key, suffix, NULL);
}

/* NULL if a header has gone. */
static char *product_path(const char *recipe, GStrv headers)
{
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, recipe);
    for (; *headers; headers++)
        if (!digest_file(digest, *headers))
            return NULL;
    g_autofree char *key = digest_finish(digest);
    return store_path(key, "");
}

char *store_find(const char *recipe)
{
    g_autofree char *list_path = store_path(recipe, ".headers");
    g_autofree char *list = NULL;
    if (!g_file_get_contents(list_path, &list, NULL, NULL))
        return NULL;
    g_auto(GStrv) headers = g_strsplit(list, "\n", -1);
    g_autofree char *product = product_path(recipe, headers);
    GStatBuf status;
    if (!product || g_stat(product, &status) != 0 || status.st_size == 0)
        return NULL;
    g_utime(list_path, NULL);
    g_utime(product, NULL);
    return g_steal_pointer(&product);
}

static bool any_edited_since(GStrv headers, gint64 started)
{
    for (; *headers; headers++) {
        GStatBuf status;
        if (g_stat(*headers, &status) != 0)
            return true;
        gint64 edited = status.st_mtim.tv_sec * G_USEC_PER_SEC + status.st_mtim.tv_nsec / 1000;
        if (started < edited && edited <= g_get_real_time())
            return true;
    }
    return false;
}

static bool put(const char *path, const char *data, gssize bytes, int mode)
{
    return g_file_set_contents_full(path, data, bytes,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING, mode, NULL);
}

char *store_copy_out(const char *product, GError **error)
{
    size_t bytes = 0;
    g_autofree char *contents = file_read(product, STORE_LIMIT_BYTES, &bytes, error);
    g_autofree char *copy = contents ? scratch_path("product", error) : NULL;
    return copy && scratch_write(copy, contents, (gssize)bytes, error) ? g_steal_pointer(&copy) : NULL;
}

char *store_add(const char *recipe, GStrv headers, gint64 started, const char *product, GError **error)
{
    g_autofree char *path = product_path(recipe, headers);
    /* Nobody knows which version of a header saved during the build was read, so no lookup may find that product. */
    if (!path || any_edited_since(headers, started)) {
        g_autofree char *unique = g_uuid_string_random();
        g_free(path);
        path = store_path(unique, "");
    }
    size_t bytes = 0;
    g_autofree char *contents = file_read(product, STORE_LIMIT_BYTES, &bytes, error);
    g_autofree char *list_path = store_path(recipe, ".headers");
    g_autofree char *list = g_strjoinv("\n", headers);
    if (g_str_hash(recipe) % TRIM_ONCE_IN == 0)
        store_trim(STORE_LIMIT_BYTES);
    if (!contents)
        return NULL;
    /* A full cache, as under a home folder's quota, costs only time. */
    if (!put(path, contents, (gssize)bytes, 0755) || !put(list_path, list, -1, 0644))
        return store_copy_out(product, error);
    return g_steal_pointer(&path);
}

typedef struct {
    char *path;
    size_t bytes;
    time_t used;
} Entry;

static int latest_first(const void *left, const void *right)
{
    time_t a = ((const Entry *)left)->used, b = ((const Entry *)right)->used;
    return (a < b) - (a > b);
}

void store_trim(size_t limit_bytes)
{
    g_autofree char *folder = store_folder();
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        GStatBuf status;
        if (g_lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
            continue;
        Entry entry = {g_steal_pointer(&path), (size_t)MAX(status.st_size, status.st_blksize), status.st_mtime};
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, latest_first);
    size_t total = 0;
    for (unsigned i = 0; i < entries->len; i++) {
        Entry *entry = &g_array_index(entries, Entry, i);
        total += entry->bytes;
        if (total > limit_bytes)
            g_unlink(entry->path);
        g_free(entry->path);
    }
}
