#pragma once

#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

extern char *optarg;
extern int optind, opterr, optopt;

/* As in POSIX, the options end at the first operand. */
int getopt(int argc, char *const *argv, const char *options);

ssize_t read(int descriptor, void *buffer, size_t bytes);
ssize_t write(int descriptor, const void *buffer, size_t bytes);
off_t lseek(int descriptor, off_t offset, int whence);
int close(int descriptor);
int unlink(const char *path);
int isatty(int descriptor);
