/* The start and the end of a program, and the little else that it can learn of its surroundings. */
#include "library.h"

#include <assert.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

enum { MOST_EXIT_FUNCTIONS = 32 };

int errno;
int (*__flush_at_exit)(FILE *stream);
static void (*exit_functions[MOST_EXIT_FUNCTIONS])(void);
static int exit_function_count;

int main(int argc, char **argv);

void _start(void)
{
    const int bytes = __vliw_system(SERVICE_ARGUMENTS, 0, 0, 0);
    char *words = (char *)(uintptr_t)__vliw_system(SERVICE_GROW, bytes, 0, 0);
    __vliw_system(SERVICE_ARGUMENTS, word_of(words), bytes, 0);
    int argc = 0;
    for (int i = 0; i < bytes; i++)
        argc += words[i] == '\0';
    char **argv = (char **)(uintptr_t)__vliw_system(SERVICE_GROW, (argc + 1) * (int)sizeof *argv, 0, 0);
    for (int i = 0; i < argc; i++, words += strlen(words) + 1)
        argv[i] = words;
    exit(main(argc, argv));
}

int atexit(void (*function)(void))
{
    if (exit_function_count == MOST_EXIT_FUNCTIONS)
        return -1;
    exit_functions[exit_function_count++] = function;
    return 0;
}

void exit(int status)
{
    while (exit_function_count > 0)
        exit_functions[--exit_function_count]();
    if (__flush_at_exit)
        __flush_at_exit(NULL);
    __vliw_system(SERVICE_EXIT, status, 0, 0);
    __builtin_trap();
}

void abort(void)
{
    __vliw_system(SERVICE_ABORT, 0, 0, 0);
    __builtin_trap();
}

/* The model's compiler puts this in the place of each floating-point operation. */
void __vliw_floating_point(void)
{
    __vliw_system(SERVICE_FLOATING, 0, 0, 0);
    __builtin_trap();
}

void __assert_failed(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: the assertion %s failed\n", file, line, condition);
    abort();
}

char *getenv(const char *name)
{
    (void)name;
    return NULL;
}

time_t time(time_t *now)
{
    if (now)
        *now = 0;
    return 0;
}

clock_t clock(void)
{
    return 0;
}

int clock_gettime(clockid_t which, struct timespec *now)
{
    (void)which;
    *now = (struct timespec){0};
    return 0;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    (void)zone;
    *now = (struct timeval){0};
    return 0;
}

void (*signal(int number, void (*handler)(int)))(int)
{
    (void)number, (void)handler;
    return SIG_DFL;
}
