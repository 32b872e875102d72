#include "table/latex.h"

#include <string.h>

enum { MOST_UNBROKEN_ROWS = 30, MOST_UNBROKEN_LETTERS = 44 };

/* Brackets and stars would be taken for arguments of the \\ before them, and backquotes start ligatures. */
static const struct {
    gunichar letter;
    const char *spelling;
} SPELLINGS[] = {
    {'\\', "\\textbackslash{}"},
    {'~', "$\\sim$"},
    {'^', "\\textasciicircum{}"},
    {'<', "\\textless{}"},
    {'>', "\\textgreater{}"},
    {'|', "\\textbar{}"},
    {'"', "\\texttt{\\char34}"},
    {'`', "\\texttt{\\char18}"},
    {'[', "{[}"},
    {'*', "{*}"},
    {0xB1, "$\\pm$"},
    {0xB5, "$\\mu$"},
    {0xB7, "$\\cdot$"},
    {0xD7, "$\\times$"},
    {0xD8, "\\O{}"},
    {0xDF, "\\ss{}"},
    {0xE6, "\\ae{}"},
    {0xF8, "\\o{}"},
    {0x141, "\\L{}"},
    {0x142, "\\l{}"},
    {0x2013, "\\textendash{}"},
    {0x2026, "\\dots{}"},
};

static bool append_accented(GString *latex, gunichar letter)
{
    enum { FIRST_ACCENT = 0x300, CEDILLA = 0x327 };
    static const char commands[] = "`'^~= u.\" rHv"; /* by combining accent; a space where there is none */
    gunichar base, accent;
    if (!g_unichar_decompose(letter, &base, &accent) || base > 'z')
        return false;
    const int command = accent == CEDILLA                          ? 'c'
                        : accent - FIRST_ACCENT < strlen(commands) ? commands[accent - FIRST_ACCENT]
                                                                   : ' ';
    if (command != ' ')
        g_string_append_printf(latex, "\\%c{%c}", command, (char)base);
    return command != ' ';
}

static void append_letter(GString *latex, gunichar letter, gunichar next)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++)
        if (SPELLINGS[i].letter == letter) {
            g_string_append(latex, SPELLINGS[i].spelling);
            return;
        }
    if (g_unichar_iscntrl(letter))
        g_string_append_c(latex, ' ');
    else if (letter <= '~')
        g_string_append_printf(latex, "%s%c%s", strchr("#$%&_{}", (char)letter) ? "\\" : "", (char)letter,
                               letter == next && strchr("-'", (char)letter) ? "{}" : "");
    else if (!append_accented(latex, letter))
        g_string_append_printf(latex, "\\textless{}U+%04X\\textgreater{}", letter);
}

void latex_append_text(GString *latex, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1), *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_NFC);
    g_autofree gunichar *letters = g_utf8_to_ucs4_fast(composed, -1, NULL);
    for (const gunichar *at = letters; *at; at++)
        append_letter(latex, at[0], at[1]);
}

static const char *alignment(const Table *table, const char *column)
{
    bool has_number = false;
    for (size_t row = 0; row < table_row_count(table); row++) {
        const char *text = table_text(table, row, column);
        if (strlen(text) > MOST_UNBROKEN_LETTERS)
            return "p{0.42\\linewidth}";
        has_number |= g_regex_match_simple("^~?[0-9.]+(×)?$", text, G_REGEX_RAW, 0);
    }
    return has_number ? "r" : "l";
}

char *table_to_latex(const Table *table)
{
    const size_t rows = table_row_count(table), columns = table_column_count(table);
    const bool is_long = rows > MOST_UNBROKEN_ROWS;
    const char *environment = is_long ? "longtable" : "tabular";
    GString *latex = g_string_new(is_long ? "% Needs \\usepackage{longtable}.\n" : NULL);
    g_string_append_printf(latex, "\\begin{%s}%s{", environment, is_long ? "[l]" : "");
    for (size_t i = 0; i < columns; i++)
        g_string_append(latex, alignment(table, table_column_name(table, i)));
    g_string_append(latex, "}\n\\hline\n");
    for (size_t line = 0; line <= rows; line++) {
        for (size_t i = 0; i < columns; i++) {
            const char *column = table_column_name(table, i);
            latex_append_text(latex, line ? table_text(table, line - 1, column) : column);
            g_string_append(latex, i + 1 < columns ? " & " : " \\\\\n");
        }
        if (line == 0)
            g_string_append(latex, is_long ? "\\hline\n\\endhead\n" : "\\hline\n");
    }
    g_string_append_printf(latex, "\\hline\n\\end{%s}\n", environment);
    return g_string_free(latex, false);
}
