#include "plot/figure.h"

#include "base/files.h"
#include "base/process.h"
#include "base/resource.h"

#include <math.h>

enum { TITLE_LETTERS = 90, CAPTION_LETTERS = 170, GNUPLOT_SECONDS = 60, MOST_TICKS = 8 };

struct Figure {
    GString *definitions;
    double width, height;
};

typedef struct {
    const char *extension;
    const char *terminal; /* the command that selects it, and what differs between terminals */
    const char *last_words;
    bool embeds_fonts;
} Format;

static const Format formats[] = {
    {"svg",
     "set terminal svg size width, height fixed noenhanced font 'sans-serif,12' background 'white'\n"
     "point_size = 0.8\n",
     "</svg>", false},
    {"pdf",
     "set terminal pdfcairo size width / 72.0, height / 72.0 noenhanced font 'sans-serif,12' fontscale 0.75\n"
     "point_size = 1.1\n",
     "%%EOF", true},
};

/* One printable line of at most `letters`. */
static GString *displayed(const char *text, unsigned letters)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    glong length = g_utf8_strlen(valid, -1);
    glong excess = length > (glong)letters ? length - (glong)letters + 1 : 0;
    glong cut = (length - excess) / 2;
    GString *line = g_string_new(NULL);
    const char *at = valid;
    for (glong i = 0; i < length; i++, at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (i < cut || i >= cut + excess)
            g_string_append_unichar(line, g_unichar_isprint(letter) ? letter : ' ');
        else if (i == cut)
            g_string_append(line, "…");
    }
    return line;
}

double figure_text_width(const char *text, unsigned letters)
{
    g_autoptr(GString) line = displayed(text, letters);
    double width = 0;
    for (const char *at = line->str; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        bool is_broad = g_unichar_iswide(letter) || strchr("mwMW@%", *at);
        width += is_broad ? 1.7 : g_unichar_isupper(letter) ? 1.25 : strchr(" .,:;/()ijlft", *at) ? 0.6 : 1.07;
    }
    return width * FIGURE_LETTER_WIDTH;
}

/* Within single quotes gnuplot expands nothing. Its terminals still act on three sequences, even with noenhanced: a
 * zero-width space breaks each up. */
void figure_text(Figure *figure, const char *name, const char *text, unsigned letters)
{
    g_autoptr(GString) line = displayed(text, letters);
    g_string_replace(line, "&#", "&\u200B#", 0);
    g_string_replace(line, "]>", "]\u200B>", 0);
    g_string_replace(line, "\\", "\\\u200B", 0);
    /* gnuplot misreads a doubled quote at the start of a string or after another, so each is joined on by its code. */
    g_string_replace(line, "'", "'.\"\\047\".'", 0);
    g_string_append_printf(figure->definitions, "%s = '%s'\n", name, line->str);
}

void figure_number(Figure *figure, const char *name, double value)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(figure->definitions, "%s = %s\n", name,
                           isfinite(value) ? g_ascii_dtostr(digits, sizeof digits, value) : "NaN");
}

void figure_plot_area(Figure *figure, double left, double top, double right, double bottom)
{
    figure_number(figure, "left_edge", left);
    figure_number(figure, "top_edge", top);
    figure_number(figure, "right_edge", right);
    figure_number(figure, "bottom_edge", bottom);
    g_string_append(figure->definitions, "set margins at screen 1.0 * left_edge / width, at screen 1.0 * right_edge / "
                                         "width, at screen 1 - 1.0 * bottom_edge / height, at screen 1 - 1.0 * "
                                         "top_edge / height\n");
}

void figure_array(Figure *figure, const char *name, size_t count)
{
    g_string_append_printf(figure->definitions, "array %s[%zu]\n", name, count);
}

void figure_number_at(Figure *figure, const char *name, size_t index, double value)
{
    g_autofree char *element = g_strdup_printf("%s[%zu]", name, index + 1);
    figure_number(figure, element, value);
}

void figure_numbers(Figure *figure, const char *name, const double *values, size_t count)
{
    figure_array(figure, name, count);
    for (size_t i = 0; i < count; i++)
        figure_number_at(figure, name, i, values[i]);
}

void figure_text_at(Figure *figure, const char *name, size_t index, const char *text, unsigned letters)
{
    g_autofree char *element = g_strdup_printf("%s[%zu]", name, index + 1);
    figure_text(figure, element, text, letters);
}

/* Round ratios within the range, 1 among them: powers of two, or even steps where those would be too few. */
static GArray *ratio_ticks(double low, double high, bool is_narrow)
{
    GArray *ticks = g_array_new(false, false, sizeof(double));
    double step = ceil(log2(high / low) / (double)MOST_TICKS);
    if (is_narrow) {
        double least = (high - low) / (MOST_TICKS - 1);
        double decade = pow(10, floor(log10(least)));
        step = decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
    }
    for (int i = -MOST_TICKS; i <= MOST_TICKS; i++) {
        double tick = is_narrow ? 1 + (i * step) : exp2(i * step);
        if (tick >= low && tick <= high)
            g_array_append_val(ticks, tick);
    }
    return ticks;
}

