/* The scratch folder of files.h. */
#include "base/files.h"
#include "base/janitor.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "cachetrial-scratch-"

/* A younger folder's owner may be about to lock it. */
enum { STALE_SECONDS = 60 };

/* A descriptor that holds the lock, or -1. */
static int lock_folder(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor >= 0 && flock(descriptor, LOCK_EX | LOCK_NB) != 0) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}

/* Folders stay behind only when the janitor dies with its owner, as in a power cut. */
static void sweep_stale_folders(const char *parent)
{
    g_autoptr(GDir) entries = g_dir_open(parent, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (!g_str_has_prefix(name, PREFIX))
            continue;
        g_autofree char *path = g_build_filename(parent, name, NULL);
        struct stat status;
        if (lstat(path, &status) != 0 || status.st_uid != getuid() || time(NULL) - status.st_mtime < STALE_SECONDS)
            continue;
        int lock = lock_folder(path);
        if (lock >= 0) {
            folder_remove(path);
            close(lock);
        }
    }
}

static char *create_scratch_folder(GError **error)
{
    g_autofree char *parent = g_canonicalize_filename(g_get_tmp_dir(), NULL);
    sweep_stale_folders(parent);
    g_autofree char *path = g_build_filename(parent, PREFIX "XXXXXX", NULL);
    if (!g_mkdtemp(path)) {
        fail_step(error, "%s: cannot make a scratch folder: %s; set TMPDIR to a folder with room", parent,
                  g_strerror(errno));
        return NULL;
    }
    if (!janitor_start(path, error)) {
        folder_remove(path);
        return NULL;
    }
    lock_folder(path); /* held until we end */
    return g_steal_pointer(&path);
}

static char *_Atomic made;

const char *scratch_folder(GError **error)
{
    static GMutex mutex;
    g_mutex_lock(&mutex);
    if (!made) {
        /* Ctrl-C waits until there is a janitor to remove the folder. */
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before);
        made = create_scratch_folder(error);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    const char *result = made;
    g_mutex_unlock(&mutex);
    return result;
}

char *scratch_path(const char *name, GError **error)
{
    static atomic_uint serial;
    const char *folder = scratch_folder(error);
    return folder ? g_strdup_printf("%s/%u-%s", folder, atomic_fetch_add(&serial, 1), name) : NULL;
}

bool scratch_holds(const char *path)
{
    const char *ours = made;
    return ours && g_str_has_prefix(path, ours);
}
