#pragma once

#include <alloca.h>
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

typedef struct {
    int quot, rem;
} div_t;

void *malloc(size_t bytes);
void *calloc(size_t count, size_t size);
void *realloc(void *memory, size_t bytes);
void *aligned_alloc(size_t alignment, size_t bytes);
int posix_memalign(void **memory, size_t alignment, size_t bytes);
void free(void *memory);

_Noreturn void exit(int status);
_Noreturn void abort(void);
int atexit(void (*function)(void));
char *getenv(const char *name); /* the environment is empty */

int abs(int value);
long labs(long value);
long long llabs(long long value);
div_t div(int dividend, int divisor);

int atoi(const char *text);
long atol(const char *text);
long long atoll(const char *text);
long strtol(const char *restrict text, char **restrict end, int base);
unsigned long strtoul(const char *restrict text, char **restrict end, int base);
long long strtoll(const char *restrict text, char **restrict end, int base);
unsigned long long strtoull(const char *restrict text, char **restrict end, int base);
double atof(const char *text), strtod(const char *restrict text, char **restrict end); /* as in math.h */

/* These give the numbers that glibc's do, and qsort is stable as glibc's is, so that output can be compared. */
int rand(void);
void srand(unsigned seed);
long random(void);
void srandom(unsigned seed);
void qsort(void *base, size_t count, size_t size, int (*compare)(const void *, const void *));
void *bsearch(const void *key, const void *base, size_t count, size_t size, int (*compare)(const void *, const void *));
