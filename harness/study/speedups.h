/* A comparison's judgements as people read them: in words, and as a chart. */
#pragma once

#include "base/progress.h"
#include "plot/speedup_chart.h"
#include "trial/judge.h"

/* Small enough to return by value, so that a call can be an argument: printf("%s", phrase_ratio(2).text). */
typedef struct {
    char text[64];
} Phrase;

/* How many decimals phrase_number gives the value. */
int phrase_decimals(double value);

/* Each is empty where there is no number. */
Phrase phrase_number(double value);                 /* three digits: "12.3" */
Phrase phrase_ratio(double ratio);                  /* "12.3×" */
Phrase phrase_interval(const Judgement *judgement); /* "11.9–12.6" */
Phrase phrase_speedup(const Judgement *judgement);  /* "12.3× (11.9–12.6)" */
Phrase phrase_noise(double noise);                  /* "±1.2%" */

/* "9.9–10.6": an interval with the decimals of the value within it. */
Phrase phrase_range(double value, double low, double high);

/* A chart with a row for each of `count` judgements, under the name of the same index, or its own if `names` is NULL.
 * Writes STEM.svg and STEM.pdf. */
bool speedups_chart(const Judgement *judgements, const char *const *names, size_t count, const char *title,
                    const char *note, const char *stem, GError **error);

/* Draws one comparison, as trials_compare returns it, to speedups.svg and speedups.pdf in `folder`, which must exist.
 * Without gnuplot it says so through `progress` and succeeds. */
bool speedups_draw(const GArray *judgements, const char *title, const char *folder, Progress *progress, GError **error);
