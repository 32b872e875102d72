#pragma once

#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2

extern char *optarg;
extern int optind, opterr, optopt;

/* As in POSIX, the options end at the first operand. */
int getopt(int argc, char *const *argv, const char *options);

ssize_t read(int descriptor, void *buffer, size_t bytes);
ssize_t write(int descriptor, const void *buffer, size_t bytes);
