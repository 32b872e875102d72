/* For space_file.c: which column of a table is the time, which are parameters, and their values as numbers. */
#pragma once

#include "search/space_file.h"

#define COLUMN_HIT_RATE "hit_rate"
#define COLUMN_WORKING_SET "working_set_share"
#define COLUMN_ESTIMATE "estimate"

typedef struct {
    const Table *table;
    const char *path;
    SpaceColumns chosen;
    GPtrArray *notes;
} Sheet;

/* A text in lower case, and in one of Unicode's forms. */
char *column_fold(const char *text);

/* A name in lower case with its words joined by underscores: "Time (ms)" is time_ms. */
char *column_key(const char *name);

/* The table's name for the column that has this name or key, or NULL. */
const char *column_find(const Table *table, const char *name);

/* Each row's seconds, infinite if it failed, and the column that they came from. */
double *column_seconds(const Sheet *sheet, const char **column, GError **error);

/* Such as status, valid or exit_code. */
bool column_is_status(const char *name);

/* Makes infinite the seconds of each row that one of those calls a failure. Fails on a status that could be either. */
bool column_apply_statuses(const Sheet *sheet, const char *time_column, double *seconds, GError **error);

typedef struct {
    const char *name;
    char *key;
    double *values; /* for each row; texts are numbered alphabetically whatever their case, below any number */
    size_t distinct;
    size_t respellings; /* texts that differ from an earlier one only in case or in their form in Unicode */
    bool is_categorical;
    const char *verdict; /* why it is no parameter, or NULL */
} ParameterColumn;

/* A GArray of ParameterColumn, by key. It leaves out constants, bookkeeping, and measurements that would tell a search
 * the answer. */
GArray *columns_of_parameters(const Sheet *sheet, const char *time_column, GError **error);
