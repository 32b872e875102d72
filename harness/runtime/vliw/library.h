/* What the files of the model's C library share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <vliw_system.h>

/* A stream without a descriptor reads or writes only its buffer. */
struct __stream {
    int descriptor;
    unsigned char *buffer;
    size_t capacity;
    size_t next, end; /* of what was read ahead */
    size_t written;   /* and not yet flushed */
    bool is_at_end, has_failed, is_unbuffered;
    FILE *older; /* open stream */
};

enum { NO_DESCRIPTOR = -1 };

/* Set once there is something to flush, so that a program without streams links none of them. */
extern int (*__flush_at_exit)(FILE *stream);

/* As open and close, whose names a program may use for something else. `mode` is of OpenMode. */
int __open_file(const char *path, int mode);
int __close_file(int descriptor);

void __vliw_floating_point(void);

static inline int word_of(const void *pointer)
{
    return (int)(uintptr_t)pointer;
}

/* 36 or more if it is none. */
static inline unsigned digit_value(int c)
{
    return (unsigned)(c - '0') < 10           ? (unsigned)(c - '0')
           : (unsigned)((c | ' ') - 'a') < 26 ? (unsigned)((c | ' ') - 'a') + 10
                                              : 36;
}

/* A conversion's length modifier, as the bytes of its integer. Moves past it. */
static inline unsigned take_integer_bytes(const char **format)
{
    unsigned bytes = sizeof(int);
    for (int longs = 0;; ++*format)
        switch (**format) {
        case 'h':
            bytes /= 2;
            break;
        case 'l':
            bytes = longs++ ? sizeof(long long) : sizeof(long);
            break;
        case 'j':
            bytes = sizeof(intmax_t);
            break;
        case 'z':
        case 't':
            bytes = sizeof(size_t);
            break;
        default:
            return bytes;
        }
}

static inline int take_count(const char **format)
{
    int count = 0;
    for (; digit_value(**format) < 10; ++*format)
        count = count * 10 + **format - '0';
    return count;
}

/* The body of a function whose last named parameter is `format`, for a call that takes the va_list `arguments`. */
#define RETURN_WITH_ARGUMENTS(call)                                                                                    \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    const int result = call;                                                                                           \
    va_end(arguments);                                                                                                 \
    return result
