/* A measured space from a CSV file, ours or another tool's: a row for each run, a column for each parameter, and one
 * for the time. Columns called hit_rate, working_set_share and estimate are its models.
 *
 * Rows and columns are put in an order of their own, so that the file's neither changes a search nor gives the answer
 * away. A configuration that was run several times takes the median. */
#pragma once

#include "search/space.h"
#include "table/table.h"

/* What a user said about the columns. Each is worked out if it is NULL. */
typedef struct {
    const char *time;       /* the column */
    const char *unit;       /* s, ms, us or ns */
    const char *parameters; /* columns, with commas */
} SpaceColumns;

typedef struct {
    Models models;
    Space space;
    double *seconds;  /* of each point; infinite if it failed */
    size_t failures;  /* such points */
    GPtrArray *notes; /* sentences on what was assumed or left out, for the user */

    GStringChunk *names;
    Parameter *parameters;
    double *values, *hit_rates, *working_sets, *estimates;
} SpaceFile;

/* At least one point has a time. `columns` may be NULL. Every error is an input error. */
SpaceFile *space_file_read(const char *path, const SpaceColumns *columns, GError **error);
void space_file_free(SpaceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SpaceFile, space_file_free)
