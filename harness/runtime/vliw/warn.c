#include "library.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void say(const char *format, va_list arguments, bool has_cause)
{
    const char *cause = has_cause ? strerror(errno) : "";
    fputs(PROGRAM_NAME ": ", stderr);
    if (format)
        vfprintf(stderr, format, arguments);
    fprintf(stderr, "%s%s\n", format && has_cause ? ": " : "", cause);
}

#define SAY(has_cause)                                                                                                 \
    va_list arguments;                                                                                                 \
    va_start(arguments, format);                                                                                       \
    say(format, arguments, has_cause);                                                                                 \
    va_end(arguments)

void warn(const char *format, ...)
{
    SAY(true);
}

void warnx(const char *format, ...)
{
    SAY(false);
}

void err(int status, const char *format, ...)
{
    SAY(true);
    exit(status);
}

void errx(int status, const char *format, ...)
{
    SAY(false);
    exit(status);
}
