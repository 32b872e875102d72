/* printf and its kin, without floating point. */
#include "library.h"

#include <string.h>

typedef struct {
    bool is_left, is_zeroed, is_alternate;
    const char *sign; /* of a number that is not negative */
    int width, precision;
} Conversion;

static int pad(FILE *stream, int c, int count)
{
    for (int i = 0; i < count; i++)
        fputc(c, stream);
    return count > 0 ? count : 0;
}

static int put_field(FILE *stream, const Conversion *conversion, const char *prefix, int zeros, const char *text,
                     int length)
{
    const int used = (int)strlen(prefix) + zeros + length, spaces = conversion->width - used;
    const int before = pad(stream, ' ', conversion->is_left ? 0 : spaces);
    fputs(prefix, stream);
    pad(stream, '0', zeros);
    fwrite(text, 1, (size_t)length, stream);
    return before + used + pad(stream, ' ', conversion->is_left ? spaces : 0);
}

/* Writes backwards from `end`. Dividing by a constant, and in one word where it can, is far quicker on the model. */
static char *spell(unsigned long long value, int letter, char *end)
{
    const int bits = letter == 'o' ? 3 : strchr("xXp", letter) ? 4 : 0;
    for (; bits > 0 && value > 0; value >>= bits)
        *--end = (letter == 'X' ? "0123456789ABCDEF" : "0123456789abcdef")[value & ((1U << bits) - 1)];
    for (; value >> 32; value /= 10)
        *--end = (char)('0' + value % 10);
    for (uint32_t word = (uint32_t)value; word > 0; word /= 10)
        *--end = (char)('0' + word % 10);
    return end;
}

static int put_integer(FILE *stream, const Conversion *conversion, int letter, unsigned bytes, unsigned long long value)
{
    const unsigned long long mask = ~0ULL >> (64 - 8 * bytes);
    const bool is_signed = letter == 'd' || letter == 'i', is_negative = is_signed && (value & mask) > mask / 2;
    value = (is_negative ? -value : value) & mask;
    const char *prefix = is_negative ? "-" : is_signed ? conversion->sign : "";
    if (value > 0 && (letter == 'p' || (conversion->is_alternate && (letter == 'x' || letter == 'X'))))
        prefix = letter == 'X' ? "0X" : "0x";
    char digits[24];
    const char *first = spell(value, letter, digits + sizeof digits);
    const int length = (int)(digits + sizeof digits - first);
    int least = conversion->precision < 0 ? 1 : conversion->precision;
    if (conversion->is_alternate && letter == 'o' && least <= length)
        least = length + 1;
    if (conversion->is_zeroed && !conversion->is_left && conversion->precision < 0 &&
        conversion->width - (int)strlen(prefix) > least)
        least = conversion->width - (int)strlen(prefix);
    return put_field(stream, conversion, prefix, least > length ? least - length : 0, first, length);
}

static Conversion take_conversion(const char **format, va_list *arguments)
{
    Conversion conversion = {.sign = "", .precision = -1};
    for (; **format && strchr("-0#+ '", **format); ++*format) {
        conversion.is_left |= **format == '-';
        conversion.is_zeroed |= **format == '0';
        conversion.is_alternate |= **format == '#';
        conversion.sign = **format == '+' ? "+" : **format == ' ' && !*conversion.sign ? " " : conversion.sign;
    }
    conversion.width = **format == '*' ? (++*format, va_arg(*arguments, int)) : take_count(format);
    conversion.is_left |= conversion.width < 0;
    conversion.width = conversion.width < 0 ? -conversion.width : conversion.width;
    if (**format == '.')
        conversion.precision = *++*format == '*' ? (++*format, va_arg(*arguments, int)) : take_count(format);
    return conversion;
}

/* `format` is just past the %, and ends at the conversion's letter. Negative if there is no such conversion. */
static int put_conversion(FILE *stream, const char **format, va_list *arguments)
{
    const Conversion conversion = take_conversion(format, arguments);
    const unsigned bytes = take_integer_bytes(format);
    const char letter = **format;
    if (letter == '%')
        return pad(stream, '%', 1);
    if (letter == 'c')
        return put_field(stream, &conversion, "", 0, &(char){(char)va_arg(*arguments, int)}, 1);
    if (letter == 's') {
        const char *text = va_arg(*arguments, const char *);
        text = text ? text : "(null)";
        const size_t most = conversion.precision < 0 ? SIZE_MAX : (size_t)conversion.precision;
        return put_field(stream, &conversion, "", 0, text, (int)strnlen(text, most));
    }
    if (!letter || !strchr("diuoxXp", letter))
        return -1;
    return put_integer(stream, &conversion, letter, bytes,
                       bytes > sizeof(int) ? va_arg(*arguments, unsigned long long) : va_arg(*arguments, unsigned));
}

int vfprintf(FILE *restrict stream, const char *restrict format, va_list arguments)
{
    va_list left;
    va_copy(left, arguments);
    int total = 0;
    for (const char *at = format; total >= 0 && *at; at++) {
        const int count = *at == '%' ? (at++, put_conversion(stream, &at, &left)) : pad(stream, *at, 1);
        total = count < 0 ? count : total + count;
    }
    va_end(left);
    return total;
}

int vprintf(const char *restrict format, va_list arguments)
{
    return vfprintf(stdout, format, arguments);
}

int vsnprintf(char *restrict to, size_t bytes, const char *restrict format, va_list arguments)
{
    FILE stream = {NO_DESCRIPTOR, (unsigned char *)to, .capacity = bytes > 0 ? bytes - 1 : 0};
    const int count = vfprintf(&stream, format, arguments);
    if (bytes > 0)
        to[stream.written] = '\0';
    return count;
}

int vsprintf(char *restrict to, const char *restrict format, va_list arguments)
{
    return vsnprintf(to, SIZE_MAX, format, arguments);
}

int printf(const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfprintf(stdout, format, arguments));
}

int fprintf(FILE *restrict stream, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vfprintf(stream, format, arguments));
}

int sprintf(char *restrict to, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vsprintf(to, format, arguments));
}

int snprintf(char *restrict to, size_t bytes, const char *restrict format, ...)
{
    RETURN_WITH_ARGUMENTS(vsnprintf(to, bytes, format, arguments));
}
