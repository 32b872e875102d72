/* The figures that the layout study puts to its cases. An interval comes from redrawing each case's rounds, so it says
 * how far timing these layouts again would move the figure. */
#pragma once

#include "study/layout/cases.h"

/* For claims; `study` is the Cases. */
extern const Measure LAYOUT_MEASURES[];
bool layout_check_argument(const char *parameter, const char *argument, GError **error);
bool layout_rests_on(const Condition *condition, const Skip *skip);

/* The mean share of the time that a strategy saves at an optimisation level. */
Estimate layout_gain(const Cases *cases, LayoutMethod method, const char *level, double confidence);

/* The mean share of the simulated misses, in a column of SHEET_MISSES, that it saves on a cache; NAN without any. */
double layout_cut(const Cases *cases, LayoutMethod method, const char *column, const char *cache, const char *level);

/* The share of all the cases' misses together, which a case with few misses cannot sway as it does the mean. */
double layout_total_cut(const Cases *cases, LayoutMethod method, const char *column, const char *cache,
                        const char *level);

/* How far the mean gain that the genetic algorithm believed in is above the one that fresh trials found. */
Estimate layout_luck(const Cases *cases, const char *level, double confidence);
