#include "base/files.h"

#include "base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool fail_file(GError **error, const char *path, const char *verb, int code)
{
    const char *reason = g_strerror(code);
    switch (code) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
        if (scratch_holds(path))
            return fail_step(
                error, "%s: cannot %s a temporary file: %s; free some disk space, or set TMPDIR to another folder",
                g_get_tmp_dir(), verb, reason);
        return fail_step(error, "%s: cannot %s: %s; free some disk space and run the command again", path, verb,
                         reason);
    case ENOENT:
    case ENOTDIR:
    case EISDIR:
    case EEXIST:
    case ELOOP:
    case ENAMETOOLONG:
        return fail_input(error, "%s: cannot %s: %s; check the path", path, verb, reason);
    case EACCES:
    case EROFS:
        return fail_input(error, "%s: cannot %s: %s; check the permissions or use another path", path, verb, reason);
    default:
        return fail_step(error, "%s: cannot %s: %s", path, verb, reason);
    }
}

/* Stops once past the limit, so that /dev/zero is refused too. Returns 0 or an errno. */
static int read_up_to(int descriptor, size_t limit_bytes, GString *contents)
{
    char buffer[1 << 16];
    while (contents->len <= limit_bytes) {
        ssize_t count = read(descriptor, buffer, sizeof buffer);
        if (count == 0)
            break;
        if (count > 0)
            g_string_append_len(contents, buffer, count);
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

char *file_read(const char *path, size_t limit_bytes, size_t *bytes, GError **error)
{
    g_autoptr(GString) contents = g_string_new(NULL);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    int code = descriptor < 0 ? errno : read_up_to(descriptor, limit_bytes, contents);
    if (descriptor >= 0)
        close(descriptor);
    if (code) {
        fail_file(error, path, "read", code);
        return NULL;
    }
    if (contents->len > limit_bytes) {
        g_autofree char *limit = units_bytes((double)limit_bytes);
        fail_input(error, "%s: larger than the limit of %s; check that this is the right file", path, limit);
        return NULL;
    }
    if (bytes)
        *bytes = contents->len;
    return g_string_free(g_steal_pointer(&contents), false);
}

static void normalise_line_ends(char *text)
{
    char *to = text;
    for (const char *from = g_str_has_prefix(text, "\xEF\xBB\xBF") ? text + 3 : text; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
}

char *file_read_text(const char *path, size_t limit_bytes, GError **error)
{
    size_t bytes = 0;
    g_autofree char *text = file_read(path, limit_bytes, &bytes, error);
    if (!text)
        return NULL;
    if (g_str_has_prefix(text, "\xFF\xFE") || g_str_has_prefix(text, "\xFE\xFF")) {
        g_autofree char *encoded = text;
        text = g_convert(encoded, (gssize)bytes, "UTF-8", "UTF-16", NULL, &bytes, NULL);
    }
    if (!text || strlen(text) != bytes) {
        fail_input(error, "%s: not a text file; save it as UTF-8 text", path);
        return NULL;
    }
    normalise_line_ends(text);
    return g_steal_pointer(&text);
}

bool file_write_all(int descriptor, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t count = write(descriptor, (const char *)data + done, bytes - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* These return 0 or an errno. */
static int write_and_close(int descriptor, const void *data, size_t bytes, bool flush)
{
    if (descriptor < 0)
        return errno;
    int code = file_write_all(descriptor, data, bytes) && (!flush || fsync(descriptor) == 0) ? 0 : errno;
    return close(descriptor) != 0 && !code ? errno : code;
}

static int replace_file(const char *path, const struct stat *old, const void *data, size_t bytes)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".cachetrial-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return errno;
    if (old)
        fchmod(descriptor, old->st_mode & ACCESSPERMS);
    /* Only old contents can be lost to a power cut, so only they are worth waiting for the disk. */
    int code = write_and_close(descriptor, data, bytes, old != NULL);
    if (!code && rename(temporary, path) != 0)
        code = errno;
    if (code)
        unlink(temporary);
    return code;
}

bool file_write(const char *path, const void *data, gssize bytes, GError **error)
{
    size_t length = bytes < 0 ? strlen(data) : (size_t)bytes;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    int code;
    if (exists && !S_ISREG(old.st_mode)) {
        code = write_and_close(open(path, O_WRONLY | O_CLOEXEC), data, length, false);
    } else {
        /* Ctrl-C waits until the temporary file is gone. */
        sigset_t all, before;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before);
        g_autofree char *target = realpath(path, NULL);
        code = replace_file(target ? target : path, exists ? &old : NULL, data, length);
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    }
    return !code || fail_file(error, path, "write", code);
}

bool file_update(const char *path, const void *data, size_t bytes, GError **error)
{
    size_t old_bytes = 0;
    g_autofree char *old = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read(path, bytes, &old_bytes, NULL) : NULL;
    return (old && old_bytes == bytes && memcmp(old, data, bytes) == 0) || file_write(path, data, (gssize)bytes, error);
}

bool scratch_write(const char *path, const void *data, gssize bytes, GError **error)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0700);
    const int code = write_and_close(descriptor, data, bytes < 0 ? strlen(data) : (size_t)bytes, false);
    return !code || fail_file(error, path, "write", code);
}

FILE *file_draft(const char *path, GError **error)
{
    g_autofree char *target = realpath(path, NULL), *folder = g_path_get_dirname(target ? target : path);
    struct stat old;
    const bool exists = stat(path, &old) == 0;
    const int unnamed = exists && !S_ISREG(old.st_mode) ? -1 : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (unnamed >= 0 && exists)
        fchmod(unnamed, old.st_mode & ACCESSPERMS);
    FILE *draft = unnamed >= 0 ? fdopen(unnamed, "w") : fopen(path, "we");
    if (!draft)
        fail_file(error, path, "write", errno);
    return draft;
}

/* A link cannot replace a file, so it goes beside it first. */
static int name_file(int descriptor, const char *path)
{
    g_autofree char *target = realpath(path, NULL), *folder = g_path_get_dirname(target ? target : path);
    g_autofree char *unnamed = g_strdup_printf("/proc/self/fd/%d", descriptor);
    g_autofree char *temporary = g_strdup_printf("%s/.cachetrial-%08x", folder, g_random_int());
    if (linkat(AT_FDCWD, unnamed, AT_FDCWD, temporary, AT_SYMLINK_FOLLOW) != 0)
        return errno;
    const int code = rename(temporary, target ? target : path) == 0 ? 0 : errno;
    unlink(temporary);
    return code;
}

bool file_keep_draft(FILE *draft, const char *path, GError **error)
{
    struct stat status;
    int code = fflush(draft) != 0 ? errno : ferror(draft) ? ENOSPC : 0;
    if (!code && fstat(fileno(draft), &status) == 0 && S_ISREG(status.st_mode) && status.st_nlink == 0)
        code = name_file(fileno(draft), path);
    if (fclose(draft) != 0 && !code)
        code = errno;
    return !code || fail_file(error, path, "write", code);
}

bool folder_create(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0777) == 0 || fail_file(error, path, "create the folder", errno);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *path_from_here(const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    const size_t length = strlen(folder);
    return g_str_has_prefix(path, folder) && path[length] == '/' ? path + length + 1 : path;
}
