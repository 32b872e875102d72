#include "library.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

int abs(int value)
{
    return value < 0 ? -value : value;
}

long labs(long value)
{
    return value < 0 ? -value : value;
}

long long llabs(long long value)
{
    return value < 0 ? -value : value;
}

div_t div(int dividend, int divisor)
{
    return (div_t){dividend / divisor, dividend % divisor};
}

/* For a type whose largest value is `most`. */
static unsigned long long parse(const char *text, char **end, unsigned base, unsigned long long most, bool is_signed)
{
    const char *at = text;
    while (isspace(*at))
        at++;
    const bool is_negative = *at == '-';
    at += *at == '-' || *at == '+';
    if ((base == 0 || base == 16) && at[0] == '0' && tolower(at[1]) == 'x' && isxdigit(at[2])) {
        base = 16;
        at += 2;
    } else if (base == 0) {
        base = *at == '0' ? 8 : 10;
    }
    const char *first = at;
    most += is_signed && is_negative;
    unsigned long long value = 0;
    bool is_too_large = false;
    for (; digit_value(*at) < base; at++) {
        const unsigned long long high =
            (value >> 32) * base + (((uint32_t)value * 1ULL * base + digit_value(*at)) >> 32);
        value = value * base + digit_value(*at);
        is_too_large |= high >> 32 || value > most;
    }
    if (end)
        *end = (char *)(at > first ? at : text);
    if (is_too_large)
        errno = ERANGE;
    return is_too_large ? most : is_negative ? -value : value;
}

long strtol(const char *restrict text, char **restrict end, int base)
{
    return (long)parse(text, end, (unsigned)base, LONG_MAX, true);
}

unsigned long strtoul(const char *restrict text, char **restrict end, int base)
{
    return (unsigned long)parse(text, end, (unsigned)base, ULONG_MAX, false);
}

long long strtoll(const char *restrict text, char **restrict end, int base)
{
    return (long long)parse(text, end, (unsigned)base, LLONG_MAX, true);
}

unsigned long long strtoull(const char *restrict text, char **restrict end, int base)
{
    return parse(text, end, (unsigned)base, ULLONG_MAX, false);
}

int atoi(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

long atol(const char *text)
{
    return strtol(text, NULL, 10);
}

long long atoll(const char *text)
{
    return strtoll(text, NULL, 10);
}

/* The additive generator x[n] = x[n - 3] + x[n - 31], seeded by Park and Miller's. */
enum { SHORT_LAG = 3, LONG_LAG = 31, WARM_UP = 10 * LONG_LAG };

static uint32_t history[LONG_LAG];
static int rear = -1;

long random(void)
{
    if (rear < 0)
        srandom(1);
    const int front = rear + SHORT_LAG - (rear + SHORT_LAG < LONG_LAG ? 0 : LONG_LAG);
    history[front] += history[rear];
    rear = rear + 1 < LONG_LAG ? rear + 1 : 0;
    return (long)(history[front] >> 1);
}

void srandom(unsigned seed)
{
    int32_t word = seed ? (int32_t)seed : 1;
    for (int i = 0; i < LONG_LAG; i++) {
        history[i] = (uint32_t)word;
        word = 16807 * (word % 127773) - 2836 * (word / 127773);
        word += word < 0 ? INT32_MAX : 0;
    }
    rear = 0;
    for (int i = 0; i < WARM_UP; i++)
        random();
}

int rand(void)
{
    return (int)random();
}

void srand(unsigned seed)
{
    srandom(seed);
}
