/* Files by descriptor, on which the streams rest. */
#include "library.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* The standard descriptors are never closed, so their names can stand for them. */
int __open_file(const char *path, int mode)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (strcmp(path, standard[descriptor]) == 0)
            return descriptor;
    const int descriptor = __vliw_system(SERVICE_OPEN, word_of(path), mode, 0);
    if (descriptor < 0)
        errno = ENOENT;
    return descriptor;
}

int __close_file(int descriptor)
{
    return descriptor >= 0 && descriptor <= STDERR_FILENO ? 0 : __vliw_system(SERVICE_CLOSE, descriptor, 0, 0);
}

static bool exists(const char *path)
{
    return __close_file(__open_file(path, 0)) == 0;
}

int open(const char *path, int flags, ...)
{
    if (flags & O_EXCL && exists(path)) {
        errno = EEXIST;
        return -1;
    }
    return __open_file(path, (flags & (O_WRONLY | O_RDWR) ? OPEN_WRITE : 0) | (flags & O_CREAT ? OPEN_CREATE : 0) |
                                 (flags & O_TRUNC ? OPEN_TRUNCATE : 0) | (flags & O_APPEND ? OPEN_APPEND : 0));
}

int close(int descriptor)
{
    return __close_file(descriptor);
}

ssize_t read(int descriptor, void *buffer, size_t bytes)
{
    return __vliw_system(SERVICE_READ, descriptor, word_of(buffer), (int)bytes);
}

ssize_t write(int descriptor, const void *buffer, size_t bytes)
{
    return __vliw_system(SERVICE_WRITE, descriptor, word_of(buffer), (int)bytes);
}

off_t lseek(int descriptor, off_t offset, int whence)
{
    return __vliw_system(SERVICE_SEEK, descriptor, (int)offset, whence);
}

int isatty(int descriptor)
{
    (void)descriptor;
    return 0;
}

static int describe(int descriptor, struct stat *status)
{
    const int position = __vliw_system(SERVICE_SEEK, descriptor, 0, SEEK_CUR);
    if (position < 0)
        return -1;
    *status = (struct stat){S_IFREG | S_IRUSR | S_IWUSR, __vliw_system(SERVICE_SEEK, descriptor, 0, SEEK_END)};
    __vliw_system(SERVICE_SEEK, descriptor, position, SEEK_SET);
    return 0;
}

int fstat(int descriptor, struct stat *status)
{
    return describe(descriptor, status);
}

int stat(const char *restrict path, struct stat *restrict status)
{
    const int descriptor = __open_file(path, 0), result = describe(descriptor, status);
    __close_file(descriptor);
    return result;
}

static int remove_file(const char *path)
{
    const int result = __vliw_system(SERVICE_REMOVE, word_of(path), 0, 0);
    if (result < 0)
        errno = ENOENT;
    return result;
}

int unlink(const char *path)
{
    return remove_file(path);
}

int remove(const char *path)
{
    return remove_file(path);
}
