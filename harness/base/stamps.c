#include "base/stamps.h"

#include <string.h>
#include <sys/stat.h>

/* All zero for a file that is not there. */
typedef struct {
    guint64 inode;
    gint64 bytes;
    struct timespec written, changed;
} Stamp;

struct Stamps {
    GHashTable *by_path;
};

static Stamp stamp_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? (Stamp){status.st_ino, status.st_size, status.st_mtim, status.st_ctim}
                                    : (Stamp){0};
}

Stamps *stamps_new(void)
{
    Stamps *stamps = g_new(Stamps, 1);
    stamps->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return stamps;
}

void stamps_free(Stamps *stamps)
{
    if (stamps)
        g_hash_table_unref(stamps->by_path);
    g_free(stamps);
}

void stamps_add(Stamps *stamps, const char *path)
{
    const Stamp stamp = stamp_of(path);
    if (!g_hash_table_contains(stamps->by_path, path))
        g_hash_table_insert(stamps->by_path, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
}

unsigned stamps_count(const Stamps *stamps)
{
    return g_hash_table_size(stamps->by_path);
}

const char *stamps_changed(Stamps *stamps)
{
    const char *changed = NULL;
    GHashTableIter files;
    g_hash_table_iter_init(&files, stamps->by_path);
    for (void *path, *known; g_hash_table_iter_next(&files, &path, &known);) {
        const Stamp now = stamp_of(path);
        if (memcmp(&now, known, sizeof now) != 0)
            changed = path;
        *(Stamp *)known = now;
    }
    return changed;
}
