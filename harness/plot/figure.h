/* A figure: values handed to an embedded gnuplot script, drawn as SVG and PDF. Text is only ever data. */
#pragma once

#include "base/error.h"
#include "base/progress.h"

/* What is written around any figure. Each may be NULL. */
typedef struct {
    const char *title;
    const char *subtitle; /* how to read it */
    const char *note;     /* at the foot: where the numbers came from */
} Caption;

/* In points, for laying out: the room for a letter of ordinary text, the margin, and the caption's share. */
#define FIGURE_LETTER_WIDTH 7.0
#define FIGURE_EDGE 16.0
#define FIGURE_HEAD 60.0
#define FIGURE_FOOT 30.0

typedef struct Figure Figure;

/* The size is in points, and grows if the caption needs more. Scripts see it as `width` and `height`. */
Figure *figure_new(const Caption *caption, double width, double height);
void figure_free(Figure *figure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Figure, figure_free)

/* The colours of the scripts' array `hues`, which starts at 1. */
typedef enum { HUE_GREY, HUE_BLUE, HUE_SKY, HUE_PINK, HUE_GREEN, HUE_ORANGE, HUE_INK } Hue;

/* Places the axes, in points from the top left corner. Scripts see `left_edge`, `top_edge` and so on. */
void figure_plot_area(Figure *figure, double left, double top, double right, double bottom);

/* Each defines a variable for the script. Text over `letters` long loses its middle. */
void figure_number(Figure *figure, const char *name, double value);
void figure_text(Figure *figure, const char *name, const char *text, unsigned letters);

/* Declares an array, whose elements are then set by index, from 0 here and from 1 in the script. */
void figure_array(Figure *figure, const char *name, size_t count);
void figure_number_at(Figure *figure, const char *name, size_t index, double value);
void figure_text_at(Figure *figure, const char *name, size_t index, const char *text, unsigned letters);

/* Declares an array and sets all of it. */
void figure_numbers(Figure *figure, const char *name, const double *values, size_t count);

/* Defines `low`, `high`, and the arrays `tick` and `tick_text` for a logarithmic axis of ratios that covers the given
 * range and 1. */
void figure_ratio_axis(Figure *figure, double low, double high);

/* The room, in points, for a text as figure_text shortens it. */
double figure_text_width(const char *text, unsigned letters);

/* Whether gnuplot is installed. If not, says so through `progress`, and the caller leaves its figures out. */
bool figure_can_draw(Progress *progress);

/* Runs the embedded `script` and writes STEM.svg and STEM.pdf, each whole or not at all. */
bool figure_draw(const Figure *figure, const char *script, const char *stem, GError **error);