void figure_ratio_axis(Figure *figure, double low, double high)
{
    low = fmin(low, 0.99);
    high = fmax(high, 1.01);
    double margin = pow(high / low, 0.03);
    figure_number(figure, "low", low / margin);
    figure_number(figure, "high", high * margin);

    const bool is_narrow = high / low * margin * margin < 5;
    g_autoptr(GArray) ticks = ratio_ticks(low / margin, high * margin, is_narrow);
    figure_array(figure, "tick", ticks->len);
    figure_array(figure, "tick_text", ticks->len);
    for (guint i = 0; i < ticks->len; i++) {
        double tick = g_array_index(ticks, double, i);
        g_autofree char *text =
            tick < 1 && !is_narrow ? g_strdup_printf("1/%g×", 1 / tick) : g_strdup_printf("%g×", tick);
        figure_number_at(figure, "tick", i, tick);
        figure_text_at(figure, "tick_text", i, text, TITLE_LETTERS);
    }
}

Figure *figure_new(const Caption *caption, double width, double height)
{
    /* The factors are the sizes in frame.gp over the ordinary one, with an allowance for bold. */
    double caption_width = fmax(1.45 * figure_text_width(caption->title, TITLE_LETTERS),
                                fmax(0.92 * figure_text_width(caption->subtitle, CAPTION_LETTERS),
                                     0.84 * figure_text_width(caption->note, CAPTION_LETTERS)));
    Figure *figure = g_new(Figure, 1);
    *figure = (Figure){g_string_new(NULL), ceil(fmax(width, caption_width + 2 * FIGURE_EDGE)), ceil(height)};
    figure_number(figure, "width", figure->width);
    figure_number(figure, "height", figure->height);
    figure_number(figure, "edge", FIGURE_EDGE);
    figure_text(figure, "heading", caption->title, TITLE_LETTERS);
    figure_text(figure, "subheading", caption->subtitle, CAPTION_LETTERS);
    figure_text(figure, "footnote", caption->note, CAPTION_LETTERS);
    return figure;
}

void figure_free(Figure *figure)
{
    if (!figure)
        return;
    g_string_free(figure->definitions, true);
    g_free(figure);
}

bool figure_can_draw(Progress *progress)
{
    g_autofree char *program = g_find_program_in_path("gnuplot");
    if (!program)
        progress_note(progress, "gnuplot is not installed, so figures are skipped; install gnuplot-nox to get them");
    return program != NULL;
}

/* For a letter that no installed font has, cairo draws a box that covers the whole page of a PDF. */
static void drop_missing_letters(GString *input)
{
    enum { FIRST_RARE = 0x250, FIRST_PUNCTUATION = 0x2000, LAST_PUNCTUATION = 0x2026 };
    g_autofree char *text = g_strdup(input->str);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar letter = g_utf8_get_char(at);
        if (letter < FIRST_RARE || (letter >= FIRST_PUNCTUATION && letter <= LAST_PUNCTUATION) ||
            g_utf8_strchr(text, at - text, letter))
            continue;
        g_autofree char *pattern = g_strdup_printf(":charset=%x", letter);
        const char *const argv[] = {"fc-list", pattern, NULL};
        g_autofree char *fonts = process_output(&(ProcessRequest){.argv = argv}, NULL);
        g_autofree char *spelling = g_utf8_substring(at, 0, 1);
        if (fonts && !*fonts)
            g_string_replace(input, spelling, "?", 0);
    }
}

/* gnuplot writes to its stdout, never to a file: it takes some names for commands, and exits 0 on a full disk. */
static bool draw_format(const Figure *figure, const char *script, const char *stem, const Format *format,
                        GError **error)
{
    g_autofree char *path = g_strconcat(stem, ".", format->extension, NULL);
    g_autoptr(GString) input = g_string_new(NULL);
    g_string_printf(input, "set encoding utf8\n%s%s%s%s", figure->definitions->str, format->terminal,
                    resource_text("harness/plot/frame.gp"), resource_text(script));
    if (format->embeds_fonts)
        drop_missing_letters(input);
    const char *const argv[] = {"gnuplot", "--default-settings", NULL};
    const ProcessRequest request = {.argv = argv, .input = input->str, .timeout_seconds = GNUPLOT_SECONDS};
    g_auto(ProcessResult) result = {0};
    if (!process_run(&request, &result, error))
        return false;
    if (!process_succeeded(&result) ||
        !memmem(result.out->str, result.out->len, format->last_words, strlen(format->last_words))) {
        g_autofree char *how = process_describe(&result);
        return fail_step(error, "%s: gnuplot %s without drawing it; it must be version 5.4 or later, with cairo\n%s",
                         path, how, g_strstrip(result.err->str));
    }
    return file_write(path, result.out->str, (gssize)result.out->len, error);
}

bool figure_draw(const Figure *figure, const char *script, const char *stem, GError **error)
{
    g_assert(resource_text(script));
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (!draw_format(figure, script, stem, &formats[i], error))
            return false;
    return true;
}
