#include "table/cells.h"

#include <string.h>

/* The decimal marks under which a cell is a number. */
typedef enum { READS_NEITHER, READS_POINT, READS_COMMA, READS_EITHER } Reading;

#define DIGITS "0123456789"

static size_t group_mark_bytes(const char *at, char decimal_mark)
{
    static const char *const marks[] = {".", ",", " ", "'", "\u00A0", "\u202F", "\u2019"};
    for (size_t m = 0; m < G_N_ELEMENTS(marks) && *at && *at != decimal_mark; m++)
        if (*at == *marks[m] && g_str_has_prefix(at, marks[m]))
            return strlen(marks[m]);
    return 0;
}

static bool is_number(const char *cell, char decimal_mark)
{
    const char *at = cell + (*cell == '-' || *cell == '+');
    const size_t leading = strspn(at, DIGITS);
    const bool may_group = leading <= 3 && *at != '0';
    if (leading == 0)
        return false;
    at += leading;
    for (size_t bytes = 0; may_group && (bytes = group_mark_bytes(at, decimal_mark)); at += bytes + 3)
        if (strspn(at + bytes, DIGITS) != 3)
            return false;
    if (*at == decimal_mark && g_ascii_isdigit(at[1]))
        at += 1 + strspn(at + 1, DIGITS);
    if (g_ascii_tolower(*at) == 'e') {
        const char *exponent = at + 1 + (at[1] == '-' || at[1] == '+');
        at = g_ascii_isdigit(*exponent) ? exponent + strspn(exponent, DIGITS) : at;
    }
    return !*at;
}

static Reading reading_of(const char *cell)
{
    return (Reading)((is_number(cell, '.') ? READS_POINT : 0) | (is_number(cell, ',') ? READS_COMMA : 0));
}

static void rewrite(char *cell, char decimal_mark)
{
    char *to = cell;
    for (const char *from = cell; *from; from++)
        if (*from == decimal_mark)
            *to++ = '.';
        else if (g_ascii_isalnum(*from) || *from == '-' || *from == '+')
            *to++ = *from;
    *to = '\0';
}

static bool is_mostly_numbers(char *const *column, size_t rows, size_t stride)
{
    ptrdiff_t lead = 0;
    for (size_t row = 0; row < rows; row++)
        if (*column[row * stride])
            lead += reading_of(column[row * stride]) ? 1 : -1;
    return lead > 0;
}

/* Between semicolons and beside 903, 1.080 is a whole number too. */
static bool has_whole_number(char *const *column, size_t rows, size_t stride)
{
    for (size_t row = 0; row < rows; row++)
        if (*column[row * stride] && !column[row * stride][strspn(column[row * stride], DIGITS)])
            return true;
    return false;
}

static void normalise(char *cell, Reading usual, char separator)
{
    Reading reading = reading_of(cell);
    if (reading == READS_EITHER && (usual == READS_POINT || usual == READS_COMMA))
        reading = usual;
    else if (reading == READS_EITHER && !strchr(cell, '.') && (separator == ';' || !strchr(cell, ',')))
        reading = READS_COMMA;
    if (reading == READS_POINT || reading == READS_COMMA)
        rewrite(cell, reading == READS_POINT ? '.' : ',');
}

void cells_normalise_numbers(char **cells, size_t rows, size_t columns, char separator)
{
    unsigned usual = READS_NEITHER;
    for (size_t c = 0; c < rows * columns; c++) {
        const Reading reading = reading_of(cells[c]);
        usual |= reading == READS_EITHER ? 0 : reading;
        /* Between commas and beside decimal points, "16,16" is a list. */
        if (separator == ',' && usual & READS_POINT)
            return;
    }
    if (separator == ',' && usual != READS_COMMA)
        return;
    for (size_t column = 0; column < columns; column++) {
        if (separator == ',' && !is_mostly_numbers(cells + column, rows, columns))
            continue;
        const bool groups_by_points =
            separator == ';' && usual == READS_NEITHER && has_whole_number(cells + column, rows, columns);
        for (size_t row = 0; row < rows; row++)
            normalise(cells[row * columns + column], groups_by_points ? READS_COMMA : (Reading)usual, separator);
    }
}
