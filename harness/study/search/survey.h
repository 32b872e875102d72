/* A space's times, as a pure function of the executions that measured it. */
#pragma once

#include <glib.h>

/* The point of an execution of the original, which is the reference for drift. */
#define REFERENCE_POINT G_MAXSIZE

typedef struct {
    size_t point;
    double seconds;      /* of one call; infinite if it failed */
    double wall_seconds; /* of the whole execution */
} Sample;

typedef struct {
    size_t points;
    unsigned *executions; /* of each point */
    double *seconds;      /* the median of its samples, or the faster of two, each corrected for drift; infinite if any
                             failed or none ran */
    double *wall_seconds; /* the least of its samples' */
    double original_seconds;
    double drift; /* the relative spread of how slow the machine was */
    double noise; /* the relative spread of the original's samples or of the median leader's, whichever is larger */
} Survey;

/* `samples` are Sample, in the order in which they ran. Each is divided by how slow the machine then was: the median of
 * the nearest references over the median of all, less the first 2%. */
Survey survey_of(const GArray *samples, size_t points);
void survey_clear(Survey *survey);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

/* size_t: at most `count` points that did not fail, fastest first. */
GArray *survey_leaders(const Survey *survey, size_t count);

/* size_t: at most `count` points that were timed once and look disturbed, worst first. They took a tenth longer than
 * their neighbours suggest, in a grid of this many columns where rows and columns may each have a pattern. */
GArray *survey_suspects(const Survey *survey, size_t columns, size_t count);
