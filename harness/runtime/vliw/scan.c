/* scanf and its kin, without floating point. */
#include "library.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

typedef struct {
    FILE *stream;
    int width; /* what is left of the field's */
    int taken; /* characters in all, for %n */
} Scanner;

static int peek(const Scanner *scanner)
{
    return scanner->width > 0 ? ungetc(fgetc(scanner->stream), scanner->stream) : EOF;
}

static int take(Scanner *scanner)
{
    scanner->width--;
    scanner->taken++;
    return fgetc(scanner->stream);
}

static bool take_if(Scanner *scanner, int c)
{
    return peek(scanner) == c && take(scanner) != EOF;
}

static void skip_spaces(Scanner *scanner)
{
    while (isspace(peek(scanner)))
        take(scanner);
}

static void assign(void *to, unsigned bytes, unsigned long long value)
{
    if (to)
        memcpy(to, &value, bytes);
}

static bool scan_integer(Scanner *scanner, int letter, unsigned bytes, void *to)
{
    unsigned base = letter == 'o' ? 8 : tolower(letter) == 'x' ? 16 : 10;
    const bool is_negative = !take_if(scanner, '+') && take_if(scanner, '-');
    bool has_digit = take_if(scanner, '0');
    if (has_digit && (letter == 'i' || base == 16))
        base = take_if(scanner, 'x') || take_if(scanner, 'X') || base == 16 ? 16 : 8;
    unsigned long long value = 0;
    for (; digit_value(peek(scanner)) < base; has_digit = true)
        value = value * base + digit_value(take(scanner));
    assign(has_digit ? to : NULL, bytes, is_negative ? -value : value);
    return has_digit;
}

/* `set` is the [ of a conversion, and `end` its ]. */
static bool is_in_set(const char *set, const char *end, int c)
{
    const bool is_inverted = *++set == '^';
    for (set += is_inverted; set < end; set++) {
        const int low = (unsigned char)*set;
        set += set[1] == '-' && set + 2 < end ? 2 : 0;
        if (c >= low && c <= (unsigned char)*set)
            return !is_inverted;
    }
    return is_inverted;
}

/* For %c, %s and %[. Moves `format` to the conversion's end. */
static bool scan_text(Scanner *scanner, const char **format, char *to)
{
    const char *start = *format;
    if (*start == '[' && !(*format = strchr(start + 2 + (start[1] == '^'), ']')))
        return false;
    int length = 0;
    for (int c;
         (c = peek(scanner)) != EOF && (*start == '[' ? is_in_set(start, *format, c) : *start == 'c' || !isspace(c));
         length++)
        assign(to ? to + length : NULL, 1, (unsigned)take(scanner));
    if (to && length > 0 && *start != 'c')
        to[length] = '\0';
    return length > 0;
}

/* `format` is just past the %. Returns how many values it assigned, or -1 if it does not match. */
static int scan_conversion(Scanner *scanner, const char **format, va_list *arguments)
{
    const bool is_kept = **format != '*';
    *format += !is_kept;
    const int width = take_count(format);
    const unsigned bytes = take_integer_bytes(format);
    const char letter = **format;
    if (!strchr("cn[", letter))
        skip_spaces(scanner);
    if (!letter || !strchr("diuoxXncs[", letter))
        return letter == '%' && take_if(scanner, '%') ? 0 : -1;
    void *to = is_kept ? va_arg(*arguments, void *) : NULL;
    if (letter == 'n') {
        assign(to, bytes, (unsigned)scanner->taken);
        return 0;
    }
    scanner->width = width > 0 ? width : letter == 'c' ? 1 : INT_MAX;
    return (strchr("cs[", letter) ? scan_text(scanner, format, to) : scan_integer(scanner, letter, bytes, to)) ? is_kept
                                                                                                               : -1;
}

int vfscanf(FILE *restrict stream, const char *restrict format, va_list arguments)
{
    va_list left;
    va_copy(left, arguments);
    Scanner scanner = {.stream = stream};
    int assigned = 0, outcome = 0;
    for (const char *at = format; *at; at++) {
        scanner.width = INT_MAX;
        if (isspace(*at)) {
            skip_spaces(&scanner);
        } else if (*at == '%') {
            at++;
            outcome = scan_conversion(&scanner, &at, &left);
            assigned += outcome > 0;
        } else {
            outcome = take_if(&scanner, (unsigned char)*at) ? 0 : -1;
        }
        if (outcome < 0)
            break;
    }
    va_end(left);
    return outcome < 0 && assigned == 0 && feof(stream) ? EOF : assigned;
}

int scanf(const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfscanf(stdin, format, arguments));
}

int fscanf(FILE *restrict stream, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfscanf(stream, format, arguments));
}

int sscanf(const char *restrict text, const char *restrict format, ...)
{
    FILE stream = {NO_DESCRIPTOR, (unsigned char *)text, .end = strlen(text)};
    RETURN_WITH_ARGUMENTS(vfscanf(&stream, format, arguments));
}
