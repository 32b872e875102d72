/* What commands print: results to stdout, and progress, notes and errors to stderr. */
#pragma once

#include "base/progress.h"
#include "table/table.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_BAD_INPUT = 2 };

/* Prints the error and returns the exit status that it calls for. */
int output_error(const GError *error);

/* To stdout, clear of the progress line. main fails the command if stdout could not be written. */
void output_print(const char *format, ...) G_GNUC_PRINTF(1, 2);
void output_table(const Table *table, bool as_csv);

/* A line to stdout, unless that is for the CSV alone. */
void output_say(bool as_csv, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Likewise for whole lines, which then go to stderr as they are. */
void output_aside(bool as_csv, const char *lines);

/* Shows the time left on one line of a terminal, or else in a line every few seconds. Says each note only once. */
Progress *output_progress(void);

/* For main: ends the progress line and flushes stdout. Returns `status`, or a failure if output was lost. */
int output_finish(int status);
